/* Counts the operations and bytes of a launch, for GFLOP/s and GB/s. docs/profiling.md gives the
 * rules. The interpreter runs only the instructions that decide control flow, which tells how often
 * each of the others would run. */
#pragma once

#include "translate/launch.h"

typedef struct launch_work {
    double flops, integer_operations, bytes;
    bool estimated; /* from a sample of the groups */
} launch_work;

/* What a kernel's control flow depends on. */
typedef struct work_needs {
    bool contents[IL_MAX_BINDINGS];
    bool data;         /* some of those are no constant buffers */
    bool whole_kernel; /* the path depends on what the kernel stores, so no slice will do */
} work_needs;

/* Both fail, and set the error, where the work cannot be known. */
bool work_find_needs(const il_program *program, work_needs *needs);
/* The views whose contents are needed must have host pointers, to memory that may be changed. */
bool work_count(const il_program *program, const kernel_launch *launch, launch_work *work);

uint64_t work_thread_count(const kernel_launch *launch);
/* Writes the grid or the domain. */
void work_describe_shape(const kernel_launch *launch, char *text, size_t size);
