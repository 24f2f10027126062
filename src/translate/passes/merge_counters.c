/* IL keeps a counter in a component of each coordinate that needs it. Copies that start alike and
 * step alike become one, and so does all that is computed from them. */
#include "base/hash.h"
#include "translate/passes/passes.h"

/* A variable that a loop sets once, to its value at the head plus `step`. */
typedef struct counter {
    ir_value loop, first, step;
    ir_value block; /* the END or jump that follows its SET */
    uint32_t op;
} counter;

static ir_value without_bitcast(const ir *b, ir_value value)
{
    const ir_node *node = ir_node_at(b, value);
    return node->op == IR_BITCAST ? node->arguments[0] : value;
}

/* Gives a `loop` of 0 for any other node. */
static counter counter_at(const ir *b, ir_value phi, const ir_value *block_ends)
{
    const ir_node *node = ir_node_at(b, phi);
    if (node->op != IR_PHI || node->type != IR_U32 ||
        ir_node_at(b, node->arguments[0])->op != IR_LOOP)
        return (counter){0};
    ir_value before = 0, set = 0;
    for (uint32_t edge = node->first_edge; edge; edge = b->edges.items[edge].next) {
        ir_value source = b->edges.items[edge].source;
        if (source > phi && set && source != set)
            return (counter){0};
        *(source > phi ? &set : &before) = source;
    }
    if (ir_node_at(b, set)->op != IR_SET)
        return (counter){0};
    const ir_node *sum = ir_node_at(b, without_bitcast(b, ir_node_at(b, set)->arguments[0]));
    if ((sum->op != IR_ADD && sum->op != IR_FADD) || without_bitcast(b, sum->arguments[0]) != phi)
        return (counter){0};
    ir_value first =
        ir_node_at(b, before)->op == IR_SET ? ir_node_at(b, before)->arguments[0] : before;
    return (counter){node->arguments[0], first, sum->arguments[1], block_ends[set], sum->op};
}

const ir *merge_counters_pass(const ir *from, pass_context *context)
{
    (void)context;
    ir_value *block_ends = ARENA_NEW(from->memory, ir_value, from->nodes.count);
    for (ir_value value = from->nodes.count - 1, end = 0; value > 0; value--)
        block_ends[value] = end = ir_node_at(from, value)->op == IR_SET ? end : value;

    hash_map seen = {0};
    ir_rewriter r = {.from = from};
    for (ir_walk at = {0}; ir_step(from, &at);) {
        counter own = counter_at(from, at.value, block_ends);
        if (!own.loop)
            continue;
        uint64_t key = hash_bytes(&own, sizeof own) | 1;
        ir_value earlier = hash_map_get(&seen, key);
        counter other = earlier ? counter_at(from, earlier, block_ends) : (counter){0};
        if (!memcmp(&own, &other, sizeof own)) {
            ir_advance(&r, at.value);
            ir_replace(&r, r.map[earlier]);
        } else {
            hash_map_set(&seen, from->memory, key, at.value);
        }
    }
    return ir_end_rewrite(&r);
}
