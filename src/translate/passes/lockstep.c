/* Places barriers between LDS accesses that conflict, and finds the constructs that must run
 * masked for every thread to reach them. Branches that diverge are followed one after the other,
 * as a wavefront runs them. */
#include "translate/passes/passes.h"

enum {
    MAX_PENDING = 32,
    NO_LOOP = INT32_MAX,
};

/* The accesses that may have happened since the last barrier. */
typedef struct pending {
    const lds_footprint *accesses[MAX_PENDING];
    uint32_t count;
    /* Accesses that did not fit, of which nothing more is known. */
    bool other_reads, other_writes;
    /* The outermost loop whose head reaches here with no barrier. */
    uint32_t open_loop;
} pending;

typedef struct access {
    const lds_footprint *footprint;
    uint32_t open_loop;
} access;

typedef struct loop_paths {
    pending next_turn, exit;
    uint32_t depth;
} loop_paths;

typedef struct planner {
    const ir *ir;
    const lds_use *uses;
    step *steps;
    const bool *divergent;
    lds_analysis *analysis;
    ir_value position;
    LIST(branch_taken) branches;
    LIST(access) accesses;
} planner;

static const pending nothing_pending = {.open_loop = NO_LOOP};

static void add_pending(pending *set, const lds_footprint *footprint)
{
    for (uint32_t i = 0; i < set->count; i++)
        if (set->accesses[i] == footprint)
            return;
    if (set->count < MAX_PENDING)
        set->accesses[set->count++] = footprint;
    else
        *(lds_writes(footprint) ? &set->other_writes : &set->other_reads) = true;
}

static void merge_pending(pending *set, const pending *more)
{
    for (uint32_t i = 0; i < more->count; i++)
        add_pending(set, more->accesses[i]);
    set->other_reads |= more->other_reads;
    set->other_writes |= more->other_writes;
    set->open_loop = MIN(set->open_loop, more->open_loop);
}

static bool conflicts(const planner *p, const pending *set, const lds_footprint *footprint,
                      ir_value first_changed)
{
    if (set->other_writes || (set->other_reads && lds_writes(footprint)))
        return true;
    for (uint32_t i = 0; i < set->count; i++)
        if (lds_may_conflict(p->analysis, set->accesses[i], footprint, first_changed))
            return true;
    return false;
}

static void visit_access(planner *p, const ir_node *node, pending *state)
{
    const lds_use *use = &p->uses[node->detail];
    const lds_footprint *footprint =
        lds_describe(p->analysis, use, node->arguments[0], p->branches.items, p->branches.count);
    if (conflicts(p, state, footprint, UINT32_MAX)) {
        p->steps[use->step].barrier = true;
        *state = nothing_pending;
    }
    LIST_APPEND(p->ir->memory, p->accesses, (access){footprint, state->open_loop});
    add_pending(state, footprint);
}

static void visit_block(planner *p, pending *state, loop_paths *loop, bool parted);

static void visit_if(planner *p, ir_value branch, pending *state, loop_paths *loop, bool parted)
{
    parted |= p->divergent[branch];
    pending other = *state;
    LIST_APPEND(p->ir->memory, p->branches,
                (branch_taken){p->ir->nodes.items[branch].arguments[0], true});
    visit_block(p, state, loop, parted);
    p->branches.items[p->branches.count - 1].holds = false;
    visit_block(p, parted ? state : &other, loop, parted);
    if (!parted)
        merge_pending(state, &other);
    p->branches.count--;
}

static void visit_loop(planner *p, ir_value head, pending *state, uint32_t depth, bool parted)
{
    loop_paths loop = {nothing_pending, nothing_pending, depth};
    uint32_t first_access = p->accesses.count;
    state->open_loop = MIN(state->open_loop, depth);
    visit_block(p, state, &loop, parted || p->divergent[head]);
    merge_pending(&loop.next_turn, state);

    for (uint32_t i = first_access; i < p->accesses.count; i++) {
        const access *early = &p->accesses.items[i];
        if (early->open_loop <= depth && conflicts(p, &loop.next_turn, early->footprint, head)) {
            p->steps[p->ir->nodes.items[head].detail].barrier = true;
            loop.next_turn = nothing_pending;
            break;
        }
    }
    /* An exit that the head reaches with no barrier also follows the previous turn. */
    *state = loop.exit;
    if (loop.exit.open_loop <= depth || parted || p->divergent[head])
        merge_pending(state, &loop.next_turn);
    if (state->open_loop >= depth)
        state->open_loop = NO_LOOP;
}

/* Visits nodes up to the ELSE or END that closes the current block. */
static void visit_block(planner *p, pending *state, loop_paths *loop, bool parted)
{
    while (++p->position < p->ir->nodes.count) {
        const ir_node *node = &p->ir->nodes.items[p->position];
        switch (node->op) {
        case IR_IF: visit_if(p, p->position, state, loop, parted); break;
        case IR_LOOP: visit_loop(p, p->position, state, loop->depth + 1, parted); break;
        case IR_ELSE:
        case IR_END_IF:
        case IR_END_LOOP: return;
        case IR_BREAK: merge_pending(&loop->exit, state); break;
        case IR_CONTINUE: merge_pending(&loop->next_turn, state); break;
        case IR_BARRIER: *state = nothing_pending; break;
        case IR_NOTE_LDS: visit_access(p, node, state); break;
        case IR_NOTE_BODY: p->steps[node->detail].masked |= parted; break;
        default: break;
        }
    }
}

/* Spreads `synchronizes` outwards. Only a construct that synchronizes stays masked. */
static void mark_constructs(step *steps, uint32_t first, uint32_t end, bool *any)
{
    for (uint32_t i = first; i < end; i = steps[i].next) {
        steps[i].synchronizes |= steps[i].barrier;
        mark_constructs(steps, i + 1, steps[i].next, &steps[i].synchronizes);
        steps[i].masked &= steps[i].synchronizes;
        *any |= steps[i].synchronizes;
    }
}

void plan_lock_step(const ir *b, const lds_use *uses, uint32_t group_threads, step_list steps)
{
    planner p = {.ir = b, .uses = uses, .steps = steps.items, .divergent = find_divergent_nodes(b)};
    p.analysis = lds_analysis_create(b, p.divergent, group_threads);
    pending state = nothing_pending;
    loop_paths no_loop = {nothing_pending, nothing_pending, 0};
    visit_block(&p, &state, &no_loop, false);
    bool any = false;
    mark_constructs(steps.items, 0, steps.count, &any);
}
