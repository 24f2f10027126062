/* Spells the arithmetic for which IL asks more than Vulkan promises, as cheaply as this device
 * allows. */
#include "translate/ir/fused.h"
#include "translate/passes/passes.h"

static ir_value expand_fused(ir *b, const device_facts *facts, ir_value x, ir_value y, ir_value z)
{
    if (ir_type_of(b, x) == IR_F64)
        return facts->fuses64 ? ir_fma(b, x, y, z) : emulate_double_fma(b, x, y, z);
    return facts->fuses32 ? ir_fma(b, x, y, z)
                          : ir_fresize(b, IR_F32, widened_float_fma(b, x, y, z));
}

/* Vulkan allows a quotient an error of 2.5 ulp. */
static ir_value expand_quotient(ir *b, const device_facts *facts, ir_value x, ir_value y)
{
    if (facts->rounds_quotients)
        return ir_fdiv(b, x, y);
    if (!facts->fuses32) {
        ir_value wide = ir_fresize(b, IR_F64, x);
        return ir_fresize(b, IR_F32, ir_fdiv(b, wide, ir_fresize(b, IR_F64, y)));
    }
    /* A GPU divides by a reciprocal, which must not be too small to hold. */
    ir_value scale =
        ir_select(b, ir_fge_k(b, ir_fabs(b, y), 0x1p126), ir_f32(b, 0.25), ir_f32(b, 1));
    x = ir_fmul(b, x, scale);
    y = ir_fmul(b, y, scale);
    ir_value quotient = ir_fdiv(b, x, y);
    /* One Newton step. It yields NaN around zeros and infinities, which were right already. */
    ir_value remainder = ir_fma(b, ir_fneg(b, quotient), y, x);
    ir_value better = ir_fma(b, remainder, ir_fdiv(b, ir_f32(b, 1), y), quotient);
    return ir_select(b, ir_fdiffer(b, better, quotient), better, quotient);
}

static ir_value expand_extreme(ir *b, bool orders_zeros, bool larger, ir_value x, ir_value y)
{
    ir_value value = larger ? ir_fmax(b, x, y) : ir_fmin(b, x, y);
    if (orders_zeros)
        return value;
    ir_type type = ir_type_of(b, x), integer = type == IR_F64 ? IR_U64 : IR_U32;
    ir_value first = ir_bitcast(b, integer, x), second = ir_bitcast(b, integer, y);
    ir_value tie = larger ? ir_and(b, first, second) : ir_or(b, first, second);
    return ir_bitcast(b, type, ir_select(b, ir_feq(b, x, y), tie, ir_bitcast(b, integer, value)));
}

static ir_value expand_funnel_shift(ir *b, bool wide, ir_value high, ir_value low, ir_value shift)
{
    if (wide && !ir_is_constant(b, shift)) {
        ir_value pair = ir_join(b, IR_U64, low, high);
        return ir_part(b, ir_ushr(b, pair, ir_resize(b, IR_U64, shift)), 0);
    }
    ir_value kept = ir_ushr(b, low, shift);
    if (ir_equals(b, shift, 0))
        return kept;
    if (high == low || ir_is_constant(b, shift))
        return ir_or(b, kept, ir_shl(b, high, ir_and_k(b, ir_sub(b, ir_u32(b, 0), shift), 31)));
    ir_value doubled = ir_shl_k(b, high, 1);
    return ir_or(b, kept, ir_shl(b, doubled, ir_xor_k(b, shift, 31)));
}

static ir_value log2_of_scaled(ir *b, ir_value x)
{
    ir_value tiny = ir_flt_k(b, x, 0x1p-126);
    ir_value scaled = ir_log2(b, ir_select(b, tiny, ir_fmul_k(b, x, 0x1p32), x));
    return ir_select(b, tiny, ir_fsub_k(b, scaled, 32), scaled);
}

static ir_value long_division(ir *b, ir_op op, ir_value remainder, ir_value divisor)
{
    ir_value quotient = ir_constant(b, IR_U64, 0);
    for (unsigned bit = 64; bit-- > 0;) {
        ir_value too_small = ir_ult(b, ir_ushr_k(b, remainder, bit), divisor);
        remainder =
            ir_select(b, too_small, remainder, ir_sub(b, remainder, ir_shl_k(b, divisor, bit)));
        quotient = ir_select(b, too_small, quotient, ir_or_k(b, quotient, (uint64_t)1 << bit));
    }
    return op == IR_UDIV ? quotient : remainder;
}

static bool needs_spelling(const ir *from, const ir_node *node, const void *context)
{
    (void)from;
    const device_quirks *quirks = &((const pass_context *)context)->device->quirks;
    switch (node->op) {
    case IR_FUSED:
    case IR_QUOTIENT:
    case IR_MINIMUM:
    case IR_MAXIMUM:
    case IR_FUNNEL_SHIFT: return true;
    case IR_LOG2: return quirks->misreads_denormals_in_log2;
    case IR_UDIV:
    case IR_UMOD: return node->type == IR_U64 && quirks->crashes_on_long_division;
    default: return false;
    }
}

static ir_value spelling(ir *b, const ir_node *node, const pass_context *context)
{
    const device_facts *facts = &context->device->facts;
    ir_value x = node->arguments[0], y = node->arguments[1], z = node->arguments[2];
    switch (node->op) {
    case IR_FUSED: return expand_fused(b, facts, x, y, z);
    case IR_QUOTIENT: return expand_quotient(b, facts, x, y);
    case IR_MINIMUM:
    case IR_MAXIMUM:
        return expand_extreme(b, facts->orders_zeros && !context->variant->exact,
                              node->op == IR_MAXIMUM, x, y);
    case IR_FUNNEL_SHIFT:
        return expand_funnel_shift(b, context->device->tuning.wide_funnel_shift, x, y, z);
    case IR_LOG2: return log2_of_scaled(b, x);
    default: return long_division(b, node->op, x, y);
    }
}

static void spell(ir_rewriter *r, const void *context)
{
    ir_replace(r, spelling(r->to, &r->node, context));
}

const ir *arithmetic_pass(const ir *from, pass_context *context)
{
    return ir_rewrite_matches(from, needs_spelling, spell, context);
}
