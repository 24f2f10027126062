/* Memory bandwidth: a kernel reads one buffer and writes another, adding 1, and the two swap for
 * the next launch. The final values show that every launch ran. Both kinds of kernel are timed. */
#include "common/example.h"

#include <stdbool.h>

enum {
    WIDTH = 4096,
    ROWS_IN_A_MIB = (1 << 20) / (WIDTH * 16),
    GROUP_SIZE = 256,
};

/* clang-format off */
static const char pixel_source[] =
    "il_ps_2_0\n"
    IL_POSITION
    IL_INPUT(0)
    "dcl_output_generic o0\n"
    "dcl_literal l0, 1, 1, 1, 1\n"
    "sample_resource(0)_sampler(0) r0, v0.xy\n"
    "iadd o0, r0, l0\n"
    "end\n";
/* clang-format on */

static const char compute_source[] = "il_cs_2_0\n"
                                     "dcl_num_thread_per_group 256\n"
                                     "dcl_raw_uav_id(0)\n"
                                     "dcl_raw_uav_id(1)\n"
                                     "dcl_literal l0, 1, 16, 0, 0\n"
                                     "imul r0.x, vAbsTidFlat.x, l0.y\n"
                                     "uav_raw_load_id(0) r1, r0.x\n"
                                     "iadd r1, r1, l0.x\n"
                                     "uav_raw_store_id(1) mem.xyzw, r0.x, r1\n"
                                     "end\n";

typedef struct stream {
    bool is_pixel;
    kernel kernel;
    buffer buffers[2];
    CALuint launches; /* so far */
} stream;

/* Returns the time of one launch in a chain. */
static double run_chain(const gpu *on, stream *s, CALuint length)
{
    CALevent last = CAL_EVENT_INVALID;
    double start = seconds();
    for (CALuint i = 0; i < length; i++, s->launches++) {
        buffer from = s->buffers[s->launches % 2], to = s->buffers[1 - s->launches % 2];
        kernel_bind(&s->kernel, s->is_pixel ? "i0" : "uav0", from);
        kernel_bind(&s->kernel, s->is_pixel ? "o0" : "uav1", to);
        last = s->is_pixel ? kernel_run_pixels(&s->kernel, to.width, to.height)
                           : kernel_run_grid(&s->kernel, GROUP_SIZE, to.width / GROUP_SIZE);
    }
    gpu_wait(on, last);
    return (seconds() - start) / length;
}

/* Returns GB/s, counting reads and writes. */
static double measure(const gpu *on, bool is_pixel, CALuint rows)
{
    stream s = {is_pixel, kernel_load(on, is_pixel ? pixel_source : compute_source), {{0}}, 0};
    for (int i = 0; i < 2; i++)
        s.buffers[i] = is_pixel ? buffer_2d(on, CAL_FORMAT_UINT_4, WIDTH, rows)
                                : buffer_linear(on, CAL_FORMAT_UINT_4, WIDTH * rows);
    size_t count = (size_t)WIDTH * rows * 4;
    uint32_t *words = random_words(count);
    buffer_write(s.buffers[0], words);

    run_chain(on, &s, 2); /* the driver compiles at the first launch */
    CALuint length = 2;
    double time;
    do { /* until the chain is long enough to hide the wait at its end */
        length *= 2;
        time = run_chain(on, &s, length);
    } while (time * length < 0.05);

    for (size_t i = 0; i < count; i++)
        words[i] += s.launches;
    expect_words("the last output", buffer_read(s.buffers[s.launches % 2]), words, count);
    printf("%s kernel: %.3f ms a launch, over %u launches\n", is_pixel ? "pixel" : "compute",
           time * 1e3, length);
    return 2.0 * (double)(count * sizeof *words) / time / 1e9;
}

int main(int argc, char **argv)
{
    const argument size = {"the size of each buffer in MiB", 4, 1, 1024};
    CALuint mib = example_start(argc, argv, size);
    gpu on = gpu_open(0);
    double pixel = measure(&on, true, mib * ROWS_IN_A_MIB);
    double compute = measure(&on, false, mib * ROWS_IN_A_MIB);
    return example_finish("%u MiB: %.1f GB/s pixel kernel, %.1f compute kernel", mib, pixel,
                          compute);
}
