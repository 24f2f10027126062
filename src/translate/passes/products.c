/* IL's plain mul and mad give 0 for zero times anything, which costs several times the product
 * when spelt out. IEEE's product differs only by giving NaN, and NaN spreads through arithmetic. So
 * products may be IEEE's, if each value is checked before a use that would hide its NaN. A thread
 * that finds one is suspect: it has no further effects, and a literal shader runs it again. */
#include "translate/passes/passes.h"

enum {
    /* What a second dispatch is worth, in products. */
    LEAST_PRODUCTS = 48,
    ASSUMED_TURNS = 16,
};

typedef struct product_analysis {
    const ir *ir;
    const bool *live;
    bool cooperates;
    /* From here on a thread may have done what it must not do twice. */
    ir_value commit;
} product_analysis;

static const ir_node *node_at(const ir *b, ir_value value)
{
    return &b->nodes.items[value];
}

static bool *new_set(const ir *b)
{
    return ARENA_NEW(b->memory, bool, b->nodes.count);
}

static bool is_product(const ir_node *node)
{
    return node->op == IR_PLAIN_MUL || node->op == IR_PLAIN_MAD;
}

static bool writes_space(const ir_node *node, bool on_device)
{
    return ir_ops[node->op].flags & IR_WRITES &&
           (ir_access_of(node).space == IR_SPACE_DEVICE) == on_device;
}

/* Whether running a thread twice could give something other than running it once. */
static bool feeds_back(const product_analysis *a)
{
    for (ir_value value = 1; value < a->ir->nodes.count; value++) {
        const ir_node *node = node_at(a->ir, value);
        if (a->live[value] &&
            (node->op == IR_ATOMIC || node->op == IR_CLOCK ||
             (node->op == IR_LOAD && ir_access_of(node).space == IR_SPACE_DEVICE)))
            return true;
    }
    return false;
}

/* The first write to device memory, or the outermost loop around it. */
static ir_value first_effect(const ir *b)
{
    ir_value outermost = 0;
    uint32_t depth = 0;
    for (ir_value value = 1; value < b->nodes.count; value++) {
        const ir_node *node = node_at(b, value);
        if (node->op == IR_LOOP && !depth++)
            outermost = value;
        depth -= node->op == IR_END_LOOP;
        if (writes_space(node, true))
            return depth ? outermost : value;
    }
    return b->nodes.count;
}

static bool passes_nan(const ir *b, ir_value user, ir_value source)
{
    const ir_node *node = node_at(b, user);
    switch (node->op) {
    case IR_BITCAST: return node->type == IR_U32 || node->type == IR_F32;
    case IR_SET: return true;
    case IR_PHI:
    case IR_SELECT: return source != node->arguments[0];
    default: return ir_ops[node->op].flags & IR_PASSES_NAN || ir_sign_operation(b, node);
    }
}

static bool reads_float(const ir *b, const ir_node *node)
{
    return ir_type_of(b, node->arguments[0]) == IR_F32;
}

static bool is_ordinary_constant(const ir *b, ir_value value)
{
    uint32_t exponent = ir_constant_bits(b, value) >> 23 & 255;
    return ir_is_constant(b, value) && exponent != 0 && exponent != 255;
}

/* Whether zero can never meet infinity or NaN in a product. */
static bool is_tame(const ir *b, const ir_node *product)
{
    ir_value x = product->arguments[0], y = product->arguments[1];
    return x == y || is_ordinary_constant(b, x) || is_ordinary_constant(b, y);
}

/* A fast mad may give -0 for +0, and -0 is true to if_logicalnz. */
static bool *find_tested_values(const product_analysis *a)
{
    const ir *b = a->ir;
    bool *tested = new_set(b);
    for (ir_value user = 1; user < b->nodes.count; user++) {
        const ir_node *node = node_at(b, user);
        if (!a->live[user] || !(ir_ops[node->op].flags & IR_PURE) || node->op == IR_JOIN)
            continue;
        for (unsigned i = 0; i < ir_ops[node->op].arguments; i++)
            if (!reads_float(b, node) && !passes_nan(b, user, node->arguments[i]))
                tested[node->arguments[i]] = true;
    }
    spread_to_sources(b, tested, passes_nan);
    return tested;
}

