/* The operations on doubles that work on their bits as they are packed. */
#include "translate/emulate/emulate.h"
#include "translate/emulate/multiword.h"

static multiword magnitude_of(ir *b, ir_value x)
{
    multiword bits = multiword_of(b, x);
    bits.words[1] = ir_and_k(b, bits.words[1], ~SIGN_BIT);
    return bits;
}

static ir_value is_zero(ir *b, ir_value x)
{
    return ir_eq_k(b, multiword_any(b, magnitude_of(b, x)), 0);
}

ir_value soft_is_nan(ir *b, ir_value x)
{
    multiword bits = magnitude_of(b, x);
    ir_value top = ir_or(b, bits.words[1], ir_umin_k(b, bits.words[0], 1));
    return ir_ult(b, ir_u32(b, 0x7ff00000), top);
}

/* A signed integer that sorts as the double does, with -0 below +0. */
static multiword sort_key(ir *b, ir_value x)
{
    multiword bits = multiword_of(b, x);
    ir_value negative = ir_sshr_k(b, bits.words[1], 31);
    return multiword_bitwise(b, IR_XOR, bits,
                             (multiword){2, {negative, ir_ushr_k(b, negative, 1)}});
}

static ir_value sorts_below(ir *b, ir_value x, ir_value y)
{
    multiword first = sort_key(b, x);
    return multiword_less(b, first, sort_key(b, y), true);
}

ir_value soft_compare(ir *b, ir_op op, ir_value x, ir_value y)
{
    ir_value zeros = ir_both(b, is_zero(b, x), is_zero(b, y));
    ir_value holds = op == IR_FEQ || op == IR_FDIFFER
                         ? multiword_equal(b, multiword_of(b, x), multiword_of(b, y))
                         : ir_not(b, sorts_below(b, x, y));
    holds = ir_either(b, holds, zeros);
    holds = op == IR_FEQ || op == IR_FGE ? holds : ir_not(b, holds);
    return ir_both(b, holds, ir_not(b, ir_either(b, soft_is_nan(b, x), soft_is_nan(b, y))));
}

ir_value soft_extreme(ir *b, ir_op op, ir_value x, ir_value y)
{
    ir_value x_wins = op == IR_FMIN ? sorts_below(b, x, y) : sorts_below(b, y, x);
    x_wins = ir_both(b, x_wins, ir_not(b, soft_is_nan(b, x)));
    return ir_select(b, ir_either(b, x_wins, soft_is_nan(b, y)), x, y);
}

ir_value soft_sign(ir *b, ir_op op, ir_value x)
{
    multiword bits = op == IR_FABS ? magnitude_of(b, x) : multiword_of(b, x);
    bits.words[1] = ir_xor_k(b, bits.words[1], op == IR_FNEG ? SIGN_BIT : 0);
    return multiword_value(b, ir_type_of(b, x), bits);
}

/* Adds to the bits below the point, which may carry into the exponent, and then clears them. */
ir_value soft_round(ir *b, ir_op op, ir_value x)
{
    multiword bits = magnitude_of(b, x), zero = multiword_constant(b, 2, 0);
    ir_value sign = ir_and_k(b, ir_part(b, x, 1), SIGN_BIT);
    ir_value exponent = ir_sub_k(b, ir_ushr_k(b, bits.words[1], 20), 1023);
    multiword fraction = multiword_shr(b, multiword_constant(b, 2, ((uint64_t)1 << 52) - 1),
                                       ir_umin_k(b, exponent, 52), false);
    multiword increment;
    ir_value small_becomes_one;
    if (op == IR_ROUND_EVEN) {
        multiword unit = multiword_add(b, fraction, multiword_constant(b, 2, 1));
        ir_value odd = multiword_any(b, multiword_bitwise(b, IR_AND, bits, unit));
        multiword to_even = {2, {ir_umin_k(b, odd, 1), zero.words[1]}};
        increment = multiword_add(b, multiword_shr(b, fraction, ir_u32(b, 1), false), to_even);
        increment = multiword_bitwise(b, IR_AND, increment, fraction);
        small_becomes_one =
            multiword_less(b, multiword_constant(b, 2, double_bits(0.5)), bits, false);
    } else {
        ir_value grows =
            op == IR_TRUNC ? ir_bool(b, false) : ir_eq_k(b, sign, op == IR_FLOOR ? SIGN_BIT : 0);
        increment = multiword_select(b, grows, fraction, zero);
        small_becomes_one = ir_both(b, grows, ir_not(b, is_zero(b, x)));
    }
    bits = multiword_add(b, bits, increment);
    bits = multiword_bitwise(b, IR_XOR, bits, multiword_bitwise(b, IR_AND, bits, fraction));
    multiword small =
        multiword_select(b, small_becomes_one, multiword_constant(b, 2, double_bits(1)), zero);
    bits = multiword_select(b, ir_slt_k(b, exponent, 0), small, bits);
    bits.words[1] = ir_or(b, bits.words[1], sign);
    return multiword_value(b, ir_type_of(b, x), bits);
}
