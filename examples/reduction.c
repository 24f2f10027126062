/* A sum in shared registers. Each SIMD has one sr0 for each lane of a wavefront, shared by all the
 * groups that run there and kept between the kernels of a grid array. So three kernels clear them,
 * add to them and collect them, and the data never passes through memory on the way. */
#include "common/example.h"

enum {
    LANES = 64
};

#define HEADER "il_cs_2_0\ndcl_num_thread_per_group 64\ndcl_shared_temp sr1\n"

/* clang-format off */
static const char clear_source[] =
    HEADER
    "dcl_literal l0, 0, 0, 0, 0\n"
    "mov sr0, l0\n"
    "end\n";

/* One instruction's read and write of a shared register is atomic. */
static const char add_source[] =
    HEADER
    "iadd sr0, sr0, g[vAbsTidFlat.x]\n"
    "end\n";

static const char collect_source[] =
    HEADER
    "mov g[vAbsTidFlat.x], sr0\n"
    "end\n";
/* clang-format on */

/* Which SIMD a group runs on is the GPU's choice, so only the totals of each lane are fixed. */
static const uint32_t *sum_each_lane(const uint32_t *words, size_t wavefronts)
{
    uint32_t *sums = allocate(LANES * 4, sizeof *sums);
    for (size_t i = 0; i < wavefronts * LANES * 4; i++)
        sums[i % (LANES * 4)] += words[i];
    return sums;
}

int main(int argc, char **argv)
{
    const argument size = {"the number of wavefronts, of 256 values each", 1024, 1, 1 << 20};
    CALuint groups = example_start(argc, argv, size);
    gpu on = gpu_open(0);
    CALuint simds = on.attribs.numberOfSIMD;
    kernel clear = kernel_load(&on, clear_source);
    kernel add = kernel_load(&on, add_source);
    kernel collect = kernel_load(&on, collect_source);

    const uint32_t *values = random_words((size_t)groups * LANES * 4);
    buffer input = buffer_linear(&on, CAL_FORMAT_UINT_4, groups * LANES);
    buffer partial_sums = buffer_linear(&on, CAL_FORMAT_UINT_4, simds * LANES);
    buffer_write(input, values);
    kernel_bind(&add, "g[]", input);
    kernel_bind(&collect, "g[]", partial_sums);

    CALprogramGrid grids[] = {
        kernel_grid(&clear, LANES, simds),
        kernel_grid(&add, LANES, groups),
        kernel_grid(&collect, LANES, simds),
    };
    CALprogramGridArray array = {.gridArray = grids, .num = 3};
    double time = 0;
    for (int round = 0; round < 2; round++) { /* the driver compiles in the first */
        CALevent event;
        double start = seconds();
        CHECK(calCtxRunProgramGridArray(&event, on.context, &array));
        gpu_wait(&on, event);
        time = seconds() - start;
    }

    expect_words("the lanes' sums", sum_each_lane(buffer_read(partial_sums), simds),
                 sum_each_lane(values, groups), LANES * 4);
    return example_finish("%u values on %u SIMDs in %.3f ms", groups * LANES * 4, simds,
                          time * 1e3);
}
