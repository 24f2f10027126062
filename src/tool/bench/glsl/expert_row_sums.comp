#version 460
#extension GL_GOOGLE_include_directive : require
#include "baseline.glsl"

INPUT(0, vec4, table);
OUTPUT(1, float, result);

// 32 neighbouring threads share a row, so that their loads coalesce.
const uint team = 32, batch = 2;

shared float sums[8][team];

void main()
{
    uint x = gl_LocalInvocationID.x, y = gl_LocalInvocationID.y;
    vec4 sum = vec4(0);
    for (uint first = x; first < words.x; first += team * batch) {
        [[unroll]] for (uint i = 0; i < batch; i++)
            sum += table.at[index_of(uvec2(first + i * team, gl_GlobalInvocationID.y))];
    }
    float total = sum.x + sum.y + sum.z + sum.w;
    sums[y][x] = total;
    barrier();
    if (x == 0) {
        for (uint i = 1; i < team; i++)
            total += sums[y][i];
        result.at[gl_GlobalInvocationID.y] = total;
    }
}
