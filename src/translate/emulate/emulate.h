/* Correctly rounded arithmetic for devices that lack it, without branches or loops. Where this
 * uses a device's float division or root, it allows for all the error that Vulkan does. */
#pragma once

#include "translate/ir/ir.h"

/* soft_float.c: in 32-bit integers. An operand of 64 bits, whether an IR_F64 or an IR_U64, is a
 * double, and the result has its type. Doubles keep their denormals. Floats follow exact math: a
 * denormal operand, and a result that is below FLT_MIN before rounding, count as zeros. Every NaN
 * that comes out is the Radeon's. */
ir_value soft_add(ir *b, ir_value x, ir_value y);
ir_value soft_mul(ir *b, ir_value x, ir_value y);
ir_value soft_fma(ir *b, ir_value x, ir_value y, ir_value z);
ir_value soft_div(ir *b, ir_value x, ir_value y);
ir_value soft_sqrt(ir *b, ir_value x);
ir_value soft_float_rsq(ir *b, ir_value x);
/* Conversions keep denormals of both widths. */
ir_value soft_resize(ir *b, ir_type type, ir_value x);
ir_value soft_from_integer(ir *b, ir_type type, ir_value word, bool is_signed);
/* Rounds toward zero. As in SPIR-V, the result must fit in a word. */
ir_value soft_to_integer(ir *b, ir_value x);

/* soft_compare.c: the operations on doubles that never round a significand. */
ir_value soft_is_nan(ir *b, ir_value x);
/* IR_FEQ, IR_FDIFFER, IR_FLT or IR_FGE. */
ir_value soft_compare(ir *b, ir_op op, ir_value x, ir_value y);
/* IR_FMIN or IR_FMAX, with -0 below +0. */
ir_value soft_extreme(ir *b, ir_op op, ir_value x, ir_value y);
/* IR_FNEG or IR_FABS. */
ir_value soft_sign(ir *b, ir_op op, ir_value x);
/* IR_FLOOR, IR_CEIL, IR_TRUNC or IR_ROUND_EVEN. */
ir_value soft_round(ir *b, ir_op op, ir_value x);

/* refine.c: from the device's own operations. These two need a double fma that rounds once. */
ir_value refined_double_div(ir *b, ir_value x, ir_value y);
ir_value refined_double_sqrt(ir *b, ir_value x);
/* With and without a float fma that rounds once. Exact if the quotient is whole, and nearly always
 * correctly rounded. */
ir_value fused_float_div(ir *b, ir_value x, ir_value y);
ir_value unfused_float_div(ir *b, ir_value x, ir_value y);
/* x / (2^bits - 1), for a whole x whose magnitude is at most 2^bits, which is at most 2^16. */
ir_value normalized_quotient(ir *b, ir_value x, unsigned bits);

/* fused.c: x * y + z rounded once, from the device's doubles. */
ir_value emulate_double_fma(ir *b, ir_value x, ir_value y, ir_value z);
/* Of floats, as a double that narrows to the right float. */
ir_value widened_float_fma(ir *b, ir_value x, ir_value y, ir_value z);

/* exact.c */
/* A value with these bits, or the Radeon's NaN where `value` is any NaN. */
ir_value with_default_nan(ir *b, ir_value value, ir_value bits);
/* A double as the float that exact math gives. */
ir_value exact_narrowing(ir *b, ir_value value);
/* Of two floats that are no denormals. */
ir_value exact_float_product(ir *b, ir_value x, ir_value y);
