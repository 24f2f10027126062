#include "translate/emulate/multiword.h"

static bool has_two_words(ir_type type)
{
    return ir_is_long(type) || type == IR_U32X2;
}

multiword multiword_of(ir *b, ir_value value)
{
    if (!has_two_words(ir_type_of(b, value)))
        return (multiword){1, {ir_as_word(b, value)}};
    ir_value low = ir_part(b, value, 0);
    return (multiword){2, {low, ir_part(b, value, 1)}};
}

ir_value multiword_value(ir *b, ir_type type, multiword x)
{
    return has_two_words(type) ? ir_join(b, type, x.words[0], x.words[1])
                               : ir_bitcast(b, type, x.words[0]);
}

static multiword extend(multiword x, unsigned count, ir_value fill)
{
    for (unsigned i = x.count; i < count; i++)
        x.words[i] = fill;
    x.count = count;
    return x;
}

multiword multiword_resize(ir *b, multiword x, unsigned count)
{
    return extend(x, count, ir_u32(b, 0));
}

multiword multiword_sign_extend(ir *b, multiword x, unsigned count)
{
    return extend(x, count, ir_sshr_k(b, multiword_top(x), 31));
}

multiword multiword_constant(ir *b, unsigned count, uint64_t bits)
{
    ir_value low = ir_u32(b, (uint32_t)bits);
    return multiword_resize(b, (multiword){2, {low, ir_u32(b, (uint32_t)(bits >> 32))}}, count);
}

multiword multiword_select(ir *b, ir_value condition, multiword yes, multiword no)
{
    for (unsigned i = 0; i < yes.count; i++)
        yes.words[i] = ir_select(b, condition, yes.words[i], no.words[i]);
    return yes;
}

multiword multiword_bitwise(ir *b, ir_op op, multiword x, multiword y)
{
    for (unsigned i = 0; i < x.count; i++)
        x.words[i] = ir_apply(b, op, IR_U32, x.words[i], y.words[i], 0);
    return x;
}

/* Adds `y` to `*sum`, and returns whether that wraps around. */
static ir_value add_word(ir *b, ir_value *sum, ir_value y)
{
    bool fits = (uint64_t)b->nodes.items[*sum].largest + b->nodes.items[y].largest <= UINT32_MAX;
    *sum = ir_add(b, *sum, y);
    return fits ? ir_bool(b, false) : ir_ult(b, *sum, y);
}

multiword multiword_add(ir *b, multiword x, multiword y)
{
    ir_value carry = ir_u32(b, 0);
    for (unsigned i = 0; i < x.count; i++) {
        ir_value wraps = add_word(b, &x.words[i], y.words[i]);
        wraps = ir_either(b, wraps, add_word(b, &x.words[i], carry));
        carry = ir_or_zero(b, wraps, ir_u32(b, 1));
    }
    return x;
}

multiword multiword_sub(ir *b, multiword x, multiword y)
{
    ir_value borrow = ir_u32(b, 0);
    for (unsigned i = 0; i < x.count; i++) {
        ir_value wraps = ir_ult(b, x.words[i], y.words[i]);
        ir_value difference = ir_sub(b, x.words[i], y.words[i]);
        x.words[i] = ir_sub(b, difference, borrow);
        wraps = ir_either(b, wraps, ir_ult(b, difference, borrow));
        borrow = ir_or_zero(b, wraps, ir_u32(b, 1));
    }
    return x;
}

multiword multiword_negate_if(ir *b, ir_value mask, multiword x)
{
    multiword inverted = multiword_bitwise(b, IR_XOR, x, extend((multiword){0}, x.count, mask));
    multiword one = {1, {ir_and_k(b, mask, 1)}};
    return multiword_add(b, inverted, multiword_resize(b, one, x.count));
}

multiword multiword_mul(ir *b, multiword x, multiword y)
{
    multiword zero = multiword_constant(b, x.count, 0), product = zero;
    for (unsigned i = 0; i < x.count; i++) {
        for (unsigned j = 0; i + j < x.count; j++) {
            multiword term = zero;
            term.words[i + j] = ir_mul(b, x.words[i], y.words[j]);
            if (i + j + 1 < x.count)
                term.words[i + j + 1] = ir_mul_high(b, x.words[i], y.words[j]);
            product = multiword_add(b, product, term);
        }
    }
    return product;
}

static ir_value approximate(ir *b, multiword x)
{
    ir_value high = ir_fmul_k(b, ir_utof(b, IR_F32, x.words[1]), 0x1p32);
    return ir_fadd(b, high, ir_utof(b, IR_F32, x.words[0]));
}

/* Floats estimate what is left of the quotient. The estimate is biased so that, with all the error
 * that Vulkan allows, it is never too high and gains 19 bits. */
multiword multiword_divide(ir *b, multiword x, multiword y, multiword *remainder)
{
    ir_value divisor = approximate(b, y);
    ir_value reciprocal = ir_fdiv(b, ir_f32(b, 1 - 0x1p-20), divisor);
    multiword quotient = multiword_constant(b, 2, 0);
    for (unsigned bits = 0; bits < 64; bits += 19) {
        ir_value estimate = ir_fmul(b, approximate(b, x), reciprocal);
        ir_value high = ir_floor(b, ir_fmul_k(b, estimate, 0x1p-32));
        ir_value low = ir_ftou(b, IR_U32, ir_fsub(b, estimate, ir_fmul_k(b, high, 0x1p32)));
        multiword part = {2, {low, ir_ftou(b, IR_U32, high)}};
        quotient = multiword_add(b, quotient, part);
        x = multiword_sub(b, x, multiword_mul(b, part, y));
    }
    ir_value done = multiword_less(b, x, y, false);
    *remainder = multiword_select(b, done, x, multiword_sub(b, x, y));
    multiword next = multiword_add(b, quotient, multiword_constant(b, 2, 1));
    return multiword_select(b, done, quotient, next);
}

