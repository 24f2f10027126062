/* Integers of several 32-bit words, computed without branches or loops. Operands of one operation
 * have the same number of words, and the result wraps around at that width. */
#pragma once

#include "translate/ir/ir.h"

enum {
    MULTIWORD_MAX_WORDS = 6
};

typedef struct multiword {
    unsigned count;
    ir_value words[MULTIWORD_MAX_WORDS]; /* the lowest first */
} multiword;

static inline ir_value multiword_top(multiword x)
{
    return x.words[x.count - 1];
}

/* The bits of a 32- or 64-bit value, and the reverse. */
multiword multiword_of(ir *b, ir_value value);
ir_value multiword_value(ir *b, ir_type type, multiword x);
multiword multiword_constant(ir *b, unsigned count, uint64_t bits);
/* Drops high words, or adds ones that are zero or copies of the sign. */
multiword multiword_resize(ir *b, multiword x, unsigned count);
multiword multiword_sign_extend(ir *b, multiword x, unsigned count);

multiword multiword_select(ir *b, ir_value condition, multiword yes, multiword no);
/* `op` is IR_AND, IR_OR or IR_XOR. */
multiword multiword_bitwise(ir *b, ir_op op, multiword x, multiword y);
multiword multiword_add(ir *b, multiword x, multiword y);
multiword multiword_sub(ir *b, multiword x, multiword y);
/* `mask` is a word of zeros, or of ones to negate. */
multiword multiword_negate_if(ir *b, ir_value mask, multiword x);
multiword multiword_mul(ir *b, multiword x, multiword y);
/* Of two words each. The divisor must not be 0. */
multiword multiword_divide(ir *b, multiword x, multiword y, multiword *remainder);

/* A count is a word, and less than the width. */
multiword multiword_shl(ir *b, multiword x, ir_value count);
multiword multiword_shr(ir *b, multiword x, ir_value count, bool is_signed);
/* Sets the lowest bit if any that it drops is set. */
multiword multiword_shr_sticky(ir *b, multiword x, ir_value count);

/* A word that is 0 only if x is. */
ir_value multiword_any(ir *b, multiword x);
ir_value multiword_equal(ir *b, multiword x, multiword y);
ir_value multiword_less(ir *b, multiword x, multiword y, bool is_signed);
/* The position of the highest bit that is set, or -1. */
ir_value multiword_highest_bit(ir *b, multiword x);
