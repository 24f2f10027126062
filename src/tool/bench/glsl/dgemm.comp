#version 460
#extension GL_GOOGLE_include_directive : require
#include "baseline.glsl"

INPUT(0, dvec2, a);
INPUT(1, dvec2, b);
OUTPUT(2, dvec2, c0);
OUTPUT(3, dvec2, c1);
OUTPUT(4, dvec2, c2);
OUTPUT(5, dvec2, c3);
OUTPUT(6, dvec2, c4);
OUTPUT(7, dvec2, c5);
OUTPUT(8, dvec2, c6);
OUTPUT(9, dvec2, c7);

const uint unrolled = 4;

void main()
{
    uint order = words.x, width = words.y, half_width = words.z;
    uint x = gl_GlobalInvocationID.x, y = gl_GlobalInvocationID.y;
    dvec2 sums[4][2];
    [[unroll]] for (uint i = 0; i < 4; i++)
        sums[i][0] = sums[i][1] = dvec2(0);

    for (uint k = 0; k < order; k += unrolled) {
        [[unroll]] for (uint u = 0; u < unrolled; u++) {
            uint row = (k + u) * width;
            dvec2 left[2] = {a.at[row + y], a.at[row + y + half_width]};
            dvec2 right[2] = {b.at[row + x], b.at[row + x + half_width]};
            [[unroll]] for (uint i = 0; i < 4; i++) {
                sums[i][0] = fma(dvec2(left[i / 2][i % 2]), right[0], sums[i][0]);
                sums[i][1] = fma(dvec2(left[i / 2][i % 2]), right[1], sums[i][1]);
            }
        }
    }

    uint place = y * half_width + x;
    c0.at[place] = sums[0][0];
    c1.at[place] = sums[0][1];
    c2.at[place] = sums[1][0];
    c3.at[place] = sums[1][1];
    c4.at[place] = sums[2][0];
    c5.at[place] = sums[2][1];
    c6.at[place] = sums[3][0];
    c7.at[place] = sums[3][1];
}
