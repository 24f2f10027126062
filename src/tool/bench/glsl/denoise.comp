#version 460
#extension GL_GOOGLE_include_directive : require
#include "baseline.glsl"

INPUT(0, vec4, image);
OUTPUT(1, vec4, result);

#define PIXEL(place) image.at[clamped_index_of(place)].xyz

void main()
{
    ivec2 place = ivec2(gl_GlobalInvocationID.xy);
    int radius = int(words.z);
    vec3 own[9];
    [[unroll]] for (int i = 0; i < 9; i++)
        own[i] = PIXEL(place + ivec2(i % 3 - 1, i / 3 - 1));

    vec4 sum = vec4(0);
    for (int dy = -radius; dy <= radius; dy++) {
        for (int dx = -radius; dx <= radius; dx++) {
            vec3 squares = vec3(0), centre;
            [[unroll]] for (int i = 0; i < 9; i++) {
                vec3 other = PIXEL(place + ivec2(dx + i % 3 - 1, dy + i / 3 - 1));
                squares = fma(own[i] - other, own[i] - other, squares);
                if (i == 4)
                    centre = other;
            }
            sum += vec4(centre, 1) * exp2((squares.x + squares.y + squares.z) * reals.y);
        }
    }
    result.at[index_of(place)] = vec4(sum.xyz / sum.w, 1);
}
