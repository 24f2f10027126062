/* A module's pipelines, from inside the runtime. */
#include "checks.h"

#include "base/options.h"
#include "runtime/module.h"

static const char step_source[] = "il_cs_2_0\n"
                                  "dcl_num_thread_per_group 64\n"
                                  "dcl_literal l0, 1, 1, 1, 1\n"
                                  "iadd g[vAbsTidFlat.x], g[vAbsTidFlat.x], l0\n"
                                  "end\n";

/* The validation layer objects to a pipeline that is destroyed while queued work holds it. */
TEST(a_pipeline_is_pending_then_ready_then_replaced)
{
    assert_true(options_reload() && gpu_start());
    gpu_device *device = gpu_device_open(gpu_adapter_chosen(0));
    gpu_context *context = gpu_context_create(device);
    gpu_resource *counts = gpu_resource_create_local(
        device, &(gpu_layout){WIDTH, 1, WIDTH, CAL_FORMAT_UINT_4, .tiled = false});
    gpu_module *module =
        gpu_module_load(device, step_source, strlen(step_source), IL_GENERATION_EVERGREEN);
    const gpu_launch launch = {module, &(gpu_binding){.resource = counts},
                               .group_size = {WIDTH, 1, 1}, .group_count = {1, 1, 1}};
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
    gpu_module_unload(module);
    assert_int_equal(*(uint32_t *)gpu_resource_map(counts), 2);

    gpu_resource_free(counts);
    gpu_context_destroy(context);
    gpu_device_close(device);
    assert_true(gpu_stop());
    assert_int_equal(driver.objects, 0);
}

int main(void)
{
    setenv("CALVK_VALIDATE", "on", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pipeline_is_pending_then_ready_then_replaced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
