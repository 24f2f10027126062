// Four vectors of independent multiply-add chains. The includer defines VECTOR, and LANES as its
// lane numbers.
OUTPUT(0, VECTOR, result);

void main()
{
    VECTOR factor = VECTOR(reals.x), term = VECTOR(reals.y), chains[4];
    [[unroll]] for (uint i = 0; i < 4; i++)
        chains[i] = VECTOR(LANES + i * LANES.length() + gl_GlobalInvocationID.x % 1024) / 1024;

    for (uint turn = 0; turn < words.x; turn++) {
        [[unroll]] for (uint step = 0; step < 32; step++) {
            [[unroll]] for (uint i = 0; i < 4; i++)
                chains[i] = fma(chains[i], factor, term);
        }
    }
    result.at[gl_GlobalInvocationID.x] = chains[0] + chains[1] + chains[2] + chains[3];
}
