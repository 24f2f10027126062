#version 460
#extension GL_GOOGLE_include_directive : require
#include "baseline.glsl"

INPUT(0, uvec4, source);
INPUT_OUTPUT(1, uint, result);

// Each thread sums many elements, and the group adds its sums up before it touches the result.
const uint group = 256, loads = 64, batch = 8;

shared uvec4 sums[group];

void main()
{
    uint own = gl_LocalInvocationID.x;
    uvec4 sum = uvec4(0);
    for (uint first = 0; first < loads; first += batch) {
        [[unroll]] for (uint i = 0; i < batch; i++)
            sum += source.at[(gl_WorkGroupID.x * loads + first + i) * group + own];
    }
    sums[own] = sum;
    barrier();
    sum = sums[own / 4] + sums[own / 4 + 64] + sums[own / 4 + 128] + sums[own / 4 + 192];
    atomicAdd(result.at[own], sum[own % 4]);
}
