#version 460
#extension GL_GOOGLE_include_directive : require
#include "baseline.glsl"

INPUT(0, vec4, image);
OUTPUT(1, vec4, result);

// The group's 32 x 8 pixels and their margin lie in shared memory. Each row of the search window is
// unrolled, so that its patches share their loads.
const int radius = 3, margin = radius + 1, width = 32 + 2 * margin, height = 8 + 2 * margin;

shared vec4 tile[height][width];

void main()
{
    ivec2 corner = ivec2(gl_WorkGroupID.xy) * ivec2(32, 8) - margin;
    for (int i = int(gl_LocalInvocationIndex); i < width * height; i += 256)
        tile[i / width][i % width] = image.at[clamped_index_of(corner + ivec2(i % width, i / width))];
    barrier();

    int x = int(gl_LocalInvocationID.x) + margin, y = int(gl_LocalInvocationID.y) + margin;
    vec3 own[9];
    [[unroll]] for (int i = 0; i < 9; i++)
        own[i] = tile[y + i / 3 - 1][x + i % 3 - 1].xyz;
    vec4 sum = vec4(0);
    [[dont_unroll]] for (int dy = -radius; dy <= radius; dy++) {
        [[unroll]] for (int dx = -radius; dx <= radius; dx++) {
            vec3 squares = vec3(0);
            [[unroll]] for (int i = 0; i < 9; i++) {
                vec3 difference = own[i] - tile[y + dy + i / 3 - 1][x + dx + i % 3 - 1].xyz;
                squares = fma(difference, difference, squares);
            }
            sum += vec4(tile[y + dy][x + dx].xyz, 1) *
                   exp2((squares.x + squares.y + squares.z) * reals.y);
        }
    }
    result.at[index_of(gl_GlobalInvocationID.xy)] = vec4(sum.xyz / sum.w, 1);
}
