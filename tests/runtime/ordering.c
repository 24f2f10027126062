/* What reaches the driver: barriers and semaphores where work depends, and nowhere else. lavapipe
 * runs one command at a time, so no result could show a missing barrier. */
#include "checks.h"

static const char ids_source[] = "il_cs_2_0\n"
                                 "dcl_num_thread_per_group 64\n"
                                 "dcl_literal l0, 64, 5, 4, 0\n"
                                 "imad r0.x, vThreadGrpId.z, l0.z, vThreadGrpId.y\n"
                                 "imad r0.x, r0.x, l0.y, vThreadGrpId.x\n"
                                 "imad r0.x, r0.x, l0.x, vTidInGrpFlat.x\n"
                                 "iadd g[r0.x], g[r0.x], r0.xxxx\n"
                                 "end\n";

/* Steps g[] to 3 * g[] + 1, as many times as cb0[0].x says. */
static const char loop_source[] = "il_cs_2_0\n"
                                  "dcl_num_thread_per_group 64\n"
                                  "dcl_cb cb0[1]\n"
                                  "dcl_literal l0, 1, -1, 3, 0\n"
                                  "mov r0, g[vAbsTidFlat.x]\n"
                                  "mov r1.x, cb0[0].x\n"
                                  "whileloop\n"
                                  "break_logicalz r1.x\n"
                                  "imad r0, r0, l0.zzzz, l0.xxxx\n"
                                  "iadd r1.x, r1.x, l0.y\n"
                                  "endloop\n"
                                  "mov g[vAbsTidFlat.x], r0\n"
                                  "end\n";

#define TEN(text) text text text text text text text text text text

/* g[] becomes 1 + 0 x g[], with enough products to be worth a redo. */
static const char products_source[] =
    "il_cs_2_0\n"
    "dcl_num_thread_per_group 64\n"
    "dcl_cb cb0[1]\n"
    "dcl_literal l0, 1.0, 1.0, 1.0, 1.0\n"
    "mov r0, g[vAbsTidFlat.x]\n"
    "mov r1, l0\n" TEN(TEN("mad r1, r0, cb0[0], r1\n")) "mov g[vAbsTidFlat.x], r1\n"
                                                        "end\n";

static void open_with_queues(void)
{
    driver.has_queues = true;
    MUST(rig_open());
    driver.barriers = driver.semaphore_waits = driver.submissions = driver.dispatches = 0;
}

TEST(only_dependent_launches_get_a_barrier)
{
    open_with_queues();
    buffer a = counting(2, 0), b = zeros(2), c = zeros(2), d = zeros(2), e = zeros(2);
    triple(0, a, b);
    triple(0, a, c);
    assert_int_equal(driver.barriers, 0);
    triple(0, b, d); /* reads what was written */
    assert_int_equal(driver.barriers, 1);
    triple(0, c, e); /* that barrier serves */
    assert_int_equal(driver.barriers, 1);
    triple(0, a, b); /* writes what was read */
    assert_int_equal(driver.barriers, 2);
    triple(0, a, b); /* writes what was written */
    assert_int_equal(driver.barriers, 3);
    assert_int_equal(driver.submissions, 0);
    expect_tripled(b, 0);
    triple(0, b, c); /* the writer has finished */
    assert_int_equal(driver.barriers, 3);
}

TEST(only_dependent_contexts_wait_for_each_other)
{
    open_with_queues();
    buffer a = counting(2, 0), b = zeros(2), c = zeros(2), d = zeros(2);
    triple(0, a, b);
    triple(1, a, c);
    MUST(OK(calCtxFlush(rig.contexts[0])) && OK(calCtxFlush(rig.contexts[1])));
    assert_int_equal(driver.semaphore_waits, 0);
    CALevent event;
    MUST(buffer_copy(rig.contexts[1], b, d, &event));
    expect_tripled(d, 0);
    assert_int_equal(driver.semaphore_waits, 1);
}

TEST(an_event_covers_copies_on_other_queues)
{
    open_with_queues();
    static _Alignas(256) uint32_t memory[LARGE_ROWS * ROW_WORDS];
    buffer wrapped, source = counting(LARGE_ROWS, 5);
    CALevent copy;
    MUST(buffer_wrap(&wrapped, rig.device, memory, LARGE_ROWS));
    CALevent before = triple(0, zeros(1), zeros(1));
    MUST(buffer_copy(rig.contexts[0], source, wrapped, &copy));
    CALevent after = triple(0, zeros(1), zeros(1));
    MUST(event_wait(rig.contexts[0], before));
    assert_int_equal(memory[100], 0);
    MUST(event_wait(rig.contexts[0], after));
    assert_int_equal(memory[100], 105);
    assert_int_equal(driver.semaphore_waits, 0);
}

/* The driver never starts this work, so a call that waited for it would be seen to. */
TEST(launches_flushes_polls_and_new_constants_never_wait)
{
    open_with_queues();
    driver.holds_work = true;
    buffer input = counting(1, 0), first = zeros(1), other = zeros(1);
    CALevent event = triple(0, input, first);
    for (uint32_t i = 0; i < 300; i++) {
        MUST(buffer_count_from(rig.constants, i));
        triple(0, input, other);
        MUST(OK(calCtxFlush(rig.contexts[0])));
    }
    MUST(OK(calResFree(input.resource)) &&
         OK(calModuleUnload(rig.contexts[0], rig.triples[0].module)));
    assert_int_equal(calCtxIsEventDone(rig.contexts[0], event), CAL_RESULT_PENDING);
    expect_tripled(first, 0);
}

