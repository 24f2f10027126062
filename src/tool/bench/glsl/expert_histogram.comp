#version 460
#extension GL_GOOGLE_include_directive : require
#include "baseline.glsl"

INPUT(0, uvec4, source);
INPUT_OUTPUT(1, uint, result);

// Each of 32 neighbouring threads counts in a bank of its own, so their atomics never conflict.
const uint group = 256, loads = 64, batch = 4, banks = 32;

shared uint bins[group * banks];

void main()
{
    uint own = gl_LocalInvocationID.x;
    for (uint i = 0; i < banks; i++)
        bins[i * group + own] = 0;
    barrier();
    [[dont_unroll]] for (uint first = 0; first < loads; first += batch) {
        uvec4 elements[batch];
        [[unroll]] for (uint i = 0; i < batch; i++)
            elements[i] = source.at[(gl_WorkGroupID.x * loads + first + i) * group + own];
        [[unroll]] for (uint i = 0; i < batch; i++) {
            [[unroll]] for (uint byte = 0; byte < 16; byte++) {
                uint bin = elements[i][byte / 4] >> byte % 4 * 8 & 255;
                atomicAdd(bins[bin * banks + own % banks], 1);
            }
        }
    }
    barrier();
    uint total = 0;
    for (uint i = 0; i < banks; i++)
        total += bins[own * banks + (own + i) % banks];
    atomicAdd(result.at[own], total);
}
