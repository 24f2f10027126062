#include "translate/ir/analysis.h"

typedef LIST(ir_value) value_list;

typedef struct backward_spread {
    const ir *ir;
    bool *set;
    dependency_filter *passes;
    ir_value position; /* of the sweep, which has yet to reach the nodes below it */
    value_list missed; /* members that were added above the sweep, by the edges of loops */
} backward_spread;

static inline void add_source(backward_spread *spread, ir_value user, ir_value source)
{
    if (!source || spread->set[source] ||
        (spread->passes && !spread->passes(spread->ir, user, source)))
        return;
    spread->set[source] = true;
    if (source > spread->position)
        LIST_APPEND(spread->ir->memory, spread->missed, source);
}

static inline void add_sources(backward_spread *spread, ir_value user)
{
    const ir *b = spread->ir;
    const ir_node *node = ir_node_at(b, user);
    for (unsigned i = 0; i < ir_ops[node->op].arguments; i++)
        add_source(spread, user, node->arguments[i]);
    for (uint32_t edge = node->first_edge; edge; edge = b->edges.items[edge].next)
        add_source(spread, user, b->edges.items[edge].source);
}

/* Returns 0 at the end. No member of the set comes twice. */
static inline ir_value next_user(backward_spread *spread)
{
    return spread->missed.count ? spread->missed.items[--spread->missed.count] : --spread->position;
}

void ir_spread_to_sources(const ir *b, bool *set, dependency_filter *passes)
{
    backward_spread spread = {b, set, passes, b->nodes.count, {0}};
    for (ir_value user; (user = next_user(&spread));)
        if (set[user])
            add_sources(&spread, user);
}

void ir_finish(ir *b)
{
    backward_spread spread = {b, ir_new_set(b), NULL, b->nodes.count, {0}};
    b->live = spread.set;
    b->live_count = 0;
    memset(b->op_counts, 0, sizeof b->op_counts);
    for (ir_value user; (user = next_user(&spread));) {
        ir_op op = ir_node_at(b, user)->op;
        if (!b->live[user] && !(ir_ops[op].flags & (IR_STRUCTURE | IR_WRITES)))
            continue;
        spread.set[user] = true;
        b->live_count++;
        b->op_counts[op]++;
        add_sources(&spread, user);
    }
}

typedef struct use {
    ir_value user;
    uint32_t next;
} use;

/* For each node, a chain of its live users. Link 0 ends a chain. */
typedef struct use_chains {
    uint32_t *first;
    LIST(use) links;
} use_chains;

static void add_use(const ir *b, use_chains *uses, ir_value user, ir_value source)
{
    LIST_APPEND(b->memory, uses->links, (use){user, uses->first[source]});
    uses->first[source] = uses->links.count - 1;
}

void ir_spread_to_users(const ir *b, bool *set, dependency_filter *passes)
{
    use_chains uses = {.first = ARENA_NEW(b->memory, uint32_t, b->nodes.count)};
    value_list work = {0};
    add_use(b, &uses, 0, 0);
    for (ir_walk at = {0}; ir_step(b, &at);) {
        if (set[at.value])
            LIST_APPEND(b->memory, work, at.value);
        for (unsigned i = 0; i < ir_ops[at.node->op].arguments; i++)
            add_use(b, &uses, at.value, at.node->arguments[i]);
        for (uint32_t edge = at.node->first_edge; edge; edge = b->edges.items[edge].next)
            add_use(b, &uses, at.value, b->edges.items[edge].source);
    }
    while (work.count) {
        ir_value source = work.items[--work.count];
        for (uint32_t link = uses.first[source]; link; link = uses.links.items[link].next) {
            ir_value user = uses.links.items[link].user;
            if (!set[user] && (!passes || passes(b, user, source))) {
                set[user] = true;
                LIST_APPEND(b->memory, work, user);
            }
        }
    }
}

bool ir_has_node(const ir *b, ir_node_test *test)
{
    for (ir_walk at = {0}; ir_step(b, &at);)
        if (test(at.node))
            return true;
    return false;
}

bool *ir_find_nodes(const ir *b, ir_node_test *test)
{
    bool *set = ir_new_set(b);
    for (ir_walk at = {0}; ir_step(b, &at);)
        set[at.value] = test(at.node);
    return set;
}

static bool varies(const ir_node *node)
{
    return ir_ops[node->op].flags & IR_VARIES;
}

bool *ir_find_divergent(const ir *b)
{
    bool *divergent = ir_find_nodes(b, varies);
    ir_spread_to_users(b, divergent, NULL);
    return divergent;
}

ir_structure ir_find_structure(const ir *b)
{
    ir_value *parents = ARENA_NEW(b->memory, ir_value, b->nodes.count);
    ir_value *loops = ARENA_NEW(b->memory, ir_value, b->nodes.count);
    ir_value *ends = ARENA_NEW(b->memory, ir_value, b->nodes.count), open = 0;
    for (ir_value value = 1; value < b->nodes.count; value++) {
        ir_op op = ir_node_at(b, value)->op;
        parents[value] = open;
        loops[value] = ir_node_at(b, open)->op == IR_LOOP ? open : loops[open];
        if (ir_is_construct(op)) {
            open = value;
        } else if (op == IR_END_IF || op == IR_END_LOOP) {
            ends[open] = value;
            open = parents[open];
        }
    }
    return (ir_structure){parents, loops, ends};
}

void ir_spread_to_parents(const ir *b, ir_structure structure, bool *set)
{
    for (ir_value value = b->nodes.count - 1; value > 0; value--)
        if (set[value] && structure.parents[value])
            set[structure.parents[value]] = true;
}

bool *ir_find_holders(const ir *b, ir_structure structure, ir_node_test *test)
{
    bool *holders = ir_find_nodes(b, test);
    ir_spread_to_parents(b, structure, holders);
    return holders;
}

const uint8_t *ir_find_constness(const ir *b)
{
    uint8_t *found = ARENA_NEW(b->memory, uint8_t, b->nodes.count);
    for (ir_value value = 1; value < b->nodes.count; value++) {
        const ir_node *node = ir_node_at(b, value);
        const ir_op_info *info = &ir_ops[node->op];
        bool computed = info->flags & IR_PURE && info->arguments && node->op != IR_LOAD_FIXED;
        if (node->op == IR_PHI)
            found[value] = IR_CONSTANT_ON_SOME_PATH;
        else if (node->op == IR_CONSTANT || computed)
            found[value] = IR_ALWAYS_CONSTANT;
        for (unsigned i = 0; computed && i < info->arguments && node->arguments[i]; i++)
            found[value] = MIN(found[value], found[node->arguments[i]]);
        /* One argument can settle these. */
        bool absorbs = node->op == IR_BOTH || node->op == IR_EITHER || node->op == IR_LEGACY_MUL ||
                       node->op == IR_LEGACY_MAD;
        if (!found[value] && ((absorbs && found[node->arguments[1]]) ||
                              ((absorbs || node->op == IR_SELECT) && found[node->arguments[0]])))
            found[value] = IR_CONSTANT_ON_SOME_PATH;
    }
    return found;
}

bool ir_is_empty_arm(const ir *b, ir_value start)
{
    ir_walk at = {.value = start};
    return ir_step(b, &at) && at.node->op == IR_END_IF;
}
