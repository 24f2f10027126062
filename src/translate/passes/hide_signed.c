/* Where two values are compared both as signed and as unsigned numbers, NVIDIA's driver may let the
 * one comparison settle the other. The signed one gets an operand that it cannot recognise. */
#include "translate/passes/passes.h"

const ir *hide_signed_pass(const ir *from, pass_context *context)
{
    (void)context;
    bool *compared = ir_new_set(from);
    for (ir_walk at = {0}; ir_step(from, &at);)
        if (at.node->op == IR_ULT)
            compared[at.node->arguments[0]] = compared[at.node->arguments[1]] = true;
    ir_rewriter r = {.from = from};
    for (ir_walk at = {0}; ir_step(from, &at);) {
        const ir_value *in = at.node->arguments;
        if (at.node->op == IR_SLT && compared[in[0]] && compared[in[1]])
            hide_arguments(ir_advance(&r, at.value), 1U << ir_is_constant(from, in[1]));
    }
    return ir_end_rewrite(&r);
}
