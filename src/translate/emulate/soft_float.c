/* IEEE 754 arithmetic in integers. Each operation unpacks its operands, finds a result that is
 * exact or ends in a sticky bit, and rounds that once. */
#include "translate/emulate/emulate.h"
#include "translate/emulate/multiword.h"

enum {
    /* Exponents that carry infinities and zeros through an operation and out of range. */
    INFINITE_EXPONENT = 1 << 20,
    ZERO_EXPONENT = -(1 << 20),
    /* The most bits of a quotient or root that one float estimates to within a half. */
    QUOTIENT_DIGIT_BITS = 19,
    ROOT_DIGIT_BITS = 18,
};

typedef struct float_format {
    ir_type type;
    unsigned words, precision;
    uint32_t special_field; /* the exponent of infinities and NaNs */
    bool flushes;
} float_format;

/* magnitude * 2^exponent. */
typedef struct number {
    ir_value sign; /* in the top bit of a word; the rest is arbitrary */
    ir_value exponent;
    multiword magnitude;
    ir_value is_nan;
} number;

static float_format format_for(ir_type type, bool flushes_floats)
{
    return ir_is_long(type) ? (float_format){type, 2, 53, 0x7ff, false}
                            : (float_format){type, 1, 24, 0xff, flushes_floats};
}

static float_format format_of(const ir *b, ir_value x)
{
    return format_for(ir_type_of(b, x), true);
}

/* Where the exponent starts in the top word. */
static unsigned field_shift(float_format format)
{
    return (format.precision - 1) % 32;
}

/* The exponent of the least denormal, modulo 2^32. */
static uint32_t least_exponent(float_format format)
{
    return 2 - format.special_field / 2 - format.precision;
}

/* Of an unpacked normal number. The two bits above hold a sum's carry and sign. */
static unsigned leading_bit(float_format format)
{
    return 32 * format.words - 3;
}

static ir_value select_k(ir *b, ir_value condition, uint32_t yes, ir_value no)
{
    return ir_select(b, condition, ir_u32(b, yes), no);
}

static multiword shl_k(ir *b, multiword x, unsigned count)
{
    return multiword_shl(b, x, ir_u32(b, count));
}

static number unpack(ir *b, float_format format, ir_value value)
{
    unsigned shift = field_shift(format), spare_bits = leading_bit(format) + 1 - format.precision;
    multiword bits = multiword_of(b, value);
    ir_value sign = multiword_top(bits), *top = &bits.words[format.words - 1];
    ir_value field = ir_and_k(b, ir_ushr_k(b, sign, shift), format.special_field);
    ir_value is_special = ir_eq_k(b, field, format.special_field), is_tiny = ir_eq_k(b, field, 0);
    *top = ir_and_k(b, sign, (1U << shift) - 1);
    ir_value is_nan = ir_both(b, is_special, ir_not(b, ir_eq_k(b, multiword_any(b, bits), 0)));
    ir_value normal = ir_or_k(b, *top, 1U << shift);
    *top = ir_select(b, is_tiny, format.flushes ? ir_u32(b, 0) : *top, normal);
    ir_value exponent =
        ir_add_k(b, ir_umax_k(b, field, 1), least_exponent(format) - 1 - spare_bits);
    exponent = select_k(b, is_special, INFINITE_EXPONENT, exponent);
    return (number){sign, exponent, shl_k(b, bits, spare_bits), is_nan};
}

static ir_value is_zero(ir *b, number x)
{
    return ir_eq_k(b, multiword_any(b, x.magnitude), 0);
}

static ir_value is_infinite(ir *b, number x)
{
    return ir_slt(b, ir_u32(b, INFINITE_EXPONENT / 2), x.exponent);
}

/* The same value, with more words of zeros below it. */
static number pad(ir *b, number x, unsigned words)
{
    x.magnitude = shl_k(b, multiword_resize(b, x.magnitude, x.magnitude.count + words), 32 * words);
    x.exponent = ir_sub_k(b, x.exponent, 32 * words);
    return x;
}

/* Unless the result is a denormal or zero, the magnitude must have two bits more than the format:
 * a guard bit and a sticky bit. */
