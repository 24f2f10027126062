/* Old lavapipe takes a memory barrier for a control barrier, and ends a group as soon as one vector
 * of its threads has ended. So threads that pass more fences than the others never finish. A fence
 * in a loop therefore becomes a real barrier, to which later passes bring the whole group. */
#include "translate/passes/passes.h"

const ir *loop_fences_pass(const ir *from, pass_context *context)
{
    (void)context;
    ir_rewriter r = {.from = from};
    for (ir_walk at = {0}; ir_step(from, &at);)
        if (at.node->op == IR_FENCE && at.node->loop_depth)
            ir_barrier(ir_advance(&r, at.value)->to, at.node->detail);
    return ir_end_rewrite(&r);
}
