/* A fused multiply-add from operations that each round, after Boldo and Melquiond, "Emulation of
 * a FMA and correctly-rounded sums: proved algorithms using rounding to odd". */
#include "translate/emulate/emulate.h"

#include <float.h>

/* An exact value as a rounded double and what rounding lost. */
typedef struct expansion {
    ir_value high, low;
} expansion;

static expansion exact_sum(ir *b, ir_value x, ir_value y)
{
    ir_value sum = ir_fadd(b, x, y), y_part = ir_fsub(b, sum, x);
    ir_value x_error = ir_fsub(b, x, ir_fsub(b, sum, y_part));
    return (expansion){sum, ir_fadd(b, x_error, ir_fsub(b, y, y_part))};
}

/* Two halves of 26 bits, whose products are exact. */
static expansion split(ir *b, ir_value x)
{
    ir_value rounded = ir_add_k(b, ir_bitcast(b, IR_U64, x), 1U << 26);
    ir_value high = ir_bitcast(b, IR_F64, ir_and_k(b, rounded, UINT64_MAX << 27));
    return (expansion){high, ir_fsub(b, x, high)};
}

static expansion exact_product(ir *b, ir_value x, ir_value y)
{
    expansion xs = split(b, x), ys = split(b, y);
    ir_value product = ir_fmul(b, x, y);
    ir_value error = ir_fsub(b, ir_fmul(b, xs.high, ys.high), product);
    error = ir_fadd(b, error, ir_fmul(b, xs.high, ys.low));
    error = ir_fadd(b, error, ir_fmul(b, xs.low, ys.high));
    return (expansion){product, ir_fadd(b, error, ir_fmul(b, xs.low, ys.low))};
}

/* The neighbour whose last bit is 1, unless the value is exact: a later rounding then still sees
 * that something was lost. */
static ir_value round_to_odd(ir *b, expansion x)
{
    ir_value bits = ir_bitcast(b, IR_U64, x.high);
    ir_value too_far = ir_ushr_k(b, ir_xor(b, bits, ir_bitcast(b, IR_U64, x.low)), 63);
    ir_value odd = ir_bitcast(b, IR_F64, ir_or_k(b, ir_sub(b, bits, too_far), 1));
    return ir_select(b, ir_fdiffer_k(b, x.low, 0), odd, x.high);
}

ir_value widened_float_fma(ir *b, ir_value x, ir_value y, ir_value z)
{
    ir_value wide_x = ir_fresize(b, IR_F64, x);
    ir_value product = ir_fmul(b, wide_x, ir_fresize(b, IR_F64, y));
    return round_to_odd(b, exact_sum(b, product, ir_fresize(b, IR_F64, z)));
}

static ir_value choose(ir *b, ir_value condition, double yes, ir_value no)
{
    return ir_select(b, condition, ir_float(b, IR_F64, yes), no);
}

/* Multiplying by `unscale` rounds a denormal a second time, which goes wrong only on a tie. */
static ir_value unscale_result(ir *b, ir_value head, ir_value tail, ir_value scale,
                               ir_value unscale)
{
    ir_value sum = ir_fadd(b, head, tail), rounded = ir_fmul(b, sum, unscale);
    ir_value first_loss = ir_fadd(b, ir_fsub(b, head, sum), tail);
    ir_value second_loss = ir_fsub(b, sum, ir_fmul(b, rounded, scale));
    ir_value tie = ir_feq_k(b, ir_fabs(b, second_loss), 0x1p-775);
    /* The factor keeps the product of two tiny numbers from vanishing. */
    ir_value agreement = ir_fmul(b, ir_fmul_k(b, second_loss, 0x1p800), first_loss);
    ir_value wrong = ir_both(b, tie, ir_flt(b, ir_float(b, IR_F64, 0), agreement));
    return ir_select(b, wrong, ir_fmul(b, ir_fadd(b, sum, second_loss), unscale), rounded);
}

ir_value emulate_double_fma(ir *b, ir_value x, ir_value y, ir_value z)
{
    ir_value product = ir_fmul(b, x, y), one = ir_float(b, IR_F64, 1);
    ir_value x_size = ir_fabs(b, x), y_size = ir_fabs(b, y), z_size = ir_fabs(b, z);
    ir_value x_leads = ir_flt(b, y_size, x_size);
    ir_value larger = ir_select(b, x_leads, x, y), smaller = ir_select(b, x_leads, y, x);
    ir_value has_no_zero = ir_fdiffer_k(b, smaller, 0);

    /* Move the work away from both ends of the exponent's range. Trading a factor between x and y
     * keeps the larger from overflowing as it is split. */
    ir_value size = ir_fadd(b, ir_fabs(b, product), z_size);
    ir_value tiny = ir_flt_k(b, size, 0x1p-800), huge = ir_fge_k(b, size, 0x1p1020);
    ir_value scale = choose(b, tiny, 0x1p300, choose(b, huge, 0.25, one));
    ir_value unscale = choose(b, tiny, 0x1p-300, choose(b, huge, 4, one));
    ir_value trades = ir_either(b, huge, ir_fge_k(b, ir_fabs(b, larger), 0x1p1020));
    larger = ir_fmul(b, larger, choose(b, trades, 0.25, one));
    smaller = ir_fmul(b, smaller, ir_fmul(b, scale, choose(b, trades, 4, one)));
    /* Beside a huge product, a tiny z only breaks ties, and must not vanish. */
    ir_value z_is_lost = ir_both(b, huge, ir_flt_k(b, z_size, 1));
    ir_value scaled_z = ir_select(b, z_is_lost, z, ir_fmul(b, z, scale));

    expansion exact = exact_product(b, larger, smaller);
    expansion head = exact_sum(b, scaled_z, exact.high);
    ir_value tail = round_to_odd(b, exact_sum(b, head.low, exact.low));
    ir_value rounded = unscale_result(b, head.high, tail, scale, unscale);

    /* Zeros, infinities and NaNs follow the unfused rules, except that a product which merely
     * overflowed cannot cancel an infinite z. */
    ir_value special = ir_not(b, ir_fdiffer_k(b, ir_fadd(b, head.high, tail), 0));
    ir_value z_decides = ir_both(b, ir_flt(b, ir_float(b, IR_F64, DBL_MAX), z_size),
                                 ir_flt_k(b, ir_fabs(b, larger), DBL_MAX));
    ir_value stand_in = ir_select(b, z_decides, smaller, product);
    /* Nor does a product that merely underflowed lose its sign to a z of zero. */
    ir_value product_decides = ir_both(b, ir_feq_k(b, z, 0), has_no_zero);
    ir_value unfused = ir_select(b, product_decides, product, ir_fadd(b, stand_in, z));
    return ir_select(b, special, unfused, rounded);
}
