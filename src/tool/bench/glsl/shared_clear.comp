#version 460
#extension GL_GOOGLE_include_directive : require
#include "baseline.glsl"

OUTPUT(0, uvec4, result);
OUTPUT(1, uint, registers);

void main()
{
    [[unroll]] for (uint component = 0; component < 4; component++)
        registers.at[(gl_WorkGroupID.x * 4 + component) * 64 + gl_LocalInvocationID.x] = 0;
    if (gl_WorkGroupID.x == 0)
        result.at[gl_LocalInvocationID.x] = uvec4(0);
}
