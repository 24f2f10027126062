/* A GPU that is reset if a submission takes two seconds, and that hides the reset. */
#include "checks.h"

enum {
    MILLISECOND = 1000000,
    AIM = 100 * MILLISECOND,
    RADV = 3, /* its VkDriverId */
};

/* Adds 1 to each element, cb0[0].x times. */
static const char adding_source[] = "il_cs_2_0\n"
                                    "dcl_num_thread_per_group 64\n"
                                    "dcl_cb cb0[1]\n"
                                    "dcl_literal l0, 1, -1, 0, 0\n"
                                    "mov r0, g[vAbsTidFlat.x]\n"
                                    "mov r1.x, cb0[0].x\n"
                                    "whileloop\n"
                                    "break_logicalz r1.x\n"
                                    "iadd r0, r0, l0.xxxx\n"
                                    "iadd r1.x, r1.x, l0.y\n"
                                    "endloop\n"
                                    "mov g[vAbsTidFlat.x], r0\n"
                                    "end\n";

static kernel adding;

static void open_rig(uint64_t group_nanoseconds)
{
    driver.group_nanoseconds = group_nanoseconds;
    MUST(rig_open() && kernel_load(&adding, rig.contexts[0], adding_source));
}

static CALevent add_grid(buffer sums, buffer constants, CALdomain3D groups, CALuint launches)
{
    CALprogramGrid grids[64];
    for (CALuint i = 0; i < launches; i++)
        grids[i] = (CALprogramGrid){adding.entry, {WIDTH, 1, 1}, groups, 0};
    CALevent event = 0;
    MUST(kernel_bind(&adding, "g[]", sums) && kernel_bind(&adding, "cb0", constants) &&
         OK(calCtxRunProgramGridArray(&event, adding.context,
                                      &(CALprogramGridArray){grids, launches, 0})) &&
         kernel_unbind(&adding));
    return event;
}

static CALevent add(buffer sums, uint32_t iterations)
{
    MUST(buffer_count_from(rig.constants, iterations));
    return add_grid(sums, rig.constants, (CALdomain3D){sums.rows, 1, 1}, 1);
}

static void expect_sums(buffer sums, uint32_t expected)
{
    uint32_t *words;
    MUST(buffer_map(sums, &words));
    for (uint32_t i = 0; i < sums.rows * ROW_WORDS; i++)
        assert_int_equal(words[i], expected);
    MUST(OK(calResUnmap(sums.resource)));
    assert_in_range(driver.longest_submission, 0, AIM * 5 / 4);
}

TEST(queued_launches_are_spread_over_submissions)
{
    open_rig(MILLISECOND);
    buffer sums = zeros(20);
    MUST(event_wait(adding.context, add(sums, 1)));
    driver.submissions = 0;
    for (int i = 0; i < 128; i++)
        add(sums, 1);
    expect_sums(sums, 129);
    assert_in_range(driver.submissions, 128 * 20 / 100, 128 * 20 / 60);
}

TEST(so_are_those_of_an_unknown_kernel_and_of_an_array)
{
    driver.has_queues = driver.holds_work = true;
    open_rig(MILLISECOND);
    buffer sums = zeros(50);
    for (int i = 0; i < 64; i++)
        add(sums, 1);
    add_grid(sums, rig.constants, (CALdomain3D){50, 1, 1}, 64);
    expect_sums(sums, 128);
}

TEST(short_launches_share_a_submission_and_wait_for_nothing)
{
    driver.has_queues = driver.holds_work = true;
    open_rig(10);
    buffer sums = zeros(300);
    MUST(event_wait(adding.context, add(sums, 1)));
    driver.submissions = driver.dispatches = 0;
    for (int i = 0; i < 100; i++)
        add(sums, 1);
    assert_int_equal(driver.submissions, 0);
    assert_int_equal(driver.dispatches, 100);
    expect_sums(sums, 101);
}

TEST(a_long_launch_runs_each_group_once)
{
    static const CALdomain3D shapes[] = {{6000, 1, 1}, {3, 2000, 1}, {150, 8, 5}, {5, 4, 300}};
    open_rig(MILLISECOND / 2);
    buffer sums = zeros(6000);
    MUST(buffer_count_from(rig.constants, 1));
    for (uint32_t i = 0; i < 4; i++) {
        add_grid(sums, rig.constants, shapes[i], 1);
        expect_sums(sums, i + 1);
    }
    MUST(buffer_count_from(rig.constants, 7));
    buffer pixels = zeros(6000);
    triple(0, counting(6000, 3), pixels);
    expect_tripled(pixels, 3);
    assert_in_range(driver.longest_submission, AIM / 2, AIM * 5 / 4);
}