/* The bits that a shift of `bits` the other way pushes out of a word: a shift by 32 - bits, which
 * one instruction cannot do when that is 32. */
static ir_value spill(ir *b, ir_op shift, ir_value word, ir_value bits)
{
    if (ir_equals(b, word, 0) || ir_equals(b, bits, 0))
        return ir_u32(b, 0);
    if (ir_is_constant(b, bits))
        return ir_apply(b, shift, IR_U32, word, ir_sub(b, ir_u32(b, 32), bits), 0);
    word = ir_apply(b, shift, IR_U32, word, ir_u32(b, 1), 0);
    return ir_apply(b, shift, IR_U32, word, ir_xor_k(b, bits, 31), 0);
}

static ir_value lacks_stride(ir *b, ir_value count, unsigned stride)
{
    return ir_eq_k(b, ir_and_k(b, count, 32 * stride), 0);
}

multiword multiword_shl(ir *b, multiword x, ir_value count)
{
    ir_value zero = ir_u32(b, 0), bits = ir_and_k(b, count, 31);
    for (unsigned stride = 1; stride < x.count; stride *= 2) {
        ir_value stays = lacks_stride(b, count, stride);
        for (unsigned i = x.count; i-- > 0;)
            x.words[i] = ir_select(b, stays, x.words[i], i < stride ? zero : x.words[i - stride]);
    }
    for (unsigned i = x.count; i-- > 0;) {
        ir_value kept = ir_shl(b, x.words[i], bits);
        x.words[i] = ir_or(b, kept, spill(b, IR_USHR, i ? x.words[i - 1] : zero, bits));
    }
    return x;
}

/* Long strides come first, so that a caller who needs only the low words pays for few others. */
static multiword shift_right(ir *b, multiword x, ir_value count, bool is_signed, ir_value *lost)
{
    ir_value zero = ir_u32(b, 0), bits = ir_and_k(b, count, 31);
    ir_value fill = is_signed ? ir_sshr_k(b, multiword_top(x), 31) : zero;
    *lost = zero;
    for (unsigned stride = 4; stride; stride /= 2) {
        if (stride >= x.count)
            continue;
        ir_value stays = lacks_stride(b, count, stride);
        ir_value dropped = multiword_any(b, multiword_resize(b, x, stride));
        *lost = ir_or(b, *lost, ir_select(b, stays, zero, dropped));
        for (unsigned i = 0; i < x.count; i++)
            x.words[i] =
                ir_select(b, stays, x.words[i], i + stride < x.count ? x.words[i + stride] : fill);
    }
    *lost = ir_or(b, *lost, spill(b, IR_SHL, x.words[0], bits));
    for (unsigned i = 0; i + 1 < x.count; i++) {
        ir_value kept = ir_ushr(b, x.words[i], bits);
        x.words[i] = ir_or(b, kept, spill(b, IR_SHL, x.words[i + 1], bits));
    }
    x.words[x.count - 1] =
        ir_apply(b, is_signed ? IR_SSHR : IR_USHR, IR_U32, multiword_top(x), bits, 0);
    return x;
}

multiword multiword_shr(ir *b, multiword x, ir_value count, bool is_signed)
{
    ir_value lost;
    return shift_right(b, x, count, is_signed, &lost);
}

multiword multiword_shr_sticky(ir *b, multiword x, ir_value count)
{
    ir_value lost;
    x = shift_right(b, x, count, false, &lost);
    x.words[0] = ir_or(b, x.words[0], ir_umin_k(b, lost, 1));
    return x;
}

ir_value multiword_any(ir *b, multiword x)
{
    ir_value any = x.words[0];
    for (unsigned i = 1; i < x.count; i++)
        any = ir_or(b, any, x.words[i]);
    return any;
}

ir_value multiword_equal(ir *b, multiword x, multiword y)
{
    return ir_eq_k(b, multiword_any(b, multiword_bitwise(b, IR_XOR, x, y)), 0);
}

ir_value multiword_less(ir *b, multiword x, multiword y, bool is_signed)
{
    ir_value less = ir_bool(b, false);
    for (unsigned i = 0; i < x.count; i++) {
        ir_op compare = is_signed && i == x.count - 1 ? IR_SLT : IR_ULT;
        ir_value below = ir_both(b, ir_eq(b, x.words[i], y.words[i]), less);
        less = ir_either(b, ir_apply(b, compare, IR_BOOL, x.words[i], y.words[i], 0), below);
    }
    return less;
}

/* An empty word gives -1, which stays so when its position is merged in. */
ir_value multiword_highest_bit(ir *b, multiword x)
{
    ir_value highest = 0;
    for (unsigned i = 0; i < x.count; i++) {
        if (ir_equals(b, x.words[i], 0))
            continue;
        ir_value own = ir_or_k(b, ir_highest_bit(b, x.words[i]), 32 * i);
        highest = highest ? ir_smax(b, highest, own) : own;
    }
    return highest ? highest : ir_u32(b, UINT32_MAX);
}
