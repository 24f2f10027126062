/* Old lavapipe counts the iterations of all loops in one variable, over which LLVM's analysis of
 * induction variables takes cubic time: 100 seconds for 200 loops in a row. Putting every few in a
 * loop that runs once cuts the chain. LLVM keeps that loop only if it cannot bound its exit's
 * condition, and that may differ between threads. */
#include "translate/passes/passes.h"

enum {
    LONGEST_CHAIN = 4
};

const ir *separate_loops_pass(const ir *from, pass_context *context)
{
    (void)context;
    ir_structure structure = ir_find_structure(from);
    uint32_t *inner_loops = ARENA_NEW(from->memory, uint32_t, from->nodes.count);
    bool *wrapped = ir_new_set(from);
    ir_rewriter r = {.from = from};
    for (ir_walk at = {0}; ir_step(from, &at);) {
        if (at.node->op == IR_LOOP &&
            ++inner_loops[structure.loops[at.value]] % LONGEST_CHAIN == 0) {
            wrapped[at.value] = true;
            ir_copy(ir_advance(&r, at.value));
            ir_copy(&r);
        } else if (at.node->op == IR_END_LOOP && wrapped[structure.parents[at.value]]) {
            ir_copy(ir_advance(&r, at.value));
            ir_value unknown = ir_parameter(r.to, PARAMETER_OPAQUE, 0, 0);
            ir_break_if(r.to,
                        ir_ult_k(r.to, ir_add(r.to, ir_local_index(r.to), unknown), INT32_MAX));
            ir_end_loop(r.to);
        }
    }
    return ir_end_rewrite(&r);
}
