/* calResCreate2D makes a resource of the program's own memory, so the GPU copies straight from and
 * to it. This uploads an array, inverts it with a kernel and downloads it into another array. */
#include "common/example.h"

enum {
    WIDTH = 4096,
    ROWS_IN_A_MIB = (1 << 20) / (WIDTH * 16),
    COPIES = 10,
};

/* clang-format off */
static const char source[] =
    "il_ps_2_0\n"
    IL_POSITION
    IL_INPUT(0)
    "dcl_output_generic o0\n"
    "sample_resource(0)_sampler(0) r0, v0.xy\n"
    "inot o0, r0\n"
    "end\n";
/* clang-format on */

/* The width and the address suit the device's pitch_alignment and surface_alignment. */
static buffer pin(const gpu *on, void *memory, CALuint rows)
{
    PFNCALRESCREATE2D calResCreate2D;
    load_extension(&calResCreate2D, CAL_EXT_RES_CREATE, "calResCreate2D");
    buffer pinned = {.format = CAL_FORMAT_UINT_4, .width = WIDTH, .height = rows};
    CHECK(calResCreate2D(&pinned.resource, on->device, memory, WIDTH, rows, pinned.format,
                         WIDTH * rows * 16, 0));
    return buffer_share(pinned, on);
}

static double time_copy(const gpu *on, buffer from, buffer to)
{
    CALevent last = buffer_copy(on, from, to);
    gpu_wait(on, last); /* the first one also faults the pages in */
    double start = seconds();
    for (int i = 0; i < COPIES; i++)
        last = buffer_copy(on, from, to);
    gpu_wait(on, last);
    return (seconds() - start) / COPIES;
}

int main(int argc, char **argv)
{
    const argument size = {"the size of each array in MiB", 8, 1, 1024};
    CALuint mib = example_start(argc, argv, size);
    CALuint rows = mib * ROWS_IN_A_MIB;
    size_t count = (size_t)WIDTH * rows * 4;
    uint32_t *words = random_words(count), *results = allocate(count, sizeof *results);

    gpu on = gpu_open(0);
    buffer input = buffer_2d(&on, CAL_FORMAT_UINT_4, WIDTH, rows);
    buffer output = buffer_2d(&on, CAL_FORMAT_UINT_4, WIDTH, rows);
    kernel invert = kernel_load(&on, source);
    kernel_bind(&invert, "i0", input);
    kernel_bind(&invert, "o0", output);

    double upload = time_copy(&on, pin(&on, words, rows), input);
    kernel_run_pixels(&invert, WIDTH, rows);
    double download = time_copy(&on, output, pin(&on, results, rows));

    /* The results are in the program's array, with no map. */
    for (size_t i = 0; i < count; i++)
        words[i] = ~words[i];
    expect_words("the downloaded array", results, words, count);

    double gigabytes = (double)(count * sizeof *words) / 1e9;
    printf("upload:   %.3f ms\ndownload: %.3f ms\n", upload * 1e3, download * 1e3);
    return example_finish("%u MiB: %.1f GB/s up, %.1f GB/s down", mib, gigabytes / upload,
                          gigabytes / download);
}
