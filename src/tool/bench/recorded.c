#include "tool/bench/recorded.h"

#include "base/error.h"
#include "base/file.h"
#include "base/options.h"
#include "base/thread.h"
#include "tool/replay/invoke.h"
#include "tool/test/kernel_test.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MAX_TEST_BYTES = 64 << 20
};

static bool run_tests(const char *path, const char *text, arena *memory, jmp_buf *out_of_memory)
{
    memory->out_of_memory = out_of_memory;
    if (setjmp(*out_of_memory))
        return error_set("out of memory for the tests");
    test_case_list cases = {0};
    if (!test_parse(memory, path, text, &cases))
        return error_set("it is no capture, and no kernel test: %s", error_text());
    bool exact = options_get()->math == OPTION_MATH_EXACT;
    uint32_t ran = 0;
    for (uint32_t i = 0; i < cases.count; i++) {
        const test_case *test = &cases.items[i];
        test_math usual = exact ? TEST_MATH_EXACT : TEST_MATH_DEFAULT;
        if (test->error.text)
            continue;
        if (test_run(test, TEST_BACKEND_VULKAN, test->math ? test->math : usual) != TEST_PASSED)
            return error_set("the test %s does not pass: %s", test->name, error_text());
        ran++;
    }
    return ran || error_set("it has no test that launches a kernel");
}

/* Tests are captured like any program, which also checks their results. */
static bool capture_tests(const char *path, char capture[FILE_PATH_SIZE])
{
    const char *folder = getenv("TMPDIR") ? getenv("TMPDIR") : getenv("TEMP");
    char prefix[OPTION_TEXT_SIZE];
    snprintf(prefix, sizeof prefix, "%s/calvk-bench-%u", folder ? folder : "/tmp", process_id());
    snprintf(capture, FILE_PATH_SIZE, "%s.0", prefix);
    remove(capture);
    size_t size;
    char *text = file_read(path, MAX_TEST_BYTES, &size);
    arena memory = {0};
    jmp_buf out_of_memory;
    bool ran = text && options_export("CALVK_CAPTURE", prefix) &&
               run_tests(path, text, &memory, &out_of_memory) && test_close_vulkan() &&
               options_export("CALVK_CAPTURE", "");
    arena_free(&memory);
    free(text);
    return ran;
}

static bool read_launches(const char *path, recorded_launches *launches)
{
    replay_settings settings = invoke_settings();
    if (launches_is_capture(path))
        return launches_read(path, settings, launches);
    char capture[FILE_PATH_SIZE];
    settings.keeps_math = false;
    bool read = capture_tests(path, capture) && launches_read(capture, settings, launches);
    remove(capture);
    return read;
}

/* It changes the recorded data. A grid array's later kernels would see stale data. */
static bool count_work(const recorded_launch *launch, launch_work *sum)
{
    for (uint32_t i = 0; i < launch->kernels.count; i++) {
        const recorded_kernel *kernel = &launch->kernels.items[i];
        work_needs needs;
        launch_work work;
        if (!work_find_needs(kernel->program, &needs) ||
            (i && (needs.data || needs.whole_kernel)) ||
            !work_count(kernel->program, &kernel->launch, &work))
            return false;
        sum->flops += work.flops;
        sum->integer_operations += work.integer_operations;
        sum->bytes += work.bytes;
        sum->estimated |= work.estimated;
    }
    return true;
}

static bool measure(const recorded_launch *launch, recorded_report *report, recorded_result *result)
{
    const recorded_kernel *first = launch->kernels.items;
    launches_describe(launch, result->name, result->shape);
    result->launches = launch->count;
    char simds[16];
    snprintf(simds, sizeof simds, "%u", first->launch.simd_count);
    if (!options_export("CALVK_MATH", first->launch.exact ? "exact" : "fast") ||
        !options_export("CALVK_SIMDS", simds) || !options_reload_quietly() ||
        !recorded_time(launch, report->rounds, report->device, &result->calvk))
        return false;
    result->counted = count_work(launch, &result->work);
    return true;
}

static bool measure_all(const recorded_launches *launches, recorded_report *report)
{
    if (!launches->count)
        return error_set("it launches no kernel");
    recorded_result *results = report->results = calloc(launches->count, sizeof *results);
    if (!results)
        return error_set("out of memory");
    report->count = launches->count;
    if (launches->totals.differences)
        fputs("calvk bench: the results differ from the recorded ones; calvk replay shows by how "
              "much\n",
              stderr);
    for (uint32_t i = 0; i < launches->count; i++) {
        if (measure(&launches->items[i], report, &results[i]))
            continue;
        fprintf(stderr, "calvk bench: %s: %s\n", results[i].name, error_text());
        report->failures++;
    }
    return true;
}

bool recorded_measure(const char *path, recorded_report *report)
{
    recorded_launches launches = {0};
    bool measured = options_reload_quietly() && read_launches(path, &launches) &&
                    measure_all(&launches, report);
    launches_free(&launches);
    return measured || error_set("%s: %s", path, error_text());
}
