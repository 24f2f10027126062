/* A Radeon's wavefronts ran independently. Its barrier counted arrivals, wherever they were, and
 * one wavefront could spin until another wrote a flag. Vulkan promises neither.
 *
 * Where a kernel may rely on either, all of it is predicated and put in a loop, each iteration of
 * which is called a walk. A wavefront that must wait is suspended: it idles through the rest of
 * this walk, so that the others can go on, and resumes at the same place in a later one. */
#include "translate/passes/predicator.h"

enum {
    /* A thread's state that no predicated construct ends. */
    STOPPED = 1,
    /* A loop that may be spinning lets the other wavefronts run after this many iterations. */
    SPINS_PER_WALK = 64,
    /* What the vote at the end of a walk finds. */
    SOME_WAIT = 1 << 0,
    SOME_SPIN = 1 << 1,
};

typedef struct scheduler {
    predicator p;
    const bool *spins; /* for each LOOP */
    /* Variables. */
    uint32_t place; /* the node at which the thread's wavefront is suspended, or 0 */
    uint32_t saved_state, is_spinning, is_released, spin_count;
} scheduler;

static bool is_shared_access(const ir_node *node)
{
    return ir_accesses_space(node, IR_SPACE_LDS) ||
           (ir_accesses_memory(node) && ir_access_of(node).coherent);
}

static bool is_rendezvous(const ir_node *node)
{
    return node->op == IR_RENDEZVOUS;
}

static bool may_be_poll(const ir_node *node)
{
    return node->loop_depth &&
           (node->op == IR_ATOMIC || (node->op == IR_LOAD && is_shared_access(node)));
}

static bool is_loop(const ir_node *node)
{
    return node->op == IR_LOOP;
}

static bool changes_in_loop(const ir *b, const ir_node *node, unsigned argument)
{
    return ir_node_at(b, node->arguments[argument])->loop_depth == node->loop_depth;
}

static bool moves_in_loop(const ir *b, const ir_node *access)
{
    return changes_in_loop(b, access, 0) || changes_in_loop(b, access, 1);
}

/* An addend that is not known may be the zero of a poll. It draws tickets if the loop has a use
 * for them. */
static bool draws_tickets(const ir *b, const ir_node *add, bool loop_walks)
{
    ir_value addend = add->arguments[2];
    return ir_is_constant(b, addend) ? !ir_equals(b, addend, 0) : loop_walks;
}

/* Whether a write suggests a loop that ends by itself: it walks through memory, draws tickets from
 * a counter, or retries a compare-exchange with a newer value. */
static bool makes_progress(const ir *b, const ir_node *write, bool loop_walks)
{
    if (moves_in_loop(b, write))
        return true;
    if (write->op != IR_ATOMIC)
        return false;
    switch (ir_access_of(write).atomic) {
    case IR_ATOMIC_ADD: return draws_tickets(b, write, loop_walks);
    case IR_ATOMIC_INCREMENT:
    case IR_ATOMIC_DECREMENT: return true;
    case IR_ATOMIC_COMPARE_EXCHANGE: return changes_in_loop(b, write, 3);
    default: return false;
    }
}

/* The loops that read one place again and again, and whose exit may depend on what they find.
 * Scheduling is slow, so in device memory an atomic that makes progress does not count, and nor
 * does a load whose loop makes progress. */
static bool find_spinning_loops(const ir *b, ir_structure structure, const bool *meets, bool *spins)
{
    bool *walks = ir_new_set(b), *progresses = ir_new_set(b), *decides = ir_find_nodes(b, is_loop);
    for (ir_walk at = {0}; ir_step(b, &at);)
        walks[at.value] = ir_accesses_device(at.node) && moves_in_loop(b, at.node);
    ir_spread_to_parents(b, structure, walks);
    for (ir_walk at = {0}; ir_step(b, &at);)
        progresses[at.value] = ir_writes_device(at.node) &&
                               makes_progress(b, at.node, walks[structure.loops[at.value]]);
    ir_spread_to_parents(b, structure, progresses);
    ir_spread_to_sources(b, decides, NULL);
    bool any = false;
    for (ir_walk at = {0}; ir_step(b, &at);) {
        ir_value loop = structure.loops[at.value];
        if (decides[at.value] && may_be_poll(at.node) && !moves_in_loop(b, at.node) &&
            !meets[loop] &&
            !(ir_accesses_device(at.node) &&
              progresses[at.node->op == IR_ATOMIC ? at.value : loop]))
            any = spins[loop] = true;
    }
    return any;
}

