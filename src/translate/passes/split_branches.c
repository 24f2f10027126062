/* SwiftShader searches a loop for its back edge along every path, and the paths double at each IF
 * that has two arms. In a loop, the second arm becomes an IF of its own. */
#include "translate/passes/passes.h"

const ir *split_branches_pass(const ir *from, pass_context *context)
{
    (void)context;
    ir_structure structure = ir_find_structure(from);
    ir_rewriter r = {.from = from};
    for (ir_walk at = {0}; ir_step(from, &at);) {
        if (at.node->op != IR_ELSE || !structure.loops[at.value] || ir_is_empty_arm(from, at.value))
            continue;
        ir_value condition = ir_node_at(from, structure.parents[at.value])->arguments[0];
        ir_advance(&r, at.value);
        ir_end_if(r.to);
        ir_if(r.to, ir_not(r.to, r.map[condition]));
    }
    return ir_end_rewrite(&r);
}
