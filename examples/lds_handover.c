/* The kernels of a grid array hand data on through LDS: one loads it, another works on it many
 * times, and a third stores it. For comparison the same launches are timed one by one, where each
 * starts with a fresh LDS and so cannot give the answer. */
#include "common/example.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

enum {
    GROUP_SIZE = 64,
    STEPS = 14,
    LAUNCHES = STEPS + 2,
    TRIALS = 10,
};

/* Each thread owns four dwords of LDS. It writes only those, but may read any thread's. */
#define HEADER                      \
    "il_cs_2_0\n"                   \
    "dcl_num_thread_per_group 64\n" \
    "dcl_lds_size_per_thread 4\n"   \
    "dcl_lds_sharing_mode _wavefrontRel\n"

/* clang-format off */
static const char load_source[] =
    HEADER
    "mov r0, g[vAbsTidFlat.x]\n"
    "lds_write_vec mem, r0\n"
    "end\n";

/* mine = 3 * mine + the next thread's */
static const char step_source[] =
    HEADER
    "dcl_literal l0, 1, 63, 3, 0\n"
    "iadd r0.x, vTidInGrpFlat.x, l0.x\n"
    "iand r0.x, r0.x, l0.y\n"
    "lds_read_vec r1, vTidInGrpFlat.x000\n"
    "lds_read_vec r2, r0.x000\n"
    "imad r1, r1, l0.z, r2\n"
    "fence_threads_lds\n"
    "lds_write_vec mem, r1\n"
    "end\n";

static const char store_source[] =
    HEADER
    "lds_read_vec r0, vTidInGrpFlat.x000\n"
    "mov g[vAbsTidFlat.x], r0\n"
    "end\n";
/* clang-format on */

static void step_on_cpu(uint32_t *group)
{
    uint32_t before[GROUP_SIZE * 4];
    memcpy(before, group, sizeof before);
    for (size_t i = 0; i < GROUP_SIZE * 4; i++)
        group[i] = 3 * before[i] + before[(i + 4) % (GROUP_SIZE * 4)];
}

static double best_time(const gpu *on, CALprogramGridArray *array, bool singly)
{
    double best = INFINITY;
    for (int trial = 0; trial < TRIALS; trial++) {
        CALevent event = CAL_EVENT_INVALID;
        double start = seconds();
        if (singly)
            for (CALuint i = 0; i < array->num; i++)
                CHECK(calCtxRunProgramGrid(&event, on->context, &array->gridArray[i]));
        else
            CHECK(calCtxRunProgramGridArray(&event, on->context, array));
        gpu_wait(on, event);
        best = fmin(best, seconds() - start);
    }
    return best;
}

int main(int argc, char **argv)
{
    const argument size = {"the number of groups", 32, 1, 16384};
    CALuint groups = example_start(argc, argv, size);
    gpu on = gpu_open(0);
    kernel load = kernel_load(&on, load_source);
    kernel step = kernel_load(&on, step_source);
    kernel store = kernel_load(&on, store_source);

    size_t count = (size_t)groups * GROUP_SIZE * 4;
    uint32_t *words = random_words(count);
    buffer input = buffer_linear(&on, CAL_FORMAT_UINT_4, groups * GROUP_SIZE);
    buffer output = buffer_linear(&on, CAL_FORMAT_UINT_4, groups * GROUP_SIZE);
    buffer_write(input, words);
    kernel_bind(&load, "g[]", input);
    kernel_bind(&store, "g[]", output);

    CALprogramGrid grids[LAUNCHES];
    for (int i = 0; i < LAUNCHES; i++)
        grids[i] = kernel_grid(i == 0 ? &load : i <= STEPS ? &step : &store, GROUP_SIZE, groups);
    CALprogramGridArray array = {.gridArray = grids, .num = LAUNCHES};
    double singly = best_time(&on, &array, true);
    double together = best_time(&on, &array, false);

    for (size_t group = 0; group < groups; group++)
        for (int i = 0; i < STEPS; i++)
            step_on_cpu(words + group * GROUP_SIZE * 4);
    expect_words("the stored LDS", buffer_read(output), words, count);
    return example_finish("%d kernels: %.3f ms as an array, %.3f ms singly", LAUNCHES,
                          together * 1e3, singly * 1e3);
}
