/* What the translator's passes find that a compute kernel takes from a Radeon's wavefronts. */
#pragma once

#include "base/hash.h"
#include "translate/launch.h"

typedef struct lock_step_needs {
    hash_map barrier_lines; /* of the IL: its fences, and accesses and loops that need a barrier */
    bool is_scheduled;      /* the wavefronts of a group must run independently */
} lock_step_needs;

/* Returns false if the kernel is too large for the IR. */
bool port_find_lock_step(arena *memory, const il_program *program, const kernel_launch *launch,
                         lock_step_needs *needs);
