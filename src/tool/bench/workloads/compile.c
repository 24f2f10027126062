/* Small kernels of shapes that drivers' compilers are slow on. Each grows with the builder's size.
 *
 * Thread n reads g[n] into r0, computes r1.x, and stores that in g[THREADS + n].x. */
#include "tool/bench/workload.h"

enum {
    THREADS = 64
};

static const uint32_t multiplier = 0x9e3779b9;

typedef struct frame {
    const bench_value *inputs;
    uint32_t results[THREADS]; /* r1.x, as the CPU works it out */
    bench_constants constants;
} frame;

static frame begin_kernel(bench_builder *b)
{
    add_random_buffer(
        b, (bench_buffer){BENCH_UINT4, 2 * THREADS, 1, .is_global = true, .is_result = true});
    add_il(b,
           IL_COMPUTE IL_CONSTANTS "dcl_literal l0, 0x%x, 1, -1, 3\n"
                                   "mov r0, g[vAbsTidFlat.x]\n"
                                   "mov r1.x, r0.x\n",
           THREADS, multiplier);
    frame f = {.inputs = b->job.buffers[0].contents, .constants.words = {random_word(b)}};
    for (int n = 0; n < THREADS; n++)
        f.results[n] = f.inputs[n].words[0];
    return f;
}

/* The random literal makes a kernel that no cache has seen. */
static void end_kernel(bench_builder *b, const frame *f)
{
    uint32_t salt = random_word(b);
    add_il(b,
           "dcl_literal l9, 0x%x, 0, 0, 0\n"
           "ixor g[vAbsTidFlat.x+%d].x, r1.x, l9.x\n"
           "end\n",
           salt, THREADS);
    bench_kernel kernel = {.group = {THREADS, 1}, .names = {"g[]"}};
    add_step(b, (bench_step){add_kernel(b, kernel), {THREADS, 1}, .constants = f->constants});

    bench_value *answer = ARENA_NEW(&b->memory, bench_value, 2 * THREADS);
    memcpy(answer, f->inputs, bench_buffer_size(b->job.buffers));
    for (int n = 0; n < THREADS; n++)
        answer[THREADS + n].words[0] = f->results[n] ^ salt;
    b->job.expect = expect_answer;
    b->job.answer = answer;
    b->job.samples = 2 * THREADS;
}

/* Declares a literal for item i of a shape, and returns its number. */
static uint32_t add_literal(bench_builder *b, uint32_t i, uint32_t x, uint32_t y)
{
    add_il(b, "dcl_literal l%u, 0x%x, 0x%x, 0, 0\n", 10 + i, x, y);
    return 10 + i;
}

/* Rounds of xorshift on a constant give the index of a load. */
void build_compile_hashed_index(bench_builder *b)
{
    frame f = begin_kernel(b);
    add_il(b, "dcl_literal l1, 13, 17, 5, %d\nmov r2.x, cb0[0].x\n", THREADS - 1);
    uint32_t index = f.constants.words[0];
    for (uint32_t i = 0; i < b->size; i++) {
        add_il(b, "ishl r3.x, r2.x, l1.x\nixor r2.x, r2.x, r3.x\n"
                  "ushr r3.x, r2.x, l1.y\nixor r2.x, r2.x, r3.x\n"
                  "ishl r3.x, r2.x, l1.z\nixor r2.x, r2.x, r3.x\n");
        index ^= index << 13;
        index ^= index >> 17;
        index ^= index << 5;
    }
    add_il(b, "iand r2.x, r2.x, l1.w\niadd r1.x, r1.x, g[r2.x].y\n");
    for (int n = 0; n < THREADS; n++)
        f.results[n] += f.inputs[index % THREADS].words[1];
    end_kernel(b, &f);
}

/* Two stores to an x# array and a load from it, at indices that the data gives. */
void build_compile_long_array(bench_builder *b)
{
    frame f = begin_kernel(b);
    add_il(b,
           "dcl_indexed_temp_array x0[%u]\n"
           "dcl_literal l1, %u, 0, 0, 0\n"
           "umod r2, r0, l1.x\n"
           "mov x0[r2.x], r0\n"
           "mov x0[r2.y], r0.wzyx\n"
           "iand r3.x, r0.z, l0.y\n"
           "cmov_logical r2.x, r3.x, r2.x, r2.y\n"
           "mov r3, x0[r2.x]\n"
           "ixor r3.xy, r3.xy, r3.zw\n"
           "imad r1.x, r3.x, l0.x, r3.y\n",
           b->size, b->size);
    for (int n = 0; n < THREADS; n++) {
        const uint32_t *in = f.inputs[n].words;
        bool reads_first = in[2] & 1 && in[0] % b->size != in[1] % b->size;
        uint32_t even = in[0] ^ in[2], odd = in[1] ^ in[3];
        f.results[n] = reads_first ? even * multiplier + odd : odd * multiplier + even;
    }
    end_kernel(b, &f);
}

