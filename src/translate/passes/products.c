/* IL's plain mul and mad give 0 for zero times anything, which costs several times the product
 * when spelt out. IEEE's product differs only by giving NaN, and NaN spreads through arithmetic. So
 * products may be IEEE's, if each value is checked before a use that would hide its NaN. A thread
 * that finds one is suspect: it has no further effects, and sets its bit in a buffer of marks. A
 * second shader, the redo, keeps the legacy products and runs the marked threads again. */
#include "translate/passes/passes.h"

enum {
    /* The fewest products that repay a second dispatch. */
    USUAL_REDO_WORTH = 48,
    ASSUMED_ITERATIONS = 16,
};

/* What becomes of a node. */
enum {
    SAFE = 1 << 0,    /* a product in which zero cannot meet infinity: IEEE's in both shaders */
    RISKY = 1 << 1,   /* a product that is IEEE's in the first shader only */
    CHECKED = 1 << 2, /* a NaN here makes the thread suspect */
    GUARDED = 1 << 3, /* a suspect thread skips this write, or leaves this loop */
};

typedef struct product_analysis {
    const ir *ir;
    bool cooperates;
    /* From this node on, a thread may have done what the redo must not repeat. */
    ir_value commit;
    uint8_t *roles;
} product_analysis;

static bool is_product(const ir_node *node)
{
    return node->op == IR_LEGACY_MUL || node->op == IR_LEGACY_MAD;
}

static bool steers_or_shares(const ir_node *node)
{
    return node->op == IR_IF || (ir_ops[node->op].flags & IR_WRITES && !ir_accesses_device(node));
}

/* Whether the node may give something else when its thread is run again. */
static bool feeds_back(const ir_node *node)
{
    return node->op == IR_ATOMIC || node->op == IR_CLOCK ||
           (node->op == IR_LOAD && ir_accesses_device(node));
}

static bool passes_nan(const ir *b, ir_value user, ir_value source)
{
    const ir_node *node = ir_node_at(b, user);
    switch (node->op) {
    case IR_BITCAST: return node->type == IR_U32 || node->type == IR_F32;
    case IR_SET: return true;
    case IR_PHI:
    case IR_SELECT: return source != node->arguments[0];
    default: return ir_ops[node->op].flags & IR_PASSES_NAN || ir_sign_operation(b, node);
    }
}

/* Whether the sign of a zero in `source` may show in `user`. */
static bool passes_sign(const ir *b, ir_value user, ir_value source)
{
    const ir_node *node = ir_node_at(b, user);
    return node->op == IR_PART || (node->op == IR_JOIN && node->type != IR_F64) ||
           passes_nan(b, user, source);
}

static bool is_ordinary_constant(const ir *b, ir_value value)
{
    uint32_t exponent = ir_constant_bits(b, value) >> 23 & 255;
    return ir_is_constant(b, value) && exponent != 0 && exponent != 255;
}

static bool is_safe(const ir *b, const ir_node *product)
{
    ir_value x = product->arguments[0], y = product->arguments[1];
    return x == y || is_ordinary_constant(b, x) || is_ordinary_constant(b, y);
}

/* A bit for the memory that an access may share with others: x#, LDS or the device's. */
static unsigned memory_kind(const ir_node *access)
{
    return ir_accesses_device(access) ? 1 : ir_accesses_space(access, IR_SPACE_ARRAY) ? 2 : 4;
}

/* A fast mad may give -0 for +0, and -0 is true to if_logicalnz. A value may get there through
 * memory too. */
bool *find_tested_values(const ir *b)
{
    bool *tested = ir_new_set(b);
    for (ir_walk at = {0}; ir_step(b, &at);) {
        if (ir_type_of(b, ir_value_arguments(at.node) ? at.node->arguments[0] : 0) == IR_F32)
            continue;
        for (unsigned i = 0; i < (at.node->op == IR_STORE ? 2 : ir_value_arguments(at.node)); i++)
            tested[at.node->arguments[i]] |= !passes_sign(b, at.value, at.node->arguments[i]);
    }
    for (unsigned kinds = 0, before = 1; kinds != before;) {
        before = kinds;
        ir_spread_to_sources(b, tested, passes_sign);
        for (ir_value value = 1;
             b->op_counts[IR_LOAD] + b->op_counts[IR_ATOMIC] && value < b->nodes.count; value++) {
            const ir_node *node = ir_node_at(b, value);
            if (node->op == IR_ATOMIC || (node->op == IR_LOAD && tested[value]))
                kinds |= memory_kind(node);
        }
        for (ir_value value = 1; kinds != before && value < b->nodes.count; value++) {
            const ir_node *node = ir_node_at(b, value);
            if (node->op == IR_STORE && kinds & memory_kind(node))
                tested[node->arguments[2]] = true;
        }
    }
    return tested;
}

