/* The workloads, and what they are built with. */
#pragma once

#include "base/arena.h"
#include "tool/bench/job.h"

typedef struct bench_builder {
    arena memory;  /* holds everything that the job points to */
    bool is_large; /* sized for a GPU */
    uint32_t simd_count;
    uint32_t size; /* of a kernel that can grow */
    uint64_t random;

    bench_job job;
    LIST(bench_step) steps, expert_steps;
    LIST(char) il;
} bench_builder;

typedef enum bench_kind {
    BENCH_KERNEL,     /* counts towards the geometric means */
    BENCH_QUEUED,     /* timed in the same way: many runs, and one wait */
    BENCH_WAITED,     /* the host waits after each run */
    BENCH_ROUND_TRIP, /* the host also writes the input and reads the result */
} bench_kind;

typedef struct bench_workload {
    const char *name;
    bench_kind kind;
    const char *unit; /* of 10^9 of the job's work a second; NULL if the work is launches */
    void (*build)(bench_builder *builder);
} bench_workload;

enum {
#define WORKLOAD(name, ...) WORKLOAD_##name,
#include "tool/bench/workloads.def"
#undef WORKLOAD
    WORKLOAD_COUNT
};

extern const bench_workload bench_workloads[WORKLOAD_COUNT];

#define WORKLOAD(name, ...) void build_##name(bench_builder *b);
#include "tool/bench/workloads.def"
#undef WORKLOAD

/* A kernel whose time to compile is measured. */
typedef struct bench_shape {
    const char *name;
    uint32_t size;
    const char *unit;
    void (*build)(bench_builder *builder);
} bench_shape;

enum {
#define SHAPE(name, ...) SHAPE_##name,
#include "tool/bench/shapes.def"
#undef SHAPE
    SHAPE_COUNT
};

extern const bench_shape bench_shapes[SHAPE_COUNT];

#define SHAPE(name, ...) void build_##name(bench_builder *b);
#include "tool/bench/shapes.def"
#undef SHAPE

/* One launch of a kernel with about `size` lines. Each seed of `random` gives another kernel. */
void build_long_kernel(bench_builder *b);
/* One that has a redo shader. It is only for translating. */
void build_long_products(bench_builder *b);

/* Calls `build`, and returns false if memory runs out. Free the builder's memory either way. */
bool bench_build(bench_builder *builder, void (*build)(bench_builder *builder));

#define IL_PIXEL "il_ps_2_0\ndcl_input_position_interp(linear_noperspective) vWinCoord0.xy__\n"
#define IL_COMPUTE "il_cs_2_0\ndcl_num_thread_per_group %d\n"
#define IL_INPUT(n) \
    "dcl_resource_id(" #n ")_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)\n"
#define IL_OUTPUT "dcl_output_generic o0\n"
#define IL_CONSTANTS "dcl_cb cb0[2]\n"

/* Appends to the text of the next kernel. */
void add_il(bench_builder *b, const char *format, ...) PRINTF_LIKE(2, 3);
const bench_kernel *add_kernel(bench_builder *b, bench_kernel kernel);
void add_step(bench_builder *b, bench_step step);
const bench_kernel *add_expert_kernel(bench_builder *b, const char *baseline, uint32_t group_width,
                                      uint32_t group_height);
void add_expert_step(bench_builder *b, bench_step step);
void add_buffer(bench_builder *b, bench_buffer buffer);
/* Fills the buffer with random words, or with numbers from -1 to 1. */
void add_random_buffer(bench_builder *b, bench_buffer buffer);
uint32_t random_word(bench_builder *b);

/* An element of a buffer's contents. As in IL, a place outside is moved to the edge. */
const bench_value *element_at(const bench_buffer *buffer, int x, int y);
/* The float or double at this position in a buffer's contents. */
double number_at(const bench_buffer *buffer, size_t position);
void set_component(bench_value *value, bench_element element, uint32_t component, double number);
/* An `expect` that looks in the job's answer. */
bench_value expect_answer(const bench_job *job, uint32_t buffer, uint32_t index);

static inline uint32_t rotate_left(uint32_t value, uint32_t count)
{
    return value << (count & 31) | value >> (-count & 31);
}
