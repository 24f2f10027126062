/* A GPU's division and root of doubles each branch to a routine for rare operands, which keeps the
 * driver from interleaving them with other work. drcp, drsq and dsqrt may be off by an ulp, so here
 * they are a float's estimate and Newton's steps, with no branch. The exponent is handled in
 * integers, since conversions of doubles are slow. */
#include "translate/passes/passes.h"

/* Of a double's high word. */
#define EXPONENT_FIELD 0x7ff00000U
#define QUIET_NAN 0xfff80000U

enum {
    EXPONENT_SHIFT = 20,
    BIAS = 1023,
    FLOAT_BIAS = 127,
    FLOAT_SHIFT = 3, /* a float's fields lie this much higher */
    PRESCALE = 108,  /* the log2 of a square that makes every denormal normal */
};

/* An operand times 2^PRESCALE if it is small, or else divided by that: normal, if it was finite and
 * not zero. The product also makes a NaN quiet, so that the high word shows it. */
typedef struct scaled_double {
    ir_value is_small, scale, low, high;
} scaled_double;

static ir_value from_high_word(ir *b, ir_value high)
{
    return ir_join(b, IR_F64, ir_u32(b, 0), high);
}

static ir_value field_of(ir *b, int exponent)
{
    return ir_u32(b, (uint32_t)(BIAS + exponent) << EXPONENT_SHIFT);
}

/* `size` is the operand's high word, with or without its sign. */
static scaled_double prescale(ir *b, ir_value x, ir_value size)
{
    ir_value is_small = ir_slt(b, size, field_of(b, 0));
    ir_value scale =
        from_high_word(b, ir_select(b, is_small, field_of(b, PRESCALE), field_of(b, -PRESCALE)));
    x = ir_fmul(b, x, scale);
    ir_value low = ir_part(b, x, 0);
    return (scaled_double){is_small, scale, low, ir_part(b, x, 1)};
}

/* The bits of `high` that `mask` keeps, as a float from 0.5 up to 2. */
static ir_value narrow(ir *b, ir_value high, uint32_t mask, uint32_t float_field)
{
    ir_value kept = ir_and_k(b, ir_shl_k(b, high, FLOAT_SHIFT), mask << FLOAT_SHIFT);
    return ir_as_float(b, ir_or_k(b, kept, float_field << (EXPONENT_SHIFT + FLOAT_SHIFT)));
}

/* Keeps 21 bits of a positive, normal float, so the square is exact. */
static ir_value widen(ir *b, ir_value seed)
{
    ir_value high = ir_ushr_k(b, ir_as_word(b, seed), FLOAT_SHIFT);
    return from_high_word(b, ir_add_k(b, high, (BIAS - FLOAT_BIAS) << EXPONENT_SHIFT));
}

/* 1 - x * y */
static ir_value shortfall(ir *b, ir_value x, ir_value y)
{
    return ir_fused(b, ir_fneg(b, x), y, ir_float(b, IR_F64, 1));
}

static ir_value reciprocal(ir *b, ir_value x)
{
    const uint32_t fraction = (1U << EXPONENT_SHIFT) - 1;
    scaled_double s = prescale(b, x, ir_and_k(b, ir_part(b, x, 1), ~SIGN_BIT));
    ir_value high = ir_or(b, ir_and_k(b, s.high, fraction), field_of(b, 0));
    ir_value divisor = ir_join(b, IR_F64, s.low, high);
    ir_value y = widen(b, ir_fdiv(b, ir_f32(b, 1), narrow(b, s.high, fraction, FLOAT_BIAS)));
    ir_value error = shortfall(b, divisor, y);
    y = ir_fused(b, y, ir_fused(b, error, error, error), y);
    y = ir_fused(b, y, shortfall(b, divisor, y), y);

    ir_value field = ir_and_k(b, s.high, EXPONENT_FIELD);
    ir_value power = ir_sub(b, field_of(b, BIAS), ir_and_k(b, s.high, ~fraction));
    ir_value is_special = ir_either(b, ir_eq_k(b, field, 0), ir_eq_k(b, field, EXPONENT_FIELD));
    ir_value is_nan = ir_ult(b, ir_u32(b, EXPONENT_FIELD), ir_and_k(b, s.high, ~SIGN_BIT));
    ir_value special =
        ir_select(b, is_nan, ir_u32(b, QUIET_NAN), ir_xor_k(b, s.high, EXPONENT_FIELD));
    power = ir_select(b, is_special, special, power);
    return ir_fmul(b, ir_fmul(b, y, from_high_word(b, power)), s.scale);
}

/* An operand as radicand * 4^n, where the radicand is from 0.5 up to 2. */
typedef struct root_parts {
    ir_value radicand;
    ir_value inverse; /* of its root, within 0.6 ulp */
    ir_value field;   /* the high word of 2^n */
    ir_value high;    /* of the prescaled operand */
} root_parts;

