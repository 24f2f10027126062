/* The benchmark: what it is told, and what it finds. */
#pragma once

#include "tool/bench/sides.h"
#include "tool/bench/workload.h"

#include <stdio.h>

enum {
    BENCH_MAX_ROUNDS = 99,
    BENCH_TRANSLATED_LINES = 10000,
    BENCH_STARTED_LINES = 4000,
    BENCH_GROWTH = 10, /* a shape's larger size over its smaller */
    BENCH_PROBE_SHAPE = 's',
};

typedef enum bench_side_id {
    SIDE_CALVK,
    SIDE_BINDINGS,
    SIDE_ADDRESSES,
    SIDE_CUDA,
    /* The same three, running the job's expert steps. */
    SIDE_EXPERT_BINDINGS,
    SIDE_EXPERT_ADDRESSES,
    SIDE_EXPERT_CUDA,
    SIDE_COUNT,
} bench_side_id;

/* What calvk is compared with. Each is the fastest of the sides that count for it. */
typedef enum bench_port {
    PORT_EXPERT_CUDA,
    PORT_EXPERT_GLSL,
    PORT_SAME_CUDA, /* the IL's own algorithm and group shape */
    PORT_SAME_GLSL,
    PORT_COUNT,
} bench_port;

/* What is measured besides the workloads. */
typedef enum bench_extra {
    EXTRA_TRANSLATION,
    EXTRA_START_UP,
    EXTRA_HOST_MEMORY,
    EXTRA_ALLOCATION,
    EXTRA_COUNT,
} bench_extra;

typedef struct bench_settings {
    bool workloads[WORKLOAD_COUNT], extras[EXTRA_COUNT], shapes[SHAPE_COUNT]; /* those to run */
    bool is_quick, is_large, counts_cpu_time;
    uint32_t rounds;
    uint32_t time_limit_ms; /* for the first start of a shape */
} bench_settings;

/* All zero if it was not measured. */
typedef struct bench_figure {
    double median;
    double spread; /* the distance between the quartiles, over the median */
} bench_figure;

typedef struct bench_result {
    double work;
    bench_figure seconds[SIDE_COUNT]; /* for one run of the job */
} bench_result;

typedef struct bench_growth {
    double seconds[2];  /* at the two sizes; 0 if there is no time */
    bool is_over_limit; /* at the first size that has no time */
} bench_growth;

typedef struct bench_report {
    bench_settings settings;
    bench_device device;
    bench_result results[WORKLOAD_COUNT];
    bench_growth shapes[SHAPE_COUNT];
    bench_figure translation, redo_translation;                 /* seconds */
    bench_figure vulkan_start, first_start, second_start;       /* seconds */
    bench_figure calvk_memory, native_memory;                   /* bytes */
    bench_figure remote_allocation, first_map, cuda_allocation; /* seconds for each MiB */
    uint32_t failures;
} bench_report;

extern const char *const bench_side_names[SIDE_COUNT];
extern const char *const bench_extra_names[EXTRA_COUNT];

/* Fills in the report by its settings, with progress on stderr. What fails or gives a wrong result
 * is named there, counted and left out. Returns false, with the error, if no device opens. */
bool bench_run(bench_report *report);
/* Sorts the samples. */
bench_figure bench_summarise(double *samples, uint32_t count);

/* `cuda` may be NULL. */
bool bench_measure_allocation(bench_report *report, const bench_side *cuda);
bool bench_measure_translation(bench_report *report);
bool bench_measure_start_up(bench_report *report);
bool bench_measure_host_memory(bench_report *report);
bool bench_measure_shape(bench_report *report, uint32_t index);
/* The other half of the last three, in a process of its own: prints one line. */
bool bench_probe(const char *request, uint32_t time_limit_ms);
bool bench_probe_shape(const char *request, uint32_t time_limit_ms);

extern const char *const bench_port_names[PORT_COUNT];

/* The port's time for a workload. Only kernels have expert ports. */
bench_figure bench_port_seconds(const bench_report *report, uint32_t workload, bench_port port);
/* calvk's speed over the port's; 0 unless both were measured. */
double bench_speed(const bench_report *report, uint32_t workload, bench_port port);
/* The geometric mean over the kernels that have a speed; 0 for none. */
double bench_mean_speed(const bench_report *report, bench_port port);

void bench_write_table(const bench_report *report, FILE *out);
void bench_write_json(const bench_report *report, FILE *out);
void bench_write_chart(const bench_report *report, FILE *out);
