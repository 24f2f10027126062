/* The ways in which old programs end and fork. Each runs in a child, which must exit with its own
 * status. */
#include "rig.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CHOSEN_STATUS = 42
};

static void queue_work(void)
{
    setenv("CALVK_VALIDATE", "off", 1); /* the layer's own destructors do not expect this */
    rig_begin_case(NULL);
    kernel numbering = kernel_load(rig.context, numbering_source);
    kernel_bind(numbering, "g[]", buffer_create(LOCAL, 1024, 256));
    for (int i = 0; i < 20; i++)
        kernel_run(numbering, 4096);
    OK(calCtxFlush(rig.context));
}

static void assert_child_ends_well(void program(void))
{
    fflush(NULL);
    pid_t child = fork();
    if (!child) {
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        signal(SIGSEGV, SIG_DFL);
        alarm(120);
        program();
        exit(CHOSEN_STATUS);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    assert_int_equal(WEXITSTATUS(status), CHOSEN_STATUS);
}

TEST(exit_without_shutdown)
{
    assert_child_ends_well(queue_work);
}

static void clean_up(void)
{
    calCtxDestroy(rig.context);
    calDeviceClose(rig.device);
    calShutdown();
}

/* A static object's destructor is registered before the driver is loaded, so it runs after the
 * driver's own. */
static void clean_up_last(void)
{
    atexit(clean_up);
    queue_work();
}

TEST(shutdown_in_a_destructor)
{
    assert_child_ends_well(clean_up_last);
}

static void expect_driver_gone(void)
{
    CALcontext context;
    REFUSED(NOT_INITIALIZED, "exiting", calCtxCreate(&context, rig.device));
    REFUSED(NOT_INITIALIZED, "exiting", calCtxIsEventDone(rig.context, 1));
    OK(calCtxIsEventDone(rig.context, 1));
    OK(calShutdown());
    REFUSED(NOT_INITIALIZED, "exiting", calInit());
}

static void work_last(void)
{
    atexit(expect_driver_gone);
    queue_work();
}

TEST(late_destructors_do_not_reach_the_driver)
{
    assert_child_ends_well(work_last);
}

static void exit_on_signal(int number)
{
    (void)number;
    exit(CHOSEN_STATUS); /* NOLINT(bugprone-signal-handler): the habit under test */
}

/* Writing to a page that cannot be written interrupts the call at a known place. */
static void exit_inside_a_call(void)
{
    static const CALdeviceattribs read_only = {.struct_size = sizeof read_only};
    queue_work();
    atexit(clean_up);
    signal(SIGSEGV, exit_on_signal);
    calDeviceGetAttribs((CALdeviceattribs *)&read_only, 0);
    abort();
}

TEST(shutdown_in_a_signal_handler)
{
    assert_child_ends_well(exit_inside_a_call);
}

static void shut_down_or_abort(void)
{
    OK(calShutdown());
}

static void use_the_parents_device(void)
{
    CALcontext context;
    CALdevice device;
    REFUSED(NOT_INITIALIZED, "forked", calCtxCreate(&context, rig.device));
    REFUSED(NOT_INITIALIZED, "forked", calDeviceOpen(&device, 0));
    REFUSED(NOT_INITIALIZED, "forked", rig.wait(rig.context, &(CALevent){1}, 1, 0));
    REFUSED(NOT_INITIALIZED, "forked", calCtxIsEventDone(rig.context, 1));
    OK(calCtxIsEventDone(rig.context, 1));
    REFUSED(NOT_INITIALIZED, "forked", calCtxDestroy(rig.context));
    OK(calShutdown());
    REFUSED(NOT_INITIALIZED, "forked", calInit());
}

static void expect_numbering(void)
{
    kernel numbering = kernel_load(rig.context, numbering_source);
    buffer numbers = buffer_create(LOCAL, 64, 1);
    kernel_bind(numbering, "g[]", numbers);
    kernel_run(numbering, 1);
    ASSERT_BUFFER(numbers, 0, 1);
}

static void run_a_shell(void)
{
    execl("/bin/sh", "sh", "-c", "exit 42", (char *)NULL);
    abort();
}

static void fork_with_work_queued(void)
{
    queue_work();
    atexit(shut_down_or_abort);
    assert_child_ends_well(use_the_parents_device);
    assert_child_ends_well(run_a_shell);
    expect_numbering();
}

TEST(a_child_forked_after_opening_is_refused_and_harms_nothing)
{
    assert_child_ends_well(fork_with_work_queued);
}

static void open_and_work(void)
{
    OK(calDeviceOpen(&rig.device, 0));
    rig_begin_case(NULL);
    expect_numbering();
    OK(calShutdown());
}

static void start_and_work(void)
{
    OK(calInit());
    open_and_work();
}

static void fork_before_opening(void)
{
    setenv("CALVK_VALIDATE", "off", 1);
    OK(calInit());
    assert_child_ends_well(open_and_work);
    open_and_work();
    assert_child_ends_well(start_and_work);
}

TEST(a_child_forked_before_opening_or_after_shutdown_works)
{
    assert_child_ends_well(fork_before_opening);
}

int main(void)
{
    const struct CMUnitTest cases[] = {
        cmocka_unit_test(exit_without_shutdown),
        cmocka_unit_test(shutdown_in_a_destructor),
        cmocka_unit_test(late_destructors_do_not_reach_the_driver),
        cmocka_unit_test(shutdown_in_a_signal_handler),
        cmocka_unit_test(a_child_forked_after_opening_is_refused_and_harms_nothing),
        cmocka_unit_test(a_child_forked_before_opening_or_after_shutdown_works),
    };
    return cmocka_run_group_tests(cases, NULL, NULL);
}
