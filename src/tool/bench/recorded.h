/* calvk bench FILE: the kernels of a capture or a kernel test, each timed alone. */
#pragma once

#include "observe/work/work.h"
#include "tool/bench/bench.h"
#include "tool/replay/launches.h"

typedef struct recorded_result {
    char name[40]; /* the hash; for a grid array, its first kernel's and how many follow */
    char shape[64];
    uint64_t launches; /* in the file */
    bool counted;
    launch_work work;
    bench_figure calvk, port; /* seconds for one launch */
    const char *port_verdict; /* NULL unless a port was given */
} recorded_result;

typedef struct recorded_report {
    char device[256], port_device[256];
    uint32_t rounds, failures;
    recorded_result *results; /* for the caller to free */
    uint32_t count;
} recorded_report;

/* These set the error on failure. */

/* recorded.c. A kernel that cannot be timed is named on stderr, and counted among the failures. */
bool recorded_measure(const char *path, recorded_report *report);
/* recorded_run.c. The device's options must be those of the launch. */
bool recorded_time(const recorded_launch *launch, uint32_t rounds, char device_name[256],
                   bench_figure *seconds);
/* recorded_port.c, for a folder that calvk port wrote */
bool recorded_build_port(const char *folder);
bool recorded_measure_port(const char *folder, recorded_report *report);

/* recorded_report.c */
void recorded_write_table(const recorded_report *report, FILE *out);
void recorded_write_json(const recorded_report *report, FILE *out);
void recorded_write_chart(const recorded_report *report, FILE *out);
