/* A piece of work, described once for everything that runs it. cuda/ reads this as C++. */
#pragma once

#include "base/util.h"

enum {
    BENCH_MAX_BUFFERS = 10
};

typedef enum bench_element {
    BENCH_UINT,
    BENCH_UINT4,
    BENCH_FLOAT,
    BENCH_FLOAT4,
    BENCH_DOUBLE2,
} bench_element;

typedef union bench_value {
    uint32_t words[4];
    float floats[4];
    double doubles[2];
} bench_value;

/* The width is a multiple of 64, so that CAL's rows lie as densely as the baselines'. */
typedef struct bench_buffer {
    bench_element element;
    uint32_t width, height;
    bool is_global; /* reached as g[] or a UAV */
    bool is_on_host;
    bool is_result;
    const void *contents; /* at the start; zeros if NULL */
} bench_buffer;

static inline uint32_t bench_components(bench_element element)
{
    return element == BENCH_UINT || element == BENCH_FLOAT ? 1 : element == BENCH_DOUBLE2 ? 2 : 4;
}

static inline size_t bench_element_size(const bench_buffer *buffer)
{
    return bench_components(buffer->element) == 1 ? sizeof(uint32_t) : sizeof(bench_value);
}

static inline size_t bench_buffer_size(const bench_buffer *buffer)
{
    return bench_element_size(buffer) * buffer->width * buffer->height;
}

typedef struct bench_kernel {
    const char *il;       /* NULL for an expert port, or a routine of NVIDIA's libraries */
    const char *baseline; /* its name in glsl/ and in cuda/; NULL if it has no such port */
    uint32_t group[2];    /* of the baselines, and of the IL unless that is a pixel kernel */
    /* What the IL calls each of a step's buffers; NULL for one that only the baselines need. */
    const char *names[BENCH_MAX_BUFFERS];
} bench_kernel;

/* The IL's cb0[0] and cb0[1]. */
typedef struct bench_constants {
    uint32_t words[4];
    float reals[4];
} bench_constants;

/* A launch, or with no kernel a copy of the first buffer to the second. */
typedef struct bench_step {
    const bench_kernel *kernel;
    uint32_t threads[2];                /* a whole number of groups */
    uint8_t buffers[BENCH_MAX_BUFFERS]; /* positions among the job's; those left over are 0 */
    bench_constants constants;
} bench_step;

typedef struct bench_job {
    bench_buffer buffers[BENCH_MAX_BUFFERS];
    uint32_t buffer_count;
    const bench_step *steps; /* each sees what the one before wrote */
    uint32_t step_count;
    bool is_grid_array;
    /* The expert port: other steps that give the same results. None where `steps` is as good. */
    const bench_step *expert_steps;
    uint32_t expert_step_count;

    /* Computes one element of a result on the CPU, as it is after the steps have run once. */
    bench_value (*expect)(const struct bench_job *job, uint32_t buffer, uint32_t index);
    const void *answer; /* for `expect`, where the whole is cheaper than its elements */
    uint32_t samples;   /* how many elements of each result the CPU has time for */
    double tolerance;   /* absolute; 0 asks for the same bits */
    double work;        /* bytes, operations or launches in one run of the steps */
} bench_job;

/* NULL if the job only copies. */
static inline const bench_kernel *bench_last_kernel(const bench_job *job)
{
    return job->steps[job->step_count - 1].kernel;
}
