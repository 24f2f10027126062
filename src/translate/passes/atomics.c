/* The atomics that SPIR-V lacks become loops of compare-exchange. */
#include "translate/passes/passes.h"

static ir_vector compute_update(ir *b, ir_vector words, void *context)
{
    const ir_node *node = context;
    ir_value old = words.components[0], x = node->arguments[2];
    switch (ir_access_of(node).atomic) {
    case IR_ATOMIC_REVERSE_SUB: return (ir_vector){{ir_sub(b, x, old)}};
    case IR_ATOMIC_INCREMENT: {
        ir_value below = ir_ult(b, old, x);
        return (ir_vector){{ir_or_zero(b, below, ir_add_k(b, old, 1))}};
    }
    case IR_ATOMIC_DECREMENT: return (ir_vector){{ir_umin(b, ir_sub_k(b, old, 1), x)}};
    default:
        return (ir_vector){
            {ir_or(b, ir_and(b, old, ir_xor_k(b, x, UINT32_MAX)), node->arguments[3])}};
    }
}

const ir *atomics_pass(const ir *from, pass_context *context)
{
    (void)context;
    ir_rewriter r = {.from = from};
    for (ir_walk at = {0}; ir_step(from, &at);) {
        if (at.node->op != IR_ATOMIC || ir_access_of(at.node).atomic <= IR_ATOMIC_COMPARE_EXCHANGE)
            continue;
        ir_advance(&r, at.value);
        ir_vector old = ir_update_by_loop(r.to, ir_place_of(&r.node), compute_update, &r.node);
        ir_replace(&r, old.components[0]);
    }
    return ir_end_rewrite(&r);
}
