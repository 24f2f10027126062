/* Loads that many threads of a group make alike, as in a matrix product, go through workgroup
 * memory. A loop runs in chunks. Before each, every thread that shares a load makes it for a
 * different iteration, and leaves the result for the others. That also spares all but one of them
 * the work of the address, and makes a walk down a column as fast as one along a row. */
#include "translate/passes/sharing.h"

enum {
    LEAST_CHUNK = 4,
    MAX_CHUNK = 16,
    /* More would leave room for too few groups at once. */
    MAX_STAGED_BYTES = 48 << 10,
    MAX_UNROLLED_NODES = 3000,
    /* The ways to share: all threads; those of one column, or one row, for each width of rows. */
    MAX_SHARINGS = 1 + 2 * 10,
};

/* Threads share if they agree in the bits of `mask`: none, the low ones or the high ones. */
typedef struct sharing {
    uint32_t mask;
    uint32_t *counters; /* variables: those of the iteration that this thread loads for */
} sharing;

typedef struct staged_load {
    ir_value load;
    uint32_t mask;
    uint32_t first_dword;
} staged_load;

typedef struct staging {
    uint32_t chunk; /* 0 if the loop stays as it is */
    LIST(staged_load) loads;
} staging;

typedef struct stager {
    const ir *ir;
    sharing_analysis analysis;
    uint32_t room; /* in bytes */
    bool *staged;  /* for each node */
} stager;

/* Returns the dwords that the group then takes. */
static uint32_t lay_out(const stager *s, staging *plan)
{
    uint32_t next = (uint32_t)round_up(s->ir->properties.workgroup_dwords, 4);
    for (uint32_t i = 0; i < plan->loads.count; i++) {
        staged_load *each = &plan->loads.items[i];
        each->first_dword = next;
        next += plan->chunk * loaded_words(s->ir, each->load) << __builtin_popcount(each->mask);
    }
    return next;
}

static staging plan_loop(const stager *s, const chunkable_loop *loop)
{
    staging plan = {.chunk = MAX_CHUNK};
    for (uint32_t i = 0; i < loop->loads.count; i++) {
        if (!is_widely_shared(&s->analysis, loop->loads.items[i]))
            continue;
        uint32_t mask = sharing_mask(&s->analysis, loop->loads.items[i]);
        LIST_APPEND(s->ir->memory, plan.loads, (staged_load){loop->loads.items[i], mask, 0});
        plan.chunk = MIN(plan.chunk, count_sharers(&s->analysis, mask));
    }
    while (plan.chunk > 1 && 4 * lay_out(s, &plan) > s->room)
        plan.chunk /= 2;
    return plan.chunk >= LEAST_CHUNK ? plan : (staging){0};
}

/* The bits of the thread's index that are in a mask of adjacent bits, moved down. */
static ir_value index_field(ir *b, uint32_t mask)
{
    if (!mask)
        return ir_u32(b, 0);
    return ir_ushr_k(b, ir_and_k(b, ir_local_index(b), mask), (unsigned)__builtin_ctz(mask));
}

/* Neighbouring threads store to neighbouring places. */
static ir_place staged_place(const stager *s, ir *b, const staging *plan, staged_load load,
                             ir_value iteration)
{
    uint32_t words = loaded_words(s->ir, load.load);
    ir_value member = index_field(b, load.mask), slot;
    if (load.mask & 1)
        slot = ir_add(b, member, ir_mul_k(b, iteration, load.mask + 1));
    else
        slot = ir_add(b, ir_mul_k(b, member, plan->chunk), iteration);
    return ir_unit_place(IR_SPACE_WORKGROUP, 0, 4 * words,
                         ir_add_k(b, slot, load.first_dword / words));
}

/* Starts the counters at the iteration of the first chunk that this thread loads for. */
static sharing start_sharing(const stager *s, ir_rewriter r, uint32_t chunk, uint32_t mask)
{
    const chunkable_loop *loop = s->analysis.survey.loops[r.position];
    sharing started = {mask, ARENA_NEW(s->ir->memory, uint32_t, loop->counters.count)};
    ir_value *counters = read_counters(r, loop),
             own = index_field(r.to, s->analysis.all_bits & ~mask);
    for (uint32_t k = 0; k < loop->counters.count; k++) {
        started.counters[k] = ir_new_variable(r.to, ir_type_of(r.to, counters[k]), "ahead");
        ir_set(r.to, started.counters[k], counters[k]);
    }
    for (uint32_t i = 1; i < chunk; i++) {
        advance(r, loop, counters);
        for (uint32_t k = 0; k < loop->counters.count; k++)
            ir_set(r.to, started.counters[k],
                   ir_select(r.to, ir_eq_k(r.to, own, i), counters[k],
                             ir_get(r.to, started.counters[k])));
    }
    return started;
}

static void fill(const stager *s, ir_rewriter r, const staging *plan, sharing shared)
{
    ir *b = r.to;
    const chunkable_loop *loop = s->analysis.survey.loops[r.position];
    ir_value *counters = read_counters(r, loop),
             own = index_field(b, s->analysis.all_bits & ~shared.mask);
    for (uint32_t k = 0; k < loop->counters.count; k++)
        counters[k] = ir_get(b, shared.counters[k]);
    ir_value *next = ARENA_NEW(s->ir->memory, ir_value, loop->counters.count);
    memcpy(next, counters, loop->counters.count * sizeof *next);
    for (uint32_t i = 0; i < plan->chunk; i++)
        advance(r, loop, next);
    for (uint32_t k = 0; k < loop->counters.count; k++)
        ir_set(b, shared.counters[k], next[k]);

    bool all_load = count_sharers(&s->analysis, shared.mask) == plan->chunk;
    advance(r, loop, counters);
    if (!all_load)
        ir_if(b, ir_ult_k(b, own, plan->chunk));
    /* All the loads go first, so that they wait together. */
    for (unsigned stores = 0; stores < 2; stores++) {
        for (const staged_load *each = plan->loads.items;
             each < plan->loads.items + plan->loads.count; each++) {
            if (each->mask != shared.mask)
                continue;
            ir_seek(&r, each->load);
            ir_vector words = ir_load(b, ir_place_of(&r.node));
            if (stores)
                ir_store(b, staged_place(s, b, plan, *each, own), words);
        }
    }
    if (!all_load)
        ir_end_if(b);
}

