/* Prepares a pixel kernel whose threads share loads for staging.
 *
 * Its groups get a fixed shape. Threads beyond the domain must reach the barriers, so they run the
 * kernel too, and only skip its writes. And in a large domain a group does the work of several
 * neighbours: each thread computes several pixels side by side, which then share loads in
 * registers. The copy of the kernel for one of those pixels is called an instance. */
#include "translate/passes/sharing.h"

enum {
    TILE_SHIFT = 4,
    /* What a thread's instances may carry through a loop together. */
    MAX_CARRIED_WORDS = 128,
    MAX_MERGED_NODES = 16000,
    MAX_INSTANCES = 1 << KERNEL_MAX_MERGE_SHIFT,
    MAX_ROUNDS = 8,
    /* The axes along which a value differs between instances. */
    ALONG_X = 1,
    ALONG_Y = 2,
    ALONG_BOTH = ALONG_X | ALONG_Y,
};

typedef struct tiler {
    const ir *ir;
    sharing_analysis analysis;
    uint8_t *axes;      /* for each node */
    unsigned shifts[2]; /* the log2 of the instances along each axis */
    ir_rewriter instances[MAX_INSTANCES];
    ir_value in_domain[MAX_INSTANCES];
} tiler;

static bool is_tile_shift(const ir *from, const ir_node *node, const void *context)
{
    (void)from, (void)context;
    return node->op == IR_PARAMETER && parameter_unpack(node->detail).kind == PARAMETER_TILE_SHIFT;
}

static void fix_tile_shift(ir_rewriter *r, const void *context)
{
    (void)context;
    ir_replace(r, ir_u32(r->to, TILE_SHIFT));
}

static unsigned axes_behind(const tiler *t, ir_value value)
{
    const ir_node *node = ir_node_at(t->ir, value);
    if (node->op == IR_GROUP_ID)
        return 1U << node->detail & ALONG_BOTH;
    if (ir_ops[node->op].flags & (IR_VARIES | IR_WRITES) && node->op != IR_LOCAL_INDEX)
        return ALONG_BOTH;
    unsigned axes = 0;
    for (unsigned i = 0; value != t->analysis.ignored_if && i < ir_ops[node->op].arguments; i++)
        axes |= t->axes[node->arguments[i]];
    for (uint32_t edge = node->first_edge; edge; edge = t->ir->edges.items[edge].next)
        axes |= t->axes[t->ir->edges.items[edge].source];
    return node->op == IR_IF && axes ? ALONG_BOTH : axes;
}

/* Returns whether all instances take the same way through every loop. */
static bool find_axes(const tiler *t)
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
                agree &= !t->axes[around];
        }
    }
    return !changed && agree;
}

/* As many instances as registers and the domain allow. They go first along the axis on which that
 * adds fewer loads. */
static void choose_instances(tiler *t, unsigned largest_shift)
{
    uint32_t carried = 1, loaded[1 + ALONG_BOTH] = {0};
    for (ir_value start = 1; start < t->ir->nodes.count; start++) {
        if (ir_node_at(t->ir, start)->op != IR_LOOP)
            continue;
        uint32_t words = 0;
        for (ir_value phi = start + 1; ir_node_at(t->ir, phi)->op == IR_PHI; phi++)
            words += t->axes[phi] != ALONG_BOTH ? 0 : ir_is_long(ir_type_of(t->ir, phi)) ? 2 : 1;
        carried = MAX(carried, words);
        const chunkable_loop *loop = t->analysis.survey.loops[start];
        for (uint32_t i = 0; loop && i < loop->loads.count; i++)
            loaded[t->axes[loop->loads.items[i]]] += loaded_words(t->ir, loop->loads.items[i]);
    }
    if (!loaded[ALONG_X] || !loaded[ALONG_Y])
        return;
    for (unsigned shift = 1; shift <= largest_shift && carried << shift <= MAX_CARRIED_WORDS &&
                             t->ir->live_count << shift <= MAX_MERGED_NODES;
         shift++) {
        bool taller = loaded[ALONG_Y] << t->shifts[1] < loaded[ALONG_X] << t->shifts[0];
        t->shifts[t->shifts[taller] < (largest_shift + 1) / 2 ? taller : !taller]++;
    }
}

static unsigned count_instances(const tiler *t)
{
    return 1U << (t->shifts[0] + t->shifts[1]);
}

/* Each instance has its own copy of every variable. */
static uint32_t instance_variable(const tiler *t, unsigned instance, uint32_t variable)
{
    return instance * t->ir->variables.count + variable;
}

/* The first instance that has the same value of a node. */
static unsigned first_alike(const tiler *t, unsigned instance, ir_value value)
{
    unsigned columns = (1U << t->shifts[0]) - 1;
    return instance &
           ((t->axes[value] & ALONG_X ? columns : 0) | (t->axes[value] & ALONG_Y ? ~columns : 0));
}

