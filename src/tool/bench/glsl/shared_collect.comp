#version 460
#extension GL_GOOGLE_include_directive : require
#include "baseline.glsl"

INPUT_OUTPUT(0, uint, result);
INPUT(1, uint, registers);

void main()
{
    uint own = gl_LocalInvocationID.x;
    [[unroll]] for (uint component = 0; component < 4; component++)
        atomicAdd(result.at[own * 4 + component], registers.at[(gl_WorkGroupID.x * 4 + component) * 64 + own]);
}
