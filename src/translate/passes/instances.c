#include "translate/passes/instances.h"

enum {
    MAX_INSTANCES = 1 << KERNEL_MAX_MERGE_SHIFT,
    MAX_ROUNDS = 8,
};

static const ir *fix_tile_shift(const ir *from, uint32_t shift)
{
    ir_rewriter r = {.from = from};
    for (ir_walk at = {0}; ir_step(from, &at);) {
        if (at.node->op != IR_PARAMETER ||
            parameter_unpack(at.node->detail).kind != PARAMETER_TILE_SHIFT)
            continue;
        ir_advance(&r, at.value);
        ir_replace(&r, ir_u32(r.to, shift));
    }
    return ir_end_rewrite(&r);
}

/* Whether it is the thread's row within its group. */
static bool is_row(const tiling *t, const ir_node *node)
{
    return t->has_adjacent_rows && node->op == IR_USHR &&
           ir_node_at(t->ir, node->arguments[0])->op == IR_LOCAL_INDEX;
}

static unsigned axes_behind(const tiling *t, ir_value value)
{
    const ir_node *node = ir_node_at(t->ir, value);
    if (node->op == IR_GROUP_ID)
        return 1U << node->detail & (t->has_adjacent_rows ? ALONG_X : ALONG_BOTH);
    if (is_row(t, node))
        return ALONG_Y;
    if (ir_ops[node->op].flags & (IR_VARIES | IR_WRITES) && node->op != IR_LOCAL_INDEX)
        return ALONG_BOTH;
    unsigned axes = 0;
    for (unsigned i = 0; value != t->analysis.ignored_if && i < ir_ops[node->op].arguments; i++)
        axes |= t->axes[node->arguments[i]];
    for (uint32_t edge = node->first_edge; edge; edge = t->ir->edges.items[edge].next)
        axes |= t->axes[t->ir->edges.items[edge].source];
    return node->op == IR_IF && axes ? ALONG_BOTH : axes;
}

/* Returns whether all instances and threads take the same way through every loop. Beyond the
 * domain, one that depends on the pixel could run for ever. */
static bool find_axes(const tiling *t)
{
    bool changed = true, agree = true;
    for (unsigned round = 0; changed && round < MAX_ROUNDS; round++) {
        changed = false;
        for (ir_value value = 1; value < t->ir->nodes.count; value++) {
            unsigned axes = t->ir->live[value] ? axes_behind(t, value) : 0;
            changed |= axes != t->axes[value];
            t->axes[value] = (uint8_t)axes;
            const ir_value *parents = t->analysis.survey.structure.parents;
            for (ir_value around = value; ir_node_at(t->ir, value)->op == IR_LOOP && around;
                 around = parents[around])
                agree &= !t->axes[around] && !t->analysis.index_bits[around];
        }
    }
    return !changed && agree;
}

bool begin_tiling(tiling *t, const ir *from, unsigned width_shift, bool has_adjacent_rows)
{
    *t = (tiling){.width_shift = (uint8_t)width_shift, .has_adjacent_rows = has_adjacent_rows};
    const ir *b = t->ir = fix_tile_shift(from, width_shift);
    if (b == from)
        return false;
    ir_finish((ir *)b);
    ir_value domain = 1;
    while (ir_node_at(b, domain)->op != IR_IF)
        domain++;
    t->axes = ARENA_NEW(b->memory, uint8_t, b->nodes.count);
    return analyse_sharing(&t->analysis, b, domain) && find_axes(t);
}

typedef struct copier {
    const tiling *plan;
    const unsigned *shifts;
    unsigned count; /* of instances */
    ir_rewriter instances[MAX_INSTANCES];
    ir_value in_domain[MAX_INSTANCES];
    bool *follows_row; /* for each node: it grows by 1 from each instance to the one below */
} copier;

/* Each instance has its own copy of every variable. */
static uint32_t instance_variable(const copier *c, unsigned instance, uint32_t variable)
{
    return instance * c->plan->ir->variables.count + variable;
}

/* The first instance that has the same value of a node. */
static unsigned first_alike(const copier *c, unsigned instance, ir_value value)
{
    unsigned columns = (1U << c->shifts[0]) - 1, axes = c->plan->axes[value];
    return instance & ((axes & ALONG_X ? columns : 0) | (axes & ALONG_Y ? ~columns : 0));
}

static bool *find_row_followers(const tiling *t)
{
    bool *follows = ir_new_set(t->ir);
    for (ir_value value = 1; value < t->ir->nodes.count; value++) {
        const ir_node *node = ir_node_at(t->ir, value);
        follows[value] = is_row(t, node);
        for (unsigned i = 0; node->op == IR_ADD && i < 2; i++)
            follows[value] |=
                follows[node->arguments[i]] && !(t->axes[node->arguments[1 - i]] & ALONG_Y);
    }
    return follows;
}

