/* A module has one entry point, so programs often put several kernels into one and let a constant
 * choose. This one holds three, which work in turn on the same global buffer. */
#include "common/example.h"

enum {
    GROUP_SIZE = 64
};

typedef enum operation {
    FILL,
    SQUARE,
    SCRAMBLE
} operation;

static const char source[] = "il_cs_2_0\n"
                             "dcl_num_thread_per_group 64, 1, 1\n"
                             "dcl_cb cb0[1]\n" /* x: the operation; y: its operand */
                             "dcl_literal l0, 0, 1, 2, 3\n"
                             "dcl_literal l1, 4, 0, 0, 0\n"
                             "mov r0, g[vAbsTidFlat.x]\n"
                             "switch cb0[0].x\n"
                             "case 0\n"
                             "  call 10\n"
                             "  break\n"
                             "case 1\n"
                             "  call 11\n"
                             "  break\n"
                             "default\n"
                             "  call 12\n"
                             "  break\n"
                             "endswitch\n"
                             "mov g[vAbsTidFlat.x], r0\n"
                             "endmain\n"

                             "func 10\n" /* the word's index, plus the operand */
                             "  imad r0, vAbsTidFlat.x, l1.x, l0\n"
                             "  iadd r0, r0, cb0[0].y\n"
                             "  ret\n"
                             "endfunc\n"

                             "func 11\n"
                             "  imad r0, r0, r0, cb0[0].y\n"
                             "  ret\n"
                             "endfunc\n"

                             "func 12\n"
                             "  ushr r1, r0, cb0[0].y\n"
                             "  ixor r0, r0, r1\n"
                             "  ret\n"
                             "endfunc\n"
                             "end\n";

static const uint32_t plan[][2] = {
    {FILL, 1000}, {SQUARE, 7}, {SCRAMBLE, 13}, {SQUARE, 12345}, {SCRAMBLE, 5},
};
static const size_t plan_length = sizeof plan / sizeof plan[0];

static uint32_t run_on_cpu(uint32_t index)
{
    uint32_t word = 0;
    for (size_t i = 0; i < plan_length; i++) {
        switch ((operation)plan[i][0]) {
        case FILL: word = index + plan[i][1]; break;
        case SQUARE: word = word * word + plan[i][1]; break;
        case SCRAMBLE: word ^= word >> plan[i][1]; break;
        }
    }
    return word;
}

int main(int argc, char **argv)
{
    const argument size = {"the number of groups", 256, 1, 1 << 20};
    CALuint groups = example_start(argc, argv, size);
    gpu on = gpu_open(0);
    kernel k = kernel_load(&on, source);
    buffer data = buffer_linear(&on, CAL_FORMAT_UINT_4, groups * GROUP_SIZE);
    kernel_bind(&k, "g[]", data);

    double time = 0;
    for (int round = 0; round < 2; round++) { /* the driver compiles in the first */
        CALevent last = CAL_EVENT_INVALID;
        double start = seconds();
        for (size_t i = 0; i < plan_length; i++) {
            kernel_set_constants(&on, &k, plan[i], sizeof plan[i]);
            last = kernel_run_grid(&k, GROUP_SIZE, groups);
        }
        gpu_wait(&on, last);
        time = seconds() - start;
    }

    uint32_t count = groups * GROUP_SIZE * 4;
    uint32_t *expected = allocate(count, sizeof *expected);
    for (uint32_t i = 0; i < count; i++)
        expected[i] = run_on_cpu(i);
    expect_words("g[]", buffer_read(data), expected, count);
    return example_finish("3 kernels in one, %zu launches, in %.3f ms", plan_length, time * 1e3);
}
