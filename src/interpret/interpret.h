/* The reference interpreter: runs a launch on the CPU, in wavefronts of 64 threads in lock step,
 * with the arithmetic of CALVK_MATH=exact. It shares only the parser with the translator. */
#pragma once

#include "translate/launch.h"

typedef enum interpret_space {
    INTERPRET_SPACE_BINDING,
    INTERPRET_SPACE_LDS,
    INTERPRET_SPACE_GDS,
    INTERPRET_SPACE_ARRAY, /* x#[] and icb[]: seen only when out of range */
} interpret_space;

typedef enum interpret_action {
    INTERPRET_READ,
    INTERPRET_WRITE,
    INTERPRET_ATOMIC,
} interpret_action;

/* One thread's access to one word or element of memory. */
typedef struct interpret_access {
    const il_instruction *instruction; /* NULL for an o# that the thread never wrote */
    interpret_space space;
    interpret_action action;
    uint32_t binding;
    bool in_range;
    uint64_t offset; /* in bytes, from the start of the binding's memory, LDS or GDS */
    uint32_t size;
    uint32_t value; /* the first bytes that a write stores */
    uint64_t group;
    uint32_t thread_in_group; /* flat */
    uint32_t thread[3];       /* the absolute thread id, or the pixel */
    uint32_t barriers;        /* that the group has passed */
} interpret_access;

/* All zero runs the whole launch. */
typedef struct interpret_options {
    bool fused_mad; /* `mad` rounds once */
    /* How many instructions a wavefront may run, all wavefronts together. 0 means 2^32. */
    uint64_t step_limit;
    /* Chooses which groups run, by flat number. A pixel kernel's groups are the 8x8 blocks of its
     * domain, row by row. */
    bool (*select_group)(void *context, uint64_t group);
    void (*observe)(void *context, const interpret_access *access);
    void *context;
} interpret_options;

uint64_t interpret_group_count(const il_program *program, const kernel_launch *launch);

/* Runs the groups in order, on the `host` pointers of the launch. `options` may be NULL.
 * Sets the error and returns false at the step limit or when out of memory. */
bool interpret_run(const il_program *program, const kernel_launch *launch,
                   const interpret_options *options);