/* One look-up in a table of random words. */
void build_compile_long_icb(bench_builder *b)
{
    frame f = begin_kernel(b);
    uint32_t *table = ARENA_NEW(&b->memory, uint32_t, 4 * b->size);
    add_il(b, "dcl_cb icb[%u]", b->size);
    for (uint32_t i = 0; i < 4 * b->size; i++)
        add_il(b, ", 0x%x", table[i] = random_word(b));
    add_il(b,
           "\ndcl_literal l1, %u, 0, 0, 0\n"
           "umod r2.x, r0.x, l1.x\n"
           "mov r3, icb[r2.x]\n"
           "ixor r3.xy, r3.xy, r3.zw\n"
           "iadd r1.x, r3.x, r3.y\n",
           b->size);
    for (int n = 0; n < THREADS; n++) {
        const uint32_t *entry = table + 4 * (f.results[n] % b->size);
        f.results[n] = (entry[0] ^ entry[2]) + (entry[1] ^ entry[3]);
    }
    end_kernel(b, &f);
}

/* Each level tests a constant and advances the index of a load. All are taken. */
void build_compile_nested_branches(bench_builder *b)
{
    frame f = begin_kernel(b);
    f.constants.words[0] |= 1;
    add_il(b, "dcl_literal l1, %d, 0, 0, 0\nmov r2.x, l1.y\n", THREADS - 1);
    for (uint32_t i = 0; i < b->size; i++)
        add_il(b, "if_logicalnz cb0[0].x\niadd r2.x, r2.x, l0.w\n");
    for (uint32_t i = 0; i < b->size; i++)
        add_il(b, "endif\n");
    add_il(b, "iand r2.x, r2.x, l1.x\niadd r1.x, r1.x, g[r2.x].y\n");
    for (int n = 0; n < THREADS; n++)
        f.results[n] += f.inputs[3 * b->size % THREADS].words[1];
    end_kernel(b, &f);
}

void build_compile_long_switch(bench_builder *b)
{
    frame f = begin_kernel(b);
    add_il(b, "dcl_literal l1, %u, 0, 0, 0\numod r2.x, r0.y, l1.x\nswitch r2.x\n", b->size);
    for (uint32_t i = 0; i < b->size; i++) {
        uint32_t factor = random_word(b), term = random_word(b);
        add_il(b, "case %u\n", i);
        uint32_t l = add_literal(b, i, factor, term);
        add_il(b, "imad r1.x, r1.x, l%u.x, l%u.y\nbreak\n", l, l);
        for (int n = 0; n < THREADS; n++) {
            if (f.inputs[n].words[1] % b->size == i)
                f.results[n] = f.results[n] * factor + term;
        }
    }
    add_il(b, "endswitch\n");
    end_kernel(b, &f);
}

/* Branches one after another, each on what the one before left. */
void build_compile_branches(bench_builder *b)
{
    frame f = begin_kernel(b);
    for (uint32_t i = 0; i < b->size; i++) {
        uint32_t bit = 1U << i % 32, term = random_word(b), l = add_literal(b, i, bit, term);
        add_il(b,
               "iand r2.x, r1.x, l%u.x\n"
               "if_logicalnz r2.x\n"
               "  imad r1.x, r1.x, l0.x, l%u.y\n"
               "endif\n",
               l, l);
        for (int n = 0; n < THREADS; n++) {
            if (f.results[n] & bit)
                f.results[n] = f.results[n] * multiplier + term;
        }
    }
    end_kernel(b, &f);
}

/* Loops one after another, each of up to three iterations, as the one before decides. */
void build_compile_loops(bench_builder *b)
{
    frame f = begin_kernel(b);
    for (uint32_t i = 0; i < b->size; i++) {
        uint32_t shift = i % 30, term = random_word(b), l = add_literal(b, i, shift, term);
        add_il(b,
               "ushr r2.x, r1.x, l%u.x\n"
               "iand r2.x, r2.x, l0.w\n"
               "whileloop\n"
               "  break_logicalz r2.x\n"
               "  imad r1.x, r1.x, l0.x, l%u.y\n"
               "  iadd r2.x, r2.x, l0.z\n"
               "endloop\n",
               l, l);
        for (int n = 0; n < THREADS; n++) {
            for (uint32_t left = f.results[n] >> shift & 3; left; left--)
                f.results[n] = f.results[n] * multiplier + term;
        }
    }
    end_kernel(b, &f);
}
