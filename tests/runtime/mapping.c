/* Where resources lie, and how many bytes move between the host and the device. */
#include "checks.h"

enum {
    LARGE_BYTES = LARGE_ROWS * ROW_BYTES
};

static void open_staged(const char *staging)
{
    setenv("CALVK_STAGING", staging, 1);
    driver.has_queues = true;
    MUST(rig_open());
}

static void expect_moved(uint64_t bytes)
{
    assert_int_equal(atomic_exchange(&driver.copied_bytes, 0), bytes);
}

TEST(a_map_moves_only_what_must_move)
{
    open_staged("always");
    buffer input = zeros(LARGE_ROWS), output = zeros(LARGE_ROWS);
    for (uint32_t round = 0; round < 3; round++) {
        MUST(buffer_count_from(input, round));
        expect_moved(LARGE_BYTES);
        triple(0, input, output);
        triple(0, input, output);
        expect_moved(0);
        expect_tripled(output, round);
        expect_moved(LARGE_BYTES);
    }
}

TEST(staging_is_given_up_when_it_crowds_the_host)
{
    driver.heap_bytes = 4 * LARGE_BYTES;
    open_staged("always");
    buffer kept = counting(LARGE_ROWS, 1), evicted = counting(LARGE_ROWS, 2);
    expect_moved(2 * LARGE_BYTES);
    uint32_t *words;
    MUST(buffer_map(kept, &words));
    expect_moved(0);
    MUST(buffer_map(evicted, &words));
    expect_moved(LARGE_BYTES);
    for (uint32_t i = 0; i < LARGE_ROWS * ROW_WORDS; i++)
        assert_int_equal(words[i], 2 + i);
}

TEST(local_constants_never_move)
{
    open_staged("always");
    buffer input = counting(1, 0), output = zeros(1);
    rig.constants = zeros(1);
    for (uint32_t first = 0; first <= 7; first++) {
        MUST(buffer_count_from(rig.constants, first));
        triple(0, input, output);
    }
    expect_moved(ROW_BYTES);
    expect_tripled(output, 0);
}

static const char far_constants_source[] = "il_cs_2_0\n"
                                           "dcl_num_thread_per_group 64\n"
                                           "dcl_cb cb0[4]\n"
                                           "dcl_literal l0, 5000, 0, 0, 0\n"
                                           "iadd r0.x, vAbsTidFlat.x, l0.x\n"
                                           "mov g[vAbsTidFlat.x], cb0[r0.x]\n"
                                           "end\n";

static void expect_far_constants(kernel *run, buffer constants, uint32_t first)
{
    buffer output = zeros(1);
    CALevent event;
    uint32_t *words;
    MUST(kernel_bind(run, "cb0", constants) && kernel_bind(run, "g[]", output) &&
         kernel_run_rows(run, 1, &event));
    MUST(buffer_map(output, &words));
    for (uint32_t i = 0; i < ROW_WORDS; i++)
        assert_int_equal(words[i], first + 4 * 5000 + i);
}

TEST(an_index_reaches_all_of_a_long_constant_buffer)
{
    enum {
        ROWS = 100
    };
    static _Alignas(16) uint32_t memory[2][ROWS * ROW_WORDS + 4];
    open_staged("always");
    kernel run;
    buffer kinds[4] = {zeros(ROWS)};
    MUST(kernel_load(&run, rig.contexts[0], far_constants_source) &&
         buffer_remote(&kinds[1], &rig.device, 1, ROWS) &&
         buffer_wrap(&kinds[2], rig.device, memory[0], ROWS) &&
         buffer_wrap(&kinds[3], rig.device, memory[1] + 1, ROWS));
    for (int i = 0; i < 4; i++) {
        CALevent event;
        MUST(buffer_count_from(kinds[i], 1));
        expect_far_constants(&run, kinds[i], 1);
        MUST(buffer_copy(rig.contexts[0], counting(ROWS, 2), kinds[i], &event));
        expect_far_constants(&run, kinds[i], 2);
    }
}

TEST(a_partial_domain_keeps_what_the_host_wrote)
{
    open_staged("always");
    buffer output = counting(4, 1000);
    kernel *run = &rig.triples[0];
    CALevent event;
    MUST(kernel_bind(run, "i0", counting(4, 0)) && kernel_bind(run, "cb0", rig.constants) &&
         kernel_bind(run, "o0", output) &&
         kernel_run_pixels(run, (CALdomain){0, 0, WIDTH, 3}, &event));
    uint32_t *words;
    MUST(buffer_map(output, &words));
    for (uint32_t i = 0; i < 4 * ROW_WORDS; i++)
        assert_int_equal(words[i], i < 3 * ROW_WORDS ? tripled(0, 7, i) : 1000 + i);
}

