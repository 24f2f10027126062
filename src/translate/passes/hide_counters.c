/* Mesa unrolls a loop whose iterations it can count, and where the loop has several exits it may
 * count wrongly. Such a loop's variables start from values that it cannot know. */
#include "translate/passes/passes.h"

static void hide_starts(ir_rewriter *r)
{
    for (ir_value phi = r->position + 1; ir_node_at(r->from, phi)->op == IR_PHI; phi++) {
        const ir_node *node = ir_node_at(r->from, phi);
        if (r->from->live[phi] && ir_is_number(node->type))
            ir_set(r->to, node->detail, ir_opaque(r->to, ir_get(r->to, node->detail)));
    }
    ir_copy(r);
}

const ir *hide_counters_pass(const ir *from, pass_context *context)
{
    (void)context;
    ir_structure structure = ir_find_structure(from);
    const uint8_t *constness = ir_find_constness(from);
    bool *has_exit = ir_new_set(from), *has_several = ir_new_set(from);
    for (ir_value value = 1; value < from->nodes.count; value++) {
        const ir_node *around = ir_node_at(from, structure.parents[value]);
        if (ir_node_at(from, value)->op != IR_BREAK ||
            (around->op == IR_IF && !constness[around->arguments[0]]))
            continue;
        has_several[structure.loops[value]] = has_exit[structure.loops[value]];
        has_exit[structure.loops[value]] = true;
    }
    ir_rewriter r = {.from = from};
    for (ir_walk at = {0}; ir_step(from, &at);)
        if (has_several[at.value])
            hide_starts(ir_advance(&r, at.value));
    return ir_end_rewrite(&r);
}