static void copy_node(tiler *t, unsigned instance, ir_value value)
{
    ir_rewriter *r = &t->instances[instance];
    ir *b = r->to;
    ir_seek(r, value);
    ir_node *node = &r->node;
    kernel_parameter parameter = parameter_unpack(node->detail);
    if (node->op == IR_SET || node->op == IR_PHI)
        node->detail = instance_variable(
            t, node->op == IR_SET ? instance : first_alike(t, instance, value), node->detail);
    if (ir_accesses_device(node) && ir_ops[node->op].flags & IR_WRITES) {
        ir_replace(r, ir_add_guarded(b, t->in_domain[instance], node));
        return;
    }
    ir_copy(r);
    if (node->op == IR_GROUP_ID && node->detail < 2) {
        unsigned offset = node->detail ? instance >> t->shifts[0] : instance % (1U << t->shifts[0]);
        ir_replace(r, ir_add_k(b, ir_shl_k(b, r->map[value], t->shifts[node->detail]), offset));
    } else if (node->op == IR_PARAMETER && parameter.kind == PARAMETER_FIRST_GROUP &&
               parameter.index < 2) {
        ir_replace(r, ir_shl_k(b, r->map[value], t->shifts[parameter.index]));
    }
}

static void open_loop(tiler *t, ir_value start)
{
    ir *b = t->instances[0].to;
    ir_loop(b);
    for (ir_value phi = start + 1; ir_node_at(t->ir, phi)->op == IR_PHI; phi++)
        for (unsigned instance = 0; t->ir->live[phi] && instance < count_instances(t); instance++)
            ir_loop_carries(b, instance_variable(t, instance, ir_node_at(t->ir, phi)->detail));
}

/* Returns the last node that it has copied. An IF at which instances part is copied whole for each.
 */
static ir_value copy_for_all(tiler *t, ir_value value)
{
    const ir_structure *structure = &t->analysis.survey.structure;
    ir_op op = ir_node_at(t->ir, value)->op;
    ir_value last = op == IR_IF && t->axes[value] ? structure->ends[value] : value;
    bool is_shared = ir_ops[op].flags & IR_STRUCTURE && last == value;
    for (unsigned instance = 0; instance < (is_shared ? 1 : count_instances(t)); instance++)
        for (ir_value each = value; each <= last; each++)
            if (t->ir->live[each])
                copy_node(t, instance, each);
    return last;
}

static const ir *rewrite(tiler *t)
{
    const ir *from = t->ir;
    ir_value domain = t->analysis.ignored_if;
    ir_rewriter first = ir_begin_rewrite(from);
    first.to->properties.tile =
        (pixel_tile){TILE_SHIFT, {(uint8_t)t->shifts[0], (uint8_t)t->shifts[1]}};
    for (unsigned instance = 0; instance < count_instances(t); instance++) {
        t->instances[instance] = first;
        t->instances[instance].map = ARENA_NEW(from->memory, ir_value, from->nodes.count);
        for (uint32_t i = 0; instance && i < from->variables.count; i++)
            ir_new_variable(first.to, from->variables.items[i].type, from->variables.items[i].name);
    }
    for (ir_value value = 1; value < from->nodes.count; value++) {
        const ir_node *node = ir_node_at(from, value);
        bool closes_domain = (node->op == IR_ELSE || node->op == IR_END_IF) &&
                             t->analysis.survey.structure.parents[value] == domain;
        for (unsigned instance = 0; value == domain && instance < count_instances(t); instance++)
            t->in_domain[instance] = t->instances[instance].map[node->arguments[0]];
        if (node->op == IR_LOOP)
            open_loop(t, value);
        else if (from->live[value] && value != domain && !closes_domain)
            value = copy_for_all(t, value);
    }
    return first.to;
}

const ir *tile_pass(const ir *from, pass_context *context)
{
    const ir *b = ir_rewrite_matches(from, is_tile_shift, fix_tile_shift, NULL);
    if (b == from)
        return from;
    ir_finish((ir *)b);
    ir_value domain = 1;
    while (ir_node_at(b, domain)->op != IR_IF)
        domain++;
    tiler t = {.ir = b, .axes = ARENA_NEW(b->memory, uint8_t, b->nodes.count)};
    if (!analyse_sharing(&t.analysis, b, domain))
        return from;
    bool stages = false;
    for (ir_value value = 1; value < b->nodes.count; value++) {
        /* Beyond the domain, a loop that depends on the pixel could run for ever. */
        if (ir_node_at(b, value)->op == IR_LOOP && !is_reached_by_all(&t.analysis, value))
            return from;
        stages |= is_worth_staging(&t.analysis, value);
    }
    if (!stages || !find_axes(&t))
        return from;
    /* Instances would share a thread's arrays. */
    if (!context->program->arrays.count)
        choose_instances(&t, context->variant->tile_level - 1U);
    return rewrite(&t);
}
