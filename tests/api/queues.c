/* Flushing, polling, order within and between contexts, and threads. */
#include "rig.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum {
    LINE_WORDS = 32,
    GATE_WIDTH = 8192,
    GATE_ROWS = 60,
};

/* A launch that runs until the host lets it end, so that no test needs a clock. Its loop is
 * bounded: if some call blocks on it, it ends with the gate still shut. A GPU may keep what it has
 * read of host memory in its cache, so each iteration reads another line. */
typedef struct gate {
    volatile struct {
        uint32_t started, seen_open, padding[2 * LINE_WORDS - 2];
        uint32_t open[][LINE_WORDS];
    } * flags;
    uint32_t lines;
    CALevent event;
} gate;

static gate gate_launch_in(buffer flags)
{
    kernel waiting = kernel_load(rig.context, COMPUTE "dcl_raw_uav_id(0)\n"
                                                      "dcl_literal l0, 0, 4, 256, 1\n"
                                                      "dcl_literal l1, 128, 7680000, 0, 0\n"
                                                      "uav_or_id(0) l0.x, l0.w\n"
                                                      "mov r0.x, l0.z\n"
                                                      "whileloop\n"
                                                      "  fence_memory\n"
                                                      "  uav_raw_load_id(0) r1.x, r0.x\n"
                                                      "  break_logicalnz r1.x\n"
                                                      "  iadd r0.x, r0.x, l1.x\n"
                                                      "  ult r2.x, r0.x, l1.y\n"
                                                      "  break_logicalz r2.x\n"
                                                      "endloop\n"
                                                      "uav_or_id(0) l0.y, r1.x\n"
                                                      "end\n");
    kernel_bind(waiting, "uav0", flags);
    gate shut = {.flags = (void *)buffer_map(flags),
                 .lines = flags.width * flags.height * 4 / LINE_WORDS - 2};
    shut.event = kernel_run(waiting, 1024);
    return shut;
}

static gate gate_launch(void)
{
    return gate_launch_in(buffer_create(REMOTE, GATE_WIDTH, GATE_ROWS));
}

static void gate_await_start(gate shut)
{
    while (!shut.flags->started)
        sched_yield();
}

static void gate_open(gate shut)
{
    for (uint32_t line = 0; line < shut.lines; line++)
        shut.flags->open[line][0] = 1;
    event_await(rig.context, shut.event);
    assert_true(shut.flags->seen_open);
}

TEST(flush_starts_work_and_does_not_block)
{
    gate shut = gate_launch();
    OK(calCtxFlush(rig.context));
    gate_await_start(shut);
    OK(calCtxFlush(rig.context));
    gate_open(shut);
}

TEST(a_poll_starts_work_and_does_not_block)
{
    gate shut = gate_launch();
    REFUSED(PENDING, "", calCtxIsEventDone(rig.context, shut.event));
    gate_await_start(shut);
    REFUSED(PENDING, "", calCtxIsEventDone(rig.context, shut.event));
    OK(calCtxIsEventDone(rig.context, CAL_EVENT_INVALID));
    gate_open(shut);
    OK(calCtxIsEventDone(rig.context, shut.event));
}

/* Through a copy, neither side would see the other's write while the kernel runs. */
TEST(the_callers_memory_is_used_in_place)
{
    static uint32_t space[2 * 1024];
    uint32_t *page = space + (4096 - (uintptr_t)space % 4096) % 4096 / 4;
    CALresource wrapped;
    OK(rig.create_1d(&wrapped, rig.device, page, 256, CAL_FORMAT_UINT_4, 4096, 0));
    gate shut = gate_launch_in(buffer_adopt(rig.context, wrapped, 256, 1));
    gate_open(shut);
}

/* What stepping_source leaves of 0 after constants 1 to `count`. */
static uint32_t stepped(uint32_t count)
{
    uint32_t value = 0;
    for (uint32_t constant = 1; constant <= count; constant++)
        value = 3 * value + constant;
    return value;
}

typedef struct stepper {
    kernel stepping;
    buffer constants;
} stepper;

