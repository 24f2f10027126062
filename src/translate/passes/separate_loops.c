/* On old lavapipe, LLVM's analysis of induction variables takes cubic time over loops that follow
 * each other: 8 seconds for 40. Putting every few in a loop that runs once makes that about ten
 * times shorter, though not linear. It was seen to help only while those loops share one exit
 * condition. */
#include "translate/passes/passes.h"

enum {
    LONGEST_CHAIN = 6
};

const ir *separate_loops_pass(const ir *from, pass_context *context)
{
    (void)context;
    ir_structure structure = ir_find_structure(from);
    uint32_t *inner_loops = ARENA_NEW(from->memory, uint32_t, from->nodes.count);
    bool *wrapped = ir_new_set(from);
    for (ir_value value = 1; value < from->nodes.count; value++)
        wrapped[value] = ir_node_at(from, value)->op == IR_LOOP &&
                         ++inner_loops[structure.loops[value]] % LONGEST_CHAIN == 0;
    if (!memchr(wrapped, true, from->nodes.count))
        return from;

    ir_rewriter r = ir_begin_rewrite(from);
    while (ir_next(&r)) {
        ir_copy(&r);
        if (wrapped[r.position])
            ir_copy(&r);
        if (r.node.op == IR_END_LOOP && wrapped[structure.parents[r.position]]) {
            ir_break_if(r.to, ir_not(r.to, ir_opaque_false(r.to, 1)));
            ir_end_loop(r.to);
        }
    }
    return r.to;
}