static root_parts split_root(ir *b, ir_value x)
{
    const uint32_t kept = (2U << EXPONENT_SHIFT) - 1; /* with the exponent's lowest bit */
    scaled_double s = prescale(b, x, ir_part(b, x, 1));
    ir_value high = ir_or(b, ir_and_k(b, s.high, kept), field_of(b, -1));
    ir_value radicand = ir_join(b, IR_F64, s.low, high);
    ir_value y = widen(b, ir_rsq(b, narrow(b, s.high, kept, FLOAT_BIAS - 1)));
    /* (1 - e)^-1/2 is 1 + e / 2 + 3 e^2 / 8 + ..., and e is below 2^-18. */
    ir_value error = shortfall(b, radicand, ir_fmul(b, y, y));
    ir_value series = ir_fused(b, error, ir_float(b, IR_F64, 0.375), ir_float(b, IR_F64, 0.5));
    y = ir_fused(b, series, ir_fmul(b, y, error), y);

    ir_value halved = ir_and_k(b, ir_ushr_k(b, s.high, 1), (uint32_t)BIAS << EXPONENT_SHIFT);
    ir_value offset = ir_select(b, s.is_small, field_of(b, -BIAS / 2 - PRESCALE / 2),
                                field_of(b, -BIAS / 2 + PRESCALE / 2));
    return (root_parts){radicand, y, ir_add(b, halved, offset), s.high};
}

static ir_value is_zero(ir *b, ir_value high)
{
    return ir_eq_k(b, ir_and_k(b, high, ~SIGN_BIT), 0);
}

/* The factor that has `field` for a positive, finite operand, `limit` for a zero or infinity, and
 * is NaN for the rest. */
static ir_value final_factor(ir *b, ir_value high, ir_value field, ir_value limit)
{
    ir_value is_limit = ir_either(b, is_zero(b, high), ir_eq_k(b, high, EXPONENT_FIELD));
    field = ir_select(b, ir_ult_k(b, high, EXPONENT_FIELD), field, ir_u32(b, QUIET_NAN));
    return from_high_word(b, ir_select(b, is_limit, limit, field));
}

static ir_value inverse_root(ir *b, ir_value x)
{
    root_parts p = split_root(b, x);
    ir_value field = ir_sub(b, field_of(b, BIAS), p.field);
    return ir_fmul(b, p.inverse,
                   final_factor(b, p.high, field, ir_xor_k(b, p.high, EXPONENT_FIELD)));
}

static ir_value root(ir *b, ir_value x)
{
    root_parts p = split_root(b, x);
    ir_value y = ir_fmul(b, p.radicand, p.inverse);
    ir_value rest = ir_fused(b, ir_fneg(b, y), y, p.radicand);
    y = ir_fused(b, rest, ir_fmul_k(b, p.inverse, 0.5), y);
    return ir_fmul(b, y, final_factor(b, p.high, p.field, p.high));
}

static bool is_reciprocal(const ir_node *node)
{
    return node->op == IR_QUOTIENT && node->detail == IR_QUOTIENT_IS_RECIPROCAL;
}

static bool is_inverse_root(const ir *b, const ir_node *node)
{
    return is_reciprocal(node) && ir_node_at(b, node->arguments[1])->op == IR_ROOT;
}

static bool may_be_seeded(const ir *from, const ir_node *node, const void *context)
{
    (void)context;
    return node->op == IR_ROOT || is_reciprocal(node) ||
           (node->op == IR_UNLESS_ZERO &&
            is_inverse_root(from, ir_node_at(from, node->arguments[0])));
}

/* What is built twice is shared, and a root that only its reciprocal used is left dead. */
static void seed(ir_rewriter *r, const void *context)
{
    (void)context;
    ir *b = r->to;
    const ir_value *arguments = r->node.arguments;
    const ir_node *old = ir_original(r);
    if (old->op == IR_UNLESS_ZERO) {
        ir_value high = prescale(b, arguments[2], ir_part(b, arguments[2], 1)).high;
        ir_replace(r, ir_select(b, is_zero(b, high), arguments[1], arguments[0]));
    } else if (old->op == IR_ROOT) {
        ir_replace(r, root(b, arguments[0]));
    } else if (is_inverse_root(r->from, old)) {
        ir_value operand = ir_node_at(r->from, old->arguments[1])->arguments[0];
        ir_replace(r, inverse_root(b, r->map[operand]));
    } else {
        ir_replace(r, reciprocal(b, arguments[1]));
    }
}

const ir *seed_doubles_pass(const ir *from, pass_context *context)
{
    return ir_rewrite_matches(from, may_be_seeded, seed, context);
}
