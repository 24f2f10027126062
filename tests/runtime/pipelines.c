/* Pipelines, spans of time and known answers, from inside the runtime. */
#include "checks.h"

#include "base/clock.h"
#include "base/options.h"
#include "runtime/module.h"

static const char step_source[] = "il_cs_2_0\n"
                                  "dcl_num_thread_per_group 64\n"
                                  "dcl_literal l0, 1, 1, 1, 1\n"
                                  "iadd g[vAbsTidFlat.x], g[vAbsTidFlat.x], l0\n"
                                  "end\n";

enum {
    ROWS = 1000
};

static gpu_device *device;
static gpu_context *context;
static gpu_resource *counts;
static gpu_binding binding;
static gpu_launch launch;

static void open_runtime(void)
{
    assert_true(options_reload() && gpu_start());
    device = gpu_device_open(gpu_adapter_chosen(0));
    context = gpu_context_create(device);
    binding.resource = counts = gpu_resource_create_local(
        device, &(gpu_layout){WIDTH, ROWS, WIDTH, CAL_FORMAT_UINT_4, .tiled = false});
    launch = (gpu_launch){
        gpu_module_load(device, step_source, strlen(step_source), IL_GENERATION_EVERGREEN),
        &binding, .group_size = {WIDTH, 1, 1}, .group_count = {ROWS, 1, 1}};
}

static void close_runtime(void)
{
    gpu_resource_free(counts);
    gpu_context_destroy(context);
    gpu_device_close(device);
    assert_true(gpu_stop());
}

/* The validation layer objects to a pipeline that is destroyed while queued work holds it. */
TEST(a_pipeline_is_pending_then_ready_then_replaced)
{
    open_runtime();
    gpu_event event;
    gpu_variant *variant, *none;
    assert_false(gpu_context_try_launch(context, &launch, 1, &event, &variant));
    assert_true(variant && !variant->pipeline);
    assert_int_equal(gpu_context_last_event(context), 0);
    assert_true(gpu_variant_compile(variant));
    assert_true(gpu_context_try_launch(context, &launch, 1, &event, &none));

    pipeline *first = variant->pipeline;
    variant_publish(variant, pipeline_build(variant));
    assert_true(variant->pipeline != first);
    assert_true(gpu_context_try_launch(context, &launch, 1, &event, &none));
    gpu_module_unload(launch.module);
    assert_int_equal(*(uint32_t *)gpu_resource_map(counts), 2);
    close_runtime();
    assert_int_equal(driver.objects, 0);
}

/* Each thread adds up the first cb0[0].x elements of cb1. */
static const char sum_source[] = "il_cs_2_0\n"
                                 "dcl_num_thread_per_group 64\n"
                                 "dcl_cb cb0[1]\n"
                                 "dcl_cb cb1[64]\n"
                                 "dcl_literal l0, 1, 1, 1, 1\n"
                                 "whileloop\n"
                                 "  ige r1.x, r2.x, cb0[0].x\n"
                                 "  break_logicalnz r1.x\n"
                                 "  iadd r0, r0, cb1[r2.x]\n"
                                 "  iadd r2.x, r2.x, l0.x\n"
                                 "endloop\n"
                                 "mov g[vAbsTidFlat.x], r0\n"
                                 "end\n";

/* Returns whether the launch had to compile. */
static bool sum_compiles(gpu_resource *constants, uint32_t length, uint32_t groups)
{
    uint32_t *words = gpu_resource_map(constants);
    for (unsigned i = 0; i < ROW_WORDS; i++)
        words[i] = i ? i / 4 : length;
    gpu_resource_unmap(constants);
    launch.group_count[0] = groups;
    gpu_event event;
    gpu_variant *variant;
    bool compiles = !gpu_context_try_launch(context, &launch, 1, &event, &variant);
    if (compiles)
        assert_true(gpu_variant_compile(variant) &&
                    gpu_context_launch(context, &launch, 1, &event));
    assert_int_equal(*(uint32_t *)gpu_resource_map(counts), length + length * (length - 1) / 2);
    gpu_resource_unmap(counts);
    return compiles;
}

