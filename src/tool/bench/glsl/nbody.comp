#version 460
#extension GL_GOOGLE_include_directive : require
#include "baseline.glsl"

INPUT(0, vec4, bodies);
OUTPUT(1, vec4, result);

const uint unrolled = 4;

void main()
{
    uint own = index_of(gl_GlobalInvocationID.xy), count = words.x * words.y;
    vec3 position = bodies.at[own].xyz, sum = vec3(0);
    for (uint first = 0; first < count; first += unrolled) {
        [[unroll]] for (uint i = 0; i < unrolled; i++) {
            vec4 other = bodies.at[first + i];
            vec3 d = other.xyz - position;
            float inverse = inversesqrt(fma(d.z, d.z, fma(d.y, d.y, fma(d.x, d.x, reals.z))));
            sum = fma(d, vec3((inverse * other.w) * (inverse * inverse)), sum);
        }
    }
    result.at[own] = vec4(sum, 0);
}
