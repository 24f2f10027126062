/* Vulkan bounds these functions only on small arguments, so the reduction to those is ours. */
#include "translate/lower/floats.h"

#include <math.h>

ir_value float_exp2(lowering *l, ir_value x)
{
    ir *b = l->ir;
    return float_result(l, ir_select(b, ir_is_nan(b, x), x, ir_exp2(b, x)));
}

static ir_value power_of_two(ir *b, ir_value exponent)
{
    return ir_as_float(b, ir_shl_k(b, ir_add_k(b, exponent, 127), 23));
}

/* x - count * (the sum of `parts`), where the leading parts are short enough to multiply exactly.
 */
static ir_value subtract_multiple(ir *b, ir_value x, ir_value count, const double *parts,
                                  size_t part_count)
{
    for (size_t i = 0; i < part_count; i++)
        x = ir_fma(b, count, ir_f32(b, -parts[i]), x);
    return x;
}

ir_value float_exp(lowering *l, ir_value x)
{
    static const double ln2[] = {0x1.62e4p-1, M_LN2 - 0x1.62e4p-1};
    ir *b = l->ir;
    ir_value bounded = ir_fmin_k(b, ir_fmax_k(b, x, -110), 90);
    ir_value count = ir_round_even(b, ir_fmul_k(b, bounded, M_LOG2E));
    ir_value rest = subtract_multiple(b, bounded, count, ln2, COUNT_OF(ln2));
    ir_value value = ir_exp2(b, ir_fmul_k(b, rest, M_LOG2E));
    /* In two steps, as 2 to the power `count` may not be a float. */
    ir_value exponent = ir_ftos(b, IR_U32, count), half = ir_sshr_k(b, exponent, 1);
    value = ir_fmul(b, value, power_of_two(b, half));
    value = ir_fmul(b, value, power_of_two(b, ir_sub(b, exponent, half)));
    return float_result(l, ir_select(b, ir_is_nan(b, x), x, value));
}

ir_value float_log2(lowering *l, ir_value x)
{
    ir *b = l->ir;
    return float_result(l, ir_select(b, ir_fge_k(b, x, 0), ir_log2(b, x), ir_f32(b, NAN)));
}

/* Word `index` of the bits of 1 / 2pi, which start after 32 zeros. */
static ir_value reciprocal_word(ir *b, ir_value index, uint32_t offset)
{
    static const uint32_t words[] = {0,          0x28be60db, 0x9391054a, 0x7f09d5f4,
                                     0x7d4d3770, 0x36d8a566, 0x4f10e410};
    ir_value word = ir_u32(b, words[offset]);
    for (uint32_t i = 1; i < 5; i++)
        word = ir_select(b, ir_eq_k(b, index, i), ir_u32(b, words[offset + i]), word);
    return word;
}

/* Payne and Hanek's reduction: with x = m * 2^e, only the bits of 1 / 2pi from the e-th on decide
 * the fraction of a cycle. */
static ir_value reduce_large_angle(ir *b, ir_value x)
{
    ir_value word = ir_as_word(b, x);
    ir_value mantissa = ir_or_k(b, ir_and_k(b, word, 0x7fffff), 0x800000);
    ir_value first_bit = ir_sub_k(b, ir_and_k(b, ir_ushr_k(b, word, 23), 255), 150 - 32);
    ir_value index = ir_ushr_k(b, first_bit, 5);
    ir_value shift = ir_resize(b, IR_U64, ir_and_k(b, first_bit, 31));
    ir_value window[2];
    for (uint32_t i = 0; i < 2; i++) {
        ir_value low = reciprocal_word(b, index, i + 1);
        ir_value pair = ir_join(b, IR_U64, low, reciprocal_word(b, index, i));
        window[i] = ir_part(b, ir_shl(b, pair, shift), 1);
    }
    ir_value cycles = ir_join(b, IR_U64, window[1], window[0]);
    cycles = ir_mul(b, cycles, ir_resize(b, IR_U64, mantissa));
    ir_value angle = ir_fmul_k(b, ir_stof(b, IR_F32, ir_part(b, cycles, 1)), 2 * M_PI * 0x1p-32);
    return ir_xor(b, ir_as_word(b, angle), ir_and_k(b, word, SIGN_BIT));
}

/* The same angle within about pi of zero. */
static ir_value reduce_angle(ir *b, ir_value x)
{
    static const double cycle[] = {0x1.92p2, 0x1.fb4p-10, 2 * M_PI - 0x1.92p2 - 0x1.fb4p-10};
    ir_value count = ir_round_even(b, ir_fmul_k(b, x, 0.5 * M_1_PI));
    uint32_t angle = ir_new_variable(b, IR_U32, "angle");
    ir_set(b, angle, ir_as_word(b, subtract_multiple(b, x, count, cycle, COUNT_OF(cycle))));
    ir_if(b, ir_fge_k(b, ir_fabs(b, x), 8192));
    ir_set(b, angle, reduce_large_angle(b, x));
    ir_end_if(b);
    return ir_as_float(b, ir_get(b, angle));
}

static ir_value if_finite(lowering *l, ir_value x, ir_value value)
{
    ir *b = l->ir;
    ir_value finite = ir_flt_k(b, ir_fabs(b, x), INFINITY);
    return float_result(l, ir_select(b, finite, value, ir_f32(b, NAN)));
}

ir_value float_sin(lowering *l, ir_value x)
{
    ir *b = l->ir;
    /* The hardware's error is absolute, and would swamp a tiny angle. */
    ir_value sine = ir_sin(b, reduce_angle(b, x));
    return if_finite(l, x, ir_select(b, ir_flt_k(b, ir_fabs(b, x), 0x1p-7), x, sine));
}

ir_value float_cos(lowering *l, ir_value x)
{
    return if_finite(l, x, ir_cos(l->ir, reduce_angle(l->ir, x)));
}

ir_value float_atan2(lowering *l, ir_value y, ir_value x)
{
    ir *b = l->ir;
    ir_value angle = ir_atan2(b, ir_fmin_k(b, ir_fabs(b, y), 0x1p100), x);
    angle = ir_as_float(b, ir_or(b, ir_as_word(b, angle), ir_and_k(b, ir_as_word(b, y), SIGN_BIT)));
    ir_value sum = ir_fadd(b, x, y);
    return float_result(l, ir_select(b, ir_is_nan(b, sum), sum, angle));
}
