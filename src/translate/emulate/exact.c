/* The results of exact math: no denormal floats, and one NaN. */
#include "translate/emulate/emulate.h"

#include <float.h>

#define DEFAULT_FLOAT_NAN 0xffc00000U
#define DEFAULT_DOUBLE_NAN 0xfff8000000000000U

/* Selects among integers, as a driver may hold one NaN to be as good as another. */
ir_value with_default_nan(ir *b, ir_value value, ir_value bits)
{
    ir_type type = ir_type_of(b, value);
    ir_value nan =
        type == IR_F64 ? ir_constant(b, IR_U64, DEFAULT_DOUBLE_NAN) : ir_u32(b, DEFAULT_FLOAT_NAN);
    return ir_mark_flushed(b, ir_bitcast(b, type, ir_select(b, ir_is_nan(b, value), nan, bits)));
}

/* Devices disagree on values that round up to FLT_MIN, so this decides before rounding. */
ir_value exact_narrowing(ir *b, ir_value value)
{
    ir_value narrow = ir_fresize(b, IR_F32, value);
    ir_value tiny = ir_flt_k(b, ir_fabs(b, value), FLT_MIN);
    ir_value zero = ir_and_k(b, ir_part(b, value, 1), SIGN_BIT);
    return with_default_nan(b, narrow, ir_select(b, tiny, zero, ir_as_word(b, narrow)));
}

static ir_value significand_of(ir *b, ir_value x)
{
    return ir_or_k(b, ir_and_k(b, ir_as_word(b, x), 0x7fffff), 0x800000);
}

/* A product that rounds to FLT_MIN is next to a power of two. So the low word of the significands'
 * product, taken as signed, tells from which side it came. */
ir_value exact_float_product(ir *b, ir_value x, ir_value y)
{
    ir_value product = ir_fmul(b, x, y), word = ir_as_word(b, product),
             first = significand_of(b, x);
    ir_value from_below = ir_ushr_k(b, ir_mul(b, first, significand_of(b, y)), 31);
    ir_value tiny = ir_slt_k(b, ir_sub(b, ir_and_k(b, word, ~SIGN_BIT), from_below), 0x800000);
    return with_default_nan(b, product, ir_select(b, tiny, ir_and_k(b, word, SIGN_BIT), word));
}
