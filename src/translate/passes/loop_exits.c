/* Old lavapipe runs each iteration for all threads of a vector, and keeps only loop-carried
 * variables from changing in those that have left. A value that is computed in the loop and used
 * after it is therefore overwritten.
 *
 * A second exit at the head, which is never taken, makes every such value a variable. */
#include "translate/passes/passes.h"

static bool is_divergent_loop(const ir *from, const ir_node *node, const void *context)
{
    return node->op == IR_LOOP && ir_is_in_set(from, node, context);
}

static void add_exit(ir_rewriter *r, const void *context)
{
    (void)context;
    ir_value never = ir_opaque_false(r->to, r->position);
    ir_copy(r);
    ir_break_if(r->to, never);
}

const ir *loop_exits_pass(const ir *from, pass_context *context)
{
    (void)context;
    return ir_rewrite_matches(from, is_divergent_loop, add_exit, ir_find_divergent(from));
}
