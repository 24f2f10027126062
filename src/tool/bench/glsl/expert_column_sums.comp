#version 460
#extension GL_GOOGLE_include_directive : require
#include "baseline.glsl"

INPUT(0, vec4, table);
OUTPUT(1, vec4, result);

// Sixteen threads share four columns, and each keeps eight loads in flight.
const uint side = 16, batch = 8;

shared vec4 sums[side][side];

void main()
{
    uint x = gl_LocalInvocationID.x, y = gl_LocalInvocationID.y;
    vec4 sum = vec4(0);
    for (uint first = y; first < words.y; first += side * batch) {
        [[unroll]] for (uint i = 0; i < batch; i++)
            sum += table.at[index_of(uvec2(gl_GlobalInvocationID.x, first + i * side))];
    }
    sums[y][x] = sum;
    barrier();
    if (y == 0) {
        for (uint i = 1; i < side; i++)
            sum += sums[i][x];
        result.at[gl_GlobalInvocationID.x] = sum;
    }
}
