// Four vectors of independent multiply-add chains. The includer defines VECTOR, COMPONENTS as its
// component numbers, and how to read a CONSTANT.
OUTPUT(0, VECTOR, result);

void main()
{
    VECTOR factor = VECTOR(CONSTANT(0)), term = VECTOR(CONSTANT(1)), chains[4];
    [[unroll]] for (uint i = 0; i < 4; i++)
        chains[i] = VECTOR(COMPONENTS + i * COMPONENTS.length() + gl_GlobalInvocationID.x % 1024) / 1024;

    for (uint iteration = 0; iteration < words.x; iteration++) {
        [[unroll]] for (uint repeat = 0; repeat < 32; repeat++) {
            [[unroll]] for (uint i = 0; i < 4; i++)
                chains[i] = fma(chains[i], factor, term);
        }
    }
    result.at[gl_GlobalInvocationID.x] = chains[0] + chains[1] + chains[2] + chains[3];
}