/* In a group that cooperates, a suspect thread must not mislead the others or miss a barrier. */
static bool *find_shared_values(const product_analysis *a)
{
    if (!a->cooperates)
        return ir_new_set(a->ir);
    bool *shared = ir_find_nodes(a->ir, steers_or_shares);
    ir_spread_to_sources(a->ir, shared, NULL);
    return shared;
}

/* Marks the safe products, and notes the risky ones. Returns about how often those run. */
static uint64_t choose_products(const product_analysis *a, bool *risky)
{
    const bool *tested = find_tested_values(a->ir), *shared = find_shared_values(a);
    uint64_t worth = 0;
    uint32_t depth = 0;
    for (ir_walk at = {0}; ir_step(a->ir, &at);) {
        depth += at.node->op == IR_LOOP;
        depth -= at.node->op == IR_END_LOOP;
        if (!is_product(at.node) || (tested[at.value] && at.node->op == IR_LEGACY_MAD))
            continue;
        if (is_safe(a->ir, at.node)) {
            a->roles[at.value] = SAFE;
        } else if (at.value < a->commit && !shared[at.value] && !tested[at.value]) {
            risky[at.value] = true;
            worth += depth ? ASSUMED_ITERATIONS : 1;
        }
    }
    return worth;
}

static void check_if_hidden(const product_analysis *a, const bool *risky, ir_value user,
                            ir_value source)
{
    if (source && source < a->commit && risky[source] &&
        (user >= a->commit || !passes_nan(a->ir, user, source)))
        a->roles[source] |= CHECKED;
}

/* Values past the commit carry no risk, as all that they are made of has been checked. */
static void place_checks(const product_analysis *a, const bool *risky)
{
    const ir *b = a->ir;
    for (ir_walk at = {0}; ir_step(b, &at);) {
        for (unsigned i = 0; i < ir_value_arguments(at.node); i++)
            check_if_hidden(a, risky, at.value, at.node->arguments[i]);
        for (uint32_t edge = at.node->first_edge; edge; edge = b->edges.items[edge].next)
            check_if_hidden(a, risky, at.value, b->edges.items[edge].source);
        if (ir_writes_device(at.node))
            a->roles[at.value] |= GUARDED;
    }
}

/* A suspect thread computes with wrong values, which must not keep it in a loop. */
static void guard_loops(const product_analysis *a)
{
    const ir *b = a->ir;
    bool *misled = ir_new_set(b);
    for (ir_value value = 1; value < b->nodes.count; value++)
        misled[value] = a->roles[value] & CHECKED || ir_node_at(b, value)->op == IR_LOAD ||
                        ir_node_at(b, value)->op == IR_ATOMIC;
    ir_spread_to_users(b, misled, NULL);
    uint32_t depth = 0; /* within the outermost construct that is misled */
    for (ir_value value = 1; value < b->nodes.count; value++) {
        ir_op op = ir_node_at(b, value)->op;
        if (ir_is_construct(op))
            depth += depth || misled[value];
        else if (op == IR_END_IF || op == IR_END_LOOP)
            depth -= depth > 0;
        if (op == IR_LOOP && depth)
            a->roles[value] |= GUARDED;
    }
}

/* Adding +0 turns a product of -0 into +0, and changes nothing else. */
static void copy_with_ieee_product(ir_rewriter *r, bool ieee)
{
    if (ieee) {
        r->node.arguments[2] =
            r->node.op == IR_LEGACY_MAD ? r->node.arguments[2] : ir_f32(r->to, 0);
        r->node.op = IR_FMA;
    }
    ir_copy(r);
}

typedef struct mark {
    ir_place dword;
    ir_value bit;
} mark;

