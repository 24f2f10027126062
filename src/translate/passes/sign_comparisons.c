/* Where the signs of its operands settle a comparison, NVIDIA's driver forgets that a NaN would
 * not. Such a comparison tests for NaN itself. */
#include "translate/passes/passes.h"

static bool is_never_negative(const ir *b, ir_value value)
{
    const ir_node *node = ir_node_at(b, value);
    if (node->op == IR_CONSTANT)
        return !(node->arguments[node->type == IR_F64] & SIGN_BIT);
    return node->op == IR_FABS || node->sign != IR_ANY_SIGN;
}

static bool is_never_positive(const ir *b, ir_value value)
{
    const ir_node *node = ir_node_at(b, value);
    if (node->op == IR_CONSTANT)
        return !is_never_negative(b, value) || ir_equals(b, value, 0);
    return node->op == IR_FNEG && is_never_negative(b, node->arguments[0]);
}

static bool is_settled_by_signs(const ir *from, const ir_node *node)
{
    unsigned low = node->op == IR_FGE;
    return (node->op == IR_FLT || node->op == IR_FGE) &&
           is_never_positive(from, node->arguments[low]) &&
           is_never_negative(from, node->arguments[1 - low]);
}

const ir *sign_comparisons_pass(const ir *from, pass_context *context)
{
    (void)context;
    ir_rewriter r = {.from = from};
    for (ir_walk at = {0}; ir_step(from, &at);) {
        if (!is_settled_by_signs(from, at.node))
            continue;
        ir_value holds = ir_copy(ir_advance(&r, at.value));
        for (unsigned i = 0; i < 2; i++)
            holds = ir_both(r.to, holds, ir_not(r.to, ir_is_nan(r.to, r.node.arguments[i])));
        ir_replace(&r, holds);
    }
    return ir_end_rewrite(&r);
}
