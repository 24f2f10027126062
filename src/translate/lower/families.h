/* The families of instructions. Each function lowers the current instruction. */
#pragma once

#include "translate/lower/floats.h"
#include "translate/lower/resources.h"

/* instructions.c */
void begin_instruction(lowering *l, const il_instruction *instruction);
result compute_result(lowering *l);
void lower_instruction(lowering *l);

/* These give a value of any 32-bit type, or a boolean for a mask. */
ir_value lower_float_component(lowering *l, unsigned component);
ir_value lower_integer_component(lowering *l, unsigned component);

ir_vector lower_float_vector(lowering *l);
ir_vector lower_media_vector(lowering *l);
ir_vector lower_pair(lowering *l);
ir_vector lower_texture(lowering *l);
ir_vector lower_memory(lowering *l);
ir_vector lower_append(lowering *l);
ir_vector lower_lds_read(lowering *l);
void lower_lds_write(lowering *l);

bool updates_shared_register(const il_instruction *instruction);
void lower_shared_update(lowering *l);
void lower_shared_initialization(lowering *l);
