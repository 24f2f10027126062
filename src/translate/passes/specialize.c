/* A filter often takes its radius from a constant buffer. In a large launch such words are part of
 * the variant, and become constants here, so that unroll_fully can count the iterations. */
#include "translate/passes/chunks.h"

static const ir *substitute(const ir *from, kernel_loop_bounds words, const uint32_t *values)
{
    ir_rewriter r = ir_begin_rewrite(from);
    while (ir_next(&r)) {
        ir_copy(&r);
        for (unsigned i = 0; r.node.op == IR_PARAMETER && i < KERNEL_MAX_LOOP_BOUNDS; i++)
            if (words.parameters[i] && words.parameters[i] == r.node.detail)
                ir_replace(&r, ir_u32(r.to, values[i]));
    }
    return r.to;
}

const ir *specialize_pass(const ir *from, pass_context *context)
{
    return substitute(from, context->variant->known, context->variant->known_values);
}

/* The words on which the exits of short loops, and of the loops around those, depend. */
static kernel_loop_bounds find_deciding_words(const ir *b)
{
    const kernel_loop_bounds none = {0};
    loop_survey survey = survey_loops(b);
    bool *decides = ir_new_set(b);
    for (ir_value value = b->nodes.count - 1; value > 0; value--) {
        decides[value] |= may_unroll_fully(survey.loops[value]);
        decides[survey.structure.loops[value]] |= decides[value];
    }
    ir_spread_to_sources(b, decides, NULL);
    kernel_loop_bounds found = {0};
    for (ir_value value = 1; value < b->nodes.count; value++) {
        const ir_node *node = ir_node_at(b, value);
        if (decides[value] && ir_accesses_memory(node))
            return none;
        if (!decides[value] || node->op != IR_PARAMETER ||
            parameter_unpack(node->detail).kind != PARAMETER_CONSTANT)
            continue;
        unsigned i = 0;
        while (found.parameters[i] && found.parameters[i] != node->detail)
            if (++i == KERNEL_MAX_LOOP_BOUNDS)
                return none;
        found.parameters[i] = node->detail;
    }
    return found;
}

static bool unrolls_with(const ir *b, kernel_loop_bounds words, bool as_floats)
{
    uint32_t values[KERNEL_MAX_LOOP_BOUNDS];
    for (uint32_t i = 0; i < KERNEL_MAX_LOOP_BOUNDS; i++)
        values[i] = as_floats ? float_bits((float)i + 2) : i + 2;
    const ir *tried = substitute(b, words, values);
    ir_finish((ir *)tried);
    return unroll_fully_pass(tried, NULL) != tried;
}

/* Tries small values, since a counter that starts at the thread's id stays uncounted with any. */
kernel_loop_bounds find_loop_bounds(const ir *lowered)
{
    ir_finish((ir *)lowered);
    if (lowered->op_counts[IR_RENDEZVOUS] || threads_cooperate(lowered))
        return (kernel_loop_bounds){0};
    const ir *b = straighten_pass(lowered, NULL);
    ir_finish((ir *)b);
    kernel_loop_bounds words = find_deciding_words(b);
    return words.parameters[0] && (unrolls_with(b, words, false) || unrolls_with(b, words, true))
               ? words
               : (kernel_loop_bounds){0};
}
