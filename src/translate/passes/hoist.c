/* Loop-invariant code motion, for a driver that computes in every iteration whatever a loop holds,
 * loads of constants included. Nothing leaves an IF, which may be what makes it safe or rare. */
#include "translate/passes/passes.h"

enum {
    /* Each hoisted value that a loop uses holds a register throughout, and a GPU spills dearly. */
    MOST_HELD_ON_GPU = 56,
};

typedef struct hoister {
    const ir *ir;
    uint32_t *depths; /* for each node, the loops around where it will be computed */
    ir_value *next;   /* chains that lead from each LOOP through the nodes that go ahead of it */
    ir_value *chain_ends; /* for each open loop, the last node of its chain, or itself */
    uint32_t *if_depths;  /* 0, and then for each open IF the loops around it */
    uint32_t loops, ifs;  /* that are open */
    bool *hoisted;
} hoister;

static uint32_t least_depth(const hoister *h, const ir_node *node)
{
    if (!(ir_ops[node->op].flags & IR_PURE))
        return h->loops;
    uint32_t depth = h->if_depths[h->ifs];
    for (unsigned i = 0; i < ir_ops[node->op].arguments; i++)
        depth = MAX(depth, h->depths[node->arguments[i]]);
    return MIN(depth, h->loops);
}

static void place_node(const hoister *h, ir_value value)
{
    uint32_t depth = h->depths[value] = least_depth(h, ir_node_at(h->ir, value));
    if (depth == h->loops)
        return;
    h->hoisted[value] = true;
    h->next[h->chain_ends[depth]] = value;
    h->chain_ends[depth] = value;
}

static uint32_t count_held(const hoister *h)
{
    bool *held = ir_new_set(h->ir);
    uint32_t count = 0;
    for (ir_walk at = {0}; ir_step(h->ir, &at);) {
        if (h->hoisted[at.value])
            continue;
        for (unsigned i = 0; i < ir_value_arguments(at.node); i++) {
            ir_value value = at.node->arguments[i];
            count += h->hoisted[value] && !held[value] && !ir_is_leaf(ir_node_at(h->ir, value));
            held[value] = true;
        }
    }
    return count;
}

const ir *hoist_pass(const ir *from, pass_context *context)
{
    hoister h = {.ir = from,
                 .depths = ARENA_NEW(from->memory, uint32_t, from->nodes.count),
                 .next = ARENA_NEW(from->memory, ir_value, from->nodes.count),
                 .chain_ends = ARENA_NEW(from->memory, ir_value, from->op_counts[IR_LOOP]),
                 .if_depths = ARENA_NEW(from->memory, uint32_t, from->op_counts[IR_IF] + 1),
                 .hoisted = ir_new_set(from)};
    for (ir_walk at = {0}; ir_step(from, &at);) {
        switch (at.node->op) {
        case IR_LOOP: h.chain_ends[h.loops++] = at.value; break;
        case IR_END_LOOP: h.loops--; break;
        case IR_IF: h.if_depths[++h.ifs] = h.loops; break;
        case IR_END_IF: h.ifs--; break;
        case IR_CONSTANT: break;
        default: place_node(&h, at.value); break;
        }
    }
    if (!memchr(h.hoisted, true, from->nodes.count) ||
        (!context->device->facts.on_cpu && count_held(&h) > MOST_HELD_ON_GPU))
        return from;

    ir_rewriter r = ir_begin_rewrite(from);
    while (ir_next(&r)) {
        if (h.hoisted[r.position])
            continue;
        ir_rewriter ahead = r;
        for (ir_value value = h.next[r.position]; value; value = h.next[value]) {
            ir_seek(&ahead, value);
            ir_copy(&ahead);
        }
        ir_copy(&r);
    }
    return r.to;
}
