/* What comes before the first result: translation, the start of a process, and its memory. */
#include "base/clock.h"
#include "base/error.h"
#include "base/process.h"
#include "tool/bench/bench.h"
#include "tool/bench/verify.h"
#include "tool/compile/offline.h"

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

/* No CAL call does only this, so it is the translator itself, set up as the runtime would for a
 * typical GPU. */
static bool translate(const char *il, bool needs_redo)
{
    il_program *program = il_parse(il, strlen(il), IL_GENERATION_EVERGREEN);
    if (!program)
        return false;
    offline_launch launch;
    offline_usual_launch(program, &launch);
    launch.launch.may_redo = launch.unvalidated = true;
    launch.options.validates = false;
    device_profile device = offline_profile(OFFLINE_CAPABLE);
    kernel_shader *shader = offline_translate(program, &device, &launch, NULL);
    bool is_translated = shader && (!needs_redo || shader->redo_spirv.count ||
                                    error_set("the kernel of products got no redo shader"));
    if (shader)
        kernel_shader_free(shader);
    il_free(program);
    return is_translated;
}

static bool time_translation(uint32_t rounds, bool with_redo, bench_figure *figure)
{
    bench_builder builder = {.size = BENCH_TRANSLATED_LINES};
    bool is_done = bench_build(&builder, with_redo ? build_long_products : build_long_kernel);
    double samples[BENCH_MAX_ROUNDS];
    for (uint32_t i = 0; is_done && i < rounds; i++) {
        uint64_t start = clock_now();
        is_done = translate(builder.job.steps->kernel->il, with_redo);
        samples[i] = seconds_since(start);
    }
    if (is_done)
        *figure = bench_summarise(samples, rounds);
    arena_free(&builder.memory);
    return is_done;
}

bool bench_measure_translation(bench_report *report)
{
    return time_translation(report->settings.rounds, false, &report->translation) &&
           time_translation(report->settings.rounds, true, &report->redo_translation);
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

bool bench_probe(const char *request, uint32_t time_limit_ms)
{
    char probe = *request;
    if (probe == BENCH_PROBE_SHAPE)
        return bench_probe_shape(request + 1, time_limit_ms);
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
        is_done = exercise(side, &(bench_builder){.size = BENCH_STARTED_LINES, .random = number},
                           build_long_kernel, 0);
    if (is_done)
        printf("%.9g\n", is_memory ? (double)process_peak_memory() : seconds_since(start));
    side->close();
    return is_done;
}
