/* Where two values are compared both as signed and as unsigned numbers, NVIDIA's driver may let the
 * one comparison settle the other. The signed one gets an operand that it cannot recognise. */
#include "translate/passes/passes.h"

static bool is_also_unsigned(const ir *from, const ir_node *node, const void *context)
{
    (void)from;
    const bool *compared = context;
    return node->op == IR_SLT && compared[node->arguments[0]] && compared[node->arguments[1]];
}

static void hide(ir_rewriter *r, const void *context)
{
    (void)context;
    ir_value *operand = &r->node.arguments[ir_is_constant(r->to, r->node.arguments[1])];
    *operand = ir_opaque(r->to, *operand);
    ir_copy(r);
}

const ir *hide_signed_pass(const ir *from, pass_context *context)
{
    (void)context;
    bool *compared = ir_new_set(from);
    for (ir_value value = 1; value < from->nodes.count; value++) {
        const ir_node *node = ir_node_at(from, value);
        if (from->live[value] && node->op == IR_ULT)
            compared[node->arguments[0]] = compared[node->arguments[1]] = true;
    }
    return ir_rewrite_matches(from, is_also_unsigned, hide, compared);
}
