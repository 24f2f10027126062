/* Finds the largest value and the low zero bits of what loops carry, which the builder cannot know
 * as it goes. Later passes then drop range checks and barriers, and move four dwords at once. */
#include "translate/passes/passes.h"

enum {
    /* A bound that still grows after this many rounds belongs to a counter, and is dropped. */
    ROUNDS_BEFORE_WIDENING = 2,
    MAX_ROUNDS = 10,
};

static bool is_definition(const ir_node *node)
{
    return node->op == IR_SET || node->op == IR_PHI;
}

static void merge_sources(const ir *b, ir_node *node, bool widens)
{
    uint32_t largest = 0;
    if (node->op == IR_SET) {
        largest = ir_node_at(b, node->arguments[0])->largest;
        node->low_zeros = ir_node_at(b, node->arguments[0])->low_zeros;
    }
    for (uint32_t edge = node->first_edge; edge; edge = b->edges.items[edge].next) {
        ir_value source = b->edges.items[edge].source;
        if (source) {
            largest = MAX(largest, ir_node_at(b, source)->largest);
            node->low_zeros = MIN(node->low_zeros, ir_node_at(b, source)->low_zeros);
        }
    }
    if (largest > node->largest)
        node->largest = widens ? UINT32_MAX : largest;
}

/* A node whose bounds may be tighter than those that the builder found. */
typedef struct candidate {
    ir_value value;
    uint32_t known_largest;
    uint8_t known_zeros;
} candidate;

typedef LIST(candidate) candidate_list;

/* Assumes that every variable is zero. */
static candidate_list assume_zeros(const ir *b, ir_node *nodes)
{
    candidate_list candidates = {0};
    for (ir_value value = 1; value < b->nodes.count; value++) {
        ir_node *node = &nodes[value];
        bool may_gain = is_definition(node)
                            ? b->variables.items[node->detail].type == IR_U32
                            : node->type == IR_U32 && ir_ops[node->op].arguments > 1;
        if (!b->live[value] || !may_gain)
            continue;
        LIST_APPEND(b->memory, candidates, (candidate){value, node->largest, node->low_zeros});
        if (is_definition(node))
            node->largest = 0, node->low_zeros = 32;
    }
    return candidates;
}

/* Loosens the bounds until they hold, and drops the candidates that have lost their gain. Returns
 * whether that ends with a gain for some PHI. */
static bool find_fixed_point(const ir *b, ir_node *nodes, candidate_list *candidates)
{
    for (unsigned round = 0; round < MAX_ROUNDS; round++) {
        bool changed = false, gains = false;
        uint32_t kept = 0;
        for (uint32_t i = 0; i < candidates->count; i++) {
            candidate own = candidates->items[i];
            ir_node *node = &nodes[own.value];
            uint32_t largest = node->largest, low_zeros = node->low_zeros;
            if (is_definition(node))
                merge_sources(b, node, round >= ROUNDS_BEFORE_WIDENING && node->op == IR_PHI);
            else
                ir_record_bounds(b, node);
            node->largest = MIN(node->largest, own.known_largest);
            node->low_zeros = MAX(node->low_zeros, own.known_zeros);
            changed |= node->largest != largest || node->low_zeros != low_zeros;
            if (node->largest < own.known_largest || node->low_zeros > own.known_zeros) {
                candidates->items[kept++] = own;
                gains |= node->op == IR_PHI;
            }
        }
        candidates->count = kept;
        if (!changed || !gains)
            return gains;
    }
    return false;
}

/* An optimistic iteration. It works on the bounds in `from` itself, as a copy would cost more than
 * all the rest, and puts them back if it fails. */
const ir *bounds_pass(const ir *from, pass_context *context)
{
    (void)context;
    ir_node *nodes = from->nodes.items;
    candidate_list candidates = assume_zeros(from, nodes);
    if (!find_fixed_point(from, nodes, &candidates)) {
        for (uint32_t i = 0; i < candidates.count; i++) {
            candidate own = candidates.items[i];
            nodes[own.value].largest = own.known_largest;
            nodes[own.value].low_zeros = own.known_zeros;
        }
        return from;
    }
    /* A copy keeps each node's bounds, and folds what they settle. */
    ir_rewriter r = ir_begin_rewrite(from);
    return ir_end_rewrite(&r);
}
