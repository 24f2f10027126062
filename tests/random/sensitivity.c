/* Random kernels must catch a device that is wrong, and shrink the failure. The device here is the
 * interpreter, given a kernel with one mnemonic changed. */
#include "base/error.h"
#include "campaign.h"
#include "generator.h"

#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include <cmocka.h>

enum {
    MOST_SEEDS = 1000,
    FEW_LINES = 20,
};

static const char *right, *wrong; /* of one length */

static test_verdict run_mistaken(const test_case *test)
{
    char *text = strdup(test->kernels.items[0]);
    for (char *found = text; (found = strstr(found, right));)
        memcpy(found, wrong, strlen(right));
    const char *kernel = text;
    test_case mistaken = *test;
    mistaken.kernels.items = &kernel;
    test_verdict verdict = test_run(&mistaken, TEST_BACKEND_INTERPRETER, test->math);
    free(text);
    return verdict;
}

static const char *read_and_close(arena *memory, FILE *file)
{
    assert_int_equal(fseek(file, 0, SEEK_END), 0);
    size_t size = (size_t)ftell(file);
    char *text = ARENA_NEW(memory, char, size + 1);
    assert_int_equal(fseek(file, 0, SEEK_SET), 0);
    assert_int_equal(fread(text, 1, size, file), size);
    fclose(file);
    return text;
}

static test_case print_and_read_back(arena *memory, const test_case *test)
{
    FILE *file = tmpfile();
    assert_non_null(file);
    test_write(test, file);
    const char *text = read_and_close(memory, file);
    test_case_list cases = {0};
    if (!test_parse(memory, "shrunk", text, &cases))
        fail_msg("%s", error_text());
    return cases.items[0];
}

static void catch_mistake(uint64_t seed, const char *mnemonic, const char *mistake)
{
    right = mnemonic;
    wrong = mistake;
    jmp_buf out_of_memory;
    if (setjmp(out_of_memory))
        abort();
    arena memory = {.out_of_memory = &out_of_memory};
    test_case test;
    uint64_t next = seed;
    do {
        assert_in_range(next, 0, 2 * MOST_SEEDS);
        arena_free(&memory);
        test = generate_case(&memory, next);
        next += 2;
    } while (!strstr(test.kernels.items[0], right) || !expect_prediction(&memory, &test, NULL) ||
             run_mistaken(&test) != TEST_WRONG);

    test = shrink(&memory, test, run_mistaken, TEST_WRONG);
    test = print_and_read_back(&memory, &test);
    assert_non_null(strstr(test.kernels.items[0], right));
    assert_in_range(split_lines(&memory, test.kernels.items[0]).count, 3, FEW_LINES);
    assert_int_equal(run_mistaken(&test), TEST_WRONG);
    assert_int_equal(test_run(&test, TEST_BACKEND_INTERPRETER, test.math), TEST_PASSED);
    arena_free(&memory);
}

static void exact_math_shows_a_fused_mad(void **state)
{
    (void)state;
    catch_mistake(0, "\nmad ", "\nfma ");
}

/* Fusing is right here, so only zero times infinity or NaN can tell. */
static void fast_math_shows_a_product_that_follows_ieee(void **state)
{
    (void)state;
    catch_mistake(1, "\nmad ", "\nfma ");
}

static test_verdict run_fragile(const test_case *test)
{
    if (!strcmp(test->name, "random seed 2") && strstr(test->kernels.items[0], "ixor"))
        raise(SIGKILL);
    if (!strcmp(test->name, "random seed 1"))
        pause();
    error_set("wrong on purpose");
    return strcmp(test->name, "random seed 5") ? TEST_PASSED : TEST_WRONG;
}

/* Seed 5 runs last. */
static void a_campaign_outlives_a_crash_and_a_hang(void **state)
{
    (void)state;
    campaign plan = {.count = 6,
                     .make = generate_case,
                     .run = run_fragile,
                     .shrinks = true,
                     .timeout = 1,
                     .report = tmpfile()};
    assert_non_null(plan.report);
    assert_int_equal(run_campaign(&plan).failures, 3);

    jmp_buf out_of_memory;
    if (setjmp(out_of_memory))
        abort();
    arena memory = {.out_of_memory = &out_of_memory};
    const char *report = read_and_close(&memory, plan.report);
    assert_non_null(strstr(report, "FAILED random seed 2: the process ended with signal 9"));
    assert_non_null(strstr(report, "FAILED random seed 1: it did not finish in 1 s"));
    assert_non_null(strstr(report, "FAILED random seed 5: wrong on purpose"));
    const char *crash = strstr(report, "test random seed 2");
    assert_non_null(crash);
    const char *kernel =
        arena_format(&memory, "%.*s", (int)(strstr(crash, " end\n") - crash), crash);
    assert_non_null(strstr(kernel, "ixor"));
    assert_in_range(split_lines(&memory, kernel).count, 3, FEW_LINES);
    arena_free(&memory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exact_math_shows_a_fused_mad),
        cmocka_unit_test(fast_math_shows_a_product_that_follows_ieee),
        cmocka_unit_test(a_campaign_outlives_a_crash_and_a_hang),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
