#version 460
#extension GL_GOOGLE_include_directive : require
#include "baseline.glsl"

INPUT(0, vec4, source);
OUTPUT(1, vec4, result);

void main()
{
    result.at[index_of(gl_GlobalInvocationID.xy)] = source.at[index_of(gl_GlobalInvocationID.yx)];
}