/* Whether a wavefront may pass by a RENDEZVOUS at which another waits, and then do something that
 * the other could notice. */
static bool may_miss_rendezvous(const ir *b, ir_structure structure, const bool *meets)
{
    ir_value last_shared = 0;
    for (ir_walk at = {0}; ir_step(b, &at);)
        if (is_shared_access(at.node) || is_rendezvous(at.node))
            last_shared = at.value;
    const bool *divergent = ir_find_divergent(b);
    bool *met = ir_new_set(b); /* for each construct: whether a RENDEZVOUS in it has been passed */
    for (ir_value value = 1; value < b->nodes.count; value++) {
        ir_op op = ir_node_at(b, value)->op;
        ir_value construct = structure.parents[value], loop = structure.loops[value];
        met[construct] |= meets[value];
        /* Those who skip the code up to here go on from here, or in the next iteration. */
        if (ir_closes_block(op) && met[construct] && divergent[construct] &&
            (last_shared > value || structure.loops[construct]))
            return true;
        if (op == IR_CONTINUE && meets[loop] && divergent[loop])
            return true;
    }
    return false;
}

static ir_value own_wavefront_bit(ir *b)
{
    return ir_shl(b, ir_u32(b, 1), ir_udiv_k(b, ir_local_index(b), IL_WAVEFRONT_SIZE));
}

/* A bit for each wavefront that has a thread in which the condition holds. */
static ir_value vote_by_wavefront(scheduler *s, ir_value condition, ir_ordering ordering)
{
    ir *b = s->p.r.to;
    return predicator_vote(&s->p, ir_or_zero(b, condition, own_wavefront_bit(b)), ordering);
}

static void set_if(ir *b, ir_value condition, uint32_t variable, ir_value value)
{
    ir_set(b, variable, ir_select(b, condition, value, ir_get(b, variable)));
}

/* Suspends those of `wavefronts` that are running, and resumes any that are released from here. */
static void switch_wavefronts(scheduler *s, ir_value wavefronts, bool spinning)
{
    ir *b = s->p.r.to;
    /* The note's depth leaves out the loop of walks. */
    notes_add(&b->properties.notes, NOTE_SCHEDULING, b->line, b->loop_depth - 1U);
    uint32_t state = s->p.state;
    ir_value here = ir_u32(b, s->p.r.position), place = ir_get(b, s->place);
    ir_value chosen = ir_nonzero(b, ir_and(b, wavefronts, own_wavefront_bit(b)));
    ir_value suspends = ir_both(b, chosen, ir_eq_k(b, place, 0));
    ir_value resumes = ir_both(b, ir_get(b, s->is_released), ir_eq(b, place, here));
    set_if(b, suspends, s->saved_state, ir_get(b, state));
    set_if(b, suspends, state, ir_u32(b, STOPPED));
    set_if(b, suspends, s->place, here);
    set_if(b, suspends, s->is_spinning, ir_bool(b, spinning));
    set_if(b, resumes, state, ir_get(b, s->saved_state));
    set_if(b, resumes, s->place, ir_u32(b, 0));
    set_if(b, resumes, s->is_released, ir_bool(b, false));
}

/* If all wavefronts have come together, none needs to wait. */
static void add_rendezvous(scheduler *s)
{
    ir *b = s->p.r.to;
    uint32_t all = (1U << divide_up(b->properties.threads, IL_WAVEFRONT_SIZE)) - 1;
    ir_value arrived = vote_by_wavefront(s, predicator_is_active(&s->p), s->p.r.node.detail);
    switch_wavefronts(s, ir_or_zero(b, ir_not(b, ir_eq_k(b, arrived, all)), arrived), false);
}