static ir_value round_and_pack(ir *b, float_format format, number x)
{
    ir_value highest = multiword_highest_bit(b, x.magnitude);
    ir_value excess = ir_sub_k(b, highest, format.precision + 1);
    /* One less than the field of a normal result, as the leading bit is added to it. */
    ir_value field = ir_sub_k(b, ir_add(b, x.exponent, excess), least_exponent(format) - 2);
    ir_value vanishes = ir_slt_k(b, highest, 0);
    if (format.flushes) {
        vanishes = ir_either(b, vanishes, ir_slt_k(b, field, 0));
    } else {
        excess = ir_sub(b, excess, ir_smin_k(b, field, 0));
        field = ir_smax_k(b, field, 0);
    }
    excess = ir_umin_k(b, excess, 32 * x.magnitude.count - 1);
    multiword kept =
        multiword_resize(b, multiword_shr_sticky(b, x.magnitude, excess), format.words);

    multiword to_even = {1, {ir_add_k(b, ir_and_k(b, ir_ushr_k(b, kept.words[0], 2), 1), 1)}};
    kept = multiword_add(b, kept, multiword_resize(b, to_even, format.words));
    multiword bits = multiword_shr(b, kept, ir_u32(b, 2), false);
    ir_value *top = &bits.words[format.words - 1];
    *top = ir_add(b, *top, ir_shl_k(b, field, field_shift(format)));

    uint32_t infinity = format.special_field << field_shift(format);
    ir_value overflows = ir_slt(b, ir_u32(b, format.special_field - 2), field);
    *top = select_k(b, vanishes, 0, select_k(b, overflows, infinity, *top));
    *top = ir_or(b, *top, ir_and_k(b, x.sign, SIGN_BIT));
    *top = select_k(b, x.is_nan, SIGN_BIT | infinity | infinity >> 1, *top);
    if (format.words == 2)
        bits.words[0] = select_k(b, ir_either(b, overflows, x.is_nan), 0, bits.words[0]);
    return multiword_value(b, format.type, bits);
}

/* Denormals need no normalising: the bits that alignment drops lie far below those that count. */
static number sum(ir *b, number x, number y)
{
    ir_value y_leads = ir_slt(b, x.exponent, y.exponent);
    ir_value exponent = ir_smax(b, x.exponent, y.exponent);
    ir_value distance = ir_sub(b, exponent, ir_smin(b, x.exponent, y.exponent));
    multiword leader = multiword_select(b, y_leads, y.magnitude, x.magnitude);
    multiword other = multiword_select(b, y_leads, x.magnitude, y.magnitude);
    other = multiword_shr_sticky(b, other, ir_umin_k(b, distance, 32 * other.count - 1));

    ir_value signs_differ = ir_xor(b, x.sign, y.sign);
    other = multiword_negate_if(b, ir_sshr_k(b, signs_differ, 31), other);
    multiword total = multiword_add(b, leader, other);
    ir_value turned = ir_sshr_k(b, multiword_top(total), 31);
    ir_value sign = ir_xor(b, ir_select(b, y_leads, y.sign, x.sign), turned);
    ir_value cancels = ir_eq_k(b, multiword_any(b, total), 0);
    sign = ir_select(b, cancels, ir_and(b, x.sign, y.sign), sign);

    ir_value invalid = ir_both(b, is_infinite(b, x), is_infinite(b, y));
    invalid = ir_both(b, invalid, ir_slt_k(b, signs_differ, 0));
    ir_value is_nan = ir_either(b, ir_either(b, x.is_nan, y.is_nan), invalid);
    return (number){sign, exponent, multiword_negate_if(b, turned, total), is_nan};
}

static number product(ir *b, number x, number y)
{
    unsigned words = 2 * x.magnitude.count;
    number result = {.sign = ir_xor(b, x.sign, y.sign),
                     .exponent = ir_add(b, x.exponent, y.exponent),
                     .magnitude = multiword_mul(b, multiword_resize(b, x.magnitude, words),
                                                multiword_resize(b, y.magnitude, words))};
    ir_value zero = ir_either(b, is_zero(b, x), is_zero(b, y));
    ir_value invalid = ir_both(b, zero, is_infinite(b, result));
    result.is_nan = ir_either(b, ir_either(b, x.is_nan, y.is_nan), invalid);
    result.exponent = select_k(b, zero, (uint32_t)ZERO_EXPONENT, result.exponent);
    return result;
}

ir_value soft_add(ir *b, ir_value x, ir_value y)
{
    float_format format = format_of(b, x);
    number first = unpack(b, format, x), total = sum(b, first, unpack(b, format, y));
    return round_and_pack(b, format, pad(b, total, format.words));
}

ir_value soft_mul(ir *b, ir_value x, ir_value y)
{
    float_format format = format_of(b, x);
    number first = unpack(b, format, x);
    return round_and_pack(b, format, product(b, first, unpack(b, format, y)));
}

