/* Correctly rounded results from a device's own operations and a correction. */
#include "translate/emulate/emulate.h"

#include <math.h>

#define EXPONENT_FIELD 0x7ff00000U

/* significand * 2^exponent, where the significand has the sign and is from 1 up to 2. Those of a
 * special number (a zero, an infinity or a NaN) are in range, and mean nothing. */
typedef struct split_double {
    ir_value significand, exponent, is_special;
    ir_value normal; /* the number, but a denormal is scaled up, or flushed if the device does so */
} split_double;

static ir_value with_high_word(ir *b, ir_value x, ir_value high)
{
    return ir_join(b, IR_F64, ir_part(b, x, 0), high);
}

static ir_value exponent_field(ir *b, ir_value x)
{
    return ir_and_k(b, ir_ushr_k(b, ir_part(b, x, 1), 20), 0x7ff);
}

static split_double split(ir *b, ir_value x)
{
    ir_value is_tiny = ir_eq_k(b, exponent_field(b, x), 0);
    ir_value normal = ir_select(b, is_tiny, ir_fmul_k(b, x, 0x1p64), x);
    ir_value field = exponent_field(b, normal);
    ir_value bias = ir_select(b, is_tiny, ir_u32(b, 1023 + 64), ir_u32(b, 1023));
    ir_value high = ir_or_k(b, ir_and_k(b, ir_part(b, normal, 1), ~EXPONENT_FIELD), 1023U << 20);
    return (split_double){with_high_word(b, normal, high), ir_sub(b, field, bias),
                          ir_ult(b, ir_u32(b, 0x7fd), ir_sub_k(b, field, 1)), normal};
}

/* x * 2^exponent, where both x and the result are normal. */
static ir_value add_exponent(ir *b, ir_value x, ir_value exponent)
{
    ir_value high = ir_part(b, x, 1);
    return with_high_word(b, x, ir_add(b, high, ir_shl_k(b, exponent, 20)));
}

/* z - x * y, rounded once. */
static ir_value residual(ir *b, ir_value x, ir_value y, ir_value z)
{
    return ir_fma(b, ir_fneg(b, x), y, z);
}

/* A product in which zeros and infinities have changed places in the divisor. */
static ir_value special_quotient(ir *b, split_double top, split_double bottom)
{
    ir_value y = bottom.normal;
    ir_value swapped = with_high_word(b, y, ir_xor_k(b, ir_part(b, y, 1), EXPONENT_FIELD));
    swapped = ir_select(b, soft_is_nan(b, y), y, swapped);
    ir_value first = ir_select(b, top.is_special, top.normal, top.significand);
    return ir_fmul(b, first, ir_select(b, bottom.is_special, swapped, bottom.significand));
}

/* Newton's steps come within a hair of half an ulp. That, or scaling into the denormals, may pick
 * the wrong neighbour, so a last step overshoots to the other, and exact remainders decide. */
ir_value refined_double_div(ir *b, ir_value x, ir_value y)
{
    split_double top = split(b, x), bottom = split(b, y);
    ir_value exponent = ir_sub(b, top.exponent, bottom.exponent);
    exponent = ir_smin_k(b, ir_smax_k(b, exponent, (uint32_t)-1100), 1100);
    /* Half of it goes in at the start, and half at the end. */
    ir_value half = ir_sshr_k(b, exponent, 1), one = ir_float(b, IR_F64, 1);
    ir_value dividend = add_exponent(b, top.significand, ir_sub(b, exponent, half));
    ir_value divisor = bottom.significand, scale = add_exponent(b, one, half);
    ir_value unscale = add_exponent(b, one, ir_sub(b, ir_u32(b, 0), half));

    ir_value rough = ir_fresize(b, IR_F32, divisor);
    ir_value inverse = ir_fresize(b, IR_F64, ir_fdiv(b, ir_f32(b, 1), rough));
    inverse = ir_fma(b, residual(b, divisor, inverse, one), inverse, inverse);
    ir_value quotient = ir_fmul(b, dividend, inverse);
    quotient = ir_fma(b, residual(b, divisor, quotient, dividend), inverse, quotient);

    ir_value first = ir_fmul(b, quotient, scale);
    ir_value first_rest = residual(b, divisor, ir_fmul(b, first, unscale), dividend);
    ir_value overshoot = ir_fmul(b, first_rest, ir_fmul_k(b, inverse, 1.5));
    ir_value second = ir_fma(b, overshoot, scale, first);
    ir_value second_rest = residual(b, divisor, ir_fmul(b, second, unscale), dividend);
    ir_value is_closer = ir_flt(b, ir_fabs(b, second_rest), ir_fabs(b, first_rest));
    ir_value special = special_quotient(b, top, bottom);
    return ir_select(b, ir_either(b, top.is_special, bottom.is_special), special,
                     ir_select(b, is_closer, second, first));
}

