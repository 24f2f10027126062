#include "interpret/exact.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

enum {
    HALF_INFINITY = 0x7c00,
    HALF_NAN = 0x7e00,
    HALF_FRACTION_BITS = 10,
    HALF_LOWEST_EXPONENT = -14,
};

uint32_t exact_round(double value)
{
    if (isnan(value))
        return EXACT_NAN;
    if (fabs(value) >= FLT_MIN)
        return float_bits((float)value);
    if (value != 0)
        feraiseexcept(FE_UNDERFLOW);
    return signbit(value) ? EXACT_SIGN : 0;
}

uint32_t exact_add(uint32_t a, uint32_t b)
{
    return exact_round(exact_value(a) + exact_value(b));
}

uint32_t exact_sub(uint32_t a, uint32_t b)
{
    return exact_round(exact_value(a) - exact_value(b));
}

uint32_t exact_mul(uint32_t a, uint32_t b)
{
    return exact_round(exact_value(a) * exact_value(b));
}

uint32_t exact_fma(uint32_t a, uint32_t b, uint32_t c)
{
    double product = exact_value(a) * exact_value(b);
    double addend = exact_value(c);
    double sum = product + addend;
    /* An inexact sum moves to its odd neighbour, which no float equals or is a tie for. */
    double part = sum - product;
    double error = (product - (sum - part)) + (addend - part);
    if (isfinite(sum) && error != 0 && double_bits(sum) % 2 == 0)
        sum = nextafter(sum, copysign(INFINITY, error));
    return exact_round(sum);
}

uint32_t exact_div(uint32_t a, uint32_t b)
{
    return exact_round(exact_value(a) / exact_value(b));
}

uint32_t exact_sign(uint32_t a)
{
    double value = exact_value(a);
    if (value == 0)
        return 0;
    return value < 0 ? EXACT_ONE | EXACT_SIGN : EXACT_ONE;
}

bool exact_compare(il_relation relation, uint32_t a, uint32_t b)
{
    double left = exact_value(a);
    double right = exact_value(b);
    switch (relation) {
    case IL_RELATION_EQ: return left == right;
    case IL_RELATION_NE: return left != right;
    case IL_RELATION_LT: return left < right;
    case IL_RELATION_LE: return left <= right;
    case IL_RELATION_GT: return left > right;
    default: return left >= right;
    }
}

double exact_min(double a, double b)
{
    if (a == b)
        return signbit(a) ? a : b;
    return a < b || isnan(b) ? a : b;
}

double exact_max(double a, double b)
{
    return -exact_min(-a, -b);
}

double exact_saturate(double a)
{
    return exact_min(exact_max(a, 0), 1);
}

double exact_at_zero(il_zero_rule rule, double largest, double ieee)
{
    switch (rule) {
    case IL_ZERO_GIVES_FLTMAX: return largest;
    case IL_ZERO_GIVES_ZERO: return 0;
    default: return ieee;
    }
}

int64_t exact_to_integer(double value, int64_t lowest, int64_t highest)
{
    return isnan(value) ? 0 : (int64_t)fmin(fmax(value, (double)lowest), (double)highest);
}

uint32_t exact_to_half(uint32_t a, exact_rounding rounding)
{
    uint32_t sign = (a & EXACT_SIGN) >> 16;
    double magnitude = fabs(exact_value(a));
    if (!isfinite(magnitude))
        return sign | (isnan(magnitude) ? HALF_NAN : HALF_INFINITY);

    int exponent = magnitude == 0 ? HALF_LOWEST_EXPONENT : ilogb(magnitude);
    exponent = MAX(exponent, HALF_LOWEST_EXPONENT);
    double units = ldexp(magnitude, HALF_FRACTION_BITS - exponent);
    uint32_t highest = HALF_INFINITY;
    if (rounding == EXACT_TO_NEAREST) {
        units = nearbyint(units);
    } else if (rounding == (sign ? EXACT_DOWN : EXACT_UP)) {
        units = ceil(units);
    } else {
        units = floor(units);
        highest--;
    }
    /* The leading one, and any carry, add into the exponent. */
    uint32_t half =
        ((uint32_t)(exponent - HALF_LOWEST_EXPONENT) << HALF_FRACTION_BITS) + (uint32_t)units;
    return sign | MIN(half, highest);
}

uint32_t exact_from_half(uint32_t half)
{
    uint32_t magnitude = half & 0x7fff;
    if (magnitude > HALF_INFINITY)
        return (half & 0x8000) << 16 | 0x7f800000U | magnitude << 13;
    int field = (int)(magnitude >> HALF_FRACTION_BITS);
    uint32_t units = (magnitude & 0x3ff) | (field ? 0x400 : 0);
    int exponent = HALF_LOWEST_EXPONENT + MAX(field, 1) - 1;
    double value = ldexp(units, exponent - HALF_FRACTION_BITS);
    return exact_round(magnitude == HALF_INFINITY ? INFINITY : value) | (half & 0x8000) << 16;
}
