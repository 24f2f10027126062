#version 460
#extension GL_GOOGLE_include_directive : require
#include "baseline.glsl"

INPUT(0, uvec4, keys);
OUTPUT(1, uvec4, result);

void main()
{
    uint apart = words.x, run = words.y, place = gl_GlobalInvocationID.x;
    uvec4 own = keys.at[place], other = apart == 1 ? own.yxwz : own.zwxy;
    if (apart >= 4)
        other = keys.at[place ^ apart / 4];
    uvec4 i = place * 4 + uvec4(0, 1, 2, 3);
    bvec4 takes_least = equal(equal(i & apart, uvec4(0)), equal(i & run, uvec4(0)));
    result.at[place] = mix(max(own, other), min(own, other), takes_least);
}
