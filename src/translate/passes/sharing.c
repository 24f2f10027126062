#include "translate/passes/sharing.h"

enum {
    LEAST_SHARERS = 8,
    MAX_ROUNDS = 8,
};

/* Whether a value is the thread's index, plus a shared multiple of the group's size. */
static bool ends_in_index(const sharing_analysis *s, ir_value value)
{
    const ir_node *node = ir_node_at(s->ir, value);
    for (unsigned i = 0; node->op == IR_ADD && i < 2; i++) {
        ir_value other = node->arguments[1 - i];
        if (ir_node_at(s->ir, node->arguments[i])->op == IR_LOCAL_INDEX && !s->index_bits[other] &&
            (uint64_t)1 << ir_node_at(s->ir, other)->low_zeros > s->all_bits)
            return true;
    }
    return node->op == IR_LOCAL_INDEX;
}

static uint32_t bits_behind(const sharing_analysis *s, ir_value value)
{
    const ir *b = s->ir;
    const ir_node *node = ir_node_at(b, value);
    if (ir_ops[node->op].flags & IR_VARIES)
        return s->all_bits;
    if ((node->op == IR_AND || node->op == IR_USHR) && ends_in_index(s, node->arguments[0]) &&
        ir_is_constant(b, node->arguments[1])) {
        uint32_t constant = (uint32_t)ir_constant_bits(b, node->arguments[1]);
        return s->all_bits & (node->op == IR_AND ? constant : UINT32_MAX << constant);
    }
    uint32_t bits = 0;
    for (unsigned i = 0; value != s->ignored_if && i < ir_ops[node->op].arguments; i++)
        bits |= s->index_bits[node->arguments[i]];
    for (uint32_t edge = node->first_edge; edge; edge = b->edges.items[edge].next)
        bits |= s->index_bits[b->edges.items[edge].source];
    return bits;
}

bool analyse_sharing(sharing_analysis *s, const ir *b, ir_value ignored_if)
{
    uint32_t threads = b->properties.threads;
    if (threads & (threads - 1))
        return false;
    *s = (sharing_analysis){b, survey_loops(b), ignored_if,
                            ARENA_NEW(b->memory, uint16_t, b->nodes.count), threads - 1};
    bool changed = true;
    for (unsigned round = 0; changed && round < MAX_ROUNDS; round++) {
        changed = false;
        for (ir_value value = 1; value < s->ir->nodes.count; value++) {
            uint32_t bits = s->ir->live[value] ? bits_behind(s, value) : 0;
            changed |= (bits & ~(uint32_t)s->index_bits[value]) != 0;
            s->index_bits[value] |= (uint16_t)bits;
        }
    }
    return !changed;
}

bool is_reached_by_all(const sharing_analysis *s, ir_value construct)
{
    for (; construct; construct = s->survey.structure.parents[construct])
        if (s->index_bits[construct])
            return false;
    return true;
}

uint32_t sharing_mask(const sharing_analysis *s, ir_value load)
{
    uint32_t bits = s->index_bits[load];
    if (!bits)
        return 0;
    uint32_t low = UINT32_MAX >> __builtin_clz(bits),
             high = s->all_bits & (0 - (bits & (0 - bits)));
    return __builtin_popcount(low) <= __builtin_popcount(high) ? low : high;
}

uint32_t count_sharers(const sharing_analysis *s, uint32_t mask)
{
    return 1U << __builtin_popcount(s->all_bits & ~mask);
}

bool is_widely_shared(const sharing_analysis *s, ir_value load)
{
    return count_sharers(s, sharing_mask(s, load)) >= LEAST_SHARERS;
}

bool is_worth_staging(const sharing_analysis *s, ir_value start)
{
    const chunkable_loop *loop = s->survey.loops[start];
    uint32_t shared = 0;
    for (uint32_t i = 0; loop && i < loop->loads.count; i++)
        shared += is_widely_shared(s, loop->loads.items[i]);
    return loop && 2 * shared > loop->loads.count && is_reached_by_all(s, start);
}
