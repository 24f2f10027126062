/* Compares a resource with what is expected of it, alike for every back end. */
#pragma once

#include "tool/test/case.h"

typedef struct test_verifier {
    test_math math;
    uint64_t wrong;    /* values so far */
    char report[1000]; /* a line for each of the first few */
} test_verifier;

void test_verify(test_verifier *verifier, const test_resource *resource, const test_rows *rows);
