/* An access to four dwords may start at any dword, and so is made and checked one dword at a time.
 * Where its index is a multiple of four, it becomes one access to 16 bytes. */
#include "translate/passes/passes.h"

static bool is_aligned_vector(const ir *from, const ir_node *node, const il_program *program)
{
    ir_access access = ir_access_of(node);
    if (!ir_accesses_memory(node) || access.unit != 4 || access.components == 1 ||
        ir_node_at(from, node->arguments[0])->low_zeros < 2)
        return false;
    if (access.space == IR_SPACE_BINDING)
        return true;
    il_region region = accessed_region(program, access);
    return region.offset % 16 == 0 && region.size % 16 == 0;
}

static void widen_unit(ir_rewriter *r)
{
    ir_access access = ir_access_of(&r->node);
    access.unit = 16;
    r->node.detail = access.packed;
    r->node.arguments[0] = ir_udiv_k(r->to, r->node.arguments[0], 4);
    ir_copy(r);
}

const ir *vectorize_pass(const ir *from, pass_context *context)
{
    ir_rewriter r = {.from = from};
    for (ir_walk at = {0}; ir_step(from, &at);)
        if (is_aligned_vector(from, at.node, context->program))
            widen_unit(ir_advance(&r, at.value));
    return ir_end_rewrite(&r);
}
