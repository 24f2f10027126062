#include "busy.h"

enum {
    GROUP_SIZE = 256,
    /* Older releases of lavapipe stop a thread's loops after 65,535 turns. */
    MOST_STEPS_IN_A_LAUNCH = 60000,
};

static const char source[] = "il_cs_2_0\n"
                             "dcl_num_thread_per_group 256\n"
                             "dcl_cb cb0[1]\n" /* x: steps */
                             "dcl_literal l0, 1664525, 1013904223, -1, 0\n"
                             "mov r0, g[vAbsTidFlat.x]\n"
                             "mov r1.x, cb0[0].x\n"
                             "whileloop\n"
                             "  break_logicalz r1.x\n"
                             "  imad r0, r0, l0.x, l0.y\n"
                             "  iadd r1.x, r1.x, l0.z\n"
                             "endloop\n"
                             "mov g[vAbsTidFlat.x], r0\n"
                             "end\n";

busy busy_create(const gpu *on, CALuint group_count)
{
    busy work = {
        .gpu = *on,
        .kernel = kernel_load(on, source),
        .states = buffer_linear(on, CAL_FORMAT_UINT_4, group_count * GROUP_SIZE),
        .seeds = random_words(group_count * GROUP_SIZE * 4),
    };
    buffer_write(work.states, work.seeds);
    kernel_bind(&work.kernel, "g[]", work.states);
    gpu_wait(on, busy_run(&work, 1)); /* the driver compiles at the first launch */
    return work;
}

CALevent busy_run(busy *work, uint64_t steps)
{
    CALevent event = CAL_EVENT_INVALID;
    work->steps += steps;
    while (steps > 0) {
        uint32_t now = steps < MOST_STEPS_IN_A_LAUNCH ? (uint32_t)steps : MOST_STEPS_IN_A_LAUNCH;
        kernel_set_constants(&work->gpu, &work->kernel, &now, sizeof now);
        event = kernel_run_grid(&work->kernel, GROUP_SIZE, work->states.width / GROUP_SIZE);
        steps -= now;
    }
    return event;
}

void busy_verify(const busy *work)
{
    size_t count = (size_t)work->states.width * 4;
    uint32_t *expected = allocate(count, sizeof *expected);
    for (size_t i = 0; i < count; i++)
        expected[i] = busy_jump(work->seeds[i], work->steps);
    expect_words("the generators' states", buffer_read(work->states), expected, count);
}

uint32_t busy_jump(uint32_t state, uint64_t steps)
{
    uint32_t add = busy_step(0), multiply = busy_step(1) - add;
    for (; steps > 0; steps /= 2) {
        if (steps % 2)
            state = state * multiply + add;
        add = add * multiply + add; /* the same step, taken twice */
        multiply *= multiply;
    }
    return state;
}
