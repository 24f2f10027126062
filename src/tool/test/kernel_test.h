/* Kernel tests: IL, resources, launches and what must come of them. A case is read from a file
 * (docs/kernel-tests.md) or built in memory, and runs on the interpreter or on Vulkan.
 * All of a case's memory belongs to the caller's arena. */
#pragma once

#include "translate/launch.h"

#include <stdio.h>

enum {
    TEST_DEFAULT_SIMD_COUNT = 4
};

typedef enum test_backend {
    TEST_BACKEND_INTERPRETER,
    TEST_BACKEND_VULKAN, /* through the CAL API of the shared libraries */
    TEST_BACKEND_COUNT
} test_backend;

/* The values of CALVK_MATH, and sets of them. */
typedef enum test_math {
    TEST_MATH_BOTH,
    TEST_MATH_DEFAULT, /* fast */
    TEST_MATH_EXACT,
} test_math;

typedef enum test_target {
    TEST_TARGET_CYPRESS,
    TEST_TARGET_RV670,
    TEST_TARGET_RV770,
    TEST_TARGET_CAYMAN,
    TEST_TARGET_COUNT
} test_target;

typedef enum test_match {
    TEST_MATCH_BITS,
    TEST_MATCH_NEAR, /* a float or double, within the span's tolerance */
    TEST_MATCH_NAN,  /* any NaN of this size */
    TEST_MATCH_ANY,  /* as data, leaves the memory as it is */
} test_match;

typedef struct test_value {
    uint64_t bits;
    uint8_t size;     /* in bytes: 1, 2, 4 or 8 */
    uint8_t match;    /* test_match */
    bool alternative; /* takes no room: in fast math it may stand for the value before it */
} test_value;

/* A value may be off by either amount. */
typedef struct test_tolerance {
    uint32_t ulps;
    double absolute;
    bool fast_math_only;
} test_tolerance;

/* Values that follow one another in a resource, whose rows count as lying end to end. */
typedef struct test_span {
    uint64_t offset; /* in bytes */
    LIST(test_value) values;
    test_tolerance tolerance;
    uint32_t line;     /* of the file, or 0 */
    const char *label; /* quoted when the span fails; may be NULL */
} test_span;

/* Starts as zeros. It is bound under each of its names in each kernel that has the name. */
typedef struct test_resource {
    LIST(const char *) names;
    uint8_t format;         /* into formats */
    uint32_t width, height; /* a height of 0 makes it 1D */
    bool global;            /* CAL_RESALLOC_GLOBAL_BUFFER */
    bool remote;
    LIST(test_span) data;
    LIST(test_span) expected;
} test_resource;

typedef struct test_sampler {
    uint32_t number; /* of s# */
    kernel_sampler state;
} test_sampler;

typedef struct test_launch {
    uint32_t kernel; /* into kernels */
    bool compute;
    bool chained; /* joins the grid array of the launch before it */
    uint32_t group_size[3], group_count[3];
    uint32_t origin[2], extent[2];
    kernel_interpolant *interpolants; /* NULL, or IL_MAX_INTERPOLANTS of them */
} test_launch;

/* A message that holds `text`, and that names `line` and `column` unless the line is 0. */
typedef struct test_message {
    const char *text; /* NULL if no message is expected */
    uint32_t line, column;
} test_message;

/* All zero is a valid start. */
typedef struct test_case {
    const char *name;
    const char *path; /* where it was read, or NULL */
    uint32_t line;
    test_target target;
    test_math math;              /* the modes in which it holds */
    uint32_t simd_count;         /* 0 for TEST_DEFAULT_SIMD_COUNT */
    bool needs_double_denormals; /* so wrong values are excused on a device that flushes them */
    LIST(const char *) kernels;
    LIST(test_resource) resources;
    LIST(test_sampler) samplers;
    LIST(test_launch) launches;
    test_message error;   /* compiling or launching must fail so */
    test_message warning; /* compiling must warn so */
    test_message excuse;  /* a launch on Vulkan may fail so, instead of giving the values */
} test_case;

typedef LIST(test_case) test_case_list;

/* Appends the cases of a file's text. On failure sets the error, with path and line. */
bool test_parse(arena *memory, const char *path, const char *text, test_case_list *cases);
/* Prints a case as text that test_parse reads back. */
void test_write(const test_case *test, FILE *file);

/* Appends `count` 32-bit words from the resource's start to its data. */
void test_add_words(arena *memory, test_resource *resource, const uint32_t *words, size_t count);

typedef enum test_verdict {
    TEST_PASSED,
    TEST_WRONG,   /* it ran, but not as expected; the error says how */
    TEST_BROKEN,  /* it could not be compiled or launched; the error says why */
    TEST_EXCUSED, /* a driver's limit stopped it; the error says which */
} test_verdict;

/* Runs a case and checks it. `math` is TEST_MATH_DEFAULT or TEST_MATH_EXACT. */
test_verdict test_run(const test_case *test, test_backend backend, test_math math);
/* Vulkan stays open from run to run, until the target, math or SIMD count changes, or until this.
 * Sets the error and returns false if a calShutdown since the last call failed, as it does after a
 * message from the validation layer. */
bool test_close_vulkan(void);
