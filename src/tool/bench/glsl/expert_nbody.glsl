// All pairs, with tiles of 256 bodies in shared memory. The includer defines REAL, its vectors
// POINT and BODY, and how many BODIES a thread takes. A group has 256 / BODIES threads.
INPUT(0, BODY, bodies);
OUTPUT(1, BODY, result);

const uint tile_size = 256, group = tile_size / BODIES, unrolled = is_software ? 1 : 16;

shared BODY tile[tile_size];

void main()
{
    uint own = gl_LocalInvocationID.x, first_own = gl_WorkGroupID.x * tile_size + own;
    REAL softening = reals.z;
    POINT positions[BODIES], sums[BODIES];
    [[unroll]] for (uint i = 0; i < BODIES; i++) {
        positions[i] = bodies.at[first_own + i * group].xyz;
        sums[i] = POINT(0);
    }
    for (uint first = 0; first < words.x * words.y; first += tile_size) {
        [[unroll]] for (uint i = 0; i < BODIES; i++)
            tile[own + i * group] = bodies.at[first + own + i * group];
        barrier();
        for (uint next = 0; next < tile_size; next += unrolled) {
            [[unroll]] for (uint j = 0; j < unrolled; j++) {
                BODY other = tile[next + j];
                [[unroll]] for (uint i = 0; i < BODIES; i++) {
                    POINT d = other.xyz - positions[i];
                    REAL inverse =
                        inversesqrt(fma(d.z, d.z, fma(d.y, d.y, fma(d.x, d.x, softening))));
                    sums[i] = fma(d, POINT((inverse * other.w) * (inverse * inverse)), sums[i]);
                }
            }
        }
        barrier();
    }
    [[unroll]] for (uint i = 0; i < BODIES; i++)
        result.at[first_own + i * group] = BODY(sums[i], 0);
}
