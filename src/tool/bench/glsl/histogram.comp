#version 460
#extension GL_GOOGLE_include_directive : require
#include "baseline.glsl"

INPUT(0, uvec4, source);
INPUT_OUTPUT(1, uint, result);

const uint group = 256, loads = 16;

shared uint bins[group];

void main()
{
    uint own = gl_LocalInvocationID.x;
    bins[own] = 0;
    barrier();
    for (uint i = 0; i < loads; i++) {
        uvec4 element = source.at[(gl_WorkGroupID.x * loads + i) * group + own];
        [[unroll]] for (uint byte = 0; byte < 16; byte++)
            atomicAdd(bins[element[byte / 4] >> byte % 4 * 8 & 255], 1);
    }
    barrier();
    atomicAdd(result.at[own], bins[own]);
}
