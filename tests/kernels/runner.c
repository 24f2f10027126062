/* The runner itself: what it accepts as right, what it must call wrong, and how it reads files. */
#include "base/error.h"
#include "tool/test/case.h"
#include "tool/test/rewrite.h"

#include <stdarg.h>

#include <cmocka.h>

#define COPY_KERNEL                                                      \
    "test copy\nkernel\n il_cs\n mov g[vaTid.x + 2], g[vaTid.x]\n end\n" \
    "resource g[] float32_4 4 global\ngrid 1 of 2\n"
#define BAD_KERNEL "test bad\nkernel\n il_cs\n mov r0, qux\n end\n"

static arena memory;

static int free_memory(void **state)
{
    (void)state;
    arena_free(&memory);
    return 0;
}

static test_case parse_case(const char *text)
{
    test_case_list cases = {0};
    if (!test_parse(&memory, "t", text, &cases))
        fail_msg("%s in\n%s", error_text(), text);
    assert_int_equal(cases.count, 1);
    return cases.items ? cases.items[0] : (test_case){0};
}

static void assert_error_holds(const char *part)
{
    if (!strstr(error_text(), part))
        fail_msg("'%s' is not in: %s", part, error_text());
}

static void check_verdict(const char *text, test_backend backend, test_math math,
                          test_verdict expected)
{
    test_case test = parse_case(text);
    test_verdict verdict = test_run(&test, backend, math);
    if (verdict != expected)
        fail_msg("verdict %d, not %d, for\n%s\n%s", verdict, expected, text, error_text());
}

static void values_are_compared(void **state)
{
    (void)state;
    static const struct {
        const char *data, *tolerance, *expected;
        bool fast, exact; /* whether it passes */
    } cases[] = {
        {"1 2 3 4 5", "none", "1..5 0", true, true},
        {"1 2 3 4 5", "none", "1..4 6", false, false},
        {"(1 2*2)*2", "none", "1 2 2 _ 2 2", true, true},
        {"0x01020304", "none", "as 8 4..1:-1", true, true},
        {"0x0100fffe", "none", "as 8 -2..1", true, true},
        {"1.0 0 0 0 1.5", "none", "lane x 1.0..1.5:0.5", true, true},
        {"1.0 0 0 0 1.5", "none", "lane x 1.0 1.0", false, false},
        {"0.0", "none", "-0.0", false, false},
        {"0xffc00001", "none", "nan", true, true},
        {"inf", "none", "nan", false, false},
        {"nan", "abs 1e30", "1.0", false, false},
        {"inf", "ulp 9", "3.4028235e38", false, false},
        {"0x3f800002", "ulp 2", "1.0", true, true},
        {"0x3f800003", "ulp 2", "1.0", false, false},
        {"0x3f800001", "ulp 2 fast", "1.0", true, false},
        {"0x3f800001", "ulp 2", "=1.0", false, false},
        {"5", "ulp 2", "4", false, false},
        {"1.25", "abs 0.25", "1.0", true, true},
        {"1.26", "abs 0.25", "1.0", false, false},
        {"2 7", "none", "1|2 7", true, false},
        {"3", "none", "1|2", false, false},
        {"0 0x3ff80000", "none", "1.5L", true, true},
        {"1 0x3ff80000", "none", "1.5L", false, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char text[512];
        snprintf(text, sizeof text, COPY_KERNEL "data g[] %s\ntolerance %s\nexpect g[] at 2 %s\n",
                 cases[i].data, cases[i].tolerance, cases[i].expected);
        check_verdict(text, TEST_BACKEND_INTERPRETER, TEST_MATH_DEFAULT,
                      cases[i].fast ? TEST_PASSED : TEST_WRONG);
        check_verdict(text, TEST_BACKEND_INTERPRETER, TEST_MATH_EXACT,
                      cases[i].exact ? TEST_PASSED : TEST_WRONG);
    }
}

static void both_back_ends_report_what_is_wrong(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        test_verdict verdict;
        const char *report;
    } cases[] = {
        {COPY_KERNEL "data g[] 1..8\nexpect g[] at 2 1..6 9 8", TEST_WRONG,
         "line 9: g[] at 3,0 lane z is 0x00000007 (7), expected 0x00000009 (9)"},
        {"test t\ntable iadd r0, r1, r2\n 1, 1 -> 2\n 2, 2 -> 5", TEST_WRONG,
         "2 wrong\n  line 4: iadd r0, r1, r2, from memory: 2, 2 -> 5"},
        {"test t\ntable\n ret_dyn\n 0 -> 0", TEST_WRONG, "0xcdcdcdcd"},
        {COPY_KERNEL "error anything", TEST_WRONG, "found none"},
        {COPY_KERNEL "warning anything", TEST_WRONG, "found none"},
        {BAD_KERNEL "error at 2:9 qux", TEST_PASSED, ""},
        {BAD_KERNEL "error at 2:8 qux", TEST_WRONG, "expected an error at 2:8"},
        {BAD_KERNEL "error quux", TEST_WRONG, "'qux'"},
        {BAD_KERNEL "resource g[] float32_4 1\ngrid 1 of 1\nexpect g[] 0\nexcuse cap", TEST_BROKEN,
         "'qux'"},
    };
    for (test_backend backend = 0; backend < TEST_BACKEND_COUNT; backend++) {
        for (size_t i = 0; i < COUNT_OF(cases); i++) {
            check_verdict(cases[i].text, backend, TEST_MATH_DEFAULT, cases[i].verdict);
            assert_error_holds(cases[i].report);
        }
    }
    assert_true(test_close_vulkan());
}

