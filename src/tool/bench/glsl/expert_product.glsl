// A matrix product through shared memory. A group of 16 x 16 threads computes a square block of C
// that is 32 vectors wide, and each thread 8 x 8 floats or 4 x 4 doubles of it. While the group
// multiplies one pair of tiles, 16 deep, its loads for the next pair are in flight.
//
// The includer defines VECTOR, OUTPUTS and place_of(), unless row r of C goes to output r % OUTPUTS.
// A_ALONG_K and B_ALONG_K say whether a row of that operand's buffer runs along the sum.
INPUT(0, VECTOR, a);
INPUT(1, VECTOR, b);
OUTPUT(2, VECTOR, c0);
#if OUTPUTS > 1
OUTPUT(3, VECTOR, c1);
OUTPUT(4, VECTOR, c2);
OUTPUT(5, VECTOR, c3);
#endif
#if OUTPUTS > 4
OUTPUT(6, VECTOR, c4);
OUTPUT(7, VECTOR, c5);
OUTPUT(8, VECTOR, c6);
OUTPUT(9, VECTOR, c7);
#endif

const uint components = VECTOR(0).length(), depth = 16, side = 32;

shared VECTOR tiles[2][2][depth][side]; // by parity and operand

// Half the threads stage A and half B. Each takes four values of k for one vector of the tile.
uint operand, staged_k, staged_column;
bool is_along_k;
VECTOR staged[4];

void fetch(uint first_k)
{
    uint width = words.y, k = first_k + staged_k;
    uint column = (operand == 0 ? gl_WorkGroupID.y : gl_WorkGroupID.x) * side + staged_column;
    uint places[4];
    [[unroll]] for (uint i = 0; i < 4; i++)
        places[i] = is_along_k ? (column * components + i % components) * width +
                                     k / components + i / components
                               : (k + i) * width + column;
    if (operand == 0) {
        [[unroll]] for (uint i = 0; i < 4; i++)
            staged[i] = NAMED(0, a).at[places[i]];
    } else {
        [[unroll]] for (uint i = 0; i < 4; i++)
            staged[i] = NAMED(1, b).at[places[i]];
    }
}

void stash(uint parity)
{
    [[unroll]] for (uint k = 0; k < 4; k++) {
        VECTOR value = staged[k];
        if (is_along_k) {
            [[unroll]] for (uint i = 0; i < components; i++)
                value[i] = staged[k / components * components + i][k % components];
        }
        tiles[parity][operand][staged_k + k][staged_column] = value;
    }
}

void store(uint row, uint column, VECTOR value)
{
#ifdef place_of
    uvec2 place = place_of(row, column);
#else
    uvec2 place = uvec2(row % OUTPUTS, row / OUTPUTS * words.y + column);
#endif
    switch (place.x) {
    case 0: NAMED(2, c0).at[place.y] = value; break;
#if OUTPUTS > 1
    case 1: NAMED(3, c1).at[place.y] = value; break;
    case 2: NAMED(4, c2).at[place.y] = value; break;
    case 3: NAMED(5, c3).at[place.y] = value; break;
#endif
#if OUTPUTS > 4
    case 4: NAMED(6, c4).at[place.y] = value; break;
    case 5: NAMED(7, c5).at[place.y] = value; break;
    case 6: NAMED(8, c6).at[place.y] = value; break;
    case 7: NAMED(9, c7).at[place.y] = value; break;
#endif
    }
}

VECTOR sums[2 * components][2];

void multiply(uint parity, uint k)
{
    uint x = gl_LocalInvocationID.x, y = gl_LocalInvocationID.y;
    VECTOR left[2] = {tiles[parity][0][k][y], tiles[parity][0][k][y + side / 2]};
    VECTOR right[2] = {tiles[parity][1][k][x], tiles[parity][1][k][x + side / 2]};
    [[unroll]] for (uint i = 0; i < 2 * components; i++) {
        VECTOR factor = VECTOR(left[i / components][i % components]);
        sums[i][0] = fma(factor, right[0], sums[i][0]);
        sums[i][1] = fma(factor, right[1], sums[i][1]);
    }
}

void main()
{
    uint order = words.x, own = gl_LocalInvocationIndex % 128;
    operand = gl_LocalInvocationIndex / 128;
    is_along_k = operand == 0 ? A_ALONG_K : B_ALONG_K;
    staged_k = 4 * (is_along_k ? own % 4 : own / side);
    staged_column = is_along_k ? own / 4 : own % side;
    [[unroll]] for (uint i = 0; i < 2 * components; i++)
        sums[i][0] = sums[i][1] = VECTOR(0);

    fetch(0);
    for (uint first_k = 0; first_k < order; first_k += depth) {
        uint parity = first_k / depth % 2;
        stash(parity);
        barrier();
        if (first_k + depth < order)
            fetch(first_k + depth);
        if (is_software) {
            [[dont_unroll]] for (uint k = 0; k < depth; k++)
                multiply(parity, k);
        } else {
            [[unroll]] for (uint k = 0; k < depth; k++)
                multiply(parity, k);
        }
    }

    uvec2 first = gl_WorkGroupID.xy * side + gl_LocalInvocationID.xy;
    [[unroll]] for (uint i = 0; i < 2 * components; i++) {
        uint row = (first.y + i / components * side / 2) * components + i % components;
        store(row, first.x, sums[i][0]);
        store(row, first.x + side / 2, sums[i][1]);
    }
}
