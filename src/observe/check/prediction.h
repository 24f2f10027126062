/* What the interpreter can say of a launch: the values that every right device leaves in memory,
 * and the faults of the kernel itself. */
#pragma once

#include "interpret/interpret.h"

enum {
    PREDICTION_MAX_FAULTS = 32
};

/* Who made an access. All zero is nobody. */
typedef struct actor {
    uint64_t group;
    uint32_t line; /* 0 for an o# that the thread never wrote */
    uint32_t barriers;
    uint16_t thread_in_group;
    uint8_t action; /* interpret_action */
    bool present;
} actor;

/* The first of the accesses that have these lines and this memory in common. */
typedef struct kernel_fault {
    interpret_access access; /* out of range, unless there is a rival */
    actor rival;             /* in another wavefront, with no barrier between */
    uint64_t threads;        /* how often a thread did so */
    uint64_t last_step;
    uint32_t last_thread, pass;
} kernel_fault;

/* A word of a binding, or a byte where parts of the word were stored. */
typedef struct predicted_store {
    uint32_t binding;
    uint64_t offset;
    uint32_t size;
    estimate value;
    actor writer;
} predicted_store;

typedef struct prediction_limits {
    /* Groups are left out so as to run about this many instructions of wavefronts. */
    uint64_t sample_steps;
    uint64_t most_steps; /* after these, it gives up */
    bool lds_starts_zero;
    const bool *unknown; /* NULL, or for each binding whether its memory may hold anything */
    bool keeps_double_denormals;
} prediction_limits;

typedef struct prediction {
    arena memory;
    LIST(predicted_store) stores;
    bool exhaustive; /* no other byte changes */
    uint64_t groups_run;
    kernel_fault faults[PREDICTION_MAX_FAULTS];
    uint32_t fault_count;
} prediction;

/* Runs the launch on its host pointers; names that share memory must share those. If it gives up,
 * it sets the error and returns false, and only the faults count. Either way the caller frees
 * the prediction's memory. */
bool predict(const il_program *program, const kernel_launch *launch, prediction_limits limits,
             prediction *result);
