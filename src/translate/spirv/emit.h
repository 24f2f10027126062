/* IR to SPIR-V. */
#pragma once

#include "translate/ir/ir.h"
#include "translate/translate.h"

typedef struct emit_request {
    const ir *ir;
    const bool *live;
    const il_program *program;
    const kernel_device *device;
    uint32_t threads;
    uint32_t group_dwords;
} emit_request;

/* Fills in the shader's SPIR-V, for the parameters that it already lists in order. */
void emit_spirv(const emit_request *request, kernel_shader *shader);