/* Where threads cooperate, one mark stands for the whole group. */
static mark own_mark(ir *b, bool cooperates)
{
    ir_value index = ir_group_in_dispatch(b);
    if (!cooperates) {
        index = ir_mul_k(b, index, b->properties.threads);
        index = ir_add(b, index, ir_local_index(b));
    }
    ir_place dword =
        ir_unit_place(IR_SPACE_RUNTIME, PARAMETER_REDO_MARKS, 4, ir_udiv_k(b, index, 32));
    return (mark){dword, ir_shl(b, ir_u32(b, 1), ir_umod_k(b, index, 32))};
}

/* Also makes the redo's dispatch, which is otherwise empty, as large as this one. */
static void set_mark(ir *b, bool cooperates)
{
    mark own = own_mark(b, cooperates);
    ir_update(b, own.dword, IR_ATOMIC_OR, own.bit, 0, false);
    for (unsigned axis = 0; axis < 3; axis++) {
        ir_place size = ir_unit_place(IR_SPACE_RUNTIME, PARAMETER_REDO_SIZE, 4, ir_u32(b, axis));
        ir_store_word(b, size, ir_leaf(b, IR_GROUP_COUNT, IR_U32, axis));
    }
}

static const ir *build_first_shader(const product_analysis *a)
{
    ir_rewriter r = ir_begin_rewrite(a->ir);
    ir *b = r.to;
    uint32_t suspect = ir_new_carried_variable(&r, IR_BOOL, "suspect");
    while (ir_next(&r)) {
        unsigned role = a->roles[r.position];
        if (role & GUARDED && r.node.op != IR_LOOP)
            ir_replace(&r, ir_add_guarded(b, ir_not(b, ir_get(b, suspect)), &r.node));
        else
            copy_with_ieee_product(&r, role & (SAFE | RISKY));
        if (role & GUARDED && r.node.op == IR_LOOP)
            ir_break_if(b, ir_get(b, suspect));
        if (role & CHECKED) {
            ir_value value = r.node.op == IR_SET ? r.node.arguments[0] : r.map[r.position];
            ir_value is_nan = ir_is_nan(b, ir_as_float(b, value));
            ir_set(b, suspect, ir_either(b, ir_get(b, suspect), is_nan));
        }
    }
    ir_if(b, ir_get(b, suspect));
    set_mark(b, a->cooperates);
    ir_end_if(b);
    return b;
}

static const ir *copy_with_safe_products(const product_analysis *a, ir_rewriter *r)
{
    for (ir_walk at = {0}; ir_step(a->ir, &at);)
        if (a->roles[at.value] & SAFE)
            copy_with_ieee_product(ir_advance(r, at.value), true);
    return ir_end_rewrite(r);
}

static const ir *build_redo(const product_analysis *a)
{
    ir_rewriter r = ir_begin_rewrite(a->ir);
    ir *b = r.to;
    b->properties.is_redo = true;
    mark own = own_mark(b, a->cooperates);
    ir_if(b, ir_nonzero(b, ir_and(b, ir_load(b, own.dword).components[0], own.bit)));
    if (a->cooperates) {
        ir_barrier(b, IR_ORDERS_GROUP);
        own.dword.condition = ir_eq_k(b, ir_local_index(b), 0);
    }
    ir_update(b, own.dword, IR_ATOMIC_AND, ir_xor_k(b, own.bit, UINT32_MAX), 0, false);
    copy_with_safe_products(a, &r);
    ir_end_if(b);
    return b;
}

const ir *products_pass(const ir *from, pass_context *context)
{
    product_analysis a = {.ir = from,
                          .cooperates = threads_cooperate(from),
                          .roles = ARENA_NEW(from->memory, uint8_t, from->nodes.count)};
    const device_tuning *tuning = &context->device->tuning;
    if (context->variant->may_redo && context->device->facts.keeps_nan32 &&
        !tuning->native_products)
        a.commit = !ir_has_node(from, feeds_back) ? from->nodes.count
                   : a.cooperates                 ? 0
                                                  : ir_first_write(from);
    bool *risky = ir_new_set(from);
    if (choose_products(&a, risky) < (tuning->redo_worth ? tuning->redo_worth : USUAL_REDO_WORTH))
        return copy_with_safe_products(&a, &(ir_rewriter){.from = from});
    for (ir_value value = 1; value < from->nodes.count; value++)
        a.roles[value] |= risky[value] ? RISKY : 0;
    ir_spread_to_users(from, risky, passes_nan);
    place_checks(&a, risky);
    if (!a.cooperates && from->op_counts[IR_LOOP])
        guard_loops(&a);
    context->redo = build_redo(&a);
    return build_first_shader(&a);
}
