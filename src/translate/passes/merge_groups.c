/* A GPU starts only so many groups a second, and runs a very small one with idle lanes. Where
 * threads do not cooperate, one workgroup therefore runs several of IL's groups. They are
 * neighbours along one axis, which each launch chooses. Later passes, and the runtime's boxes, see
 * only the workgroups. */
#include "translate/passes/passes.h"

enum {
    SHORT_KERNEL_THREADS = 256,
    /* In nodes. A longer kernel takes more time than its start, and with a small grid it would
     * suffer from being crowded onto fewer cores. */
    LONGEST_SHORT_KERNEL = 500,
};

/* A thread that waits for another group could starve it within one subgroup. */
static bool may_wait(const ir *b)
{
    for (ir_walk at = {0}; ir_step(b, &at);)
        if (at.node->loop_depth && ir_accesses_device(at.node) &&
            (at.node->op == IR_LOAD || at.node->op == IR_ATOMIC))
            return true;
    return false;
}

/* A power of two, so that the last workgroup's ids cannot wrap. */
static uint32_t choose_count(const ir *b, const pass_context *context)
{
    uint32_t threads = 0, count = 1;
    if (!b->op_counts[IR_LOOP] && b->live_count <= LONGEST_SHORT_KERNEL)
        threads = MIN(SHORT_KERNEL_THREADS, context->device->facts.max_group_threads);
    else if (context->variant->has_many_small_groups && !may_wait(b))
        threads = IL_WAVEFRONT_SIZE;
    if (context->device->tuning.most_merged_threads)
        threads = MIN(threads, context->device->tuning.most_merged_threads);
    while (2 * count * b->properties.threads <= threads)
        count *= 2;
    return count;
}

const ir *merge_groups_pass(const ir *from, pass_context *context)
{
    uint32_t count = choose_count(from, context), threads = from->properties.threads;
    if (count == 1 || threads_cooperate(from) || from->properties.serializes_groups)
        return from;
    ir_rewriter r = ir_begin_rewrite(from);
    ir *b = r.to;
    b->properties.threads *= count;
    ir_value member = ir_udiv_k(b, ir_local_index(b), threads), inside = ir_bool(b, true), ids[3];
    for (unsigned axis = 0; axis < 3; axis++) {
        ir_value merged = ir_parameter(b, PARAMETER_MERGED_GROUPS, 0, axis);
        ids[axis] = ir_mul(b, ir_group_id(b, axis), merged);
        ids[axis] = ir_add(b, ids[axis], ir_and(b, member, ir_sub_k(b, merged, 1)));
        ir_value end = ir_parameter(b, PARAMETER_GROUP_COUNT, 0, axis);
        inside = ir_both(b, inside, ir_ult(b, ids[axis], end));
    }
    ir_value index = ir_umod_k(b, ir_local_index(b), threads);
    ir_if(b, inside);
    while (ir_next(&r)) {
        /* So far a group's id has only been added to that of its box. */
        if (r.node.op == IR_GROUP_ID)
            ir_replace(&r, ids[r.node.detail]);
        else if (r.node.op == IR_PARAMETER &&
                 parameter_unpack(r.node.detail).kind == PARAMETER_FIRST_GROUP)
            ir_replace(&r, ir_u32(b, 0));
        else if (r.node.op == IR_LOCAL_INDEX)
            ir_replace(&r, index);
        else
            ir_copy(&r);
    }
    ir_end_if(b);
    return b;
}
