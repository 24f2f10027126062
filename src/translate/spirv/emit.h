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
} emit_request;

/* Uses the parameters that the shader lists, and its memory for the result. */
word_list emit_spirv(const emit_request *request, kernel_shader *shader);
