/* Mesa turns a choice between the constants -1 and +0, or 1 and -0, into a conversion that gives
 * the zero the wrong sign. It makes such choices of selects, branches, unrolled loops and arrays,
 * and by moving arithmetic into a choice between other constants. So one side is hidden from it. */
#include "translate/passes/passes.h"

/* The constants that the driver may find a value to be; none if it cannot know the value. */
enum {
    ONE = 1 << 0,
    MINUS_ONE = 1 << 1,
    ZERO = 1 << 2,
    MINUS_ZERO = 1 << 3,
    OTHER = 1 << 4,
    ANY = (1 << 5) - 1,
};

typedef struct choices {
    const ir *ir;
    uint8_t *constants;
    bool *scaled; /* float arithmetic with constants uses the value */
    bool *hidden; /* SELECTs, SETs and STOREs */
} choices;

static unsigned classify(const ir *b, ir_value constant)
{
    bool is_long = ir_is_long(ir_type_of(b, constant));
    uint64_t bits = ir_constant_bits(b, constant), sign = is_long ? 1ULL << 63 : SIGN_BIT;
    if ((bits & ~sign) == (is_long ? 0x3ffULL << 52 : float_bits(1.0F)))
        return bits & sign ? MINUS_ONE : ONE;
    return bits & ~sign ? OTHER : bits ? MINUS_ZERO : ZERO;
}

/* What a PHI or a SELECT chooses among. */
typedef struct sides {
    unsigned constants, known, unknown;
} sides;

static void add_side(const choices *c, sides *all, ir_value side)
{
    unsigned constants = side ? c->constants[side] : ZERO;
    all->constants |= constants;
    all->known += constants != 0;
    all->unknown += !constants;
}

/* A loop's exit chooses among all that its head may find. */
static uint32_t first_source(const ir *b, const ir_node *phi)
{
    if (ir_is_loop_exit(b, phi))
        phi = ir_node_at(b, b->edges.items[phi->first_edge].source);
    return phi->first_edge;
}

static sides sides_of(const choices *c, const ir_node *node)
{
    const ir *b = c->ir;
    sides all = {0};
    if (node->op == IR_SELECT) {
        add_side(c, &all, node->arguments[1]);
        add_side(c, &all, node->arguments[2]);
        return all;
    }
    for (uint32_t edge = first_source(b, node); edge; edge = b->edges.items[edge].next)
        add_side(c, &all, b->edges.items[edge].source);
    return all;
}

static unsigned constants_of_phi(const choices *c, const ir_node *phi)
{
    const ir_node *construct = ir_node_at(c->ir, phi->arguments[0]);
    sides all = sides_of(c, phi);
    if (construct->op == IR_IF)
        return c->constants[construct->arguments[0]] ? all.constants : 0;
    return ir_is_loop_exit(c->ir, phi) && all.unknown ? 0 : all.constants;
}

/* Integers that were never floats, such as counters, are taken not to look like 1 or -0. */
static unsigned constants_of_result(const choices *c, const ir_node *node)
{
    unsigned all = 0;
    for (unsigned i = 0; i < ir_ops[node->op].arguments && node->arguments[i]; i++) {
        if (!c->constants[node->arguments[i]])
            return 0;
        all |= c->constants[node->arguments[i]];
    }
    if (!all || node->op == IR_BITCAST)
        return all;
    bool is_float = ir_is_float(node->type) || all & ~(unsigned)(ZERO | OTHER);
    return is_float && node->type != IR_BOOL ? ANY : ZERO | OTHER;
}

static unsigned constants_of(const choices *c, ir_value value)
{
    const ir_node *node = ir_node_at(c->ir, value);
    unsigned first = node->op == IR_CONSTANT ? 0 : c->constants[node->arguments[0]];
    switch (node->op) {
    case IR_CONSTANT: return classify(c->ir, value);
    case IR_SET: return first;
    case IR_PHI: return constants_of_phi(c, node);
    case IR_SELECT: return first ? sides_of(c, node).constants : 0;
    case IR_LOAD: return first && ir_accesses_space(node, IR_SPACE_ARRAY) ? ZERO | OTHER : 0;
    case IR_LOAD_FIXED: return first && ir_accesses_space(node, IR_SPACE_IMMEDIATE) ? ANY : 0;
    default: return ir_ops[node->op].flags & IR_PURE ? constants_of_result(c, node) : 0;
    }
}