/* The host's clock then times the first parts. It sees lavapipe's speed, so the GPU's is as high.
 */
TEST(a_launch_is_divided_without_timestamps_too)
{
    driver.lacks_timestamps = true;
    open_rig(1);
    buffer sums = zeros(6000);
    driver.dispatches = 0;
    add(sums, 1);
    expect_sums(sums, 1);
    assert_in_range(driver.dispatches, 3, 6000 / 80 - 1);
}

TEST(a_larger_count_among_the_constants_is_tried_with_care)
{
    open_rig(1000);
    buffer sums = zeros(4000);
    MUST(event_wait(adding.context, add(sums, 1)) && event_wait(adding.context, add(sums, 1)));
    driver.group_nanoseconds *= 1000;
    add(sums, 1000);
    expect_sums(sums, 1002);
}

TEST(every_part_sees_the_constants_of_the_launch)
{
    open_rig(MILLISECOND);
    buffer sums = zeros(400);
    add(sums, 2);
    expect_sums(sums, 2);
    /* A new module, so that the launch waits for its first part. */
    MUST(OK(calModuleUnload(adding.context, adding.module)) &&
         kernel_load(&adding, rig.contexts[0], adding_source));
    buffer remote;
    CALevent event;
    MUST(buffer_remote(&remote, &rig.device, 1, 400) &&
         buffer_copy(adding.context, sums, remote, &event) && event_wait(adding.context, event));
    add_grid(remote, remote, (CALdomain3D){400, 1, 1}, 1);
    expect_sums(remote, 4);
}

static void expect_reset(bool succeeded)
{
    assert_false(succeeded);
    assert_non_null(strstr(calGetErrorString(), "device was lost"));
    assert_non_null(strstr(calGetErrorString(), "amdgpu.lockup_timeout"));
}

static buffer queue_one_long_group(CALevent *event)
{
    driver.driver_id = RADV;
    open_rig(3000ULL * MILLISECOND);
    buffer sums;
    MUST(buffer_remote(&sums, &rig.device, 1, 1));
    *event = add(sums, 1);
    return sums;
}

TEST(no_event_succeeds_after_a_reset)
{
    CALevent event;
    queue_one_long_group(&event);
    expect_reset(event_poll(adding.context, event));
}

TEST(no_output_maps_after_a_reset)
{
    CALevent event;
    uint32_t *words;
    expect_reset(buffer_map(queue_one_long_group(&event), &words));
}

TEST(a_soft_recovery_counts_as_a_reset)
{
    CALevent event;
    driver.recovers_softly = true;
    queue_one_long_group(&event);
    expect_reset(event_wait(adding.context, event));
}

TEST(the_option_turns_it_all_off)
{
    setenv("CALVK_WATCHDOG", "off", 1);
    open_rig(MILLISECOND);
    unsetenv("CALVK_WATCHDOG");
    MUST(event_wait(adding.context, add(zeros(4000), 1)));
    assert_int_equal(driver.longest_submission, 4000ULL * MILLISECOND);
    assert_false(event_wait(adding.context, add(zeros(1), 1)));
    assert_non_null(strstr(calGetErrorString(), "CALVK_WATCHDOG=on"));
}

int main(void)
{
    setenv("CALVK_VALIDATE", "on", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(queued_launches_are_spread_over_submissions, rig_close),
        cmocka_unit_test_teardown(so_are_those_of_an_unknown_kernel_and_of_an_array, rig_close),
        cmocka_unit_test_teardown(short_launches_share_a_submission_and_wait_for_nothing,
                                  rig_close),
        cmocka_unit_test_teardown(a_long_launch_runs_each_group_once, rig_close),
        cmocka_unit_test_teardown(a_launch_is_divided_without_timestamps_too, rig_close),
        cmocka_unit_test_teardown(a_larger_count_among_the_constants_is_tried_with_care, rig_close),
        cmocka_unit_test_teardown(every_part_sees_the_constants_of_the_launch, rig_close),
        cmocka_unit_test_teardown(no_event_succeeds_after_a_reset, rig_close),
        cmocka_unit_test_teardown(no_output_maps_after_a_reset, rig_close),
        cmocka_unit_test_teardown(a_soft_recovery_counts_as_a_reset, rig_close),
        cmocka_unit_test_teardown(the_option_turns_it_all_off, rig_close),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
