#version 460
#extension GL_GOOGLE_include_directive : require
#include "baseline.glsl"

OUTPUT(0, uvec4, result);

const uint burst = 4;

// Neighbouring threads store neighbouring elements, so that the stores coalesce.
void main()
{
    uint first = gl_WorkGroupID.x * gl_WorkGroupSize.x * burst + gl_LocalInvocationID.x;
    [[unroll]] for (uint i = 0; i < burst; i++) {
        uint place = first + i * gl_WorkGroupSize.x;
        result.at[place] = words + place;
    }
}
