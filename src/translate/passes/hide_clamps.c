/* NVIDIA's driver turns a choice between a float and the bound that it was compared with into a
 * minimum or maximum. That flushes a denormal and changes a NaN, whose bits a move must keep. So
 * the comparison gets a bound that the driver cannot recognise. */
#include "base/hash.h"
#include "translate/passes/passes.h"

/* A key that is the same for a word and for its float. */
static uint64_t key_of(const ir *b, ir_value value)
{
    return ir_is_constant(b, value) ? 1ULL << 32 | (uint32_t)ir_constant_bits(b, value)
                                    : ir_without_bitcast(b, value);
}

/* Whether the driver might know that it is no NaN. */
static bool may_be_bound(const ir *b, ir_value value)
{
    ir_op op = ir_node_at(b, ir_without_bitcast(b, value))->op;
    return op == IR_CONSTANT || op == IR_SELECT || op == IR_UTOF || op == IR_STOF ||
           op == IR_FMIN || op == IR_FMAX;
}

/* A variable may keep its value on one side of a branch, with no SET. */
static bool is_chosen(const ir *b, const hash_map *chosen, ir_value value)
{
    return ir_node_at(b, ir_without_bitcast(b, value))->op == IR_PHI ||
           hash_map_get(chosen, key_of(b, value));
}

const ir *hide_clamps_pass(const ir *from, pass_context *context)
{
    (void)context;
    hash_map chosen = {0};
    hash_map_set(&chosen, from->memory, 1ULL << 32, true); /* variables start at zero */
    for (ir_walk at = {0}; ir_step(from, &at);)
        for (unsigned i = at.node->op == IR_SELECT; i < ir_value_arguments(at.node); i++)
            if (at.node->op == IR_SELECT || at.node->op == IR_SET)
                hash_map_set(&chosen, from->memory, key_of(from, at.node->arguments[i]), true);
    ir_rewriter r = {.from = from};
    for (ir_walk at = {0}; ir_step(from, &at);) {
        const ir_value *in = at.node->arguments;
        if ((at.node->op != IR_FLT && at.node->op != IR_FGE) || ir_type_of(from, in[0]) != IR_F32)
            continue;
        unsigned bounds = may_be_bound(from, in[0]) + 2U * may_be_bound(from, in[1]);
        if (bounds && is_chosen(from, &chosen, in[0]) && is_chosen(from, &chosen, in[1]))
            hide_arguments(ir_advance(&r, at.value), bounds);
    }
    return ir_end_rewrite(&r);
}
