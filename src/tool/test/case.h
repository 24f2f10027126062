/* What the parser, the writer and the back ends all need to know of a case. */
#pragma once

#include "tool/test/kernel_test.h"

enum {
    TEST_MATH_COUNT = 3,
    TEST_WORDS_FORMAT = 37, /* unsigned_int32_4 */
    TEST_WRAP_COUNT = KERNEL_WRAP_MIRROR_BORDER + 1,
};

extern const char *const test_target_names[TEST_TARGET_COUNT];
extern const char *const test_math_names[TEST_MATH_COUNT];
extern const char *const test_wrap_names[TEST_WRAP_COUNT];

/* A resource's memory, as a back end holds it. */
typedef struct test_rows {
    uint8_t *bytes;
    size_t pitch; /* in bytes */
} test_rows;

uint64_t test_resource_bytes(const test_resource *resource);
/* The size of a value in a file that does not give one: a channel, or a packed element. */
unsigned test_value_size(const test_resource *resource);
uint64_t test_span_bytes(const test_span *span);
/* These two return NULL if the case has no such thing. */
test_resource *test_find_resource(const test_case *test, const char *name);
const kernel_sampler *test_find_sampler(const test_case *test, uint32_t number);
uint32_t test_simd_count(const test_case *test);
/* One more than the last launch of the grid array that starts at `first`. */
uint32_t test_array_end(const test_case *test, uint32_t first);

/* Parses a kernel for the case's target. */
il_program *test_parse_kernel(const test_case *test, uint32_t kernel);

void test_store_data(const test_resource *resource, const test_rows *rows);
uint64_t test_load_value(const test_resource *resource, const test_rows *rows, uint64_t offset,
                         unsigned size);
