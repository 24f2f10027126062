/* A GPU's root of a double branches to a routine for rare operands, which keeps the driver from
 * interleaving it with other work, and drsq would add a division. drsq and dsqrt may be off by an
 * ulp, so here they are a float's estimate and one step of third order, with no branch. */
#include "translate/passes/passes.h"

enum {
    EXPONENT_SHIFT = 20, /* in a double's high word */
    BIAS = 1023,
};

/* An operand as radicand / 4^n, where the radicand is within a float's range. It is zero, infinite,
 * negative or NaN if the operand is. */
typedef struct root_parts {
    ir_value radicand, rough; /* the second is a float */
    ir_value estimate;        /* of the inverse root, as a float */
    ir_value inverse;         /* the same within 0.51 ulp, as a double */
    ir_value power;           /* the high word of 2^n */
} root_parts;

static ir_value from_high_word(ir *b, ir_value high)
{
    return ir_join(b, IR_F64, ir_u32(b, 0), high);
}

static ir_value field(ir *b, uint32_t biased_exponent)
{
    return ir_u32(b, biased_exponent << EXPONENT_SHIFT);
}

/* Turns NaN into a small positive number, and keeps any double below 2^-7. As a float, the high
 * word of such a double is below 1, and that of a NaN is NaN. */
static ir_value without_nan(ir *b, ir_value x)
{
    ir_value high = ir_as_word(b, ir_fmin_k(b, ir_as_float(b, ir_part(b, x, 1)), 1));
    return ir_join(b, IR_F64, ir_part(b, x, 0), high);
}

static root_parts split_root(ir *b, ir_value x)
{
    ir_value even =
        ir_umin(b, ir_and(b, ir_part(b, x, 1), field(b, 2 * BIAS)), field(b, 2 * BIAS - 2));
    ir_value scale = ir_sub(b, field(b, 2 * BIAS - 1), even);
    root_parts p = {.radicand = ir_fmul(b, x, from_high_word(b, scale))};
    p.power = ir_add_k(b, ir_ushr_k(b, scale, 1), BIAS << (EXPONENT_SHIFT - 1));
    p.rough = ir_fresize(b, IR_F32, p.radicand);
    p.estimate = ir_rsq(b, p.rough);

    /* (1 - e)^-1/2 is 1 + e / 2 + 3 e^2 / 8 + ... The square is exact. An estimate of zero or
     * infinity is right already, and any small e keeps it. */
    ir_value y = ir_fresize(b, IR_F64, p.estimate), square = ir_fmul(b, y, y);
    ir_value error = ir_fused(b, ir_fneg(b, p.radicand), square, ir_float(b, IR_F64, 1));
    error = without_nan(b, error);
    ir_value series = ir_fused(b, error, ir_float(b, IR_F64, 0.375), ir_float(b, IR_F64, 0.5));
    p.inverse = ir_fused(b, series, ir_fmul(b, y, error), y);
    return p;
}

static ir_value inverse_root(ir *b, ir_value x)
{
    root_parts p = split_root(b, x);
    return ir_fmul(b, p.inverse, from_high_word(b, p.power));
}

/* One more step, on the exact remainder, nearly always rounds correctly. */
static ir_value root(ir *b, ir_value x)
{
    root_parts p = split_root(b, x);
    ir_value y = ir_fmul(b, p.radicand, p.inverse);
    ir_value rest = ir_fused(b, ir_fneg(b, y), y, p.radicand);
    y = ir_fused(b, rest, ir_fmul_k(b, p.inverse, 0.5), y);
    y = ir_fmul(b, y, from_high_word(b, ir_sub(b, field(b, 2 * BIAS), p.power)));
    ir_value is_own_root = ir_either(b, ir_feq_k(b, p.rough, 0), ir_feq_k(b, p.estimate, 0));
    return ir_select(b, is_own_root, p.radicand, y);
}

static bool is_inverse_root(const ir *b, const ir_node *node)
{
    return node->op == IR_QUOTIENT && node->detail == IR_QUOTIENT_IS_RECIPROCAL &&
           ir_node_at(b, node->arguments[1])->op == IR_ROOT;
}

/* What is built twice is shared, and a root that only its reciprocal used is left dead. */
const ir *seed_doubles_pass(const ir *from, pass_context *context)
{
    (void)context;
    ir_rewriter r = {.from = from};
    for (ir_walk at = {0}; ir_step(from, &at);) {
        const ir_value *in = at.node->arguments;
        if (at.node->op == IR_ROOT) {
            ir_advance(&r, at.value);
            ir_replace(&r, root(r.to, r.node.arguments[0]));
        } else if (is_inverse_root(from, at.node)) {
            ir_advance(&r, at.value);
            ir_replace(&r, inverse_root(r.to, r.map[ir_node_at(from, in[1])->arguments[0]]));
        } else if (at.node->op == IR_UNLESS_ZERO &&
                   is_inverse_root(from, ir_node_at(from, in[0]))) {
            ir_advance(&r, at.value);
            ir_value is_zero = ir_feq_k(r.to, split_root(r.to, r.node.arguments[2]).rough, 0);
            ir_replace(&r, ir_select(r.to, is_zero, r.node.arguments[1], r.node.arguments[0]));
        }
    }
    return ir_end_rewrite(&r);
}
