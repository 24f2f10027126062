#version 460
#extension GL_GOOGLE_include_directive : require
#include "baseline.glsl"

INPUT(0, vec4, source);
OUTPUT(1, vec4, result);

void main()
{
    ivec2 place = ivec2(gl_GlobalInvocationID.xy);
    vec4 sum = vec4(0);
    [[unroll]] for (int dy = -1; dy <= 1; dy++) {
        [[unroll]] for (int dx = -1; dx <= 1; dx++)
            sum += source.at[clamped_index_of(place + ivec2(dx, dy))] * reals[dx * dx + dy * dy];
    }
    result.at[index_of(place)] = sum;
}
