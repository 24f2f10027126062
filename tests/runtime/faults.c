/* Runs one job again and again, and makes a later Vulkan call fail each time. */
#include "checks.h"

#include <cal_ext_counter.h>

/* Constants that are indexed go through the upload ring. */
static const char gather_source[] =
    "il_cs_2_0\n"
    "dcl_num_thread_per_group 64\n"
    "dcl_cb cb0[64]\n"
    "iadd g[vAbsTidFlat.x], g[vAbsTidFlat.x], cb0[vTidInGrpFlat.x]\n"
    "end\n";

typedef struct job {
    CALdevice device;
    CALcontext first, second;
    kernel triple, gather;
    buffer input, constants, middle, output;
    _Alignas(256) uint32_t memory[LARGE_ROWS * ROW_WORDS];
} job;

static bool begin_counting(CALcontext context)
{
    PFNCALCTXCREATECOUNTER create;
    PFNCALCTXBEGINCOUNTER begin;
    CALcounter counter;
    return find_function(&create, CAL_EXT_COUNTERS, "calCtxCreateCounter") &&
           find_function(&begin, CAL_EXT_COUNTERS, "calCtxBeginCounter") &&
           OK(create(&counter, context, CAL_COUNTER_IDLE)) && OK(begin(context, counter));
}

/* Creates only what is missing, so that it can be called again after a failure. */
static bool set_up(job *work)
{
    return (work->device || OK(calDeviceOpen(&work->device, 0))) &&
           (work->first || OK(calCtxCreate(&work->first, work->device))) &&
           (work->second || OK(calCtxCreate(&work->second, work->device))) &&
           (work->triple.entry || kernel_load(&work->triple, work->first, triple_source)) &&
           (work->gather.entry || kernel_load(&work->gather, work->second, gather_source)) &&
           (work->input.resource || buffer_local(&work->input, work->device, LARGE_ROWS)) &&
           (work->constants.resource || buffer_remote(&work->constants, &work->device, 1, 1)) &&
           (work->middle.resource || buffer_local(&work->middle, work->device, LARGE_ROWS)) &&
           (work->output.resource ||
            buffer_wrap(&work->output, work->device, work->memory, LARGE_ROWS));
}

static void expect_result(const uint32_t *words, uint32_t seed)
{
    for (uint32_t i = 0; i < LARGE_ROWS * ROW_WORDS; i++) {
        if (words[i] != tripled(seed, 7, i) + 7 + i % ROW_WORDS)
            fail_msg("word %u is wrong after a failure of %s", i, driver.failed_call);
    }
}

/* Whatever is said to have succeeded must be right. */
static bool run(job *work, uint32_t seed)
{
    CALevent event;
    uint32_t *words;
    if (!set_up(work) || !buffer_count_from(work->input, seed) ||
        !buffer_count_from(work->constants, 7) || !begin_counting(work->second) ||
        !kernel_triple(&work->triple, work->input, work->constants, work->middle, &event) ||
        !kernel_bind(&work->gather, "cb0", work->constants) ||
        !kernel_bind(&work->gather, "g[]", work->middle) ||
        !kernel_run_rows(&work->gather, LARGE_ROWS, &event) ||
        !buffer_copy(work->second, work->middle, work->output, &event) ||
        !event_poll(work->second, event))
        return false;
    expect_result(work->memory, seed);
    if (!buffer_map(work->middle, &words))
        return false;
    expect_result(words, seed);
    return OK(calResUnmap(work->middle.resource));
}

static void arm(int call)
{
    driver.calls_until_failure = call;
    driver.failed_call = NULL;
}

static void expect_reason(const char *word)
{
    if (!strstr(calGetErrorString(), word))
        fail_msg("a failure of %s gave: %s", driver.failed_call, calGetErrorString());
}

/* A program that spins until its event is done must get there. */
static void expect_events_to_end(CALcontext context)
{
    for (CALevent event = 1; context && event < 8; event++) {
        if (calCtxIsEventDone(context, event) != CAL_RESULT_BAD_HANDLE)
            assert_true(event_poll(context, event) || event_poll(context, event));
    }
}

static void clean_up(job *work)
{
    assert_true(!work->first || OK(calCtxDestroy(work->first)));
    assert_true(!work->second || OK(calCtxDestroy(work->second)));
    const buffer buffers[] = {work->input, work->constants, work->middle, work->output};
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++)
        assert_true(!buffers[i].resource || OK(calResFree(buffers[i].resource)));
    assert_true(!work->device || OK(calDeviceClose(work->device)));
    memset(work, 0, sizeof *work);
}

/* The first module of a session also runs the probe, which has a test of its own. */
static job *start_job(void)
{
    static job work;
    memset(&work, 0, sizeof work);
    assert_true(start() && run(&work, 0));
    clean_up(&work);
    return &work;
}

TEST(out_of_memory_leaves_everything_usable)
{
    job *work = start_job();
    int call = 1, refusals = 0;
    for (;; call++) {
        arm(call);
        bool ran = run(work, 1);
        driver.calls_until_failure = 0;
        if (!driver.failed_call)
            break;
        if (!ran) {
            refusals++;
            expect_reason("memory");
        }
        expect_events_to_end(work->first);
        expect_events_to_end(work->second);
        if (!run(work, 2))
            fail_msg("after a failure of %s: %s", driver.failed_call, calGetErrorString());
        clean_up(work);
        assert_int_equal(driver.objects, 1);
    }
    print_message("%d calls failed in turn, and %d of them failed the job\n", call - 1, refusals);
    assert_true(refusals > 40);
}

