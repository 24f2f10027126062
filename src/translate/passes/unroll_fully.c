/* A loop that loads, and whose few iterations can be counted, becomes that many copies of its body.
 * Its counters are then constants, so a filter's coordinates need no conversions, and taps that
 * read the same texel share one load. */
#include "translate/passes/chunks.h"

enum {
    MAX_UNROLLED_NODES = 3000,
    MAX_KERNEL_NODES = 8000,
    MAX_DEPTH = 3,
};

bool may_unroll_fully(const chunkable_loop *loop)
{
    return loop && loop->exit_count == 1 && !loop->may_leave_early &&
           2 * loop->size <= MAX_UNROLLED_NODES;
}

/* The iterations that run to their ends, or 0 if they are too many or cannot be counted. What this
 * builds is left dead. */
static uint32_t count_iterations(ir_rewriter r, const chunkable_loop *loop, uint32_t room)
{
    ir_value *counters = read_counters(r, loop);
    for (uint32_t count = 0; count <= MIN(KERNEL_LONGEST_SHORT_LOOP, room / loop->size); count++) {
        ir_value exits = advance(r, loop, counters);
        if (!ir_equals(r.to, exits, false))
            return ir_equals(r.to, exits, true) ? count : 0;
    }
    return 0;
}

/* Copies the iteration that leaves, as far as its BREAK. */
static void copy_last_iteration(ir_rewriter r, loop_survey survey, const chunkable_loop *loop)
{
    ir_value exit = loop->exits[0].branch;
    while (ir_next(&r) && r.node.op != IR_BREAK)
        if (r.position < exit || survey.leaving[r.position])
            ir_copy(&r);
}

static const ir *unroll_innermost(const ir *from)
{
    loop_survey survey = survey_loops(from);
    const bool *none = ir_new_set(from);
    uint32_t size = from->live_count;
    ir_rewriter r = {.from = from};
    for (ir_walk at = {0}; ir_step(from, &at);) {
        const chunkable_loop *loop = survey.loops[at.value];
        if (!may_unroll_fully(loop))
            continue;
        ir_advance(&r, at.value);
        uint32_t count =
            count_iterations(r, loop, MIN(MAX_UNROLLED_NODES, MAX_KERNEL_NODES - size));
        if (!count) {
            ir_copy(&r);
            continue;
        }
        for (uint32_t i = 0; i < count; i++)
            copy_iteration(r, survey, loop, none, 0);
        copy_last_iteration(r, survey, loop);
        size += count * loop->size;
        r.position = loop->end;
    }
    return size > from->live_count ? ir_end_rewrite(&r) : from;
}

const ir *unroll_fully_pass(const ir *from, pass_context *context)
{
    for (unsigned depth = 0; depth < MAX_DEPTH; depth++) {
        if (!from->op_counts[IR_LOOP] || from->live_count >= MAX_KERNEL_NODES)
            break;
        const ir *unrolled = unroll_innermost(from);
        if (unrolled == from)
            break;
        /* The loops around those are now the innermost. */
        ir_finish((ir *)unrolled);
        from = straighten_pass(unrolled, context);
        ir_finish((ir *)from);
    }
    return from;
}
