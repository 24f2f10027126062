/* The kernels of tests/kernels, for programs that want much varied IL. */
#pragma once

#include "tool/compile/offline.h"
#include "tool/test/case.h"

typedef struct test_kernel {
    const test_case *test;
    uint32_t index; /* into the case's kernels */
    il_program *program;
} test_kernel;

/* Visits each kernel that parses, and returns how many. Ends the process if a file is bad. */
unsigned visit_test_kernels(void (*visit)(const test_kernel *kernel));
void launch_as_the_test_does(const test_kernel *kernel, offline_launch *launch);
