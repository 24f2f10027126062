/* IR to SPIR-V. The emitter only spells: the passes have left nothing to decide or move. */
#pragma once

#include "translate/ir/ir.h"
#include "translate/translate.h"

/* Uses the program's arrays, the parameters that the shader lists, and its memory for the result.
 */
word_list emit_spirv(const ir *b, const il_program *program, const device_facts *facts,
                     bool annotates, kernel_shader *shader);
