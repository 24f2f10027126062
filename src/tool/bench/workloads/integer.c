/* Integer workloads: a hash and a sort. */
#include "tool/bench/workload.h"

enum {
    HASH_UNROLL = 16,
};

static const uint32_t golden_ratio = 0x9e3779b9;

static bench_value expect_hash(const bench_job *job, uint32_t buffer, uint32_t index)
{
    (void)buffer;
    const uint32_t *constants = job->steps->constants.words;
    bench_value value;
    for (uint32_t component = 0; component < 4; component++) {
        uint32_t a = index * 4 + component, b = constants[2];
        for (uint32_t i = 0; i < constants[1] * HASH_UNROLL; i++) {
            a = rotate_left(a + b + golden_ratio * (i % HASH_UNROLL + 1), 3);
            b = rotate_left(a + b, a);
        }
        value.words[component] = a ^ b;
    }
    return value;
}

/* Like RC5's key schedule: half the rotations are by a count that the data gives. As in key
 * searches, a thread tries four keys. */
void build_hash(bench_builder *b)
{
    add_il(b, IL_PIXEL IL_OUTPUT IL_CONSTANTS "dcl_literal l0, 0, 1, 2, 3\n"
                                              "dcl_literal l1, 4, 29, -1, 0\n"
                                              "ftou r0.xy, vWinCoord0.xy\n"
                                              "imad r0.x, r0.y, cb0[0].x, r0.x\n"
                                              "imad r1, r0.x, l1.x, l0\n"
                                              "mov r2, cb0[0].z\n"
                                              "mov r0.x, cb0[0].y\n"
                                              "whileloop\n"
                                              "break_logicalz r0.x\n"
                                              "iadd r0.x, r0.x, l1.z\n");
    for (uint32_t i = 0; i < HASH_UNROLL; i++)
        add_il(b,
               "dcl_literal l%u, 0x%x, 0, 0, 0\n"
               "iadd r1, r1, r2\n"
               "iadd r1, r1, l%u.x\n"
               "bitalign r1, r1, r1, l1.y\n"
               "iadd r2, r2, r1\n"
               "bitalign r2, r2, r2, r1_neg(xyzw)\n",
               i + 2, golden_ratio * (i + 1), i + 2);
    add_il(b, "endloop\nixor o0, r1, r2\nend\n");

    uint32_t side = b->is_large ? 2048 : 128, iterations = 32;
    add_buffer(b, (bench_buffer){BENCH_UINT4, side, side, .is_result = true});
    bench_kernel kernel = {.baseline = "hash", .group = {32, 8}, .names = {"o0"}};
    bench_constants constants = {.words = {side, iterations, random_word(b)}};
    add_step(b, (bench_step){add_kernel(b, kernel), {side, side}, .constants = constants});
    b->job.expect = expect_hash;
    b->job.samples = 1024;
    b->job.work = 4.0 * side * side * iterations * HASH_UNROLL * 2;
}

/* Shuffles rising keys, so that the answer needs no sort. */
static void add_keys(bench_builder *b, bench_buffer shape)
{
    uint32_t count = shape.width * shape.height, gap = UINT32_MAX / count;
    uint32_t *sorted = ARENA_NEW(&b->memory, uint32_t, count);
    uint32_t *keys = ARENA_NEW(&b->memory, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        sorted[i] = i * gap + random_word(b) % gap;
        uint32_t place = random_word(b) % (i + 1);
        keys[i] = keys[place];
        keys[place] = sorted[i];
    }
    shape.contents = keys;
    add_buffer(b, shape);
    b->job.expect = expect_answer;
    b->job.answer = sorted;
    b->job.samples = count;
}

/* A launch for each step, from one of two buffers to the other, each with its own constants. */
static void add_sort(bench_builder *b, uint32_t side_bits)
{
    add_il(b, IL_PIXEL IL_INPUT(0) IL_OUTPUT IL_CONSTANTS);
    add_il(b, "dcl_literal l0, 0, 0.5, 0, 0\n"
              "ftou r0.xy, vWinCoord0.xy\n"
              "imad r0.x, r0.y, cb0[0].z, r0.x\n"
              "ixor r0.y, r0.x, cb0[0].x ; the partner\n"
              "ushr r1.y, r0.y, cb0[0].w\n"
              "imul r1.x, r1.y, cb0[0].z\n"
              "iadd r1.x, r0.y, r1.x_neg(xyzw)\n"
              "utof r1.xy, r1.xy\n"
              "add r1.xy, r1.xy, l0.y\n"
              "sample_resource(0)_sampler(0) r2.x, vWinCoord0.xy\n"
              "sample_resource(0)_sampler(0) r3.x, r1.xy\n"
              "iand r4.xy, r0.x, cb0[0].xy\n"
              "ine r4.xy, r4.xy, l0.x\n"
              "ixor r4.x, r4.x, r4.y\n"
              "umax r5.x, r2.x, r3.x\n"
              "umin r5.y, r2.x, r3.x\n"
              "cmov_logical o0.x, r4.x, r5.x, r5.y\n"
              "end\n");
    const bench_kernel *kernel = add_kernel(
        b, (bench_kernel){.baseline = "bitonic_step", .group = {64, 4}, .names = {"i0", "o0"}});

    uint32_t side = 1U << side_bits;
    bench_buffer shape = {.element = BENCH_UINT, .width = side, .height = side};
    add_keys(b, shape);
    add_buffer(b, shape);
    add_buffer(b, shape);
    uint8_t from = 0, to = 1;
    for (uint32_t run = 2; run <= side * side; run *= 2) {
        for (uint32_t distance = run / 2; distance; distance /= 2) {
            bench_constants constants = {.words = {distance, run, side, side_bits}};
            add_step(b, (bench_step){kernel, {side, side}, {from, to}, constants});
            from = to;
            to = to == 1 ? 2 : 1;
        }
    }
    b->job.buffers[from].is_result = true;
}

void build_bitonic_sort(bench_builder *b)
{
    add_sort(b, b->is_large ? 12 : 7);
    /* The expert's threads take four keys each. */
    const bench_kernel *expert = add_expert_kernel(b, "expert_bitonic_step", 256, 1);
    for (uint32_t i = 0; i < b->job.step_count; i++) {
        const bench_step *step = &b->job.steps[i];
        add_expert_step(b, (bench_step){expert,
                                        {step->threads[0] * step->threads[1] / 4, 1},
                                        {step->buffers[0], step->buffers[1]},
                                        step->constants});
    }
    b->job.work = 2.0 * b->job.step_count * (double)bench_buffer_size(b->job.buffers);
}

void build_chained_launch(bench_builder *b)
{
    add_sort(b, 6);
    b->job.work = b->job.step_count;
}
