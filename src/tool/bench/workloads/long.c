/* The long kernels that translation and start-up are timed with. The builder's size is in lines. */
#include "tool/bench/workload.h"

enum {
    LONG_BLOCK_LINES = 10,
    LONG_BLOCKS_PER_FETCH = 16,
    LONG_WIDTH = 64,
};

/* The long kernel's floats stay whole and small, so that no rounding can differ. */
static bench_value expect_long_kernel(const bench_job *job, uint32_t buffer, uint32_t index)
{
    (void)buffer;
    const uint32_t *constants = job->steps->constants.words;
    bench_value value;
    for (int component = 0; component < 4; component++) {
        uint32_t a = 0, b = 0;
        for (uint32_t block = 0; block < constants[0]; block++) {
            if (block % LONG_BLOCKS_PER_FETCH == 0) {
                int x = (int)(index + block / LONG_BLOCKS_PER_FETCH % 8);
                b ^= element_at(job->buffers, x, 0)->words[component];
            }
            a = rotate_left(a + b + constants[1] + block, 5);
            b ^= a + (a & 1023) * (a & 1023) + 3;
        }
        value.words[component] = b;
    }
    return value;
}

void build_long_kernel(bench_builder *b)
{
    uint32_t blocks = b->size / LONG_BLOCK_LINES, salt = random_word(b);
    add_il(b, IL_PIXEL IL_INPUT(0) IL_OUTPUT "mov r0, r0.0000\nmov r1, r0\n");
    for (uint32_t block = 0; block < blocks; block++) {
        if (block % LONG_BLOCKS_PER_FETCH == 0)
            add_il(b,
                   "sample_resource(0)_sampler(0)_aoffimmi(%u,0,0) r2, vWinCoord0.xy\n"
                   "ixor r1, r1, r2\n",
                   block / LONG_BLOCKS_PER_FETCH % 8);
        add_il(b,
               "dcl_literal l%u, 0x%x, 27, 1023, 3.0\n"
               "iadd r0, r0, r1\n"
               "iadd r0, r0, l%u.x\n"
               "bitalign r0, r0, r0, l%u.y\n"
               "iand r2, r0, l%u.z\n"
               "utof r2, r2\n"
               "mad r2, r2, r2, l%u.w\n"
               "ftou r2, r2\n"
               "iadd r2, r2, r0\n"
               "ixor r1, r1, r2\n",
               block, salt + block, block, block, block, block);
    }
    add_il(b, "mov o0, r1\nend\n");

    add_random_buffer(b, (bench_buffer){.element = BENCH_UINT4, LONG_WIDTH, 1});
    add_buffer(b, (bench_buffer){BENCH_UINT4, LONG_WIDTH, 1, .is_result = true});
    const bench_kernel *kernel = add_kernel(b, (bench_kernel){.names = {"i0", "o0"}});
    add_step(b, (bench_step){kernel, {LONG_WIDTH, 1}, {0, 1}, {.words = {blocks, salt}}});
    b->job.expect = expect_long_kernel;
    b->job.samples = LONG_WIDTH;
}

/* Its factors are loaded, so any may be zero or infinite, and the shader needs a redo. */
void build_long_products(bench_builder *b)
{
    add_il(b, IL_PIXEL IL_INPUT(0) IL_OUTPUT "mov r0, vWinCoord0.xyxy\nmov r1, r0\n");
    for (uint32_t block = 0; block < b->size / 4; block++) {
        if (block % LONG_BLOCKS_PER_FETCH == 0)
            add_il(b, "sample_resource(0)_sampler(0)_aoffimmi(%u,0,0) r2, vWinCoord0.xy\n",
                   block / LONG_BLOCKS_PER_FETCH % 8);
        add_il(b, "mad r0, r0.yzwx, r2, r1\n"
                  "add r3, r0, r2.wxyz\n"
                  "mul r3, r3, r1\n"
                  "sub r1, r3, r0\n");
    }
    add_il(b, "mov o0, r1\nend\n");
    add_step(b, (bench_step){.kernel = add_kernel(b, (bench_kernel){.names = {"i0", "o0"}})});
}
