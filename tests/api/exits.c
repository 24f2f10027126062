/* The ways in which old programs end. Each runs in a child, which must exit with its own status. */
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

int main(void)
{
    const struct CMUnitTest cases[] = {
        cmocka_unit_test(exit_without_shutdown),
        cmocka_unit_test(shutdown_in_a_destructor),
        cmocka_unit_test(late_destructors_do_not_reach_the_driver),
        cmocka_unit_test(shutdown_in_a_signal_handler),
    };
    return cmocka_run_group_tests(cases, NULL, NULL);
}