/* The neighbours share pages with the resources, and the host changes them meanwhile. */
static void expect_wrapping_to_work(size_t misalignment)
{
    static _Alignas(4096) char page[4 * ROW_BYTES];
    memset(page, 0x55, sizeof page);
    uint32_t *from = (uint32_t *)(page + misalignment), *to = from + ROW_WORDS + 4;
    buffer input, output;
    MUST(buffer_wrap(&input, rig.device, from, 1) && buffer_wrap(&output, rig.device, to, 1));
    for (uint32_t round = 0; round < 2; round++) {
        for (uint32_t i = 0; i < ROW_WORDS; i++)
            from[i] = round + i;
        CALevent event = triple(0, input, output);
        to[-1] = to[ROW_WORDS] = round;
        MUST(event_poll(rig.contexts[0], event));
        for (uint32_t i = 0; i < ROW_WORDS; i++)
            assert_int_equal(to[i], tripled(round, 7, i));
        assert_true(to[-1] == round && to[ROW_WORDS] == round);
    }
    from[0] = 50;
    triple(0, input, output);
    MUST(OK(calResFree(output.resource)) && OK(calResFree(input.resource)));
    assert_int_equal(to[0], tripled(50, 7, 0));
}

TEST(the_callers_memory_works_at_any_alignment)
{
    open_staged("auto");
    expect_wrapping_to_work(256);
    expect_wrapping_to_work(16);
    expect_wrapping_to_work(4);
}

TEST(the_callers_memory_works_where_nothing_can_be_imported)
{
    driver.lacks_import = true;
    open_staged("auto");
    expect_wrapping_to_work(256);
}

/* A copy made at the launch would miss a later write. */
TEST(imported_memory_is_not_copied)
{
    open_staged("auto");
    static _Alignas(4096) uint32_t memory[2 * ROW_WORDS];
    buffer input, output = zeros(1);
    MUST(buffer_wrap(&input, rig.device, memory + 64, 1));
    triple(0, input, output);
    for (uint32_t i = 0; i < ROW_WORDS; i++)
        memory[64 + i] = 11 + i;
    expect_tripled(output, 11);
    expect_moved(0);
}

static void expect_filled(buffer checked, uint32_t first, uint32_t step)
{
    uint32_t *words;
    MUST(buffer_map(checked, &words));
    assert_int_equal((uintptr_t)words % 4096, 0);
    for (uint32_t i = 0; i < checked.rows * ROW_WORDS; i += 61)
        assert_int_equal(words[i], first + step * i);
    MUST(OK(calResUnmap(checked.resource)));
}

TEST(a_kernel_copies_large_local_resources_on_a_gpu)
{
    driver.is_hardware = true;
    open_staged("always");
    buffer source = counting(4099, 17), destination = counting(4100, 0);
    CALevent event;
    unsigned dispatches = driver.dispatches;
    MUST(buffer_copy(rig.contexts[0], source, destination, &event));
    assert_int_equal(driver.dispatches, dispatches + 1);
    uint32_t *words;
    MUST(buffer_map(destination, &words));
    for (uint32_t i = 0; i < destination.rows * ROW_WORDS; i++)
        assert_int_equal(words[i], i < source.rows * ROW_WORDS ? 17 + i : i);
}

TEST(blocks_are_shared_zeroed_and_given_back)
{
    enum {
        COUNT = 200
    };
    open_staged("auto");
    int objects = driver.objects;
    buffer buffers[COUNT] = {0};
    uint32_t random = 1;
    for (int step = 0; step < 5 * COUNT; step++) {
        random = random * 1664525 + 1013904223;
        uint32_t index = (random >> 8) % COUNT;
        if (buffers[index].resource) {
            expect_filled(buffers[index], index << 20, 1);
            MUST(OK(calResFree(buffers[index].resource)));
        }
        buffers[index] = zeros(1 + (random >> 25));
        expect_filled(buffers[index], 0, 0);
        MUST(buffer_count_from(buffers[index], index << 20));
    }
    assert_in_range(driver.objects - objects, 2, 12);
    for (int i = 0; i < COUNT; i++)
        MUST(!buffers[i].resource || OK(calResFree(buffers[i].resource)));
    assert_int_equal(driver.objects - objects, 2); /* one block, and its buffer */
}

int main(void)
{
    setenv("CALVK_VALIDATE", "on", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_map_moves_only_what_must_move, rig_close),
        cmocka_unit_test_teardown(staging_is_given_up_when_it_crowds_the_host, rig_close),
        cmocka_unit_test_teardown(local_constants_never_move, rig_close),
        cmocka_unit_test_teardown(an_index_reaches_all_of_a_long_constant_buffer, rig_close),
        cmocka_unit_test_teardown(a_partial_domain_keeps_what_the_host_wrote, rig_close),
        cmocka_unit_test_teardown(the_callers_memory_works_at_any_alignment, rig_close),
        cmocka_unit_test_teardown(the_callers_memory_works_where_nothing_can_be_imported,
                                  rig_close),
        cmocka_unit_test_teardown(imported_memory_is_not_copied, rig_close),
        cmocka_unit_test_teardown(a_kernel_copies_large_local_resources_on_a_gpu, rig_close),
        cmocka_unit_test_teardown(blocks_are_shared_zeroed_and_given_back, rig_close),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
