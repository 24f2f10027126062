/* To save registers, a GPU's compiler puts each load just before its use, so a loop waits for
 * memory many times in each iteration. Here an iteration's loads move to the end of the one before,
 * and wait together. That is safe for memory that nothing writes, as every address is in range. */
#include "translate/passes/passes.h"

enum {
    /* With fewer variables the compiler finds room by itself, and a short loop loses. */
    LEAST_CARRIED_WORDS = 24,
    MAX_FETCHED_WORDS = 64,
    /* With the loop's variables. More would risk spilling registers. */
    MAX_CARRIED_WORDS = 160,
    /* For each load. With more, the wait costs less than copying the words. Operations on doubles
     * do not count, as they leave time for the copies. */
    MAX_FLOAT_OPERATIONS = 64,
    MAX_CONTINUES = 3, /* each gets a copy of the loads */
};

/* What a value of an innermost loop is computed from. */
typedef enum origin {
    FROM_ANYTHING,
    FROM_OUTSIDE,
    FROM_HEAD, /* from the variables at the start of the iteration, too */
} origin;

typedef struct prefetcher {
    const ir *ir;
    uint8_t *origins;
    uint32_t *used_words; /* of each load */
    bool *fetched;        /* the loads that move */
    bool *early;          /* those, and what their addresses are computed from within their loops */
    uint32_t *variables;  /* for each load that moves */
} prefetcher;

static origin origin_of(const prefetcher *p, ir_value loop, const ir_node *node)
{
    if (node->op == IR_PHI)
        return node->arguments[0] == loop ? FROM_HEAD : FROM_ANYTHING;
    if (!(ir_ops[node->op].flags & IR_PURE))
        return FROM_ANYTHING;
    origin found = FROM_OUTSIDE;
    for (unsigned i = 0; i < ir_ops[node->op].arguments; i++) {
        ir_value source = node->arguments[i];
        if (source < loop)
            continue;
        if (p->origins[source] == FROM_ANYTHING || ir_node_at(p->ir, source)->op == IR_LOAD_FIXED)
            return FROM_ANYTHING;
        found = MAX(found, (origin)p->origins[source]);
    }
    return found;
}

static void mark_addresses(const prefetcher *p, ir_value loop, ir_value end)
{
    for (ir_value value = end; value > loop; value--) {
        const ir_node *node = ir_node_at(p->ir, value);
        p->early[value] |= p->fetched[value];
        for (unsigned i = 0; p->early[value] && i < ir_value_arguments(node); i++)
            p->early[node->arguments[i]] |= node->arguments[i] > loop;
    }
}

/* Returns whether any load moves. */
static bool plan_loop(const prefetcher *p, ir_value loop, ir_value end)
{
    LIST(ir_value) loads = {0};
    uint32_t depth = 0, carried = 0, fetched = 0, continues = 0, operations = 0;
    for (ir_value value = loop + 1; value < end; value++) {
        const ir_node *node = ir_node_at(p->ir, value);
        depth += node->op == IR_IF;
        depth -= node->op == IR_END_IF;
        continues += node->op == IR_CONTINUE;
        operations += p->ir->live[value] && ir_rounds(node->op) && node->type == IR_F32;
        p->origins[value] = (uint8_t)origin_of(p, loop, node);
        if (!p->ir->live[value] || p->origins[value] != FROM_HEAD)
            continue;
        if (node->op == IR_PHI)
            carried += ir_is_long(node->type) ? 2 : 1;
        if (node->op != IR_LOAD_FIXED || depth || !ir_accesses_device(node))
            continue;
        fetched += MAX(p->used_words[value], 1U);
        if (fetched <= MAX_FETCHED_WORDS && carried + fetched <= MAX_CARRIED_WORDS)
            LIST_APPEND(p->ir->memory, loads, value);
    }
    if (!loads.count || carried < LEAST_CARRIED_WORDS || continues > MAX_CONTINUES ||
        operations > MAX_FLOAT_OPERATIONS * loads.count)
        return false;
    for (uint32_t i = 0; i < loads.count; i++)
        p->fetched[loads.items[i]] = true;
    mark_addresses(p, loop, end);
    return true;
}

/* Makes the next iteration's loads, from the variables as they are now. The map is left as it was.
 */
static void fetch(const prefetcher *p, ir_rewriter r, ir_value loop, ir_value end)
{
    LIST(ir_value) saved = {0};
    for (ir_value value = loop + 1; value < end; value++) {
        if (!p->early[value])
            continue;
        LIST_APPEND(p->ir->memory, saved, r.map[value]);
        ir_seek(&r, value);
        ir_copy(&r);
        if (p->fetched[value])
            ir_set(r.to, p->variables[value], r.map[value]);
    }
    for (ir_value value = loop + 1, i = 0; i < saved.count; value++)
        r.map[value] = p->early[value] ? saved.items[i++] : r.map[value];
}

static void rewrite_loop(const prefetcher *p, ir_rewriter *r, ir_value end)
{
    ir_value loop = r->position;
    for (ir_value value = loop; value < end; value++)
        if (p->fetched[value])
            p->variables[value] = ir_new_variable(r->to, ir_type_of(p->ir, value), "prefetched");
    fetch(p, *r, loop, end);
    ir_copy(r);
    for (ir_value value = loop; value < end; value++)
        if (p->fetched[value])
            ir_loop_carries(r->to, p->variables[value]);
    while (r->position < end && ir_next(r)) {
        if ((r->node.op == IR_CONTINUE || r->node.op == IR_END_LOOP) && !r->to->unreachable)
            fetch(p, *r, loop, end);
        if (p->fetched[r->position])
            ir_replace(r, ir_get(r->to, p->variables[r->position]));
        else
            ir_copy(r);
    }
}

const ir *prefetch_pass(const ir *from, pass_context *context)
{
    (void)context;
    uint32_t count = from->nodes.count;
    prefetcher p = {from,
                    ARENA_NEW(from->memory, uint8_t, count),
                    ARENA_NEW(from->memory, uint32_t, count),
                    ir_new_set(from),
                    ir_new_set(from),
                    ARENA_NEW(from->memory, uint32_t, count)};
    ir_rewriter r = {.from = from};
    ir_value innermost = 0;
    for (ir_walk at = {0}; ir_step(from, &at);) {
        if (at.node->op == IR_PART)
            p.used_words[at.node->arguments[0]] += at.node->type == IR_U64 ? 2 : 1;
        if (at.node->op == IR_END_LOOP && innermost && plan_loop(&p, innermost, at.value))
            rewrite_loop(&p, ir_advance(&r, innermost), at.value);
        if (at.node->op == IR_LOOP || at.node->op == IR_END_LOOP)
            innermost = at.node->op == IR_LOOP && !at.node->detail ? at.value : 0;
    }
    return ir_end_rewrite(&r);
}
