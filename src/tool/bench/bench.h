/* The benchmark: what it is told, and what it finds. */
#pragma once

#include "tool/bench/sides.h"
#include "tool/bench/workload.h"

#include <stdio.h>

enum {
    BENCH_MAX_ROUNDS = 99,
    BENCH_TRANSLATED_LINES = 10000,
    BENCH_STARTED_LINES = 4000,
};

typedef enum bench_side_id {
    SIDE_CALVK,
    SIDE_BINDINGS,
    SIDE_ADDRESSES,
    SIDE_CUDA,
    SIDE_COUNT,
} bench_side_id;

/* What is measured besides the workloads. */
typedef enum bench_extra {
    EXTRA_TRANSLATION,
    EXTRA_START_UP,
    EXTRA_HOST_MEMORY,
    EXTRA_COUNT,
} bench_extra;

typedef struct bench_settings {
    bool workloads[WORKLOAD_COUNT], extras[EXTRA_COUNT]; /* those to run */
    bool is_quick, is_large, counts_cpu_time;
    uint32_t rounds;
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

typedef struct bench_report {
    bench_settings settings;
    bench_device device;
    bench_result results[WORKLOAD_COUNT];
    bench_figure translation, vulkan_start, first_start, second_start; /* seconds */
    bench_figure calvk_memory, native_memory;                          /* bytes */
    uint32_t failures;
} bench_report;

extern const char *const bench_side_names[SIDE_COUNT];
extern const char *const bench_extra_names[EXTRA_COUNT];

/* Fills in the report by its settings, with progress on stderr. What fails or gives a wrong result
 * is named there, counted and left out. Returns false, with the error, if no device opens. */
bool bench_run(bench_report *report);
/* Sorts the samples. */
bench_figure bench_summarise(double *samples, uint32_t count);

bool bench_measure_translation(bench_report *report);
bool bench_measure_start_up(bench_report *report);
bool bench_measure_host_memory(bench_report *report);
/* The other half of the last two, in a process of its own: prints one number. */
bool bench_probe(const char *request);

/* The faster of the two native sides. */
bench_figure bench_native(const bench_result *result);
/* calvk's speed over the other's; 0 unless both were measured. */
double bench_speed(const bench_result *result, bench_figure other);
/* Over the kernels that have a speed against native Vulkan, or else against CUDA; 0 for none. */
double bench_mean_speed(const bench_report *report, bool against_cuda);

void bench_write_table(const bench_report *report, FILE *out);
void bench_write_json(const bench_report *report, FILE *out);
void bench_write_chart(const bench_report *report, FILE *out);