TEST(memory_that_stays_short_hangs_nothing)
{
    job *work = start_job();
    assert_true(run(work, 1));
    driver.keeps_failing = true;
    arm(1);
    assert_false(run(work, 2));
    expect_reason("memory");
    expect_events_to_end(work->second);
    clean_up(work);
}

static void expect_lost(bool succeeded)
{
    assert_false(succeeded);
    expect_reason("device was lost");
}

TEST(a_lost_device_fails_every_call)
{
    job *work = start_job();
    driver.loses_device = true;
    int call = 1;
    for (;; call++) {
        arm(0);
        assert_true(set_up(work));
        arm(call);
        bool ran = run(work, 1);
        if (!driver.failed_call)
            break;
        if (!ran)
            expect_reason("device was lost");
        expect_events_to_end(work->first);
        expect_events_to_end(work->second);
        CALevent event;
        CALcontext context;
        buffer added;
        uint32_t *words;
        expect_lost(OK(calCtxFlush(work->first)));
        expect_lost(buffer_map(work->output, &words));
        expect_lost(
            kernel_triple(&work->triple, work->input, work->constants, work->middle, &event));
        expect_lost(buffer_copy(work->first, work->input, work->middle, &event));
        expect_lost(buffer_local(&added, work->device, 1));
        expect_lost(OK(calCtxCreate(&context, work->device)));
        clean_up(work);
        assert_int_equal(driver.objects, 1);
    }
    assert_true(call > 10);
}

TEST(starting_survives_each_failure)
{
    for (int call = 1;; call++) {
        CALdevice device;
        CALcontext context;
        kernel loaded;
        arm(call);
        bool started = start() && OK(calDeviceOpen(&device, 0));
        if (!started)
            expect_reason("memory");
        /* The first test covers the calls of a context, which are many. */
        int left = driver.calls_until_failure;
        driver.calls_until_failure = 0;
        assert_true(!started || OK(calCtxCreate(&context, device)));
        driver.calls_until_failure = left;
        if (started && !kernel_load(&loaded, context, triple_source)) {
            expect_reason("memory");
            assert_true(kernel_load(&loaded, context, triple_source));
        }
        if (!driver.failed_call)
            break;
        calShutdown();
        assert_int_equal(driver.objects, 0);
    }
}

TEST(a_missing_feature_is_named)
{
    driver.lacks_addresses = true;
    assert_false(start());
    expect_reason("lacks the Vulkan feature bufferDeviceAddress");
    driver.lacks_addresses = false;
    assert_true(start());
}

static job late_work;

/* Registered before the driver is loaded, as a static object's destructor is. */
static void clean_up_late(void)
{
    CALevent event;
    bool refused = !buffer_copy(late_work.first, late_work.input, late_work.middle, &event) &&
                   strstr(calGetErrorString(), "exiting");
    calCtxDestroy(late_work.first);
    calResFree(late_work.output.resource);
    calShutdown();
    _exit(!refused);
}

static bool exit_with_work_queued(int unused)
{
    (void)unused;
    job *work = &late_work;
    CALevent event;
    driver.is_hardware = true;
    atexit(clean_up_late);
    if (start() && run(work, 1) &&
        kernel_triple(&work->triple, work->input, work->constants, work->middle, &event))
        exit(1);
    return false;
}

TEST(a_destructor_never_calls_a_driver_that_has_exited)
{
    expect_success(spawn(exit_with_work_queued, 0));
}

static void check_time_waited(void)
{
    _exit(driver.nanoseconds_waited < 9000000000 || driver.nanoseconds_waited > 10000000000);
}

static void shut_down_at_exit(void)
{
    calCtxDestroy(late_work.first);
    calShutdown();
}

static bool exit_during_an_endless_kernel(int unused)
{
    (void)unused;
    atexit(check_time_waited);
    if (!start() || !run(&late_work, 1))
        return false;
    atexit(shut_down_at_exit);
    driver.never_finishes = true;
    exit(1);
}

TEST(exit_waits_ten_seconds_in_all)
{
    expect_success(spawn(exit_during_an_endless_kernel, 0));
}

static int shut_down(void **state)
{
    (void)state;
    arm(0);
    driver.keeps_failing = driver.loses_device = false;
    return !OK(calShutdown()) || driver.objects != 0;
}

int main(void)
{
    driver.has_queues = true;
    setenv("CALVK_STAGING", "always", 1);
    setenv("CALVK_LOG", "off", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_destructor_never_calls_a_driver_that_has_exited),
        cmocka_unit_test(exit_waits_ten_seconds_in_all),
        cmocka_unit_test_teardown(out_of_memory_leaves_everything_usable, shut_down),
        cmocka_unit_test_teardown(memory_that_stays_short_hangs_nothing, shut_down),
        cmocka_unit_test_teardown(a_lost_device_fails_every_call, shut_down),
        cmocka_unit_test_teardown(starting_survives_each_failure, shut_down),
        cmocka_unit_test_teardown(a_missing_feature_is_named, shut_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