/* The group also enters a loop for a wavefront that is to resume in it. */
static void add_loop_exit(scheduler *s)
{
    ir *b = s->p.r.to;
    ir_value loop = s->p.r.position;
    ir_value offset = ir_sub_k(b, ir_get(b, s->place), loop);
    ir_value resumes = ir_both(b, ir_get(b, s->is_released),
                               ir_ult_k(b, offset, s->p.structure.ends[loop] - loop));
    ir_value inside =
        vote_by_wavefront(s, ir_either(b, predicator_is_active(&s->p), resumes), IR_ORDERS_DEVICE);
    ir_break_if(b, ir_eq_k(b, inside, 0));
    if (!s->spins[loop])
        return;
    ir_value count = ir_add_k(b, ir_get(b, s->spin_count), 1);
    ir_value yields = ir_eq_k(b, count, SPINS_PER_WALK);
    ir_set(b, s->spin_count, ir_or_zero(b, ir_not(b, yields), count));
    switch_wavefronts(s, ir_or_zero(b, yields, inside), true);
}

/* Now each wavefront has ended or is suspended. Unless one is spinning, all have arrived. */
static void end_walk(scheduler *s)
{
    ir *b = s->p.r.to;
    ir_value suspended = ir_nonzero(b, ir_get(b, s->place));
    ir_value spinning = ir_get(b, s->is_spinning);
    ir_value reason = ir_select(b, spinning, ir_u32(b, SOME_SPIN), ir_u32(b, SOME_WAIT));
    ir_value found = predicator_vote(&s->p, ir_or_zero(b, suspended, reason), IR_ORDERS_DEVICE);
    ir_break_if(b, ir_eq_k(b, found, 0));
    ir_value may_go = ir_either(b, spinning, ir_eq_k(b, found, SOME_WAIT));
    ir_set(b, s->is_released, ir_both(b, suspended, may_go));
    ir_set(b, s->p.state, ir_u32(b, STOPPED));
}

const ir *schedule_pass(const ir *from, pass_context *context)
{
    if (!context->program->compute ||
        (!from->op_counts[IR_RENDEZVOUS] && !ir_has_node(from, may_be_poll)))
        return from;
    ir_structure structure = ir_find_structure(from);
    /* Where wavefronts meet: each RENDEZVOUS, and the constructs around it. */
    const bool *meets = ir_find_holders(from, structure, is_rendezvous);
    bool *spins = ir_new_set(from);
    if (!find_spinning_loops(from, structure, meets, spins) &&
        !(from->op_counts[IR_RENDEZVOUS] && may_miss_rendezvous(from, structure, meets)))
        return from;
    bool *predicated = ir_find_nodes(from, is_barrier);
    for (ir_value value = 1; value < from->nodes.count; value++)
        predicated[value] |= spins[value];
    ir_spread_to_parents(from, structure, predicated);

    scheduler s = {.p = predicator_begin(from, structure, predicated, true), .spins = spins};
    ir *b = s.p.r.to;
    b->properties.is_scheduled = true;
    s.place = ir_new_carried_variable(&s.p.r, IR_U32, "suspended_at");
    s.saved_state = ir_new_carried_variable(&s.p.r, IR_U32, "saved_state");
    s.is_spinning = ir_new_carried_variable(&s.p.r, IR_BOOL, "is_spinning");
    s.is_released = ir_new_carried_variable(&s.p.r, IR_BOOL, "is_released");
    s.spin_count = ir_new_carried_variable(&s.p.r, IR_U32, "spin_count");
    predicator_prepare_votes(&s.p, context->device);
    ir_loop(b);
    for (uint32_t variable = 0; variable < b->variables.count; variable++)
        ir_loop_carries(b, variable);
    while (predicator_next(&s.p)) {
        if (s.p.r.node.op == IR_LOOP)
            add_loop_exit(&s);
        else if (s.p.r.node.op == IR_RENDEZVOUS)
            add_rendezvous(&s);
        else
            ir_copy(&s.p.r);
    }
    end_walk(&s);
    ir_end_loop(b);
    return b;
}