static void only_vulkan_is_excused(void **state)
{
    (void)state;
    const char *text = BAD_KERNEL "resource g[] float32_4 1\ngrid 1 of 1\nexpect g[] 0\nexcuse qux";
    check_verdict(text, TEST_BACKEND_INTERPRETER, TEST_MATH_DEFAULT, TEST_BROKEN);
    check_verdict(text, TEST_BACKEND_VULKAN, TEST_MATH_DEFAULT, TEST_EXCUSED);
    assert_true(test_close_vulkan());
}

static void malformed_files_are_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "t:1: the file has no 'test'"},
        {"kernel\n il_cs", "t:1: expected 'test NAME'"},
        {COPY_KERNEL, "t:1: the test has no 'expect'"},
        {COPY_KERNEL "expcet g[] 1", "t:8: expected a directive, found 'expcet'"},
        {COPY_KERNEL "expect o0 1", "t:8: no 'resource' above"},
        {COPY_KERNEL "expect g[] 0*17", "t:8: the values pass the end"},
        {COPY_KERNEL "expect g[]\n 1\n 1.5x", "t:10: '1.5x' is not a value"},
        {COPY_KERNEL "expect g[] as 8 256", "not a value of 8 bits"},
        {COPY_KERNEL "expect g[] 1,5", "expected the end of the directive"},
        {COPY_KERNEL "expect g[] 1..4:2", "do not reach its end"},
        {COPY_KERNEL "expect g[] 1..4:0", "at most"},
        {COPY_KERNEL "expect g[] (0*65536)*65536", "at most"},
        {COPY_KERNEL "expect g[] (1 2", "expected ')'"},
        {"test t\ntable mov r0, r1\n 1 2 3 -> 1", "t:3: a register takes 1, 2 or 4 words"},
        {"test t\ntable mov r0, r1", "a table needs IL, then rows"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_case_list parsed = {0};
        assert_false(test_parse(&memory, "t", cases[i][0], &parsed));
        assert_error_holds(cases[i][1]);
    }
}

static void lines_may_end_in_any_way(void **state)
{
    (void)state;
    check_verdict("\xef\xbb\xbf# note\r\ntest t\r\n\r\ntable\tinot r0, r1 \r\n\t0 -> -1\r\n",
                  TEST_BACKEND_INTERPRETER, TEST_MATH_EXACT, TEST_PASSED);
    check_verdict("test t\rtable inot r0, r1\r 0 -> -1\r", TEST_BACKEND_INTERPRETER,
                  TEST_MATH_EXACT, TEST_PASSED);
}

static void print_case(const test_case *test, char *text, size_t size)
{
    FILE *file = tmpfile();
    assert_non_null(file);
    test_write(test, file);
    assert_int_equal(fseek(file, 0, SEEK_SET), 0);
    text[fread(text, 1, size - 1, file)] = '\0';
    fclose(file);
}

static void printed_cases_read_back(void **state)
{
    (void)state;
    test_case test = parse_case(COPY_KERNEL "data g[] 2 1.5 0.25L nan\ntolerance ulp 1\n"
                                            "expect g[] at 2 1|2 1.5000001 0.25L nan _");
    char text[1024];
    print_case(&test, text, sizeof text);
    check_verdict(text, TEST_BACKEND_INTERPRETER, TEST_MATH_DEFAULT, TEST_PASSED);
    check_verdict(text, TEST_BACKEND_INTERPRETER, TEST_MATH_EXACT, TEST_WRONG);
}

static void rewrites_change_the_form_and_keep_the_values(void **state)
{
    (void)state;
    static const char text[] = "test sum\nkernel\n il_cs\n dcl_literal l1, 1, 2, 3, 4\n"
                               " iadd g[l1.x], l1, l1.w\n dcl_literal l1, 5, 6, 7, 8\n"
                               " mov g[0], L1\n ret\n endmain\n end\n"
                               "resource g[] unsigned_int32_4 2 global\ngrid 1 of 1\n"
                               "expect g[] 5..8 5..8";
    static const char *const marks[TEST_REWRITE_ALL] = {
        [TEST_REWRITE_CONSTANTS] = "iadd g[l1.x], cb15[1], cb15[1].w",
        [TEST_REWRITE_LOOP] = "whileloop\niadd",
        [TEST_REWRITE_BRANCH] = "if_logicalnz",
        [TEST_REWRITE_FUNCTION] = "endmain\nfunc",
    };
    for (test_rewrite rewrite = TEST_REWRITE_CONSTANTS; rewrite < TEST_REWRITE_COUNT; rewrite++) {
        test_case test = parse_case(text);
        assert_true(test_apply_rewrite(&memory, rewrite, &test));
        for (test_rewrite step = TEST_REWRITE_CONSTANTS; step < TEST_REWRITE_ALL; step++)
            assert_int_equal(strstr(test.kernels.items[0], marks[step]) != NULL,
                             rewrite == step || rewrite == TEST_REWRITE_ALL);
        assert_int_equal(test_run(&test, TEST_BACKEND_INTERPRETER, TEST_MATH_EXACT), TEST_PASSED);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_compared),
        cmocka_unit_test(both_back_ends_report_what_is_wrong),
        cmocka_unit_test(only_vulkan_is_excused),
        cmocka_unit_test(malformed_files_are_refused),
        cmocka_unit_test(lines_may_end_in_any_way),
        cmocka_unit_test(printed_cases_read_back),
        cmocka_unit_test(rewrites_change_the_form_and_keep_the_values),
    };
    return cmocka_run_group_tests(tests, NULL, free_memory);
}
