/* SPIR-V has no rotate and no funnel shift, but Mesa makes one instruction of certain spellings.
 * Its patterns want the same unknown count in both shifts, so the count must not fold. */
#include "translate/passes/passes.h"

static bool has_instruction(const ir *from, const ir_node *node, const device_tuning *tuning)
{
    if (node->op != IR_FUNNEL_SHIFT || ir_equals(from, node->arguments[2], 0))
        return false;
    return node->arguments[0] == node->arguments[1] ? tuning->native_rotate
                                                    : tuning->native_funnel_shift;
}

/* The driver drops the masks of both shifts, and so would tell a masked count from itself. */
static ir_value unfoldable_count(ir *b, ir_value count)
{
    ir_node node = *ir_node_at(b, count);
    if (node.op == IR_AND && ir_equals(b, node.arguments[1], 31))
        node = *ir_node_at(b, count = node.arguments[0]);
    if (node.op == IR_CONSTANT)
        return ir_opaque(b, count);
    if (node.op == IR_SUB && ir_is_constant(b, node.arguments[0]))
        return ir_sub(b, ir_opaque(b, node.arguments[0]), node.arguments[1]);
    return count;
}

static void spell(ir_rewriter *r)
{
    ir *b = r->to;
    ir_value high = r->node.arguments[0], low = r->node.arguments[1];
    ir_value count = unfoldable_count(b, r->node.arguments[2]);
    /* The other pattern tests the count for zero, so there the mask has to stay. */
    if (high != low)
        count = ir_opaque(b, r->node.arguments[2]);
    ir_value rest = ir_and_k(b, ir_sub(b, ir_u32(b, 32), count), 31);
    ir_value both = ir_or(b, ir_shl(b, high, rest), ir_ushr(b, low, ir_and_k(b, count, 31)));
    ir_replace(r, high == low ? both : ir_select(b, ir_eq_k(b, count, 0), low, both));
}

const ir *rotates_pass(const ir *from, pass_context *context)
{
    ir_rewriter r = {.from = from};
    for (ir_walk at = {0}; ir_step(from, &at);)
        if (has_instruction(from, at.node, &context->device->tuning))
            spell(ir_advance(&r, at.value));
    return ir_end_rewrite(&r);
}
