#version 460
#extension GL_GOOGLE_include_directive : require
#include "baseline.glsl"

INPUT(0, vec4, a);
INPUT(1, vec4, b);
OUTPUT(2, vec4, c);

const uint unrolled = 4;

void main()
{
    uint order = words.x, width = words.y, half_width = words.z, half_size = words.w;
    uint x = gl_GlobalInvocationID.x, y = gl_GlobalInvocationID.y;
    vec4 sums[8][2];
    [[unroll]] for (uint i = 0; i < 8; i++)
        sums[i][0] = sums[i][1] = vec4(0);

    for (uint k = 0; k < order; k += unrolled) {
        [[unroll]] for (uint u = 0; u < unrolled; u++) {
            uint row = (k + u) * width;
            vec4 left[2] = {a.at[row + y], a.at[row + y + half_width]};
            vec4 right[2] = {b.at[row + x], b.at[row + x + half_width]};
            [[unroll]] for (uint i = 0; i < 8; i++) {
                sums[i][0] = fma(vec4(left[i / 4][i % 4]), right[0], sums[i][0]);
                sums[i][1] = fma(vec4(left[i / 4][i % 4]), right[1], sums[i][1]);
            }
        }
    }

    [[unroll]] for (uint i = 0; i < 8; i++) {
        uint place = i / 4 * half_size + (y * 4 + i % 4) * width + x;
        c.at[place] = sums[i][0];
        c.at[place + half_width] = sums[i][1];
    }
}
