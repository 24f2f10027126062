/* Metamorphic testing: rewrites that change a kernel's form and not its meaning, so that a test's
 * expected values still hold. */
#pragma once

#include "tool/test/kernel_test.h"

typedef enum test_rewrite {
    TEST_REWRITE_NONE,
    TEST_REWRITE_CONSTANTS, /* literals move to a constant buffer */
    TEST_REWRITE_LOOP,      /* main runs in a loop of one iteration */
    TEST_REWRITE_BRANCH,    /* main runs in a branch that every thread takes */
    TEST_REWRITE_FUNCTION,  /* main becomes a function */
    TEST_REWRITE_ALL,       /* each of those, in this order */
    TEST_REWRITE_COUNT
} test_rewrite;

extern const char *const test_rewrite_names[TEST_REWRITE_COUNT];

/* A test that expects a message has no rewrite, since the message tells of the kernel's form. */
bool test_can_rewrite(const test_case *test);
/* Sets the error and returns false if a kernel is malformed, or uses what the rewrite needs. */
bool test_apply_rewrite(arena *memory, test_rewrite rewrite, test_case *test);
