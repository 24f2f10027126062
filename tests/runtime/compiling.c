/* What goes on while a kernel compiles. The driver calls back in the middle of its compiler, which
 * runs on a thread of calvk's own. A call from there that waited for the compile would never end.
 */
#include "checks.h"

static const char ids_source[] = "il_cs_2_0\n"
                                 "dcl_num_thread_per_group 64\n"
                                 "mov g[vAbsTidFlat.x], vAbsTidFlat.xxxx\n"
                                 "end\n";

static kernel ids;
static buffer input, output, numbered;
static bool interlude_succeeded;

static bool launch_ids_around(void interlude(void))
{
    CALevent event;
    MUST(rig_open());
    input = counting(1, 5), output = zeros(1), numbered = zeros(1);
    MUST(event_wait(rig.contexts[0], triple(0, input, zeros(1))));
    MUST(kernel_load(&ids, rig.contexts[0], ids_source) && kernel_bind(&ids, "g[]", numbered));
    interlude_succeeded = false;
    driver.at_next_compile = interlude;
    CALprogramGrid grid = kernel_grid(&ids, 1);
    bool launched = OK(calCtxRunProgramGrid(&event, ids.context, &grid));
    assert_true(interlude_succeeded);
    return launched;
}

static void expect_numbered(void)
{
    uint32_t *words;
    MUST(buffer_map(numbered, &words));
    for (uint32_t i = 0; i < ROW_WORDS; i++)
        assert_int_equal(words[i], i / 4);
}

static void launch_and_poll(void)
{
    CALevent event;
    interlude_succeeded = kernel_triple(&rig.triples[0], input, rig.constants, output, &event) &&
                          event_poll(rig.contexts[0], event);
}

TEST(the_context_launches_and_polls_meanwhile)
{
    MUST(launch_ids_around(launch_and_poll));
    expect_tripled(output, 5);
    expect_numbered();
}

static void launch_another_variant(void)
{
    CALevent event;
    buffer tiled = {.rows = 8};
    kernel twin;
    interlude_succeeded =
        OK(calResAllocLocal2D(&tiled.resource, rig.device, WIDTH, 8, CAL_FORMAT_UINT_4, 0)) &&
        kernel_load(&twin, rig.contexts[0], ids_source) && kernel_bind(&twin, "g[]", tiled) &&
        kernel_run_rows(&twin, 1, &event) && event_wait(rig.contexts[0], event);
}

TEST(two_variants_of_a_module_compile_at_once)
{
    MUST(launch_ids_around(launch_another_variant));
    expect_numbered();
}

static void unload(void)
{
    interlude_succeeded = OK(calModuleUnload(ids.context, ids.module));
}

TEST(a_module_unloaded_meanwhile_is_a_stale_handle)
{
    assert_false(launch_ids_around(unload));
    assert_non_null(strstr(calGetErrorString(), "stale"));
}

int main(void)
{
    alarm(120);
    setenv("CALVK_VALIDATE", "on", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(the_context_launches_and_polls_meanwhile, rig_close),
        cmocka_unit_test_teardown(two_variants_of_a_module_compile_at_once, rig_close),
        cmocka_unit_test_teardown(a_module_unloaded_meanwhile_is_a_stale_handle, rig_close),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
