/* How the time to a kernel's first result grows with the kernel, the driver's compiler included.
 * A driver may never finish, so each kernel gets a process of its own, with a time limit. */
#include "base/clock.h"
#include "base/error.h"
#include "base/options.h"
#include "base/process.h"
#include "base/thread.h"
#include "tool/bench/bench.h"
#include "tool/bench/verify.h"

#include <stdatomic.h>
#include <stdlib.h>

static const char over_limit[] = "over\n";

typedef struct timed_start {
    const bench_job *job;
    uint64_t start, limit;
    atomic_bool has_ended;
    double seconds; /* 0 if it failed */
} timed_start;

bool bench_measure_shape(bench_report *report, uint32_t index)
{
    bench_growth *result = &report->shapes[index];
    for (uint32_t i = 0; i < COUNT_OF(result->seconds) && !result->is_over_limit; i++) {
        char arguments[96], line[64];
        snprintf(arguments, sizeof arguments, "bench --time-limit=%u --probe=%c%u,%u",
                 report->settings.time_limit_ms, BENCH_PROBE_SHAPE, index,
                 bench_shapes[index].size * (i ? BENCH_GROWTH : 1));
        if (!process_ask_self(arguments, line, sizeof line))
            return false;
        result->is_over_limit = !strcmp(line, over_limit);
        result->seconds[i] = strtod(line, NULL);
    }
    return true;
}

static void start_kernel(void *argument)
{
    timed_start *timed = argument;
    if (bench_check_once(&bench_cal, timed->job))
        timed->seconds = (double)(clock_now() - timed->start) * 1e-9;
    timed->has_ended = true;
}

/* Nothing can stop a driver's compiler but the end of the process. */
static void enforce_limit(void *argument)
{
    timed_start *timed = argument;
    while (!timed->has_ended) {
        if (clock_now() - timed->start > timed->limit) {
            fputs(over_limit, stdout);
            fflush(stdout);
            _Exit(EXIT_SUCCESS);
        }
        clock_sleep(1000000);
    }
}

/* A first kernel pays for starting the driver's compiler, which would flatter the ratio. */
static bool open_and_warm_up(void)
{
    bench_device device;
    bench_builder builder = {0};
    bool is_warm = options_export("CALVK_CACHE", "off") &&
                   options_export("MESA_SHADER_CACHE_DISABLE", "true") &&
                   options_export("__GL_SHADER_DISK_CACHE", "0") && bench_cal_open(&device) &&
                   bench_build(&builder, build_launch_and_wait) &&
                   bench_check_once(&bench_cal, &builder.job);
    arena_free(&builder.memory);
    return is_warm;
}

bool bench_probe_shape(const char *request, uint32_t time_limit_ms)
{
    char *end;
    unsigned long index = strtoul(request, &end, 10);
    bench_builder builder = {.size = *end == ',' ? (uint32_t)strtoul(end + 1, NULL, 10) : 0,
                             .random = clock_now()};
    if (index >= SHAPE_COUNT || !builder.size)
        return error_set("there is no shape '%s'", request);
    timed_start timed = {.job = &builder.job, .limit = time_limit_ms * UINT64_C(1000000)};
    if (open_and_warm_up() && bench_build(&builder, bench_shapes[index].build)) {
        timed.start = clock_now();
        run_together((task){start_kernel, &timed}, (task){enforce_limit, &timed});
    }
    if (timed.seconds > 0)
        printf("%.9g\n", timed.seconds);
    arena_free(&builder.memory);
    bench_cal.close();
    return timed.seconds > 0;
}
