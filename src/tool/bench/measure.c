/* Times the workloads on all sides alternately, so that a change of clock or load hits them alike.
 */
#include "base/clock.h"
#include "base/error.h"
#include "base/library.h"
#include "tool/bench/bench.h"
#include "tool/bench/verify.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

enum {
    MAX_LAUNCHES = 8192 /* in one sample */
};

static const double sample_seconds = 0.02;

const char *const bench_side_names[SIDE_COUNT] = {
    "calvk",           "native_bindings",  "native_addresses", "cuda",
    "expert_bindings", "expert_addresses", "expert_cuda"};
const char *const bench_extra_names[EXTRA_COUNT] = {"translation", "start_up", "host_memory",
                                                    "allocation"};

typedef struct entrant {
    const bench_side *side;
    bench_loaded *loaded; /* NULL if the side is out of this contest */
    double samples[BENCH_MAX_ROUNDS];
} entrant;

typedef struct contest {
    bench_report *report;
    const bench_workload *workload;
    const bench_job *job;
    bench_job expert_job;
    void *read_back; /* for a round trip */
    entrant entrants[SIDE_COUNT];
} contest;

static int compare_samples(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

bench_figure bench_summarise(double *samples, uint32_t count)
{
    qsort(samples, count, sizeof *samples, compare_samples);
    double median = (samples[(count - 1) / 2] + samples[count / 2]) / 2;
    double range = samples[count - 1 - count / 4] - samples[count / 4];
    return (bench_figure){median, median > 0 ? range / median : 0};
}

static void report_failure(bench_report *report, const char *name, const char *part)
{
    fprintf(stderr, "calvk bench: %s (%s): %s\n", name, part, error_text());
    report->failures++;
}

static double now(const bench_settings *settings)
{
    return settings->counts_cpu_time ? (double)clock() / CLOCKS_PER_SEC
                                     : (double)clock_now() * 1e-9;
}

static bool run_job(const contest *c, const entrant *e, uint32_t repeats)
{
    bench_kind kind = c->workload->kind;
    if (kind == BENCH_KERNEL || kind == BENCH_QUEUED)
        return e->side->run(e->loaded, repeats);
    for (uint32_t i = 0; i < repeats; i++) {
        if (kind == BENCH_ROUND_TRIP && !e->side->write(e->loaded, 0, c->job->buffers->contents))
            return false;
        if (!e->side->run(e->loaded, 1))
            return false;
        if (kind == BENCH_ROUND_TRIP && !e->side->read(e->loaded, 1, c->read_back))
            return false;
    }
    return true;
}

/* Seconds for one run; 0 from a side that is out, or that drops out now. */
static double take_sample(contest *c, uint32_t side, uint32_t repeats)
{
    entrant *e = &c->entrants[side];
    if (!e->loaded)
        return 0;
    /* The first work after another side's pays for the GPU's switch of context. */
    bool has_run = repeats == 1 || run_job(c, e, 1);
    double start = now(&c->report->settings);
    if (has_run && run_job(c, e, repeats))
        return (now(&c->report->settings) - start) / repeats;
    report_failure(c->report, c->workload->name, bench_side_names[side]);
    e->side->unload(e->loaded);
    e->loaded = NULL;
    return 0;
}

static void enter_sides(contest *c, const bench_side *const sides[SIDE_COUNT])
{
    c->expert_job = *c->job;
    c->expert_job.steps = c->job->expert_steps;
    c->expert_job.step_count = c->job->expert_step_count;
    bench_witness witness = {0};
    for (int i = SIDE_COUNT - 1; i >= 0; i--) { /* calvk last, so that a baseline is the witness */
        const bench_job *job = i >= SIDE_EXPERT_BINDINGS ? &c->expert_job : c->job;
        if (!sides[i] || !job->step_count || !sides[i]->can_run(job))
            continue;
        c->entrants[i].side = sides[i];
        c->entrants[i].loaded = bench_load_verified(sides[i], job, &witness);
        if (!c->entrants[i].loaded)
            report_failure(c->report, c->workload->name, bench_side_names[i]);
    }
    bench_witness_free(&witness);
}

/* Enough for the slowest side to fill a sample. All sides get the same count, so that the wait at
 * the end of a sample weighs the same in each. */
static uint32_t choose_repeats(contest *c)
{
    uint32_t repeats = 1, most = MAX(MAX_LAUNCHES / c->job->step_count, 1);
    for (int attempt = 0; attempt < 2; attempt++) {
        double slowest = sample_seconds / most;
        for (uint32_t side = 0; side < SIDE_COUNT; side++)
            slowest = fmax(slowest, take_sample(c, side, repeats));
        repeats = (uint32_t)ceil(sample_seconds / slowest);
    }
    return repeats;
}

static void time_sides(contest *c, bench_result *result)
{
    uint32_t repeats = choose_repeats(c), rounds = c->report->settings.rounds;
    for (uint32_t round = 0; round < rounds; round++) {
        for (uint32_t i = 0; i < SIDE_COUNT; i++) {
            uint32_t side = (round + i) % SIDE_COUNT;
            c->entrants[side].samples[round] = take_sample(c, side, repeats);
        }
    }
    result->work = c->job->work;
    for (uint32_t side = 0; side < SIDE_COUNT; side++) {
        entrant *e = &c->entrants[side];
        if (!e->loaded)
            continue;
        result->seconds[side] = bench_summarise(e->samples, rounds);
        e->side->unload(e->loaded);
    }
}

static bool measure_workload(bench_report *report, uint32_t index,
                             const bench_side *const sides[SIDE_COUNT])
{
    bench_builder builder = {.is_large = report->settings.is_large,
                             .simd_count = report->device.simd_count};
    contest c = {.report = report, .workload = &bench_workloads[index], .job = &builder.job};
    bool is_built = bench_build(&builder, c.workload->build);
    if (is_built && c.workload->kind == BENCH_ROUND_TRIP) {
        c.read_back = malloc(bench_buffer_size(&c.job->buffers[1]));
        is_built = c.read_back || error_set("out of memory");
    }
    if (is_built) {
        enter_sides(&c, sides);
        time_sides(&c, &report->results[index]);
    }
    free(c.read_back);
    arena_free(&builder.memory);
    return is_built;
}

static const bench_side *open_cuda(const bench_device *device)
{
    if (device->is_software)
        return NULL;
    bench_cuda_opener *open = (bench_cuda_opener *)library_load("calvk_cuda", "bench_cuda_open");
    return open ? open(device->uuid, error_set) : NULL;
}

static uint32_t count_chosen(const bool *chosen, uint32_t count)
{
    uint32_t total = 0;
    for (uint32_t i = 0; i < count; i++)
        total += chosen[i];
    return total;
}

static void measure_all(bench_report *report, const bench_side *const sides[SIDE_COUNT])
{
    static bool (*const extras[EXTRA_COUNT])(bench_report *) = {
        bench_measure_translation, bench_measure_start_up, bench_measure_host_memory};
    const bench_settings *settings = &report->settings;
    uint32_t done = 0, total = count_chosen(settings->workloads, WORKLOAD_COUNT) +
                               count_chosen(settings->extras, EXTRA_COUNT) +
                               count_chosen(settings->shapes, SHAPE_COUNT);
    for (uint32_t i = 0; i < WORKLOAD_COUNT; i++) {
        if (!settings->workloads[i])
            continue;
        fprintf(stderr, "[%2u/%u] %s\n", ++done, total, bench_workloads[i].name);
        if (!measure_workload(report, i, sides))
            report_failure(report, bench_workloads[i].name, "data");
    }
    for (uint32_t i = 0; i < EXTRA_COUNT; i++) {
        if (!settings->extras[i])
            continue;
        fprintf(stderr, "[%2u/%u] %s\n", ++done, total, bench_extra_names[i]);
        if (i == EXTRA_ALLOCATION ? !bench_measure_allocation(report, sides[SIDE_CUDA])
                                  : !extras[i](report))
            report_failure(report, bench_extra_names[i], "calvk");
    }
    for (uint32_t i = 0; i < SHAPE_COUNT; i++) {
        if (!settings->shapes[i])
            continue;
        fprintf(stderr, "[%2u/%u] %s\n", ++done, total, bench_shapes[i].name);
        if (!bench_measure_shape(report, i))
            report_failure(report, bench_shapes[i].name, "calvk");
    }
}

bool bench_run(bench_report *report)
{
    const bench_side *sides[SIDE_COUNT] = {&bench_cal, &bench_vulkan_bindings,
                                           &bench_vulkan_addresses};
    bool is_open = bench_cal_open(&report->device) && bench_vulkan_open(&report->device);
    if (is_open) {
        report->settings.is_large |= !report->settings.is_quick && !report->device.is_software;
        sides[SIDE_CUDA] = open_cuda(&report->device);
        sides[SIDE_EXPERT_BINDINGS] = sides[SIDE_BINDINGS];
        sides[SIDE_EXPERT_ADDRESSES] = sides[SIDE_ADDRESSES];
        sides[SIDE_EXPERT_CUDA] = sides[SIDE_CUDA];
        measure_all(report, sides);
    }
    for (int i = 0; i < SIDE_EXPERT_BINDINGS; i++) {
        if (sides[i])
            sides[i]->close();
    }
    return is_open;
}
