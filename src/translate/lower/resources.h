/* The memories that IL can name. */
#pragma once

#include "translate/lower/inline.h"
#include "translate/lower/lower.h"

/* resources.c */
const struct fence_usage *find_fence_usage(const il_program *program, const kernel_variant *variant,
                                           statement_list statements, arena *memory);
void lower_fence(lowering *l);
/* Unit `index` of a binding, checked against its size. */
ir_place binding_place(lowering *l, uint32_t binding, ir_value index, unsigned unit);
/* Stores the dwords that a result writes, from the place on. */
void store_masked(lowering *l, ir_place at, result masked);

/* elements.c */
const format_info *binding_format(const lowering *l, uint32_t binding);
ir_place element_place(lowering *l, uint32_t binding, ir_value x, ir_value y, bool checked);
/* Converted by the binding's format. All components are 0 outside the resource. */
ir_vector load_element(lowering *l, uint32_t binding, ir_place at);
void store_element(lowering *l, uint32_t binding, ir_place at, ir_vector words);
void store_outputs(lowering *l);

/* global_buffer.c */
ir_vector load_global(lowering *l, uint32_t binding, ir_value index);
void store_global(lowering *l, uint32_t binding, ir_value index, result masked);

/* memory_instructions.c */
/* Dwords from the place on, up to the last component that the destination names. */
ir_vector load_dwords(lowering *l, ir_place at);

/* shared_registers.c */
ir_vector load_shared_register(lowering *l, uint32_t number);
void store_shared_register(lowering *l, ir_value number, result masked);
