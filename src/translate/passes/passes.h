/* A pass takes a finished IR, and gives a new one or else the same. passes.def lists them. */
#pragma once

#include "translate/ir/inputs.h"
#include "translate/ir/memory.h"
#include "translate/ir/rewrite.h"

typedef struct pass_context {
    const il_program *program;
    const kernel_variant *variant;
    const device_profile *device;
    /* The second shader, once a pass has split one off. */
    const ir *redo;
} pass_context;

/* Returns NULL, and sets the error, for a kernel that the device cannot run. */
typedef const ir *pass_function(const ir *from, pass_context *context);

#define PASS(name, condition) pass_function name##_pass;
#define REQUIRED PASS
#include "translate/passes/passes.def"

/* products.c. The values whose bits matter, to an integer operation or an address. */
bool *find_tested_values(const ir *b);

/* hide_operands.c. Copies the current node, with ir_opaque around each argument that has a bit. */
void hide_arguments(ir_rewriter *r, unsigned chosen);

/* Whether a thread of a group can observe another. */
static inline bool threads_cooperate(const ir *b)
{
    return b->properties.workgroup_dwords || b->op_counts[IR_BARRIER];
}

/* The part of LDS or GDS that an access stays within. */
static inline il_region accessed_region(const il_program *program, ir_access access)
{
    if (access.space == IR_SPACE_GDS)
        return program->regions.items[access.number];
    return access.number ? program->regions.items[access.number - 1]
                         : (il_region){0, program->lds_thread_bytes};
}
