/* SwiftShader searches a loop for its back edge along every path, and the paths double at each IF
 * that has two arms. In a loop, the second arm becomes an IF of its own. */
#include "translate/passes/passes.h"

const ir *split_branches_pass(const ir *from, pass_context *context)
{
    (void)context;
    ir_structure structure = ir_find_structure(from);
    bool *splits = ir_new_set(from), any = false;
    for (ir_value value = 1; value < from->nodes.count; value++) {
        splits[value] = ir_node_at(from, value)->op == IR_ELSE && structure.loops[value] &&
                        !ir_is_empty_arm(from, value);
        any |= splits[value];
    }
    if (!any)
        return from;
    ir_rewriter r = ir_begin_rewrite(from);
    while (ir_next(&r)) {
        if (splits[r.position]) {
            ir_value condition = ir_node_at(from, structure.parents[r.position])->arguments[0];
            ir_end_if(r.to);
            ir_if(r.to, ir_not(r.to, r.map[condition]));
        } else {
            ir_copy(&r);
        }
    }
    return r.to;
}
