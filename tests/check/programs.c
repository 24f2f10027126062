/* The check inside a program, where the host takes part: its own memory, and flags that it sets. */
#include "rig.h"

#include <stdalign.h>

enum {
    ROW = 64 * 4 /* words in 64 elements */
};

static alignas(4096) uint32_t memory[4 * ROW];

static void start_checking(void)
{
    rig_restart("CALVK_CHECK", "on");
    memset(memory, 0, sizeof memory);
    stderr_begin();
}

static const char *finish_checking(void)
{
    rig_stop();
    return stderr_end();
}

static buffer wrap(uint32_t *words, CALuint width)
{
    CALresource resource;
    OK(rig.create_1d(&resource, rig.device, words, width, CAL_FORMAT_UNSIGNED_INT32_4, 16 * width,
                     0));
    return buffer_adopt(rig.context, resource, width, 1);
}

TEST(a_program_with_no_launch_is_not_called_clean)
{
    start_checking();
    assert_string_equal(finish_checking(),
                        "calvk check: nothing was checked: the program ran no kernel.\n");
}

TEST(resources_that_overlap_are_one_memory)
{
    start_checking();
    kernel moving =
        kernel_load(rig.context, COMPUTE "dcl_raw_uav_id(0)\ndcl_literal l0, 16, 1, 0, 0\n"
                                         "imul r0.x, vAbsTidFlat, l0.x\n"
                                         "uav_raw_load_id(0) r1, r0.x\n"
                                         "iadd g[vAbsTidFlat.x], r1, l0.y\nend\n");
    kernel_bind(moving, "uav0", wrap(memory, 128));
    kernel_bind(moving, "g[]", wrap(memory + ROW, 128));
    event_await(rig.context, kernel_run(moving, 2));
    ASSERT_WORDS(finish_checking(),
                 "race: |group 1 reads byte 1024 of uav0|group 0 writes|findings: 1.");
}

TEST(a_kernel_that_waits_for_the_host_is_left_running)
{
    start_checking();
    kernel waiting = kernel_load(rig.context, COMPUTE "whileloop\nfence_memory\n"
                                                      "break_logicalnz g[0].x\nendloop\n"
                                                      "mov g[1], g[0]\nend\n");
    kernel_bind(waiting, "g[]", wrap(memory, 64));
    CALevent event = kernel_run(waiting, 1);
    memory[0] = 5;
    event_await(rig.context, event);
    const char *report = finish_checking();
    assert_int_equal(memory[4], 5);
    ASSERT_WORDS(report, "line 6: group 0 never leaves this loop|nothing was checked");
    assert_null(strstr(report, "findings"));
}

int main(void)
{
    const struct CMUnitTest cases[] = {
        CASE(a_program_with_no_launch_is_not_called_clean),
        CASE(resources_that_overlap_are_one_memory),
        CASE(a_kernel_that_waits_for_the_host_is_left_running),
    };
    return RUN_CASES(cases);
}
