/* Old lavapipe runs each iteration for all threads of a vector, and keeps only loop-carried
 * variables from changing in those that have left. A value that is computed in the loop and used
 * after it is therefore overwritten.
 *
 * A second exit at the head, which is never taken, makes every such value a variable. */
#include "translate/passes/passes.h"

const ir *loop_exits_pass(const ir *from, pass_context *context)
{
    (void)context;
    const bool *divergent = ir_find_divergent(from);
    ir_rewriter r = {.from = from};
    for (ir_walk at = {0}; ir_step(from, &at);) {
        if (at.node->op != IR_LOOP || !divergent[at.value])
            continue;
        ir_advance(&r, at.value);
        ir_value never = ir_opaque_false(r.to, at.value);
        ir_copy(&r);
        ir_break_if(r.to, never);
    }
    return ir_end_rewrite(&r);
}
