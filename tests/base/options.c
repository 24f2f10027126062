/* The options, and their page in the manual. */
#include "base/options.h"

#include "base/error.h"
#include "base/file.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

static void the_manual_is_current(void **state)
{
    (void)state;
    FILE *stream = fopen(FRESH_MANUAL, "wb");
    assert_non_null(stream);
    options_write_manual(stream);
    assert_int_equal(fclose(stream), 0);

    size_t size;
    char *fresh = file_read(FRESH_MANUAL, 1 << 20, &size);
    char *kept = file_read(MANUAL, 1 << 20, &size);
    bool current = fresh && kept && strcmp(fresh, kept) == 0;
    free(fresh);
    free(kept);
    if (!current)
        fail_msg("the manual is stale; run: cp %s %s", FRESH_MANUAL, MANUAL);
}

static void values_are_read(void **state)
{
    (void)state;
    assert_true(options_export("CALVK_TARGET", "RV770"));
    assert_true(options_export("CALVK_SIMDS", "1024"));
    assert_true(options_export("CALVK_DEVICES", "0,0"));
    assert_true(options_reload());
    assert_int_equal(options_get()->target, OPTION_TARGET_RV770);
    assert_int_equal(options_get()->simds, 1024);
    assert_string_equal(options_get()->devices, "0,0");

    assert_true(options_export("CALVK_TARGET", ""));
    assert_true(options_reload());
    assert_int_equal(options_get()->target, OPTION_TARGET_CYPRESS);
}

static void bad_values_are_named(void **state)
{
    (void)state;
    char long_text[OPTION_TEXT_SIZE + 1] = "";
    memset(long_text, 'x', OPTION_TEXT_SIZE);
    const char *const cases[][3] = {
        {"CALVK_TARGET", "rv", "CALVK_TARGET=rv is not valid; choose one of rv670|"},
        {"CALVK_SIMDS", "1025", "from 1 to 1024"},
        {"CALVK_SIMDS", "-1", "CALVK_SIMDS=-1"},
        {"CALVK_SIMDS", "4294967297", "CALVK_SIMDS=4294967297"},
        {"CALVK_SIMDS", "8x", "CALVK_SIMDS=8x"},
        {"CALVK_CAL_VERSION", "1.4", "three numbers, as in 1.4.1848"},
        {"CALVK_CAL_VERSION", "1.4.9x", "CALVK_CAL_VERSION=1.4.9x"},
        {"CALVK_DUMP", long_text, "CALVK_DUMP is longer"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(options_export(cases[i][0], cases[i][1]));
        assert_false(options_reload());
        assert_non_null(strstr(error_text(), cases[i][2]));
        assert_true(options_export(cases[i][0], ""));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_manual_is_current),
        cmocka_unit_test(values_are_read),
        cmocka_unit_test(bad_values_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