/* Likewise. Of two neighbours, the larger is the root if their product is below the radicand. */
ir_value refined_double_sqrt(ir *b, ir_value x)
{
    split_double under = split(b, x);
    ir_value radicand = add_exponent(b, under.significand, ir_and_k(b, under.exponent, 1));
    radicand = ir_fabs(b, radicand);
    ir_value inverse = ir_fresize(b, IR_F64, ir_rsq(b, ir_fresize(b, IR_F32, radicand)));
    ir_value root = ir_fmul(b, radicand, inverse), slope = ir_fmul_k(b, inverse, 0.5);
    ir_value error = residual(b, root, slope, ir_float(b, IR_F64, 0.5));
    root = ir_fma(b, root, error, root);
    slope = ir_fma(b, slope, error, slope);

    ir_value first = ir_fma(b, residual(b, root, root, radicand), slope, root);
    ir_value rest = residual(b, first, first, radicand);
    ir_value second = ir_fma(b, rest, ir_fmul_k(b, slope, 1.5), first);
    ir_value zero = ir_float(b, IR_F64, 0);
    ir_value is_above = ir_flt(b, zero, residual(b, first, second, radicand));
    ir_value larger = ir_fmax(b, first, second);
    root = ir_select(b, is_above, larger, ir_fmin(b, first, second));
    root = add_exponent(b, root, ir_sshr_k(b, under.exponent, 1));
    root = ir_select(b, under.is_special, under.normal, root);
    return ir_select(b, ir_flt(b, x, zero), ir_float(b, IR_F64, NAN), root);
}

ir_value fused_float_div(ir *b, ir_value x, ir_value y)
{
    /* A GPU divides by a reciprocal, which must not be too small to hold. */
    ir_value scale =
        ir_select(b, ir_fge_k(b, ir_fabs(b, y), 0x1p126), ir_f32(b, 0.25), ir_f32(b, 1));
    x = ir_fmul(b, x, scale);
    y = ir_fmul(b, y, scale);
    ir_value quotient = ir_fdiv(b, x, y);
    /* One Newton step. It yields NaN around zeros and infinities, which were right already. */
    ir_value remainder = residual(b, quotient, y, x);
    ir_value better = ir_fma(b, remainder, ir_fdiv(b, ir_f32(b, 1), y), quotient);
    return ir_select(b, ir_fdiffer(b, better, quotient), better, quotient);
}

/* Two halves of 12 bits, whose products are exact. */
static void split_float(ir *b, ir_value x, ir_value halves[2])
{
    halves[0] = ir_as_float(b, ir_and_k(b, ir_as_word(b, x), 0xfffff000));
    halves[1] = ir_fsub(b, x, halves[0]);
}

/* The same step, on a remainder that is summed from exact parts. It is left out where those
 * parts might leave the range, which the scaling keeps them from doing for a whole quotient. */
ir_value unfused_float_div(ir *b, ir_value x, ir_value y)
{
    ir_value size = ir_fabs(b, y), one = ir_f32(b, 1);
    ir_value scale = ir_select(b, ir_flt_k(b, size, 0x1p-50), ir_f32(b, 0x1p50), one);
    scale =
        ir_select(b, ir_fge_k(b, ir_fmax(b, size, ir_fabs(b, x)), 0x1p126), ir_f32(b, 0.25), scale);
    x = ir_fmul(b, x, scale);
    y = ir_fmul(b, y, scale);
    ir_value quotient = ir_fdiv(b, x, y), remainder = x, first[2], second[2];
    split_float(b, quotient, first);
    split_float(b, y, second);
    for (unsigned i = 0; i < 4; i++)
        remainder = ir_fsub(b, remainder, ir_fmul(b, first[i / 2], second[i % 2]));
    ir_value better = ir_fadd(b, quotient, ir_fdiv(b, remainder, y));
    ir_value least = ir_fmin(b, ir_fabs(b, x), ir_fabs(b, quotient));
    ir_value is_sound = ir_fge_k(b, least, 0x1p-78);
    is_sound = ir_both(b, is_sound, ir_flt_k(b, ir_fabs(b, better), INFINITY));
    return ir_select(b, is_sound, better, quotient);
}

/* The reciprocal is 2^-bits + 2^-2bits + ... Its first terms multiply exactly, and the error of
 * the rest is too small to move any of these quotients across a rounding boundary. */
ir_value normalized_quotient(ir *b, ir_value x, unsigned bits)
{
    double head = 0, term = 1;
    for (unsigned used = 0; used + bits <= 24; used += bits)
        head += term /= 1U << bits;
    /* In integers, as the host's rounding mode is the program's. */
    uint32_t tail = (uint32_t)((((uint64_t)1 << (24 + bits)) / ((1U << bits) - 1) + 1) / 2);
    ir_value rest = ir_fmul_k(b, x, tail * 0x1p-23 * term / (1U << bits));
    return ir_fadd(b, ir_fmul_k(b, x, head), rest);
}
