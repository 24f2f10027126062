/* Spells out IL's rules for zero operands: in the legacy products that are left, and in _zeroop. */
#include "translate/passes/passes.h"

static bool has_zero_rule(const ir *from, const ir_node *node, const void *context)
{
    (void)from, (void)context;
    return node->op == IR_LEGACY_MUL || node->op == IR_LEGACY_MAD || node->op == IR_UNLESS_ZERO;
}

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

static void spell(ir_rewriter *r, const void *context)
{
    const ir_value *arguments = r->node.arguments;
    if (r->node.op == IR_UNLESS_ZERO)
        ir_replace(r,
                   ir_select(r->to, ir_feq_k(r->to, arguments[2], 0), arguments[1], arguments[0]));
    else
        ir_replace(r, spell_product(r->to, context, &r->node));
}

const ir *zero_rules_pass(const ir *from, pass_context *context)
{
    return ir_rewrite_matches(from, has_zero_rule, spell, context->device);
}
