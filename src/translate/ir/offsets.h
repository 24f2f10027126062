/* Values that are a small integer plus a constant, as most coordinates and counters are. Floats
 * hold such sums exactly, so the builder can fold them the same on every device. */
#pragma once

#include "translate/ir/ir.h"

enum {
    IR_MAX_TERMS = 32,
    IR_LARGEST_TERM = 1 << 14,
    /* With all terms added to an integer up to this, a float still holds halves. */
    IR_LARGEST_EXACT = (1 << 22) + 2 * IR_MAX_TERMS * IR_LARGEST_TERM,
};

/* base + halves / 2. The base is an IR_U32, or 0 for none. */
typedef struct ir_offset {
    bool is_known;
    bool is_signed; /* of the base */
    ir_value base;
    int32_t halves;
} ir_offset;

/* Of a float or a signed word; NaN for any other value. */
double ir_constant_number(const ir *b, ir_value value);
/* Traces a float back to the integer that it was converted from, or to a constant. The result is
 * exact only if the base is within IR_LARGEST_EXACT of zero. */
ir_offset ir_split_float(const ir *b, ir_value value);
/* The integer below or at base + halves / 2. */
ir_value ir_add_halves(ir *b, ir_value base, int32_t halves);
/* Returns a simpler value that equals `node`, or 0. */
ir_value ir_fold_offsets(ir *b, const ir_node *node);