static stepper stepper_create(CALcontext context, buffer data)
{
    stepper made = {kernel_load(context, stepping_source), buffer_create(REMOTE, 1, 1)};
    kernel_bind(made.stepping, "g[]", buffer_adopt(context, data.resource, 0, 0));
    kernel_bind(made.stepping, "cb0", buffer_adopt(context, made.constants.resource, 0, 0));
    return made;
}

static CALevent stepper_run(stepper with, uint32_t constant, CALuint groups)
{
    buffer_fill(with.constants, constant, 0);
    return kernel_run(with.stepping, groups);
}

static void *wait_for_gate(void *shut)
{
    rig.wait(rig.context, &((gate *)shut)->event, 1, 0);
    return NULL;
}

TEST(launches_queue_behind_running_work_and_a_waiting_thread)
{
    buffer data = buffer_create(LOCAL, 64, 1);
    stepper steps = stepper_create(rig.context, data);
    stepper_run(steps, 1, 1);
    gate shut = gate_launch();
    pthread_t waiter;
    assert_int_equal(pthread_create(&waiter, NULL, wait_for_gate, &shut), 0);
    gate_await_start(shut);
    for (uint32_t constant = 2; constant <= 5; constant++)
        REFUSED(PENDING, "", calCtxIsEventDone(rig.context, stepper_run(steps, constant, 1)));
    gate_open(shut);
    pthread_join(waiter, NULL);
    ASSERT_BUFFER(data, stepped(5), 0);
}

TEST(the_last_event_covers_a_chain_and_old_ones_stay_done)
{
    buffer data = buffer_create(REMOTE, 64, 1);
    stepper steps = stepper_create(rig.context, data);
    const uint32_t *words = buffer_map(data);
    CALevent events[500];
    for (uint32_t i = 0; i < COUNT_OF(events); i++)
        events[i] = stepper_run(steps, i + 1, 1);
    event_await(rig.context, events[COUNT_OF(events) - 1]);
    assert_int_equal(words[255], stepped(COUNT_OF(events)));
    for (size_t i = 0; i < COUNT_OF(events); i++)
        OK(calCtxIsEventDone(rig.context, events[i]));

    events[7] = stepper_run(steps, COUNT_OF(events) + 1, 1);
    OK(rig.wait(rig.context, events, COUNT_OF(events), CAL_WAIT_POLLING));
    assert_int_equal(words[255], stepped(COUNT_OF(events) + 1));
}

TEST(contexts_hand_a_resource_back_and_forth)
{
    CALcontext other;
    OK(calCtxCreate(&other, rig.device));
    buffer data = buffer_create(LOCAL, 64, 64);
    stepper steps[] = {stepper_create(rig.context, data), stepper_create(other, data)};
    for (uint32_t constant = 1; constant <= 41; constant++)
        stepper_run(steps[constant % 3 == 0], constant, 64);
    event_await(other, stepper_run(steps[1], 42, 64));
    ASSERT_BUFFER(data, stepped(42), 0);
    OK(calCtxDestroy(other));
}

TEST(copies_keep_their_place_among_launches)
{
    buffer host = buffer_create(REMOTE, 64, 64);
    buffer data = buffer_create(LOCAL, 64, 64);
    stepper steps = stepper_create(rig.context, data);
    for (uint32_t constant = 1; constant <= 20; constant++) {
        CALevent event;
        OK(calMemCopy(&event, rig.context, host.mem, data.mem, CAL_MEMCOPY_ASYNC));
        stepper_run(steps, constant, 64);
        OK(calMemCopy(&event, rig.context, data.mem, host.mem, CAL_MEMCOPY_ASYNC));
        stepper_run(steps, 999, 64);
    }
    ASSERT_BUFFER(host, stepped(20), 0);
}

TEST(everything_may_be_freed_with_work_in_flight)
{
    CALcontext other;
    OK(calCtxCreate(&other, rig.device));
    buffer input = buffer_create(LOCAL, 64, 64);
    buffer output = buffer_create(LOCAL, 64, 64);
    buffer_fill(input, 5, 1);
    kernel sampling = kernel_load(other, sampling_source);
    buffer borrowed = buffer_adopt(other, input.resource, 0, 0);
    kernel_bind(sampling, "i0", borrowed);
    kernel_bind(sampling, "o0", buffer_adopt(other, output.resource, 0, 0));
    kernel_draw(sampling, 64, 64);
    OK(calCtxReleaseMem(other, borrowed.mem));
    buffer_free(input);
    OK(calModuleUnload(other, sampling.module));
    buffer_fill(buffer_create(LOCAL, 64, 64), 0, 0); /* in the input's place, if that were free */
    OK(calCtxDestroy(other));
    ASSERT_BUFFER(output, 5, 1);
}