static void copy_node(copier *c, unsigned instance, ir_value value)
{
    ir_rewriter *r = &c->instances[instance];
    ir *b = r->to;
    ir_seek(r, value);
    ir_node *node = &r->node;
    const unsigned place[2] = {instance % (1U << c->shifts[0]), instance >> c->shifts[0]};
    kernel_parameter parameter = parameter_unpack(node->detail);
    if (node->op == IR_SET || node->op == IR_PHI)
        node->detail = instance_variable(
            c, node->op == IR_SET ? instance : first_alike(c, instance, value), node->detail);
    if (ir_accesses_device(node) && ir_ops[node->op].flags & IR_WRITES) {
        ir_replace(r, ir_add_guarded(b, c->in_domain[instance], node));
        return;
    }
    /* With the constant added last, the builder sees which taps coincide. */
    ir_value top = c->instances[place[0]].map[value];
    if (c->follows_row[value] && place[1] && ir_in_scope(b, top)) {
        ir_replace(r, ir_add_k(b, top, place[1]));
        return;
    }
    ir_copy(r);
    if (is_row(c->plan, ir_original(r))) {
        ir_replace(r, ir_add_k(b, ir_shl_k(b, r->map[value], c->shifts[1]), place[1]));
    } else if (node->op == IR_GROUP_ID && node->detail < 2) {
        unsigned offset = c->plan->axes[value] ? place[node->detail] : 0;
        ir_replace(r, ir_add_k(b, ir_shl_k(b, r->map[value], c->shifts[node->detail]), offset));
    } else if (node->op == IR_PARAMETER && parameter.kind == PARAMETER_FIRST_GROUP &&
               parameter.index < 2) {
        ir_replace(r, ir_shl_k(b, r->map[value], c->shifts[parameter.index]));
    }
}

static void open_loop(copier *c, ir_value start)
{
    const ir *from = c->plan->ir;
    ir *b = c->instances[0].to;
    ir_loop(b);
    for (ir_value phi = start + 1; ir_node_at(from, phi)->op == IR_PHI; phi++)
        for (unsigned instance = 0; from->live[phi] && instance < c->count; instance++)
            ir_loop_carries(b, instance_variable(c, instance, ir_node_at(from, phi)->detail));
}

/* Returns the last node that it has copied. An IF at which instances part is copied whole for each.
 */
static ir_value copy_for_all(copier *c, ir_value value)
{
    const tiling *t = c->plan;
    ir_op op = ir_node_at(t->ir, value)->op;
    ir_value last =
        op == IR_IF && t->axes[value] ? t->analysis.survey.structure.ends[value] : value;
    bool is_shared = ir_ops[op].flags & IR_STRUCTURE && last == value;
    for (unsigned instance = 0; instance < (is_shared ? 1 : c->count); instance++)
        for (ir_value each = value; each <= last; each++)
            if (t->ir->live[each])
                copy_node(c, instance, each);
    return last;
}

ir *build_instances(const tiling *t, const unsigned shifts[2])
{
    const ir *from = t->ir;
    copier c = {.plan = t,
                .shifts = shifts,
                .count = 1U << (shifts[0] + shifts[1]),
                .follows_row = find_row_followers(t)};
    ir_value domain = t->analysis.ignored_if;
    ir_rewriter first = c.instances[0] = ir_begin_rewrite(from);
    first.to->properties.tile =
        (pixel_tile){t->width_shift, {(uint8_t)shifts[0], (uint8_t)shifts[1]}};
    for (unsigned instance = 1; instance < c.count; instance++) {
        c.instances[instance] = first;
        c.instances[instance].map = ARENA_NEW(from->memory, ir_value, from->nodes.count);
        for (uint32_t i = 0; i < from->variables.count; i++)
            ir_new_variable(first.to, from->variables.items[i].type, from->variables.items[i].name);
    }
    for (ir_value value = 1; value < from->nodes.count; value++) {
        const ir_node *node = ir_node_at(from, value);
        bool closes_domain = (node->op == IR_ELSE || node->op == IR_END_IF) &&
                             t->analysis.survey.structure.parents[value] == domain;
        for (unsigned instance = 0; value == domain && instance < c.count; instance++)
            c.in_domain[instance] = c.instances[instance].map[node->arguments[0]];
        if (node->op == IR_LOOP)
            open_loop(&c, value);
        else if (from->live[value] && value != domain && !closes_domain)
            value = copy_for_all(&c, value);
    }
    return first.to;
}
