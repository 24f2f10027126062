#version 460
#extension GL_GOOGLE_include_directive : require
#include "baseline.glsl"

INPUT(0, uint, keys);
OUTPUT(1, uint, result);

void main()
{
    uint apart = words.x, run = words.y;
    uint i = gl_GlobalInvocationID.y * words.z + gl_GlobalInvocationID.x;
    uint own = keys.at[i], other = keys.at[i ^ apart];
    result.at[i] = ((i & apart) == 0) == ((i & run) == 0) ? min(own, other) : max(own, other);
}