static bool carries_choice(const ir *b, ir_value user, ir_value source)
{
    const ir_node *node = ir_node_at(b, user);
    if (node->op == IR_PHI || node->op == IR_SELECT)
        return source != node->arguments[0];
    return node->op == IR_SET || node->op == IR_BITCAST || node->op == IR_FNEG;
}

static void find_scaled(const choices *c)
{
    const ir *b = c->ir;
    for (ir_walk at = {0}; ir_step(b, &at);) {
        const ir_value *in = at.node->arguments;
        if (!(ir_rounds(at.node->op) || at.node->op == IR_LEGACY_MUL ||
              at.node->op == IR_LEGACY_MAD))
            continue;
        bool adds_unknown = in[2] && !c->constants[in[2]];
        c->scaled[in[0]] |= c->constants[in[1]] && !adds_unknown;
        c->scaled[in[1]] |= c->constants[in[0]] && !adds_unknown;
        c->scaled[in[2]] |= in[2] && c->constants[in[0]] && c->constants[in[1]];
    }
    ir_spread_to_sources(b, c->scaled, carries_choice);
}

static bool may_lose_sign(const choices *c, ir_value choice)
{
    sides all = sides_of(c, ir_node_at(c->ir, choice));
    return all.known > 1 &&
           (c->scaled[choice] || (all.constants & MINUS_ONE && all.constants & ZERO) ||
            (all.constants & ONE && all.constants & MINUS_ZERO));
}

static void mark_choice(const choices *c, ir_value choice)
{
    const ir *b = c->ir;
    const ir_node *node = ir_node_at(b, choice);
    if (ir_is_loop_head(b, node) || !may_lose_sign(c, choice))
        return;
    if (node->op == IR_SELECT) {
        c->hidden[choice] = true;
        return;
    }
    for (uint32_t edge = first_source(b, node); edge; edge = b->edges.items[edge].next) {
        ir_value source = b->edges.items[edge].source;
        c->hidden[source] |= ir_node_at(b, source)->op == IR_SET && c->constants[source];
    }
}

/* An index chooses among an array's elements. */
static void mark_stores(const choices *c)
{
    const ir *b = c->ir;
    unsigned harmful = ONE | MINUS_ONE | MINUS_ZERO;
    for (ir_value value = 1; value < b->nodes.count; value++)
        if (c->scaled[value] && ir_accesses_space(ir_node_at(b, value), IR_SPACE_ARRAY))
            harmful |= OTHER;
    for (ir_value value = 1; value < b->nodes.count; value++) {
        const ir_node *node = ir_node_at(b, value);
        if (node->op == IR_STORE && ir_accesses_space(node, IR_SPACE_ARRAY))
            c->hidden[value] = c->constants[node->arguments[2]] & harmful;
    }
}

const ir *hide_choices_pass(const ir *from, pass_context *context)
{
    (void)context;
    choices c = {from, ARENA_NEW(from->memory, uint8_t, from->nodes.count), ir_new_set(from),
                 ir_new_set(from)};
    /* The second sweep brings a loop's later iterations to its head. */
    for (unsigned sweep = 0; sweep < (from->op_counts[IR_LOOP] ? 2 : 1); sweep++)
        for (ir_walk at = {0}; ir_step(from, &at);)
            c.constants[at.value] = (uint8_t)constants_of(&c, at.value);
    find_scaled(&c);
    for (ir_walk at = {0}; ir_step(from, &at);)
        if (ir_is_number(at.node->type) && (at.node->op == IR_PHI || at.node->op == IR_SELECT))
            mark_choice(&c, at.value);
    mark_stores(&c);
    ir_rewriter r = {.from = from};
    for (ir_walk at = {0}; ir_step(from, &at);) {
        unsigned side = at.node->op == IR_SET ? 0 : at.node->op == IR_SELECT ? 1 : 2;
        if (c.hidden[at.value])
            hide_arguments(ir_advance(&r, at.value), 1U << side);
    }
    return ir_end_rewrite(&r);
}
