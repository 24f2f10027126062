/* Rewrites shaders to take the liberties that Vulkan leaves to a driver. docs/drivers.md gives the
 * rule behind each. */
#pragma once

#include "editor.h"

typedef enum liberty {
    LIBERTY_QUOTIENTS = 1 << 0,
    LIBERTY_ROOTS = 1 << 1,
    LIBERTY_FMA = 1 << 2,
    LIBERTY_DENORMALS = 1 << 3,
    LIBERTY_SPECIALS = 1 << 4,
    LIBERTY_DOMAINS = 1 << 5,
    LIBERTY_INTEGERS = 1 << 6,
    LIBERTY_MEMORY = 1 << 7,
} liberty;

/* Each returns false if it has nothing to change, and otherwise adds what replaces the
 * instruction. `taken` is a set of liberties. */
bool rewrite_float_operation(editor *self, const uint32_t *instruction, unsigned taken);
bool rewrite_integer_operation(editor *self, const uint32_t *instruction);

/* What an undefined result of this scalar type becomes: an ordinary number, which is neither zero
 * nor NaN, and so is not mistaken for a right answer. */
spirv_id declare_poison(editor *self, spirv_id type);
/* Starts a function whose first label is `label`: adds its variables, and poisons those with no
 * initializer. Returns the instruction that follows the variables. */
const uint32_t *poison_variables(editor *self, const uint32_t *label, bool is_entry);
