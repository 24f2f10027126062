/* A bitonic sort as a chain of pixel kernel launches. Before each one the host swaps the input
 * with the output and rewrites the constants; it waits only once, for the last. */
#include "common/example.h"

#include <stdlib.h>

/* clang-format off */
static const char source[] =
    "il_ps_2_0\n"
    IL_POSITION
    IL_INPUT(0)
    "dcl_output_generic o0\n"
    "dcl_cb cb0[1]\n" /* x: distance to the partner; y: length of a run; z: log2 width; w: width - 1 */
    "dcl_literal l0, 0, 0, 0, 0\n"
    "ftou r0.xy, v0.xy\n"
    "ishl r0.y, r0.y, cb0[0].z\n"
    "ior r0.x, r0.x, r0.y\n" /* this element's index */
    "ixor r0.y, r0.x, cb0[0].x\n" /* its partner's */
    "iand r1.x, r0.y, cb0[0].w\n"
    "ushr r1.y, r0.y, cb0[0].z\n"
    "utof r1.xy, r1.xy\n"
    "sample_resource(0)_sampler(0) r2, v0.xy\n"
    "sample_resource(0)_sampler(0) r3, r1.xy\n"
    "umin r4.x, r2.x, r3.x\n"
    "umax r4.y, r2.x, r3.x\n"
    "iand r5.xy, r0.x, cb0[0].xy\n"
    "ieq r5.xy, r5.xy, l0.x\n" /* x: the first of its pair; y: in a rising run */
    "ieq r5.x, r5.x, r5.y\n"
    "cmov_logical o0, r5.x, r4.x, r4.y\n"
    "end\n";
/* clang-format on */

static int compare_keys(const void *a, const void *b)
{
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

int main(int argc, char **argv)
{
    const argument size = {"log2 of the number of keys", 14, 1, 26};
    CALuint bits = example_start(argc, argv, size);
    CALuint width_bits = (bits + 1) / 2;
    CALuint count = 1U << bits, width = 1U << width_bits, height = count / width;
    gpu on = gpu_open(0);
    kernel k = kernel_load(&on, source);
    buffer input = buffer_2d(&on, CAL_FORMAT_UINT_1, width, height);
    buffer output = buffer_2d(&on, CAL_FORMAT_UINT_1, width, height);
    uint32_t *keys = random_words(count);
    buffer_write(input, keys);

    CALevent last = CAL_EVENT_INVALID;
    unsigned launches = 0;
    double start = seconds();
    for (CALuint run = 2; run <= count; run *= 2) {
        for (CALuint distance = run / 2; distance > 0; distance /= 2) {
            CALuint constants[] = {distance, run, width_bits, width - 1};
            kernel_set_constants(&on, &k, constants, sizeof constants);
            kernel_bind(&k, "i0", input);
            kernel_bind(&k, "o0", output);
            last = kernel_run_pixels(&k, width, height);
            launches++;

            buffer written = output;
            output = input;
            input = written;
        }
    }
    gpu_wait(&on, last);
    double time = seconds() - start;

    qsort(keys, count, sizeof *keys, compare_keys);
    expect_words("the sorted keys", buffer_read(input), keys, count);
    return example_finish("%u keys, %u launches, one wait, in %.1f ms", count, launches,
                          time * 1e3);
}