TEST(a_few_lengths_of_a_short_loop_get_shaders_of_their_own)
{
    setenv("CALVK_TUNING", "gpu", 1);
    setenv("CALVK_SIMDS", "1", 1);
    open_runtime();
    gpu_module_unload(launch.module);
    launch.module =
        gpu_module_load(device, sum_source, strlen(sum_source), IL_GENERATION_EVERGREEN);
    gpu_resource *constants = gpu_resource_create_local(
        device, &(gpu_layout){WIDTH, 1, WIDTH, CAL_FORMAT_UINT_4, .tiled = false});
    gpu_binding bindings[3];
    for (uint32_t i = 0; i < COUNT_OF(bindings); i++)
        bindings[i] = (gpu_binding){
            .resource = launch.module->program->bindings.items[i].written ? counts : constants};
    launch.bindings = bindings;
    sum_compiles(constants, 3, 1);
    assert_false(sum_compiles(constants, 4, 1));
    assert_false(sum_compiles(constants, 40, ROWS));
    for (uint32_t length = 1; length <= 7; length++)
        assert_int_equal(sum_compiles(constants, length, ROWS), length <= 4);
    assert_false(sum_compiles(constants, 2, ROWS));
    gpu_module_unload(launch.module);
    gpu_resource_free(constants);
    close_runtime();
    unsetenv("CALVK_TUNING");
    unsetenv("CALVK_SIMDS");
}

/* lavapipe keeps its workarounds here, and so is a right driver that the table seems to lack. */
static bool passes_the_known_answers(int exact)
{
    char text[4096] = "";
    FILE *log = tmpfile();
    dup2(fileno(log), STDERR_FILENO);
    setenv("CALVK_LOG", "info", 1);
    setenv("CALVK_MATH", exact ? "exact" : "fast", 1);
    assert_true(options_reload() && gpu_start());
    device = gpu_device_open(gpu_adapter_chosen(0));
    device->adapter->profile.listed = false;
    return gpu_module_load(device, step_source, strlen(step_source), IL_GENERATION_EVERGREEN) &&
           pread(fileno(log), text, sizeof text - 1, 0) > 0 && fputs(text, stdout) >= 0 &&
           fflush(stdout) == 0 && strstr(text, "known answers rightly") && !strstr(text, "error");
}

TEST(a_right_driver_gives_the_known_answers)
{
    expect_success(spawn(passes_the_known_answers, false));
    expect_success(spawn(passes_the_known_answers, true));
}

static void add_span(void *user, const gpu_span *span)
{
    gpu_span *only = user;
    assert_int_equal(only->event, 0);
    *only = *span;
}

TEST(a_divided_launch_has_one_span_even_after_the_clock_wraps)
{
    const uint64_t lap = 687194767; /* 2^36 ticks */
    driver.group_nanoseconds = 1000;
    driver.timestamp_period = 0.01F;
    open_runtime();
    gpu_span span = {0};
    gpu_event event;
    assert_true(gpu_context_time(context, add_span, &span));
    clock_sleep(lap);
    uint64_t before = clock_now();
    driver.dispatches = 0;
    assert_true(gpu_context_launch(context, &launch, 1, &event));
    assert_int_equal(gpu_context_wait(context, event), GPU_DONE);
    assert_true(driver.dispatches > 1);
    assert_int_equal(span.event, event);
    assert_in_range(span.start, before - lap / 4, span.end);
    gpu_module_unload(launch.module);
    close_runtime();
}

int main(void)
{
    setenv("CALVK_VALIDATE", "on", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_right_driver_gives_the_known_answers),
        cmocka_unit_test(a_pipeline_is_pending_then_ready_then_replaced),
        cmocka_unit_test(a_few_lengths_of_a_short_loop_get_shaders_of_their_own),
        cmocka_unit_test(a_divided_launch_has_one_span_even_after_the_clock_wraps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
