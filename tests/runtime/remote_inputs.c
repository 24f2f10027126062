/* Which launches copy a remote input to device memory first, and where large ones come from. */
#include "checks.h"

enum {
    ROWS = 1024, /* of threads; enough to read 16 MiB in a loop */
    SUMMED_ROWS = 4,
};

static const char sum_source[] = "il_cs_2_0\n"
                                 "dcl_num_thread_per_group 64\n"
                                 "dcl_resource_id(0)_type(2d,unnorm)_fmtx(uint)\n"
                                 "dcl_literal l0, 0, 1, 4, 0\n"
                                 "mov r0.x, vTidInGrpFlat.x\n"
                                 "whileloop\n"
                                 "load_resource(0) r1, r0.xy\n"
                                 "iadd r2, r2, r1\n"
                                 "iadd r0.y, r0.y, l0.y\n"
                                 "ilt r0.z, r0.y, l0.z\n"
                                 "break_logicalz r0.z\n"
                                 "endloop\n"
                                 "mov g[vAbsTidFlat.x], r2\n"
                                 "end\n";

/* Returns how many bytes were copied. */
static uint64_t sum(buffer input, CALuint rows, uint32_t first)
{
    kernel summing;
    buffer output = {.rows = rows};
    CALevent event;
    uint32_t *words;
    MUST(buffer_count_from(input, first) && buffer_remote(&output, &rig.device, 1, rows) &&
         kernel_load(&summing, rig.contexts[0], sum_source) && kernel_bind(&summing, "i0", input) &&
         kernel_bind(&summing, "g[]", output));
    driver.copied_bytes = 0;
    MUST(kernel_run_rows(&summing, rows, &event));
    MUST(buffer_map(output, &words));
    for (uint32_t i = 0; i < rows * ROW_WORDS; i++)
        assert_int_equal(words[i], SUMMED_ROWS * (first + i % ROW_WORDS) + 6 * ROW_WORDS);
    return driver.copied_bytes;
}

TEST(an_input_that_is_read_often_is_copied_for_each_launch)
{
    buffer input;
    MUST(rig_open());
    MUST(buffer_remote(&input, &rig.device, 1, SUMMED_ROWS));
    assert_int_equal(sum(input, ROWS, 5), SUMMED_ROWS * ROW_BYTES);
    assert_int_equal(sum(input, ROWS, 900), SUMMED_ROWS * ROW_BYTES);
}

TEST(a_short_launch_or_a_large_input_is_read_in_place)
{
    buffer small, large;
    MUST(rig_open());
    MUST(buffer_remote(&small, &rig.device, 1, SUMMED_ROWS));
    MUST(buffer_remote(&large, &rig.device, 1, 8 * ROWS));
    assert_int_equal(sum(small, 8, 5), 0);
    assert_int_equal(sum(large, ROWS, 5), 0);
}

TEST(large_remote_memory_is_imported_and_starts_as_zeros)
{
    driver.max_allocations = 4096; /* so that it counts imports */
    MUST(rig_open());
    driver.imports = 0;
    for (unsigned round = 1; round <= 2; round++) {
        buffer large;
        uint32_t *words;
        MUST(buffer_remote(&large, &rig.device, 1, 2 * ROWS));
        MUST(buffer_map(large, &words));
        assert_int_equal(driver.imports, round);
        for (uint32_t i = 0; i < 2 * ROWS * ROW_WORDS; i++)
            assert_int_equal(words[i]++, 0);
        MUST(OK(calResUnmap(large.resource)) && OK(calResFree(large.resource)));
    }
}

int main(void)
{
    setenv("CALVK_VALIDATE", "on", 1);
    setenv("CALVK_TUNING", "gpu", 1);
    setenv("CALVK_STAGING", "always", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(an_input_that_is_read_often_is_copied_for_each_launch, rig_close),
        cmocka_unit_test_teardown(a_short_launch_or_a_large_input_is_read_in_place, rig_close),
        cmocka_unit_test_teardown(large_remote_memory_is_imported_and_starts_as_zeros, rig_close),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
