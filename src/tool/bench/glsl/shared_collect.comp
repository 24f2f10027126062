#version 460
#extension GL_GOOGLE_include_directive : require
#include "baseline.glsl"

INPUT_OUTPUT(0, uint, result);
INPUT(1, uint, registers);

void main()
{
    uint own = gl_LocalInvocationID.x;
    [[unroll]] for (uint lane = 0; lane < 4; lane++)
        atomicAdd(result.at[own * 4 + lane], registers.at[(gl_WorkGroupID.x * 4 + lane) * 64 + own]);
}
