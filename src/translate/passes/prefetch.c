/* To save registers, a GPU's compiler puts each load just before its use, so a loop waits for
 * memory many times a turn. Here a turn's loads move to the end of the turn before, and wait
 * together. That is safe for memory that nothing writes, as every address is clamped or checked. */
#include "translate/passes/passes.h"

enum {
    /* With fewer variables the compiler finds room by itself, and a short loop loses. */
    LEAST_CARRIED_WORDS = 24,
    MAX_FETCHED_WORDS = 64,
    /* With the loop's variables. More would risk spilling registers. */
    MAX_CARRIED_WORDS = 160,
};

typedef enum origin {
    UNFORESEEABLE,
    INVARIANT,
    FROM_HEAD, /* follows from the variables at the start of the turn */
} origin;

typedef struct prefetcher {
    const ir *ir;
    const bool *live;
    uint8_t *roles;
    uint8_t *origins;
    uint8_t *used_words; /* of each load */
} prefetcher;

static origin origin_of(const prefetcher *p, ir_value loop, const ir_node *node)
{
    if (node->op == IR_PHI)
        return node->arguments[0] == loop ? FROM_HEAD : UNFORESEEABLE;
    if (!(ir_ops[node->op].flags & IR_PURE))
        return UNFORESEEABLE;
    origin found = INVARIANT;
    for (unsigned i = 0; i < ir_ops[node->op].arguments; i++) {
        ir_value source = node->arguments[i];
        if (source < loop)
            continue;
        if (p->origins[source] == UNFORESEEABLE || p->ir->nodes.items[source].op == IR_LOAD_FIXED)
            return UNFORESEEABLE;
        found = MAX(found, (origin)p->origins[source]);
    }
    return found;
}

static void mark_addresses(const prefetcher *p, ir_value loop, ir_value end)
{
    for (ir_value value = end; value > loop; value--) {
        const ir_node *node = &p->ir->nodes.items[value];
        if (!(p->roles[value] & (ROLE_FETCHED_AHEAD | ROLE_FEEDS_FETCH)) || node->op == IR_PHI)
            continue;
        for (unsigned i = 0; i < ir_ops[node->op].arguments; i++)
            if (node->arguments[i] > loop)
                p->roles[node->arguments[i]] |= ROLE_FEEDS_FETCH;
    }
}

static void plan_loop(const prefetcher *p, ir_value loop, ir_value end)
{
    LIST(ir_value) loads = {0};
    uint32_t depth = 0, carried = 0, fetched = 0;
    for (ir_value value = loop + 1; value < end; value++) {
        const ir_node *node = &p->ir->nodes.items[value];
        depth += node->op == IR_IF;
        depth -= node->op == IR_END_IF;
        p->origins[value] = (uint8_t)origin_of(p, loop, node);
        if (!p->live[value] || p->origins[value] != FROM_HEAD)
            continue;
        if (node->op == IR_PHI)
            carried += node->type == IR_U64 ? 2 : 1;
        if (node->op != IR_LOAD_FIXED || depth || ir_access_of(node).space != IR_SPACE_DEVICE)
            continue;
        fetched += MAX(p->used_words[value], 1U);
        if (fetched <= MAX_FETCHED_WORDS && carried + fetched <= MAX_CARRIED_WORDS)
            LIST_APPEND(p->ir->memory, loads, value);
    }
    for (uint32_t i = 0; carried >= LEAST_CARRIED_WORDS && i < loads.count; i++)
        p->roles[loads.items[i]] |= ROLE_FETCHED_AHEAD;
    mark_addresses(p, loop, end);
}

void plan_prefetches(const ir *b, const bool *live, uint8_t *roles)
{
    prefetcher p = {b, live, roles, ARENA_NEW(b->memory, uint8_t, b->nodes.count),
                    ARENA_NEW(b->memory, uint8_t, b->nodes.count)};
    ir_value innermost = 0;
    for (ir_value value = 1; value < b->nodes.count; value++) {
        const ir_node *node = &b->nodes.items[value];
        if (node->op == IR_PART && live[value] && p.used_words[node->arguments[0]] < 4)
            p.used_words[node->arguments[0]]++;
        if (node->op == IR_END_LOOP && innermost)
            plan_loop(&p, innermost, value);
        if (node->op == IR_LOOP || node->op == IR_END_LOOP)
            innermost = node->op == IR_LOOP ? value : 0;
    }
}
