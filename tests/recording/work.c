/* Counts of operations and bytes, against counts made by hand. */
#include "observe/work/work.h"

#include "base/error.h"

#include "rig.h"

#include <math.h>

#define LITERALS "dcl_literal l0, 0, 1, 2, 3\ndcl_cb cb0[1]\n"
/* Repeats the body as many times as `limit` says, with 2 integer operations more each time, and 1
 * at the end. */
#define REPEAT(limit, body)                                             \
    "whileloop\nuge r9.y, r9.x, " limit "\nbreak_logicalnz r9.y\n" body \
    "iadd r9.x, r9.x, l0.y\nendloop\n"

/* Every binding has `words`, as 16 elements. A compute kernel gets `size` groups, and a pixel
 * kernel a row of that many pixels. */
static bool count(const char *text, uint32_t size, uint32_t *words, launch_work *work)
{
    il_program *program = il_parse(text, strlen(text), IL_GENERATION_EVERGREEN);
    if (!program) {
        fail_msg("%s", error_text());
        return false;
    }
    work_needs needs;
    bool countable = work_find_needs(program, &needs);
    kernel_view views[IL_MAX_BINDINGS];
    for (uint32_t i = 0; i < program->bindings.count; i++) {
        views[i] = (kernel_view){
            .size = 256, .width = 16, .height = 1, .pitch = 16, .format = CAL_FORMAT_FLOAT_4};
        views[i].memory.host = needs.contents[i] ? words : NULL;
    }
    kernel_launch launch = {.views = views, .extent = {size, 1}};
    if (program->compute)
        launch =
            (kernel_launch){.views = views, .group_size = {64, 1, 1}, .group_count = {size, 1, 1}};
    bool counted = countable && work_count(program, &launch, work);
    il_free(program);
    return counted;
}

static void expect_exactly(const char *text, uint32_t size, uint32_t *words, uint64_t flops,
                           uint64_t integer_operations, uint64_t bytes)
{
    launch_work work = {0};
    assert_true(count(text, size, words, &work));
    assert_int_equal((uint64_t)work.flops, flops);
    assert_int_equal((uint64_t)work.integer_operations, integer_operations);
    assert_int_equal((uint64_t)work.bytes, bytes);
    assert_false(work.estimated);
}

TEST(only_components_that_are_used_count)
{
    expect_exactly(PIXEL TEXTURE_0 "sample_resource(0)_sampler(0) r0, v0.xy\n"
                                   "mad r1, r0, r0, r0\n"  /* x and y: 4 */
                                   "add r5, r0, r0\n"      /* dead */
                                   "dp4 r2, r0, r0\n"      /* 7 */
                                   "mul o0, r1.xyxy, r2\n" /* 4 */
                                   "end\n",
                   1000, NULL, 15000, 0, 32000);
}

TEST(a_long_loop_in_a_large_grid_is_counted_exactly)
{
    uint32_t words[64] = {100000};
    uint64_t threads = 64 << 20;
    expect_exactly(COMPUTE LITERALS REPEAT(
                       "cb0[0].x",
                       "call 1\n") "mov g[vAbsTidFlat.x].xy, r0\n"
                                   "endmain\nfunc 1\ndmad r0.xy, r0.xy, r0.xy, g[0].zw\nret\nend\n",
                   1 << 20, words, threads * 200000, threads * 200001, threads * 800008);
}

TEST(branches_follow_the_data)
{
    /* Of 20 pixels, 4 wrap around. So pixel 17 repeats 3 times too. */
    uint32_t words[64] = {[4] = 3, [40] = 10};
    expect_exactly(PIXEL TEXTURE_0 LITERALS "sample_resource(0)_sampler(0) r0, v0.xy\n" REPEAT(
                       "r0.x", "add r1.x, r1.x, r1.x\n") "mov o0, r1.x\nend\n",
                   20, words, 16, 52, 640);
}

TEST(branches_follow_what_the_kernel_stored)
{
    expect_exactly(COMPUTE LITERALS "dcl_indexed_temp_array x0[4]\nmov x0[1], l0.w\n" REPEAT(
                       "x0[1].x", "add r1.x, r1.x, r1.x\n") "mov g[0].x, r1.x\nend\n",
                   2, (uint32_t[64]){0}, 384, 896, 512);
}

TEST(unequal_groups_give_an_estimate)
{
    /* One thread in 4 adds. */
    launch_work work = {0};
    assert_true(count(COMPUTE "dcl_literal l0, 160000, 0, 0, 0\nult r0.x, vAbsTidFlat.x, l0.x\n"
                              "if_logicalnz r0.x\nadd g[0].x, r1.x, r1.x\nendif\nend\n",
                      10000, NULL, &work));
    assert_true(work.estimated && fabs(work.flops / 160000 - 1) < 0.1);
}

TEST(a_group_that_is_too_long_is_sampled_by_threads)
{
    launch_work work = {0};
    assert_true(count(COMPUTE LITERALS "iadd r0.x, cb0[0].x, vTidInGrpFlat.x\n" REPEAT(
                          "r0.x", "add g[0].x, r1.x, r1.x\n") "end\n",
                      3, (uint32_t[64]){50000}, &work));
    assert_true(work.estimated && fabs(work.flops / (192 * 50031.5) - 1) < 1e-3);
}

TEST(work_that_cannot_be_known_is_not_guessed)
{
    launch_work work;
    uint32_t words[64] = {0};
    assert_false(count(COMPUTE LITERALS
                       "dcl_raw_uav_id(0)\n"
                       "uav_read_add_id(0) r0.x, l0.x, l0.y\n" REPEAT("r0.x", "") "end\n",
                       4, words, &work));
    ASSERT_WORDS(error_text(), "other groups");
    words[0] = UINT32_MAX;
    assert_false(count(PIXEL LITERALS "iadd r0.x, cb0[0].x, v0.x\n" REPEAT("r0.x", "") "end\n", 1,
                       words, &work));
    ASSERT_WORDS(error_text(), "too long");
}

int main(void)
{
    const struct CMUnitTest cases[] = {
        cmocka_unit_test(only_components_that_are_used_count),
        cmocka_unit_test(a_long_loop_in_a_large_grid_is_counted_exactly),
        cmocka_unit_test(branches_follow_the_data),
        cmocka_unit_test(branches_follow_what_the_kernel_stored),
        cmocka_unit_test(unequal_groups_give_an_estimate),
        cmocka_unit_test(a_group_that_is_too_long_is_sampled_by_threads),
        cmocka_unit_test(work_that_cannot_be_known_is_not_guessed),
    };
    return cmocka_run_group_tests(cases, NULL, NULL);
}