ir_value soft_fma(ir *b, ir_value x, ir_value y, ir_value z)
{
    float_format format = format_of(b, x);
    number first = unpack(b, format, x), exact = product(b, first, unpack(b, format, y));
    number total = sum(b, exact, pad(b, unpack(b, format, z), format.words));
    return round_and_pack(b, format, pad(b, total, format.words));
}

/* Has its leading bit in place whatever the operand, so that estimates stay in range. */
static number unpack_normalized(ir *b, float_format format, ir_value value)
{
    number x = unpack(b, format, value);
    ir_value zero = is_zero(b, x);
    if (!format.flushes) {
        ir_value highest = multiword_highest_bit(b, x.magnitude);
        ir_value missing = ir_sub(b, ir_u32(b, leading_bit(format)), highest);
        x.magnitude = multiword_shl(b, x.magnitude, missing);
        x.exponent = ir_sub(b, x.exponent, missing);
    }
    ir_value *top = &x.magnitude.words[format.words - 1];
    *top = ir_or_k(b, *top, 1U << leading_bit(format) % 32);
    x.exponent = select_k(b, zero, (uint32_t)ZERO_EXPONENT, x.exponent);
    return x;
}

static ir_value was_zero(ir *b, number normalized)
{
    return ir_eq_k(b, normalized.exponent, (uint32_t)ZERO_EXPONENT);
}

/* The signed integer nearest to a float. */
static multiword nearest_digit(ir *b, ir_value estimate, unsigned words)
{
    multiword digit = {1, {ir_ftos(b, IR_U32, ir_round_even(b, estimate))}};
    return multiword_sign_extend(b, digit, words);
}

/* `value` is less than 1 from a result, which lies on the side of the remainder's sign. */
static multiword with_sticky_bit(ir *b, multiword value, multiword remainder)
{
    multiword step_back = {1, {ir_sshr_k(b, multiword_top(remainder), 31)}};
    value = multiword_add(b, value, multiword_sign_extend(b, step_back, value.count));
    value.words[0] = ir_or(b, value.words[0], ir_umin_k(b, multiword_any(b, remainder), 1));
    return value;
}

/* Long division with signed digits. The remainder is small, so its high bits may wrap away. */
ir_value soft_div(ir *b, ir_value dividend, ir_value divisor)
{
    float_format format = format_of(b, dividend);
    number x = unpack_normalized(b, format, dividend), y = unpack_normalized(b, format, divisor);
    ir_value rough_divisor = ir_stof(b, IR_F32, multiword_top(y.magnitude));
    multiword quotient = multiword_constant(b, format.words, 0), remainder = x.magnitude;
    unsigned fraction_bits = format.precision + 2;
    for (unsigned left = fraction_bits; left;) {
        /* The first digit is the short one, as it also holds the whole part. */
        unsigned bits = (left - 1) % QUOTIENT_DIGIT_BITS + 1;
        ir_value rough = ir_fmul_k(b, ir_stof(b, IR_F32, multiword_top(remainder)), 1U << bits);
        multiword digit = nearest_digit(b, ir_fdiv(b, rough, rough_divisor), format.words);
        quotient = multiword_add(b, shl_k(b, quotient, bits), digit);
        remainder = shl_k(b, remainder, bits);
        remainder = multiword_sub(b, remainder, multiword_mul(b, digit, y.magnitude));
        left -= bits;
    }
    ir_value invalid = ir_both(b, ir_eq(b, x.exponent, y.exponent),
                               ir_either(b, was_zero(b, x), is_infinite(b, x)));
    number result = {.sign = ir_xor(b, x.sign, y.sign),
                     .exponent = ir_sub_k(b, ir_sub(b, x.exponent, y.exponent), fraction_bits),
                     .magnitude = with_sticky_bit(b, quotient, remainder),
                     .is_nan = ir_either(b, ir_either(b, x.is_nan, y.is_nan), invalid)};
    return round_and_pack(b, format, result);
}

/* A number under a root: from 1 up to 4, times 4^exponent. */
typedef struct radicand {
    number number;
    unsigned fraction_bits;
    ir_value rough_rsq;
} radicand;

