#version 460
#extension GL_GOOGLE_include_directive : require
#include "baseline.glsl"

INPUT(0, uvec4, source);
INPUT_OUTPUT(1, uint, registers);

const uint loads = 4;

void main()
{
    uint own = gl_LocalInvocationID.x, simd = gl_WorkGroupID.x % words.x;
    uvec4 sum = uvec4(0);
    [[unroll]] for (uint i = 0; i < loads; i++)
        sum += source.at[(gl_WorkGroupID.x * loads + i) * 64 + own];
    // Neighbouring threads get neighbouring words, so that their atomics travel together.
    [[unroll]] for (uint component = 0; component < 4; component++)
        atomicAdd(registers.at[(simd * 4 + component) * 64 + own], sum[component]);
}
