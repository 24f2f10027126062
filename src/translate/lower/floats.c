/* IL's basic arithmetic. By default each operation is the device's own. In exact mode denormals
 * are flushed by hand, every NaN becomes the Radeon's, and what Vulkan may round loosely is
 * left to passes/arithmetic.c. */
#include "translate/lower/floats.h"

#include "translate/emulate/emulate.h"

#define EXPONENT_BITS 0x7f800000U

static ir_value flush_word(ir *b, ir_value word)
{
    ir_value tiny = ir_eq_k(b, ir_and_k(b, word, EXPONENT_BITS), 0);
    return ir_select(b, tiny, ir_and_k(b, word, SIGN_BIT), word);
}

ir_value float_operand(lowering *l, ir_value word)
{
    ir *b = l->ir;
    ir_value value = ir_as_float(b, word);
    if (!l->variant->exact || b->nodes.items[value].flushed)
        return value;
    return ir_mark_flushed(b, ir_as_float(b, flush_word(b, word)));
}

ir_value float_result(lowering *l, ir_value value)
{
    ir *b = l->ir;
    if (!l->variant->exact)
        return value;
    if (ir_type_of(b, value) == IR_F64)
        return with_default_nan(b, value, ir_bitcast(b, IR_U64, value));
    return with_default_nan(b, value, flush_word(b, ir_as_word(b, value)));
}

ir_value narrow_to_float(lowering *l, ir_value value)
{
    return l->variant->exact ? exact_narrowing(l->ir, value) : ir_fresize(l->ir, IR_F32, value);
}

ir_value float_add(lowering *l, ir_value x, ir_value y)
{
    return float_result(l, ir_fadd(l->ir, x, y));
}

ir_value float_sub(lowering *l, ir_value x, ir_value y)
{
    return float_result(l, ir_fsub(l->ir, x, y));
}

ir_value float_mul(lowering *l, ir_value x, ir_value y)
{
    ir *b = l->ir;
    return l->variant->exact ? ir_mark_flushed(b, ir_exact_mul(b, x, y)) : ir_fmul(b, x, y);
}

static bool is_constant_zero(const ir *b, ir_value value)
{
    return ir_equals(b, value, 0) || ir_equals(b, value, SIGN_BIT);
}

ir_value float_legacy_mul(lowering *l, ir_value x, ir_value y)
{
    ir *b = l->ir;
    if (!l->variant->exact)
        return ir_legacy_mul(b, x, y);
    /* A driver that folded this itself might go on to drop the zero from a sum. */
    if (is_constant_zero(b, x) || is_constant_zero(b, y))
        return ir_f32(b, 0);
    ir_value product = float_mul(l, x, y), zero = ir_feq_k(b, x, 0);
    zero = ir_either(b, zero, ir_feq_k(b, y, 0));
    return ir_mark_flushed(
        b, ir_as_float(b, ir_select(b, zero, ir_u32(b, 0), ir_as_word(b, product))));
}

ir_value float_mad(lowering *l, ir_value x, ir_value y, ir_value z, bool ieee)
{
    if (l->variant->exact)
        return float_add(l, ieee ? float_mul(l, x, y) : float_legacy_mul(l, x, y), z);
    return ieee ? ir_fma(l->ir, x, y, z) : ir_legacy_mad(l->ir, x, y, z);
}

ir_value float_fma(lowering *l, ir_value x, ir_value y, ir_value z)
{
    ir *b = l->ir;
    return l->variant->exact ? ir_mark_flushed(b, ir_exact_fma(b, x, y, z)) : ir_fused(b, x, y, z);
}

/* Returns 0 unless `value` is a constant power of two with a normal reciprocal. */
static ir_value exact_reciprocal(ir *b, ir_value value)
{
    uint32_t bits = ir_is_constant(b, value) ? (uint32_t)ir_constant_bits(b, value) : 0;
    uint32_t exponent = bits >> 23 & 255;
    if (bits << 9 || exponent < 1 || exponent > 253)
        return 0;
    return ir_constant(b, IR_F32, (bits & SIGN_BIT) | (254 - exponent) << 23);
}

