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

static bool is_settled_by_signs(const ir *from, const ir_node *node, const void *context)
{
    (void)context;
    unsigned low = node->op == IR_FGE;
    return (node->op == IR_FLT || node->op == IR_FGE) &&
           is_never_positive(from, node->arguments[low]) &&
           is_never_negative(from, node->arguments[1 - low]);
}

static void exclude_nan(ir_rewriter *r, const void *context)
{
    (void)context;
    ir_copy(r);
    for (unsigned i = 0; i < 2; i++) {
        ir_value is_number = ir_not(r->to, ir_is_nan(r->to, r->node.arguments[i]));
        ir_replace(r, ir_both(r->to, r->map[r->position], is_number));
    }
}

const ir *sign_comparisons_pass(const ir *from, pass_context *context)
{
    return ir_rewrite_matches(from, is_settled_by_signs, exclude_nan, context);
}
