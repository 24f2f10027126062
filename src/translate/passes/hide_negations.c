/* NVIDIA's driver joins two signed minima, or maxima, into one instruction, and may lose the
 * negation of an operand. It also makes those of a comparison with its choice, and to count the
 * iterations of a loop. Old lavapipe forgets that negating -2^31 leaves it negative. So an operand
 * that may be a negation is hidden from the driver. */
#include "translate/passes/passes.h"

static bool may_be_negation(const ir *b, const ir_node *node)
{
    return node->op == IR_SUB || node->op == IR_MUL || node->op == IR_SHL || node->op == IR_XOR ||
           (node->op == IR_ADD && ir_node_at(b, node->arguments[0])->op == IR_XOR);
}

/* The conditions that alone decide a SELECT or an IF. */
static const bool *find_choosers(const ir *b)
{
    bool *chooses = ir_new_set(b);
    for (ir_value value = b->nodes.count - 1; value > 0; value--) {
        const ir_node *node = ir_node_at(b, value);
        if (node->op == IR_SELECT || node->op == IR_IF || (node->op == IR_NOT && chooses[value]))
            chooses[node->arguments[0]] |= b->live[value];
    }
    return chooses;
}

static bool must_hide(const ir *b, const ir_node *user, bool chooses, ir_value value)
{
    const ir_node *operand = ir_node_at(b, value);
    bool may_limit_loop =
        user->op == IR_SLT && operand->loop_depth < user->loop_depth && !ir_is_leaf(operand);
    bool may_be_chain =
        operand->op == user->op || (chooses && (operand->op == IR_SMIN || operand->op == IR_SMAX));
    return may_limit_loop || may_be_chain || may_be_negation(b, operand);
}

const ir *hide_negations_pass(const ir *from, pass_context *context)
{
    (void)context;
    const bool *chooses = find_choosers(from);
    ir_rewriter r = {.from = from};
    for (ir_walk at = {0}; ir_step(from, &at);) {
        if (at.node->op != IR_SLT && at.node->op != IR_SMIN && at.node->op != IR_SMAX)
            continue;
        unsigned hidden = 0;
        for (unsigned i = 0; i < 2; i++)
            hidden |= (unsigned)must_hide(from, at.node, chooses[at.value], at.node->arguments[i])
                      << i;
        if (hidden)
            hide_arguments(ir_advance(&r, at.value), hidden);
    }
    return ir_end_rewrite(&r);
}
