/* A launch only joins a queue. calCtxFlush starts the queue, and so does calCtxIsEventDone;
 * neither waits. A context works in order, so the last launch's event speaks for all before it. */
#include "common/busy.h"

#include <cal_private_ext.h>
#include <time.h>

enum {
    STEPS_IN_A_LAUNCH = 1000
};

/* A program with nothing to do can sleep instead of polling. */
static void sleep_through(busy *work, uint64_t steps)
{
    PFNCALCTXWAITFOREVENTS calCtxWaitForEvents;
    load_extension(&calCtxWaitForEvents, (CALextid)CAL_PRIVATE_EXT_SYNC_OBJECT,
                   "calCtxWaitForEvents");
    CALevent event = busy_run(work, steps);
    double start = seconds();
    clock_t used = clock();
    CHECK(calCtxWaitForEvents(work->gpu.context, &event, 1, CAL_WAIT_LOW_CPU_UTILIZATION));
    used = clock() - used;
    printf("sleeping: %.3f ms, in which clock() advanced %.3f ms\n", (seconds() - start) * 1e3,
           (double)used * 1e3 / CLOCKS_PER_SEC);
}

int main(int argc, char **argv)
{
    const argument size = {"the number of launches", 50, 1, 10000000};
    CALuint launches = example_start(argc, argv, size);
    gpu on = gpu_open(0);
    busy work = busy_create(&on, on.attribs.numberOfSIMD);
    CALevent *events = allocate(launches, sizeof *events);

    double start = seconds();
    for (CALuint i = 0; i < launches; i++)
        events[i] = busy_run(&work, STEPS_IN_A_LAUNCH);
    double queued = seconds();

    CHECK(calCtxFlush(on.context));
    double flushed = seconds();

    /* A real program would do its own work between the polls. */
    unsigned long polls = 1;
    CALresult state;
    while ((state = calCtxIsEventDone(on.context, events[launches - 1])) == CAL_RESULT_PENDING)
        polls++;
    check_result(state, "calCtxIsEventDone");
    double done = seconds();

    for (CALuint i = 0; i < launches; i++)
        if (calCtxIsEventDone(on.context, events[i]) != CAL_RESULT_OK)
            fail("the last launch is done, but launch %u is not", i);

    printf("queueing: %.3f ms\nflushing: %.3f ms\npolling:  %.3f ms, %lu polls\n",
           (queued - start) * 1e3, (flushed - queued) * 1e3, (done - flushed) * 1e3, polls);
    sleep_through(&work, (uint64_t)launches * STEPS_IN_A_LAUNCH);
    busy_verify(&work);
    return example_finish("%u launches: flush took %.3f ms of %.2f ms", launches,
                          (flushed - queued) * 1e3, (done - start) * 1e3);
}
