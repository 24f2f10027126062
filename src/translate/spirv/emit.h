/* IR to SPIR-V. */
#pragma once

#include "translate/passes/passes.h"
#include "translate/translate.h"

typedef struct emit_request {
    const ir *ir;
    const bool *live;
    node_roles roles;
    const il_program *program;
    const kernel_device *device;
    uint32_t threads;
    uint32_t group_dwords;
    const bool *cleared_arrays; /* the x# that need no initializer */
} emit_request;

/* NVIDIA's driver takes both 1.0 and all ones for "true", and drops a choice between the two. So
 * where a SET or a SELECT could choose this constant, it is made from PARAMETER_TWO. */
static inline bool is_mistaken_for_true(const kernel_device *device, const ir_node *node)
{
    return !device->software && node->op == IR_CONSTANT && node->type == IR_U32 &&
           node->arguments[0] == float_bits(1.0F);
}

/* Uses the parameters that the shader lists, and its memory for the result. */
word_list emit_spirv(const emit_request *request, kernel_shader *shader);
