/* Elements in memory, to and from the four components of a register. */
#pragma once

#include "translate/format.h"
#include "translate/il/program.h"

il_vector element_decode(const format_info *format, const uint8_t *bytes);
void element_encode(const format_info *format, il_vector value, uint8_t *bytes);
