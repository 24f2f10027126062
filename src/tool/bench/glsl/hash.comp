#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_ARB_gpu_shader_int64 : require
#include "baseline.glsl"

OUTPUT(0, uvec4, result);

// GLSL has no rotation. One 64-bit shift is fastest on NVIDIA's driver, and slowest on lavapipe.
uvec4 rotate_left(uvec4 value, uvec4 count)
{
    if (is_software)
        return value << (count & 31) | value >> (-count & 31);
    [[unroll]] for (uint i = 0; i < 4; i++)
        value[i] = unpackUint2x32(packUint2x32(uvec2(value[i])) << (count[i] & 31)).y;
    return value;
}

void main()
{
    uint own = index_of(gl_GlobalInvocationID.xy);
    uvec4 a = own * 4 + uvec4(0, 1, 2, 3), b = uvec4(words.z);
    for (uint iteration = 0; iteration < words.y; iteration++) {
        [[unroll]] for (uint i = 1; i <= 16; i++) {
            a += b + 0x9e3779b9u * i;
            a = a << 3 | a >> 29;
            b = rotate_left(a + b, a);
        }
    }
    result.at[own] = a ^ b;
}
