/* The reference interpreter: runs a launch on the CPU, in wavefronts of 64 threads in lock step,
 * with the arithmetic of CALVK_MATH=exact. It is independent of the IR and of SPIR-V. */
#pragma once

#include "interpret/error_bound.h"
#include "translate/launch.h"

typedef enum interpret_space {
    INTERPRET_SPACE_BINDING,
    INTERPRET_SPACE_LDS,
    INTERPRET_SPACE_GDS,
    INTERPRET_SPACE_ARRAY,      /* x#[] and icb[]: seen only when out of range */
    INTERPRET_SPACE_CALL_STACK, /* likewise: a call that is too deep, and is skipped */
} interpret_space;

typedef enum interpret_action {
    INTERPRET_READ,
    INTERPRET_WRITE,
    INTERPRET_ATOMIC,
} interpret_action;

/* One thread's access to a word of memory, or to part of one. */
typedef struct interpret_access {
    const il_instruction *instruction; /* NULL for an o# that the thread never wrote */
    interpret_space space;
    interpret_action action;
    uint32_t binding;
    /* NULL if out of range. An access that is in range has not happened yet. */
    uint8_t *bytes;
    uint32_t size;
    /* In bytes: `offset` into the `limit` that are in range, which lie at `start` in LDS or GDS. */
    uint64_t offset, limit, start;
    bool typed; /* the address was the element `place`, and the resource's shape is the limit */
    uint32_t place[2];
    estimate value;         /* what a write stores; of an atomic, only its operands' bound */
    bool uncertain_address; /* a device may use another address, or not come here */
    uint64_t group;
    uint32_t thread_in_group; /* flat */
    uint32_t barriers;        /* that the group has passed */
    uint32_t memory_fences;   /* fence_memory and the like, that the wavefront has passed */
    uint64_t step;            /* instructions that all wavefronts have run so far */
} interpret_access;

/* With an observer, the interpreter follows the error bound of every value in a register. The
 * observer keeps those of memory. */
typedef struct interpret_observer {
    /* Returns the error bound of the bytes that a read or an atomic finds. */
    error_bound (*access)(void *context, const interpret_access *access);
    /* A thread of the current group may, on a device, store where the interpreter does not. */
    void (*uncertain_path)(void *context);
    /* Chooses a later group to run, after `steps` instructions in all. Groups go by flat number;
     * those of a pixel kernel are the 8x8 blocks of its domain, row by row. */
    uint64_t (*next_group)(void *context, uint64_t finished, uint64_t steps);
} interpret_observer;

typedef struct interpret_options {
    /* How many instructions a wavefront may run, all wavefronts together. 0 means 2^32. */
    uint64_t step_limit;
    const char *step_limit_advice; /* NULL, or the end of the message at that limit */
    const interpret_observer *observer;
    void *context;
    /* Vulkan lets a device flush them, so they are unbounded unless this is set. */
    bool keeps_double_denormals;
    /* Without an observer, only the groups from `first_group` up to this run. 0 means all. */
    uint64_t first_group, end_group;
    uint32_t only_thread; /* 0, or 1 + the flat id of the one thread that each group runs */
    /* NULL, or for each instruction a count to which each thread that runs it adds 1. */
    uint64_t *visits;
} interpret_options;

uint64_t interpret_group_count(const il_program *program, const kernel_launch *launch);
/* The absolute id of a group's thread, or its pixel. Returns whether the launch has the thread. */
bool interpret_locate_thread(const il_program *program, const kernel_launch *launch, uint64_t group,
                             uint32_t thread_in_group, uint32_t id[3]);

/* Runs the groups in order, on the `host` pointers of the launch. `options` may be NULL.
 * Sets the error and returns false at the step limit, in a loop that cannot end, or when out of
 * memory. */
bool interpret_run(const il_program *program, const kernel_launch *launch,
                   const interpret_options *options);
