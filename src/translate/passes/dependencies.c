/* Sets of nodes that are closed under dependency: liveness and uniformity. */
#include "translate/passes/passes.h"

typedef LIST(ir_value) value_list;

static value_list members(const ir *b, const bool *set)
{
    value_list list = {0};
    for (ir_value value = 1; value < b->nodes.count; value++)
        if (set[value])
            LIST_APPEND(b->memory, list, value);
    return list;
}

static void list_sources(const ir *b, ir_value user, value_list *sources)
{
    const ir_node *node = &b->nodes.items[user];
    sources->count = 0;
    for (unsigned i = 0; i < ir_ops[node->op].arguments; i++)
        if (node->arguments[i])
            LIST_APPEND(b->memory, *sources, node->arguments[i]);
    for (uint32_t edge = node->first_edge; edge; edge = b->edges.items[edge].next)
        if (b->edges.items[edge].source)
            LIST_APPEND(b->memory, *sources, b->edges.items[edge].source);
}

void spread_to_sources(const ir *b, bool *set, dependency_filter *passes)
{
    value_list work = members(b, set), sources = {0};
    while (work.count) {
        ir_value user = work.items[--work.count];
        list_sources(b, user, &sources);
        for (uint32_t i = 0; i < sources.count; i++) {
            ir_value source = sources.items[i];
            if (!set[source] && (!passes || passes(b, user, source))) {
                set[source] = true;
                LIST_APPEND(b->memory, work, source);
            }
        }
    }
}

void spread_to_users(const ir *b, bool *set, dependency_filter *passes)
{
    /* Chains of users, in the form of edges. */
    uint32_t *first_use = ARENA_NEW(b->memory, uint32_t, b->nodes.count);
    LIST(ir_edge) uses = {0};
    LIST_APPEND(b->memory, uses, (ir_edge){0});
    value_list sources = {0};
    for (ir_value user = 1; user < b->nodes.count; user++) {
        list_sources(b, user, &sources);
        for (uint32_t i = 0; i < sources.count; i++) {
            LIST_APPEND(b->memory, uses, (ir_edge){user, first_use[sources.items[i]]});
            first_use[sources.items[i]] = uses.count - 1;
        }
    }

    value_list work = members(b, set);
    while (work.count) {
        ir_value source = work.items[--work.count];
        for (uint32_t use = first_use[source]; use; use = uses.items[use].next) {
            ir_value user = uses.items[use].source;
            if (!set[user] && (!passes || passes(b, user, source))) {
                set[user] = true;
                LIST_APPEND(b->memory, work, user);
            }
        }
    }
}

static bool *find_flagged_nodes(const ir *b, unsigned flags)
{
    bool *set = ARENA_NEW(b->memory, bool, b->nodes.count);
    for (ir_value value = 1; value < b->nodes.count; value++)
        set[value] = ir_ops[b->nodes.items[value].op].flags & flags;
    return set;
}

bool *find_live_nodes(const ir *b)
{
    bool *live = find_flagged_nodes(b, IR_STRUCTURE | IR_WRITES);
    spread_to_sources(b, live, NULL);
    return live;
}

bool *find_divergent_nodes(const ir *b)
{
    bool *divergent = find_flagged_nodes(b, IR_VARIES);
    spread_to_users(b, divergent, NULL);
    return divergent;
}
