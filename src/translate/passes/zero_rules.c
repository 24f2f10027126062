/* Spells out IL's rules for zero operands: in the legacy products that are left, and in _zeroop. */
#include "translate/passes/passes.h"

static ir_value spell_product(ir *b, const device_profile *device, const ir_node *node)
{
    ir_note(b, NOTE_LITERAL_PRODUCT);
    ir_value x = node->arguments[0], y = node->arguments[1], z = node->arguments[2];
    ir_value zero = ir_f32(b, 0), x_is_zero = ir_feq(b, x, zero);
    ir_value has_zero = ir_either(b, x_is_zero, ir_feq(b, y, zero));
    if (!z)
        return ir_select(b, has_zero, zero, ir_fmul(b, x, y));
    ir_value sum = ir_fadd(b, z, device->quirks.folds_zeros ? ir_opaque(b, zero) : zero);
    return ir_select(b, has_zero, sum, ir_fma(b, x, y, z));
}

static ir_value zero_if_zero(ir *b, ir_value value, ir_value other)
{
    return ir_select(b, ir_feq_k(b, other, 0), ir_f32(b, 0), value);
}

/* Mesa makes one instruction of this, if it may ignore the signs of zeros. Where it knows both
 * factors to be finite it multiplies as IEEE does, which may give -0. Adding +0 mends that, so the
 * zero is hidden from it. */
static ir_value spell_native_product(ir *b, const ir_node *node, bool tested)
{
    ir_value x = node->arguments[0], y = node->arguments[1], z = node->arguments[2];
    ir_value zero = ir_opaque(b, ir_f32(b, 0));
    ir_value result = ir_fma_nsz(b, zero_if_zero(b, x, y), zero_if_zero(b, y, x), z ? z : zero);
    return tested ? ir_fadd(b, result, zero) : result;
}

const ir *zero_rules_pass(const ir *from, pass_context *context)
{
    bool native = context->device->tuning.native_products;
    const bool *tested = native ? find_tested_values(from) : NULL;
    ir_rewriter r = {.from = from};
    for (ir_walk at = {0}; ir_step(from, &at);) {
        ir_op op = at.node->op;
        if (op != IR_LEGACY_MUL && op != IR_LEGACY_MAD && op != IR_UNLESS_ZERO)
            continue;
        const ir_value *in = ir_advance(&r, at.value)->node.arguments;
        if (op == IR_UNLESS_ZERO)
            ir_replace(&r, ir_select(r.to, ir_feq_k(r.to, in[2], 0), in[1], in[0]));
        else if (native)
            ir_replace(&r, spell_native_product(r.to, &r.node, tested[at.value]));
        else
            ir_replace(&r, spell_product(r.to, context->device, &r.node));
    }
    return ir_end_rewrite(&r);
}
