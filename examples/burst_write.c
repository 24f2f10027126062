/* A compute kernel has a flat thread id and no o0. This one turns the id into 2D coordinates,
 * samples four inputs there, and writes four neighbouring elements of the global buffer. */
#include "common/example.h"

enum {
    INPUTS = 4,
    GROUP_SIZE = 64
};

/* clang-format off */
static const char source[] =
    "il_cs_2_0\n"
    "dcl_num_thread_per_group 64\n"
    IL_INPUT(0)
    IL_INPUT(1)
    IL_INPUT(2)
    IL_INPUT(3)
    "dcl_cb cb0[1]\n" /* x: width; y: 1 / width; z: elements */
    "dcl_literal l0, 0.5, 4, 0, 0\n"
    "itof r1.z, vAbsTidFlat.x\n" /* sample takes floats, and the id is an integer */
    "add r1.z, r1.z, l0.x\n" /* an element's middle is safe from the reciprocal's rounding */
    "lt r1.w, r1.z, cb0[0].z\n"
    "if_logicalnz r1.w\n" /* the last group may have threads to spare */
    "  mod r1.x, r1.z, cb0[0].x\n"
    "  mul r1.y, r1.z, cb0[0].y\n"
    "  flr r1.xy, r1.xy\n"
    "  sample_resource(0)_sampler(0) r2, r1.xy\n"
    "  sample_resource(1)_sampler(0) r3, r1.xy\n"
    "  sample_resource(2)_sampler(0) r4, r1.xy\n"
    "  sample_resource(3)_sampler(0) r5, r1.xy\n"
    "  imul r0.x, vAbsTidFlat.x, l0.y\n"
    "  add g[r0.x+0], r2, r3\n"
    "  add g[r0.x+1], r3, r4\n"
    "  add g[r0.x+2], r4, r5\n"
    "  add g[r0.x+3], r5, r2\n"
    "endif\n"
    "end\n";
/* clang-format on */

int main(int argc, char **argv)
{
    /* With more than 2^22 threads, floats could no longer tell the rows apart. */
    const argument size = {"the inputs' side", 250, 1, 2048};
    CALuint side = example_start(argc, argv, size);
    CALuint count = side * side;
    gpu on = gpu_open(0);
    kernel k = kernel_load(&on, source);

    float(*inputs[INPUTS])[4];
    for (int i = 0; i < INPUTS; i++) {
        inputs[i] = allocate(count, sizeof *inputs[i]);
        for (size_t n = 0; n < (size_t)count * 4; n++)
            inputs[i][n / 4][n % 4] = (float)(random_word() >> 8) / 1024;
        buffer input = buffer_2d(&on, CAL_FORMAT_FLOAT_4, side, side);
        buffer_write(input, inputs[i]);
        kernel_bind(&k, (char[]){'i', (char)('0' + i), '\0'}, input);
    }
    buffer output = buffer_linear(&on, CAL_FORMAT_FLOAT_4, count * INPUTS);
    kernel_bind(&k, "g[]", output);
    float constants[] = {(float)side, 1 / (float)side, (float)count};
    kernel_set_constants(&on, &k, constants, sizeof constants);

    CALuint groups = (count + GROUP_SIZE - 1) / GROUP_SIZE;
    gpu_wait(&on, kernel_run_grid(&k, GROUP_SIZE, groups)); /* the driver compiles now */
    double start = seconds();
    gpu_wait(&on, kernel_run_grid(&k, GROUP_SIZE, groups));
    double time = seconds() - start;

    float(*expected)[INPUTS][4] = allocate(count, sizeof *expected);
    for (size_t n = 0; n < count; n++)
        for (int i = 0; i < INPUTS; i++)
            for (int lane = 0; lane < 4; lane++)
                expected[n][i][lane] = inputs[i][n][lane] + inputs[(i + 1) % INPUTS][n][lane];
    expect_words("g[]", buffer_read(output), expected, (size_t)count * INPUTS * 4);
    return example_finish("%u x %u threads, 4 reads and 4 writes each, in %.3f ms", side, side,
                          time * 1e3);
}