/* Kernels truncate quotients into indices, so a whole one must be exact. Vulkan allows 2.5 ulp. */
ir_value float_div(lowering *l, ir_value x, ir_value y)
{
    ir *b = l->ir;
    ir_value reciprocal = exact_reciprocal(b, y);
    if (reciprocal)
        return float_mul(l, x, reciprocal);
    return l->variant->exact ? ir_mark_flushed(b, ir_exact_div(b, x, y)) : ir_quotient(b, x, y);
}

ir_value float_rcp(lowering *l, ir_value x)
{
    ir_value one = ir_f32(l->ir, 1);
    return l->variant->exact ? float_div(l, one, x) : ir_fdiv(l->ir, one, x);
}

ir_value float_sqrt(lowering *l, ir_value x)
{
    ir *b = l->ir;
    return l->variant->exact ? ir_mark_flushed(b, ir_exact_sqrt(b, x)) : ir_sqrt(b, x);
}

ir_value float_rsq(lowering *l, ir_value x)
{
    ir *b = l->ir;
    return l->variant->exact ? ir_mark_flushed(b, ir_exact_rsq(b, x)) : ir_rsq(b, x);
}

ir_value float_sign(lowering *l, ir_value x)
{
    ir *b = l->ir;
    ir_value magnitude = ir_select(b, ir_feq_k(b, x, 0), ir_f32(b, 0), ir_f32(b, 1));
    return ir_mark_flushed(b, ir_select(b, ir_flt_k(b, x, 0), ir_f32(b, -1), magnitude));
}

ir_value float_saturate(lowering *l, ir_value x)
{
    ir *b = l->ir;
    ir_value positive = ir_flt(b, ir_f32(b, 0), x);
    return ir_as_float(b, ir_or_zero(b, positive, ir_as_word(b, ir_fmin_k(b, x, 1))));
}

/* SPIR-V leaves a conversion out of range undefined. */
ir_value float_to_integer(lowering *l, ir_value x, bool is_signed)
{
    ir *b = l->ir;
    double limit = is_signed ? 0x1p31 : 0x1p32, below_limit = limit - limit * 0x1p-24;
    ir_value inside = ir_fmin_k(b, ir_fmax_k(b, x, is_signed ? -limit : 0), below_limit);
    ir_value word = is_signed
                        ? ir_or_zero(b, ir_not(b, ir_is_nan(b, x)), ir_ftos(b, IR_U32, inside))
                        : ir_ftou(b, IR_U32, inside);
    return ir_select(b, ir_fge_k(b, x, limit), ir_u32(b, (uint32_t)(limit - 1)), word);
}

ir_value float_extreme(lowering *l, ir_value x, ir_value y, bool larger)
{
    return float_result(l, larger ? ir_maximum(l->ir, x, y) : ir_minimum(l->ir, x, y));
}

ir_value float_fraction(lowering *l, ir_value x)
{
    ir *b = l->ir;
    ir_type type = ir_type_of(b, x);
    ir_value fraction = float_sub(l, x, ir_floor(b, x));
    ir_value below_one = ir_float(b, type, 1 - (type == IR_F64 ? 0x1p-53 : 0x1p-24));
    return float_result(l, ir_select(b, ir_fge_k(b, fraction, 1), below_one, fraction));
}

ir_value float_compare(lowering *l, il_relation relation, ir_value x, ir_value y)
{
    ir *b = l->ir;
    switch (relation) {
    case IL_RELATION_EQ: return ir_feq(b, x, y);
    case IL_RELATION_NE: return ir_not(b, ir_feq(b, x, y));
    case IL_RELATION_LT: return ir_flt(b, x, y);
    case IL_RELATION_LE: return ir_fge(b, y, x);
    case IL_RELATION_GT: return ir_flt(b, y, x);
    default: return ir_fge(b, x, y);
    }
}

ir_value apply_zero_rule(lowering *l, ir_value operand, ir_value value, ir_value largest)
{
    ir *b = l->ir;
    il_zero_rule rule = l->instruction->zero_rule;
    if (rule == IL_ZERO_GIVES_INFINITY)
        return value;
    ir_value substitute =
        rule == IL_ZERO_GIVES_ZERO ? ir_float(b, ir_type_of(b, value), 0) : largest;
    return ir_unless_zero(b, value, substitute, operand);
}
