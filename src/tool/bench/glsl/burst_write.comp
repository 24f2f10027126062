#version 460
#extension GL_GOOGLE_include_directive : require
#include "baseline.glsl"

OUTPUT(0, uvec4, result);

const uint burst = 4;

void main()
{
    uint first = gl_GlobalInvocationID.x * burst;
    [[unroll]] for (uint i = 0; i < burst; i++)
        result.at[first + i] = words + (first + i);
}
