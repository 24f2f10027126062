// Each team of threads sums its elements in a tree. The includer defines `team`, and
// wait_for_writers(n), which waits for the first n threads of the team.
INPUT(0, uvec4, source);
OUTPUT(1, uint, result);

shared uint sums[256];

void main()
{
    uint own = gl_LocalInvocationID.x, place = own % team;
    uvec4 element = source.at[gl_GlobalInvocationID.x];
    uint sum = element.x + element.y + element.z + element.w;
    sums[own] = sum;
    [[unroll]] for (uint level = 1; level <= findMSB(team); level++) {
        uint apart = team >> level;
        wait_for_writers(2 * apart);
        if (place < apart) {
            sum += sums[own + apart];
            sums[own] = sum;
        }
    }
    if (place == 0)
        result.at[gl_GlobalInvocationID.x / team] = sum;
}
