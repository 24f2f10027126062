/* Takes a parsed program through to validated SPIR-V, for a device and a launch that depend on the
 * input. A refusal is fine, but invalid SPIR-V is a finding. */
#pragma once

#include "translate/il/program.h"

/* Frees the program, which may be NULL. */
void translate_for_input(il_program *program, const uint8_t *data, size_t size);
