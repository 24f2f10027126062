/* IR to SPIR-V. The emitter only spells: the passes have left nothing to decide or move. */
#pragma once

#include "translate/ir/ir.h"
#include "translate/translate.h"

typedef struct emit_request {
    const il_program *program; /* for its arrays and names */
    const device_facts *facts;
    bool annotates;
} emit_request;

/* Uses the parameters that the shader lists, and its memory for the result. */
word_list emit_spirv(const ir *b, emit_request request, kernel_shader *shader);