TEST(a_host_far_ahead_waits_instead_of_growing)
{
    open_with_queues();
    driver.holds_work = true;
    buffer input = zeros(1), output = zeros(1);
    CALevent first = triple(0, input, output);
    for (int i = 0; i < 5000; i++)
        triple(0, input, output);
    assert_int_equal(calCtxIsEventDone(rig.contexts[0], first), CAL_RESULT_OK);
}

TEST(a_grid_past_the_limits_runs_each_group_once)
{
    driver.max_group_count = 3;
    open_with_queues();
    kernel ids;
    CALevent event;
    buffer output = zeros(5 * 4 * 7);
    MUST(kernel_load(&ids, rig.contexts[0], ids_source) && kernel_bind(&ids, "g[]", output));
    CALprogramGrid grid = {.func = ids.entry, .gridBlock = {WIDTH, 1, 1}, .gridSize = {5, 4, 7}};
    MUST(OK(calCtxRunProgramGrid(&event, rig.contexts[0], &grid)));
    assert_int_equal(driver.dispatches, 2 * 2 * 3);
    uint32_t *words;
    MUST(buffer_map(output, &words));
    for (uint32_t i = 0; i < output.rows * ROW_WORDS; i++)
        assert_int_equal(words[i], i / 4);

    buffer pixels = zeros(100);
    triple(0, counting(100, 9), pixels);
    expect_tripled(pixels, 9);
}

TEST(each_box_has_its_own_redo)
{
    const uint32_t infinity = 0x7f800000, one = 0x3f800000;
    driver.max_group_count = 3;
    driver.is_hardware = true;
    setenv("CALVK_DISABLE", "merge_groups", 1); /* or all would fit in one box */
    open_with_queues();
    unsetenv("CALVK_DISABLE");
    kernel products;
    buffer values = zeros(8), constants = zeros(1);
    MUST(kernel_load(&products, rig.contexts[0], products_source));
    for (uint32_t round = 1; round <= 2; round++) {
        CALevent event;
        uint32_t *words;
        MUST(buffer_map(values, &words));
        for (uint32_t i = 0; i < values.rows * ROW_WORDS; i++)
            words[i] = i % (36 + round) ? 0 : infinity;
        MUST(OK(calResUnmap(values.resource)) && kernel_bind(&products, "g[]", values) &&
             kernel_bind(&products, "cb0", constants) &&
             kernel_run_rows(&products, values.rows, &event) && buffer_map(values, &words));
        assert_int_equal(driver.indirect_dispatches, 3 * round);
        for (uint32_t i = 0; i < values.rows * ROW_WORDS; i++)
            assert_int_equal(words[i], one);
        MUST(OK(calResUnmap(values.resource)));
    }
}

static void expect_loop_failure(bool succeeded)
{
    assert_false(succeeded);
    assert_non_null(strstr(calGetErrorString(), "65,535"));
}

TEST(a_cut_loop_spoils_what_depends_on_it_and_nothing_else)
{
    open_with_queues();
    kernel loop;
    CALevent event;
    uint32_t *words;
    buffer looped = zeros(1), derived = zeros(1), unrelated = zeros(1), input = counting(1, 3);
    MUST(kernel_load(&loop, rig.contexts[0], loop_source));
    MUST(kernel_bind(&loop, "g[]", looped) && kernel_bind(&loop, "cb0", counting(1, 70000)));
    MUST(kernel_run_rows(&loop, 1, &event));
    triple(0, input, unrelated);
    CALevent follower = triple(1, looped, derived);
    if (event_wait(rig.contexts[1], follower)) {
        /* This driver has no cap. */
        uint32_t expected = 0;
        for (int i = 0; i < 70000; i++)
            expected = 3 * expected + 1;
        MUST(buffer_map(looped, &words));
        assert_int_equal(words[0], expected);
        return;
    }
    expect_loop_failure(event_poll(rig.contexts[0], event));
    MUST(event_poll(rig.contexts[0], event) && event_poll(rig.contexts[1], follower));
    expect_loop_failure(buffer_map(looped, &words));
    expect_loop_failure(buffer_map(derived, &words));
    expect_tripled(unrelated, 3);
    triple(1, input, derived);
    expect_tripled(derived, 3);
}

int main(void)
{
    setenv("CALVK_VALIDATE", "on", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(only_dependent_launches_get_a_barrier, rig_close),
        cmocka_unit_test_teardown(only_dependent_contexts_wait_for_each_other, rig_close),
        cmocka_unit_test_teardown(an_event_covers_copies_on_other_queues, rig_close),
        cmocka_unit_test_teardown(launches_flushes_polls_and_new_constants_never_wait, rig_close),
        cmocka_unit_test_teardown(a_host_far_ahead_waits_instead_of_growing, rig_close),
        cmocka_unit_test_teardown(a_grid_past_the_limits_runs_each_group_once, rig_close),
        cmocka_unit_test_teardown(each_box_has_its_own_redo, rig_close),
        cmocka_unit_test_teardown(a_cut_loop_spoils_what_depends_on_it_and_nothing_else, rig_close),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
