/* What it costs to get host memory that the GPU can reach. */
#include "base/clock.h"
#include "tool/bench/bench.h"

enum {
    WIDTH = 4096,
    ROWS_IN_MEBIBYTE = 16,
    SMALL_MEBIBYTES = 8,
    LARGE_MEBIBYTES = 256,
};

/* Times the allocation of a buffer on the host, or else the first map of one on the device. */
static bool time_buffer(const bench_settings *settings, const bench_side *side, bool is_on_host,
                        bench_figure *figure)
{
    uint32_t mebibytes = settings->is_large ? LARGE_MEBIBYTES : SMALL_MEBIBYTES;
    const bench_job job = {.buffers = {{.element = BENCH_FLOAT4,
                                        .width = WIDTH,
                                        .height = ROWS_IN_MEBIBYTE * mebibytes,
                                        .is_on_host = is_on_host}},
                           .buffer_count = 1};
    double samples[BENCH_MAX_ROUNDS];
    for (uint32_t i = 0; i < settings->rounds; i++) {
        uint64_t start = clock_now();
        bench_loaded *loaded = side->load(&job);
        uint64_t nanoseconds = clock_now() - start;
        if (!loaded)
            return false;
        bool is_timed = is_on_host || bench_cal_time_map(loaded, &nanoseconds);
        side->unload(loaded);
        if (!is_timed)
            return false;
        samples[i] = (double)nanoseconds * 1e-9 / mebibytes;
    }
    *figure = bench_summarise(samples, settings->rounds);
    return true;
}

bool bench_measure_allocation(bench_report *report, const bench_side *cuda)
{
    const bench_settings *settings = &report->settings;
    return time_buffer(settings, &bench_cal, true, &report->remote_allocation) &&
           time_buffer(settings, &bench_cal, false, &report->first_map) &&
           (!cuda || time_buffer(settings, cuda, true, &report->cuda_allocation));
}
