/* Random kernels must catch a device that is wrong, and shrink the failure. The device here is the
 * interpreter, given a kernel with one mnemonic changed. */
#include "base/error.h"
#include "generator.h"
#include "judge.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum {
    MOST_SEEDS = 100,
    FEW_LINES = 14,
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

static test_case print_and_read_back(arena *memory, const test_case *test)
{
    FILE *file = tmpfile();
    assert_non_null(file);
    test_write(test, file);
    size_t size = (size_t)ftell(file);
    char *text = ARENA_NEW(memory, char, size + 1);
    assert_int_equal(fseek(file, 0, SEEK_SET), 0);
    assert_int_equal(fread(text, 1, size, file), size);
    fclose(file);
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
        test = generate_case(&memory, next);
        next += 2;
        assert_true(expect_prediction(&memory, &test, NULL));
    } while (run_mistaken(&test) != TEST_WRONG);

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exact_math_shows_a_fused_mad),
        cmocka_unit_test(fast_math_shows_a_product_that_follows_ieee),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
