#version 460
#extension GL_GOOGLE_include_directive : require
#include "baseline.glsl"

OUTPUT(0, uvec4, result);

void main()
{
    result.at[gl_GlobalInvocationID.x] = words + gl_GlobalInvocationID.x;
}