static radicand unpack_radicand(ir *b, float_format format, ir_value value)
{
    number x = unpack_normalized(b, format, value);
    ir_value is_negative = ir_both(b, ir_slt_k(b, x.sign, 0), ir_not(b, was_zero(b, x)));
    x.is_nan = ir_either(b, x.is_nan, is_negative);
    x.exponent = ir_add_k(b, x.exponent, leading_bit(format));
    ir_value is_even = ir_eq_k(b, ir_and_k(b, x.exponent, 1), 0);
    multiword half = multiword_shr(b, x.magnitude, ir_u32(b, 1), false);
    x.magnitude = multiword_select(b, is_even, half, x.magnitude);
    x.exponent = ir_sshr_k(b, x.exponent, 1);
    ir_value rough = ir_fmul_k(b, ir_stof(b, IR_F32, multiword_top(x.magnitude)), 0x1p-28);
    return (radicand){x, leading_bit(format) - 1, ir_rsq(b, rough)};
}

/* Newton's steps, each cut to a digit. The remainder is scaled up as the root grows. */
ir_value soft_sqrt(ir *b, ir_value value)
{
    float_format format = format_of(b, value);
    radicand under = unpack_radicand(b, format, value);
    number x = under.number;
    multiword root = multiword_constant(b, format.words, 0), remainder = x.magnitude;
    unsigned fraction_bits = format.precision + 1;
    for (unsigned done = 0; done < fraction_bits;) {
        unsigned bits = MIN(fraction_bits - done, ROOT_DIGIT_BITS);
        ir_value slope = ir_fmul_k(b, under.rough_rsq, (1U << bits) * (done ? 0x1p-29 : 0x1p-28));
        ir_value estimate = ir_fmul(b, ir_stof(b, IR_F32, multiword_top(remainder)), slope);
        root = shl_k(b, root, bits);
        root = multiword_add(b, root, nearest_digit(b, estimate, format.words));
        done += bits;
        multiword square = shl_k(b, multiword_mul(b, root, root), under.fraction_bits - done);
        remainder = multiword_sub(b, shl_k(b, x.magnitude, done), square);
    }
    x.magnitude = with_sticky_bit(b, root, remainder);
    x.exponent = ir_sub_k(b, x.exponent, fraction_bits);
    return round_and_pack(b, format, x);
}

/* 2^80 - root^2 * x, for a root and an x of 26 and 28 bits of fraction. It is small, and so is
 * right modulo 2^64. */
static multiword rsq_remainder(ir *b, multiword root, multiword x)
{
    root = multiword_resize(b, root, 2);
    multiword whole = multiword_mul(b, multiword_mul(b, root, root), multiword_resize(b, x, 2));
    return multiword_sub(b, multiword_constant(b, 2, 0), whole);
}

ir_value soft_float_rsq(ir *b, ir_value value)
{
    float_format format = format_of(b, value);
    radicand under = unpack_radicand(b, format, value);
    number x = under.number;
    multiword root = nearest_digit(b, ir_fmul_k(b, under.rough_rsq, 0x1p26), 1);
    ir_value error = ir_stof(b, IR_F32, multiword_top(rsq_remainder(b, root, x.magnitude)));
    ir_value correction = ir_fmul(b, error, ir_fmul_k(b, under.rough_rsq, 0x1p-23));
    root = multiword_add(b, root, nearest_digit(b, correction, 1));
    x.magnitude = with_sticky_bit(b, root, rsq_remainder(b, root, x.magnitude));
    x.exponent = ir_sub(b, ir_u32(b, (uint32_t)-26), x.exponent);
    return round_and_pack(b, format, x);
}

ir_value soft_resize(ir *b, ir_type type, ir_value x)
{
    number exact = unpack(b, format_for(ir_type_of(b, x), false), x);
    return round_and_pack(b, format_for(type, false), pad(b, exact, ir_is_long(type) ? 2 : 0));
}

ir_value soft_from_integer(ir *b, ir_type type, ir_value word, bool is_signed)
{
    ir_value zero = ir_u32(b, 0), sign = is_signed ? ir_sshr_k(b, word, 31) : zero;
    multiword magnitude = multiword_negate_if(b, sign, multiword_of(b, word));
    number exact = {sign, zero, magnitude, ir_bool(b, false)};
    return round_and_pack(b, format_for(type, false), pad(b, exact, 2));
}

ir_value soft_to_integer(ir *b, ir_value value)
{
    number x = unpack(b, format_of(b, value), value);
    ir_value fraction_bits = ir_umin_k(b, ir_sub(b, ir_u32(b, 0), x.exponent), 63);
    multiword whole = multiword_resize(b, multiword_shr(b, x.magnitude, fraction_bits, false), 1);
    return multiword_negate_if(b, ir_sshr_k(b, x.sign, 31), whole).words[0];
}
