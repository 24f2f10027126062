/* Spells out IL's rules for zero operands: in the legacy products that are left, and in _zeroop. */
#include "translate/passes/passes.h"

typedef struct speller {
    const device_profile *device;
    const bool *tested; /* NULL unless products are native */
} speller;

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

static void spell(ir_rewriter *r, const void *context)
{
    const speller *s = context;
    const ir_value *arguments = r->node.arguments;
    if (r->node.op == IR_UNLESS_ZERO)
        ir_replace(r,
                   ir_select(r->to, ir_feq_k(r->to, arguments[2], 0), arguments[1], arguments[0]));
    else if (s->tested)
        ir_replace(r, spell_native_product(r->to, &r->node, s->tested[r->position]));
    else
        ir_replace(r, spell_product(r->to, s->device, &r->node));
}

const ir *zero_rules_pass(const ir *from, pass_context *context)
{
    const device_profile *device = context->device;
    speller s = {device, device->tuning.native_products ? find_tested_values(from) : NULL};
    return ir_rewrite_matches(from, has_zero_rule, spell, &s);
}
