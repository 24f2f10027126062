/* The operations of exact float arithmetic, on bit patterns. Denormal inputs and results are
 * flushed to signed zero, and every NaN that they make has the same bits. Flushing a result raises
 * FE_UNDERFLOW. */
#pragma once

#include "translate/il/program.h"

#define EXACT_ONE 0x3f800000U
#define EXACT_HALF 0x3f000000U
#define EXACT_SIGN 0x80000000U
#define EXACT_NAN 0xffc00000U
#define EXACT_DOUBLE_NAN 0xfff8000000000000U

/* A double holds enough bits that one + - * / or square root between these two rounds correctly. */
static inline double exact_value(uint32_t a)
{
    return float_from_bits((a & 0x7f800000U) ? a : a & EXACT_SIGN);
}

uint32_t exact_round(double value);

uint32_t exact_add(uint32_t a, uint32_t b);
uint32_t exact_sub(uint32_t a, uint32_t b);
uint32_t exact_mul(uint32_t a, uint32_t b);
uint32_t exact_fma(uint32_t a, uint32_t b, uint32_t c);
uint32_t exact_div(uint32_t a, uint32_t b);
uint32_t exact_sign(uint32_t a);
bool exact_compare(il_relation relation, uint32_t a, uint32_t b);

/* These serve floats and doubles alike. */
double exact_min(double a, double b);
double exact_max(double a, double b);
double exact_saturate(double a);
/* The result that `rule` picks for a zero operand. */
double exact_at_zero(il_zero_rule rule, double largest, double ieee);

/* Truncates and clamps; NaN gives 0. */
int64_t exact_to_integer(double value, int64_t lowest, int64_t highest);

typedef enum exact_rounding {
    EXACT_TOWARD_ZERO,
    EXACT_TO_NEAREST,
    EXACT_DOWN,
    EXACT_UP,
} exact_rounding;

uint32_t exact_to_half(uint32_t a, exact_rounding rounding);
/* A NaN keeps its bits. */
uint32_t exact_from_half(uint32_t half);

static inline uint32_t all_ones_if(bool condition)
{
    return condition ? UINT32_MAX : 0;
}

static inline int32_t sign_extend(uint32_t value, unsigned bits)
{
    return (int32_t)(value << (32 - bits)) >> (32 - bits);
}
