/* What comes before the first result: translation, the start of a process, and its memory. */
#include "base/clock.h"
#include "base/error.h"
#include "base/process.h"
#include "tool/bench/bench.h"
#include "tool/bench/verify.h"
#include "translate/translate.h"

#include <cal.h>

#include <stdlib.h>

enum {
    START_ROUNDS = 3,
    MEMORY_LAUNCHES = 4096,
};

/* A probe is asked for with one of these letters and a number. */
enum {
    PROBE_VULKAN_START = 'v',  /* the number is the device's index */
    PROBE_CALVK_START = 'c',   /* the number chooses the kernel */
    PROBE_VULKAN_MEMORY = 'V', /* the device's index */
    PROBE_CALVK_MEMORY = 'C',
};

static double seconds_since(uint64_t start)
{
    return (double)(clock_now() - start) * 1e-9;
}

/* No CAL call does only this, so it is the translator itself, set up for a typical GPU. */
static bool translate(const char *il)
{
    static const kernel_device device = {.push_constant_bytes = 256,
                                         .max_group_threads = 1024,
                                         .workgroup_bytes = 48 << 10,
                                         .float64 = true,
                                         .preserves_nan = true,
                                         .fuses = true};
    il_program *program = il_parse(il, strlen(il), IL_GENERATION_EVERGREEN);
    if (!program)
        return false;
    kernel_view views[IL_MAX_BINDINGS];
    for (int i = 0; i < IL_MAX_BINDINGS; i++)
        views[i] = (kernel_view){.size = 64 * sizeof(bench_value),
                                 .width = 64,
                                 .height = 1,
                                 .pitch = 64,
                                 .format = CAL_FORMAT_UINT_4,
                                 .sampler.wrap = {KERNEL_WRAP_EDGE, KERNEL_WRAP_EDGE}};
    kernel_launch launch = {.views = views, .extent = {64, 1}, .simd_count = 1};
    kernel_variant variant;
    kernel_choose_variant(program, &device, &launch, &variant);
    kernel_shader *shader = kernel_translate(program, &device, &variant);
    bool is_translated = shader != NULL;
    if (shader)
        kernel_shader_free(shader);
    il_free(program);
    return is_translated;
}

bool bench_measure_translation(bench_report *report)
{
    bench_builder builder = {.lines = BENCH_TRANSLATED_LINES};
    bool is_done = bench_build(&builder, build_long_kernel);
    double samples[BENCH_MAX_ROUNDS];
    for (uint32_t i = 0; is_done && i < report->settings.rounds; i++) {
        uint64_t start = clock_now();
        is_done = translate(builder.job.steps->kernel->il);
        samples[i] = seconds_since(start);
    }
    if (is_done)
        report->translation = bench_summarise(samples, report->settings.rounds);
    arena_free(&builder.memory);
    return is_done;
}

static bool ask(char probe, uint32_t number, double *answer)
{
    char arguments[64], line[64];
    snprintf(arguments, sizeof arguments, "bench --probe=%c%u", probe, number);
    if (!process_ask_self(arguments, line, sizeof line))
        return false;
    *answer = strtod(line, NULL);
    return true;
}

bool bench_measure_start_up(bench_report *report)
{
    uint32_t unseen = (uint32_t)clock_now(); /* a kernel that no cache has yet */
    uint32_t rounds = MIN(report->settings.rounds, START_ROUNDS);
    double first, vulkan[START_ROUNDS], second[START_ROUNDS];
    if (!ask(PROBE_CALVK_START, unseen, &first))
        return false;
    for (uint32_t i = 0; i < rounds; i++) {
        if (!ask(PROBE_VULKAN_START, report->device.vulkan_index, &vulkan[i]) ||
            !ask(PROBE_CALVK_START, unseen, &second[i]))
            return false;
    }
    report->first_start = bench_summarise(&first, 1);
    report->vulkan_start = bench_summarise(vulkan, rounds);
    report->second_start = bench_summarise(second, rounds);
    return true;
}

bool bench_measure_host_memory(bench_report *report)
{
    /* The second answers count: by then neither side has the driver compile anything. */
    for (int i = 0; i < 2; i++) {
        if (!ask(PROBE_CALVK_MEMORY, 0, &report->calvk_memory.median) ||
            !ask(PROBE_VULKAN_MEMORY, report->device.vulkan_index, &report->native_memory.median)) {
            report->calvk_memory = report->native_memory = (bench_figure){0};
            return false;
        }
    }
    return true;
}

/* Verifies the job, and then queues about this many more launches at once. */
static bool exercise(const bench_side *side, bench_builder *builder,
                     void (*build)(bench_builder *builder), uint32_t launches)
{
    bench_witness witness = {0};
    bench_loaded *loaded =
        bench_build(builder, build) ? bench_load_verified(side, &builder->job, &witness) : NULL;
    bool has_run = loaded && (!launches || side->run(loaded, launches / builder->job.step_count));
    if (loaded)
        side->unload(loaded);
    bench_witness_free(&witness);
    arena_free(&builder->memory);
    return has_run;
}

static bool exercise_memory(const bench_side *side)
{
    return exercise(side, &(bench_builder){0}, build_sgemm, 0) &&
           exercise(side, &(bench_builder){0}, build_chained_launch, MEMORY_LAUNCHES);
}

bool bench_probe(const char *request)
{
    char probe = *request;
    uint32_t number = probe ? (uint32_t)strtoul(request + 1, NULL, 10) : 0;
    bool is_calvk = probe == PROBE_CALVK_START || probe == PROBE_CALVK_MEMORY;
    bool is_memory = probe == PROBE_VULKAN_MEMORY || probe == PROBE_CALVK_MEMORY;
    if (!is_calvk && !is_memory && probe != PROBE_VULKAN_START)
        return error_set("there is no probe '%s'", request);
    const bench_side *side = is_calvk ? &bench_cal : &bench_vulkan_addresses;

    uint64_t start = clock_now();
    bench_device device = {.vulkan_index = number};
    bool is_done = is_calvk ? bench_cal_open(&device) : bench_vulkan_open(&device);
    if (is_done && is_memory)
        is_done = exercise_memory(side);
    else if (is_done && is_calvk)
        is_done = exercise(side, &(bench_builder){.lines = BENCH_STARTED_LINES, .random = number},
                           build_long_kernel, 0);
    if (is_done)
        printf("%.9g\n", is_memory ? (double)process_peak_memory() : seconds_since(start));
    side->close();
    return is_done;
}
