/* Compiling in the background, from inside the runtime. */
#include "checks.h"

#include "base/clock.h"
#include "base/options.h"
#include "runtime/module.h"

#include <ftw.h>
#include <math.h>

/* Adds cb0[0] * cb0[1] to each element 16 times, in place, so a thread that ran twice would show.
 */
#define FOUR(text) text text text text
static const char products_source[] =
    "il_cs_2_0\ndcl_num_thread_per_group 64\ndcl_cb cb0[2]\nmov r0, g[vAbsTidFlat.x]\n" FOUR(
        FOUR("mad r0, cb0[0], cb0[1], r0\n")) "mov g[vAbsTidFlat.x], r0\nend\n";

static gpu_device *device;
static gpu_context *context;
static gpu_resource *sums, *factors;
static gpu_binding bindings[2];
static gpu_launch launch;

static gpu_resource *create_row(bool tiled)
{
    return gpu_resource_create_local(
        device, &(gpu_layout){WIDTH, 1, WIDTH, CAL_FORMAT_FLOAT_4, .tiled = tiled});
}

static void load(bool tiled)
{
    assert_true(options_reload() && gpu_start());
    device = gpu_device_open(gpu_adapter_chosen(0));
    context = gpu_context_create(device);
    sums = create_row(tiled), factors = create_row(false);
    launch = (gpu_launch){
        gpu_module_load(device, products_source, strlen(products_source), IL_GENERATION_EVERGREEN),
        bindings, .group_size = {WIDTH, 1, 1}, .group_count = {1, 1, 1}};
    for (uint32_t i = 0; i < COUNT_OF(bindings); i++)
        bindings[i].resource =
            launch.module->program->bindings.items[i].kind == IL_BINDING_GLOBAL ? sums : factors;
    background_join(device);
}

static void unload(void)
{
    gpu_module_unload(launch.module);
    gpu_resource_free(sums);
    gpu_resource_free(factors);
    gpu_context_destroy(context);
    gpu_device_close(device);
    assert_true(gpu_stop());
    assert_int_equal(driver.objects, 0);
}

/* Component x has the factors 1 and 1, and y has these. */
static bool run(float first, float second)
{
    gpu_event event;
    memcpy(gpu_resource_map(factors), (float[8]){1, first, 0, 0, 1, second}, 8 * sizeof(float));
    gpu_resource_unmap(factors);
    return gpu_context_launch(context, &launch, 1, &event);
}

static void expect_sums(float x, float y)
{
    const float *values = gpu_resource_map(sums);
    assert_non_null(values);
    for (unsigned i = 0; i < ROW_WORDS; i += 4)
        assert_true(values[i] == x && values[i + 1] == y);
    gpu_resource_unmap(sums);
}

/* Makes the redo seem to be still compiling. */
static pipeline *hold_redo(void)
{
    assert_true(run(0, 0));
    background_join(device);
    pipeline *built = launch.module->variants->pipeline;
    assert_true(built->has_redo);
    built->redo_is_pending = true;
    driver.dispatches = driver.indirect_dispatches = 0;
    return built;
}

static void release_redo(void *built)
{
    while (!driver.dispatches)
        clock_sleep(BACKGROUND_POLL_NANOSECONDS);
    ((pipeline *)built)->redo_is_pending = false;
}

TEST(only_a_launch_with_marks_waits_for_the_redo)
{
    load(false);
    pipeline *built = hold_redo();
    assert_true(run(2, 3));
    expect_sums(32, 96);
    assert_int_equal(driver.dispatches, 1);

    driver.dispatches = 0;
    assert_true(background_start(launch.module, (task){release_redo, built}));
    assert_true(run(0, INFINITY));
    expect_sums(48, 96);
    assert_int_equal(driver.dispatches, 2);
    assert_int_equal(driver.indirect_dispatches, 0);

    assert_true(run(INFINITY, 0));
    expect_sums(64, 96);
    assert_int_equal(driver.indirect_dispatches, 1);
    unload();
}

TEST(a_redo_that_cannot_be_compiled_spoils_the_output)
{
    load(false);
    pipeline *built = hold_redo();
    built->redo_result = VK_ERROR_OUT_OF_HOST_MEMORY;
    assert_true(background_start(launch.module, (task){release_redo, built}));
    assert_false(run(0, INFINITY));
    assert_null(gpu_resource_map(sums));
    unload();
}

static bool is_ready_at_launch(bool tiled)
{
    gpu_event event;
    gpu_variant *missing;
    load(tiled);
    bool ready = gpu_context_try_launch(context, &launch, 1, &event, &missing);
    assert_true(ready || (missing && gpu_variant_compile(missing)));
    unload();
    return ready;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

TEST(loading_compiles_the_likely_variant_or_the_remembered_one)
{
    if (processor_count() < 2)
        skip();
    char folder[] = "background-cache-XXXXXX";
    assert_non_null(mkdtemp(folder));
    setenv("CALVK_CACHE", folder, 1);
    assert_true(is_ready_at_launch(false));
    assert_false(is_ready_at_launch(true));
    assert_true(is_ready_at_launch(true));
    setenv("CALVK_CACHE", "off", 1);
    assert_int_equal(nftw(folder, remove_entry, 4, FTW_DEPTH), 0);
}

int main(void)
{
    alarm(120);
    setenv("CALVK_VALIDATE", "on", 1);
    setenv("CALVK_TUNING", "gpu", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_launch_with_marks_waits_for_the_redo),
        cmocka_unit_test(a_redo_that_cannot_be_compiled_spoils_the_output),
        cmocka_unit_test(loading_compiles_the_likely_variant_or_the_remembered_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