enum {
    THREADS = 4,
    TURNS = 100,
};

/* cmocka's assertions work only on the main thread. */
typedef struct worker {
    pthread_t thread;
    stepper steps;
    buffer data;
    _Atomic uint32_t turns;
    CALresult result;
} worker;

static CALresult take_turn(const worker *self, uint32_t constant)
{
    CALcontext context = self->steps.stepping.context;
    CALprogramGrid grid = kernel_grid(self->steps.stepping, 1);
    CALevent event;
    CALuint pitch;
    void *words;
    CALresult result = calResMap(&words, &pitch, self->steps.constants.resource, 0);
    if (result == CAL_RESULT_OK)
        memcpy(words, (uint32_t[]){constant, constant, constant, constant}, 16);
    if (result == CAL_RESULT_OK)
        result = calResUnmap(self->steps.constants.resource);
    if (result == CAL_RESULT_OK)
        result = calCtxRunProgramGrid(&event, context, &grid);
    return result == CAL_RESULT_OK && constant % 7 == 0 ? rig.wait(context, &event, 1, 0) : result;
}

static void *step_many_times(void *argument)
{
    worker *self = argument;
    while (self->result == CAL_RESULT_OK && self->turns < TURNS)
        self->result = take_turn(self, ++self->turns);
    return NULL;
}

/* The last two share a context. */
static void start_workers(worker *workers, void *work(void *))
{
    for (size_t i = 0; i < THREADS; i++) {
        CALcontext context = rig.context;
        if (i < THREADS - 2)
            OK(calCtxCreate(&context, rig.device));
        workers[i].data = buffer_create(LOCAL, 64, 1);
        workers[i].steps = stepper_create(context, workers[i].data);
        assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
}

TEST(threads_work_at_once)
{
    worker workers[THREADS] = {0};
    start_workers(workers, step_many_times);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(workers[i].thread, NULL);
    for (size_t i = 0; i < THREADS; i++) {
        OK(workers[i].result);
        ASSERT_BUFFER(workers[i].data, stepped(TURNS), 0);
    }
}

static void *launch_until_refused(void *argument)
{
    worker *self = argument;
    CALprogramGrid grid = kernel_grid(self->steps.stepping, 1);
    CALcontext context = self->steps.stepping.context;
    for (CALevent event; self->result == CAL_RESULT_OK; self->turns++)
        if ((self->result = calCtxRunProgramGrid(&event, context, &grid)) == CAL_RESULT_OK)
            self->result = rig.wait(context, &event, 1, 0);
    return NULL;
}

TEST(a_context_or_the_library_may_end_under_a_thread)
{
    worker workers[THREADS] = {0};
    start_workers(workers, launch_until_refused);
    for (size_t i = 0; i < THREADS; i++)
        while (!workers[i].turns)
            sched_yield();
    OK(calCtxDestroy(workers[0].steps.stepping.context));
    pthread_join(workers[0].thread, NULL);
    rig_stop();
    for (size_t i = 1; i < THREADS; i++)
        pthread_join(workers[i].thread, NULL);
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(workers[i].result, i ? CAL_RESULT_NOT_INITIALIZED : CAL_RESULT_BAD_HANDLE);
}

int main(void)
{
    const struct CMUnitTest cases[] = {
        CASE(flush_starts_work_and_does_not_block),
        CASE(a_poll_starts_work_and_does_not_block),
        CASE(the_callers_memory_is_used_in_place),
        CASE(launches_queue_behind_running_work_and_a_waiting_thread),
        CASE(the_last_event_covers_a_chain_and_old_ones_stay_done),
        CASE(contexts_hand_a_resource_back_and_forth),
        CASE(copies_keep_their_place_among_launches),
        CASE(everything_may_be_freed_with_work_in_flight),
        CASE(threads_work_at_once),
        CASE(a_context_or_the_library_may_end_under_a_thread),
    };
    return RUN_CASES(cases);
}
