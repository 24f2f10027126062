/* IL's arithmetic, in the variant's math mode. */
#pragma once

#include "translate/lower/lower.h"

/* floats.c */
ir_value float_operand(lowering *l, ir_value word);
ir_value float_result(lowering *l, ir_value value);
ir_value narrow_to_float(lowering *l, ir_value value);
ir_value float_add(lowering *l, ir_value x, ir_value y);
ir_value float_sub(lowering *l, ir_value x, ir_value y);
ir_value float_mul(lowering *l, ir_value x, ir_value y);
ir_value float_legacy_mul(lowering *l, ir_value x, ir_value y);
ir_value float_mad(lowering *l, ir_value x, ir_value y, ir_value z, bool ieee);
ir_value float_fma(lowering *l, ir_value x, ir_value y, ir_value z);
ir_value float_div(lowering *l, ir_value x, ir_value y);
ir_value float_rcp(lowering *l, ir_value x);
ir_value float_sqrt(lowering *l, ir_value x);
ir_value float_rsq(lowering *l, ir_value x);
ir_value float_sign(lowering *l, ir_value x);
ir_value float_saturate(lowering *l, ir_value x);
ir_value float_to_integer(lowering *l, ir_value x, bool is_signed);
/* These serve doubles too. */
ir_value float_extreme(lowering *l, ir_value x, ir_value y, bool larger);
ir_value float_fraction(lowering *l, ir_value x);
ir_value float_compare(lowering *l, il_relation relation, ir_value x, ir_value y);
/* `value`, or where `operand` is zero what the instruction's _zeroop asks for. */
ir_value apply_zero_rule(lowering *l, ir_value operand, ir_value value, ir_value largest);

/* transcendentals.c */
ir_value float_exp2(lowering *l, ir_value x);
ir_value float_exp(lowering *l, ir_value x);
ir_value float_log2(lowering *l, ir_value x);
ir_value float_sin(lowering *l, ir_value x);
ir_value float_cos(lowering *l, ir_value x);
ir_value float_atan2(lowering *l, ir_value y, ir_value x);

/* halves.c */
typedef enum rounding {
    ROUND_TO_ZERO,
    ROUND_TO_NEAREST,
    ROUND_DOWN,
    ROUND_UP,
} rounding;

ir_value half_from_float(ir *b, ir_value word, rounding mode);
ir_value float_from_half(ir *b, ir_value word);

/* coordinates.c */
/* Point sampling that clamps to the edge, which nearly every kernel asks for. */
ir_value nearest_texel(lowering *l, ir_value coordinate, int32_t offset_halves, ir_value size);

/* The lowest `bits` of a word, sign-extended. */
static inline ir_value sign_extend_bits(ir *b, ir_value word, unsigned bits)
{
    return ir_sshr_k(b, ir_shl_k(b, word, 32 - bits), 32 - bits);
}

static inline ir_value clamp_signed(ir *b, ir_value word, int32_t lowest, int32_t highest)
{
    return ir_smin_k(b, ir_smax_k(b, word, (uint32_t)lowest), (uint32_t)highest);
}