static void run_iteration(const stager *s, ir_rewriter r, const staging *plan, ir_value iteration)
{
    for (const staged_load *each = plan->loads.items; each < plan->loads.items + plan->loads.count;
         each++) {
        ir_vector words = ir_load(r.to, staged_place(s, r.to, plan, *each, iteration));
        r.map[each->load] = ir_pack_words(r.to, ir_type_of(s->ir, each->load), words);
    }
    copy_iteration(r, s->analysis.survey, s->analysis.survey.loops[r.position], s->staged);
}

static void run_chunk(const stager *s, ir_rewriter r, const staging *plan)
{
    ir *b = r.to;
    uint32_t unrolled = plan->chunk, size = s->analysis.survey.loops[r.position]->size;
    while (unrolled > 1 && unrolled * size > MAX_UNROLLED_NODES)
        unrolled /= 2;
    ir_value first = ir_u32(b, 0);
    uint32_t done = ir_new_variable(b, IR_U32, "iteration");
    if (unrolled < plan->chunk) {
        ir_set(b, done, first);
        ir_copy(&r);
        ir_loop_carries(b, done);
        first = ir_get(b, done);
    }
    for (uint32_t i = 0; i < unrolled; i++)
        run_iteration(s, r, plan, ir_add_k(b, first, i));
    if (unrolled < plan->chunk) {
        ir_set(b, done, ir_add_k(b, first, unrolled));
        ir_break_if(b, ir_eq_k(b, ir_get(b, done), plan->chunk));
        ir_end_loop(b);
    }
}

static void stage_loop(const stager *s, ir_rewriter *r, staging *plan)
{
    ir *b = r->to;
    const chunkable_loop *loop = s->analysis.survey.loops[r->position];
    b->properties.workgroup_dwords = MAX(b->properties.workgroup_dwords, lay_out(s, plan));
    begin_if_long(*r, loop, 2 * plan->chunk);
    sharing sharings[MAX_SHARINGS];
    uint32_t count = 0;
    for (const staged_load *each = plan->loads.items; each < plan->loads.items + plan->loads.count;
         each++) {
        uint32_t known = 0;
        while (known < count && sharings[known].mask != each->mask)
            known++;
        if (known == count)
            sharings[count++] = start_sharing(s, *r, plan->chunk, each->mask);
        s->staged[each->load] = true;
    }
    ir_copy(r);
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t k = 0; k < loop->counters.count; k++)
            ir_loop_carries(b, sharings[i].counters[k]);
    break_unless_whole(*r, loop, plan->chunk);
    for (uint32_t i = 0; i < count; i++)
        fill(s, *r, plan, sharings[i]);
    ir_leaf(b, IR_BARRIER, IR_VOID, IR_ORDERS_LDS);
    run_chunk(s, *r, plan);
    ir_leaf(b, IR_BARRIER, IR_VOID, IR_ORDERS_LDS);
    begin_remainder(r);
}

/* The outermost loop around the first one that may poll memory, or else the end. A wavefront there
 * may be waiting for what another does later, and so would never come to a barrier in between. */
static ir_value first_wait(const ir *b, ir_structure structure)
{
    if (b->properties.threads <= IL_WAVEFRONT_SIZE)
        return b->nodes.count;
    bool *decides = ir_new_set(b);
    for (ir_value value = 1; value < b->nodes.count; value++)
        decides[value] = ir_node_at(b, value)->op == IR_LOOP;
    ir_spread_to_sources(b, decides, NULL);
    for (ir_value value = 1; value < b->nodes.count; value++) {
        ir_op op = ir_node_at(b, value)->op;
        if (!decides[value] || !structure.loops[value] || (op != IR_LOAD && op != IR_ATOMIC))
            continue;
        while (structure.loops[value])
            value = structure.loops[value];
        return value;
    }
    return b->nodes.count;
}

const ir *stage_pass(const ir *from, pass_context *context)
{
    stager s = {.ir = from,
                .room = MIN(MAX_STAGED_BYTES, context->device->facts.workgroup_bytes),
                .staged = ir_new_set(from)};
    if (!analyse_sharing(&s.analysis, from, 0))
        return from;
    staging *plans = ARENA_NEW(from->memory, staging, from->nodes.count);
    bool any = false;
    ir_value end = first_wait(from, s.analysis.survey.structure);
    for (ir_value value = 1; value < end; value++) {
        if (is_worth_staging(&s.analysis, value))
            plans[value] = plan_loop(&s, s.analysis.survey.loops[value]);
        any |= plans[value].chunk != 0;
    }
    if (!any)
        return from;
    ir_rewriter r = ir_begin_rewrite(from);
    while (ir_next(&r)) {
        if (plans[r.position].chunk && may_grow(&r))
            stage_loop(&s, &r, &plans[r.position]);
        else
            ir_copy(&r);
    }
    return r.to;
}