/* In a group that cooperates, a suspect thread must not mislead the others or miss a barrier. */
static bool *find_shared_values(const product_analysis *a)
{
    bool *shared = new_set(a->ir);
    for (ir_value value = 1; a->cooperates && value < a->ir->nodes.count; value++) {
        const ir_node *node = node_at(a->ir, value);
        shared[value] = node->op == IR_IF || writes_space(node, false);
    }
    spread_to_sources(a->ir, shared, NULL);
    return shared;
}

/* Makes the tame products fast, notes those that could be with checks, and returns their worth. */
static uint64_t choose_products(const product_analysis *a, uint8_t *roles, bool *doubtful)
{
    const bool *tested = find_tested_values(a), *shared = find_shared_values(a);
    uint64_t worth = 0;
    uint32_t depth = 0;
    for (ir_value value = 1; value < a->ir->nodes.count; value++) {
        const ir_node *node = node_at(a->ir, value);
        depth += node->op == IR_LOOP;
        depth -= node->op == IR_END_LOOP;
        if (!is_product(node) || !a->live[value] || (tested[value] && node->op == IR_PLAIN_MAD))
            continue;
        if (is_tame(a->ir, node)) {
            roles[value] = ROLE_FAST_PRODUCT;
        } else if (value < a->commit && !shared[value] && !tested[value]) {
            doubtful[value] = true;
            worth += depth ? ASSUMED_TURNS : 1;
        }
    }
    return worth;
}

static void check_if_hidden(const product_analysis *a, const bool *doubtful, ir_value user,
                            ir_value source, uint8_t *roles)
{
    if (source && source < a->commit && doubtful[source] &&
        (user >= a->commit || !passes_nan(a->ir, user, source)))
        roles[source] |= ROLE_CHECKED;
}

/* Values past the commit are never in doubt, as all that they are made of has been checked. */
static void place_checks(const product_analysis *a, const bool *doubtful, uint8_t *roles)
{
    const ir *b = a->ir;
    for (ir_value user = 1; user < b->nodes.count; user++) {
        const ir_node *node = node_at(b, user);
        if (!a->live[user])
            continue;
        for (unsigned i = 0; i < ir_ops[node->op].arguments; i++)
            check_if_hidden(a, doubtful, user, node->arguments[i], roles);
        for (uint32_t edge = node->first_edge; edge; edge = b->edges.items[edge].next)
            check_if_hidden(a, doubtful, user, b->edges.items[edge].source, roles);
        if (writes_space(node, true))
            roles[user] |= ROLE_GUARDED;
    }
}

/* A suspect thread computes with wrong values, which must not keep it in a loop. */
static void guard_loops(const ir *b, uint8_t *roles)
{
    bool *misled = new_set(b);
    for (ir_value value = 1; value < b->nodes.count; value++)
        misled[value] = roles[value] & ROLE_CHECKED || node_at(b, value)->op == IR_LOAD ||
                        node_at(b, value)->op == IR_ATOMIC;
    spread_to_users(b, misled, NULL);
    uint32_t depth = 0; /* within the outermost construct that is misled */
    for (ir_value value = 1; value < b->nodes.count; value++) {
        ir_op op = node_at(b, value)->op;
        if (op == IR_IF || op == IR_LOOP)
            depth += depth || misled[value];
        else if (op == IR_END_IF || op == IR_END_LOOP)
            depth -= depth > 0;
        if (op == IR_LOOP && depth)
            roles[value] |= ROLE_GUARDED;
    }
}

node_roles plan_fast_products(const ir *b, const bool *live, bool cooperates, bool may_redo)
{
    product_analysis a = {b, live, cooperates, may_redo ? b->nodes.count : 0};
    if (may_redo && feeds_back(&a))
        a.commit = cooperates ? 0 : first_effect(b);
    uint8_t *roles = ARENA_NEW(b->memory, uint8_t, b->nodes.count);
    bool *doubtful = new_set(b);
    if (choose_products(&a, roles, doubtful) < LEAST_PRODUCTS)
        return (node_roles){roles, b->nodes.count, false, NULL};

    for (ir_value value = 1; value < b->nodes.count; value++)
        roles[value] |= doubtful[value] ? ROLE_FAST_PRODUCT : 0;
    spread_to_users(b, doubtful, passes_nan);
    place_checks(&a, doubtful, roles);
    if (!cooperates)
        guard_loops(b, roles);
    return (node_roles){roles, b->nodes.count, true, NULL};
}
