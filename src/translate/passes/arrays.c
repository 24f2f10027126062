/* Gives each x# its zeros, and moves long arrays to device memory. Drivers take quadratic time over
 * a long initializer, and some can index an array only by a tree of branches. */
#include "translate/passes/passes.h"

enum {
    /* In elements. 16 KiB for each thread is the most that every GPU tried could reserve. */
    USUAL_LONGEST_ARRAY = 1024,
    USUAL_LONGEST_TABLE = 256,
    LONGEST_UNROLLED_CLEAR = 32,
};

typedef struct array_plan {
    uint32_t length;
    bool indexed;   /* at run time */
    bool moves;     /* to device memory */
    uint32_t first; /* its first element in a thread's scratch */
    bool *loaded;   /* for each element */
} array_plan;

/* One for each x#, and then one for the icb. */
static array_plan *plan_of(array_plan *plans, const il_program *program, const ir_node *node)
{
    if (ir_accesses_space(node, IR_SPACE_ARRAY))
        return &plans[ir_access_of(node).number];
    return ir_accesses_space(node, IR_SPACE_IMMEDIATE) ? &plans[program->arrays.count] : NULL;
}

static array_plan *find_uses(const ir *b, const il_program *program)
{
    uint32_t count = program->arrays.count;
    array_plan *plans = ARENA_NEW(b->memory, array_plan, count + 1);
    for (uint32_t i = 0; i <= count; i++) {
        plans[i].length = i < count ? program->arrays.items[i] : program->immediates.count;
        plans[i].loaded = ARENA_NEW(b->memory, bool, plans[i].length);
    }
    for (ir_walk at = {0}; ir_step(b, &at);) {
        array_plan *plan = plan_of(plans, program, at.node);
        if (!plan)
            continue;
        uint64_t index = ir_constant_bits(b, at.node->arguments[0]);
        if (!ir_is_constant(b, at.node->arguments[0]))
            plan->indexed = true;
        else if (at.node->op != IR_STORE && index < plan->length)
            plan->loaded[index] = true;
    }
    return plans;
}

/* In scratch, the same element of a group's threads lies together. */
static ir_place element_place(ir *b, const array_plan *plan, uint32_t number, ir_value index)
{
    if (!plan->moves)
        return ir_unit_place(IR_SPACE_ARRAY, number, 16, index);
    ir_value row = ir_mul_k(b, ir_group_in_dispatch(b), b->properties.scratch_elements);
    row = ir_mul_k(b, ir_add_k(b, ir_add(b, row, index), plan->first), b->properties.threads);
    return ir_unit_place(IR_SPACE_RUNTIME, PARAMETER_SCRATCH, 16,
                         ir_add(b, row, ir_local_index(b)));
}

static void clear_array(ir *b, const array_plan *plan, uint32_t number)
{
    ir_value zero = ir_u32(b, 0);
    if (plan->indexed && (plan->moves || plan->length > LONGEST_UNROLLED_CLEAR)) {
        ir_value index = ir_counted_loop(b, zero, ir_u32(b, plan->length), 1);
        ir_store_word(b, element_place(b, plan, number, index), zero);
        ir_end_loop(b);
        return;
    }
    for (uint32_t i = 0; i < plan->length; i++)
        if (plan->indexed || plan->loaded[i])
            ir_store_word(b, element_place(b, plan, number, ir_u32(b, i)), zero);
}

static void move_access(ir_rewriter *r, const array_plan *plan)
{
    ir *b = r->to;
    ir_note(b, NOTE_ARRAY_IN_MEMORY);
    ir_place old = ir_place_of(&r->node);
    ir_value inside = ir_ult_k(b, old.index, plan->length),
             index = ir_or_zero(b, inside, old.index);
    ir_place at = old.fixed ? ir_unit_place(IR_SPACE_RUNTIME, PARAMETER_IMMEDIATES, 16, index)
                            : element_place(b, plan, 0, index);
    at.fixed = old.fixed;
    at.access.components = old.access.components;
    at.condition = inside;
    if (r->node.op == IR_STORE)
        ir_store(b, at, ir_stored_words(b, &r->node));
    else
        ir_replace(r, ir_pack_words(b, r->node.type, ir_load(b, at)));
}

const ir *arrays_pass(const ir *from, pass_context *context)
{
    const il_program *program = context->program;
    const device_tuning *tuning = &context->device->tuning;
    uint32_t count = program->arrays.count;
    if (!count && !program->immediates.count)
        return from;
    array_plan *plans = find_uses(from, program);
    bool may_move = context->variant->has_scratch;
    uint32_t room = tuning->longest_array ? tuning->longest_array : USUAL_LONGEST_ARRAY;
    uint32_t table_room = tuning->longest_table ? tuning->longest_table : USUAL_LONGEST_TABLE;
    plans[count].moves = may_move && plans[count].length > table_room;
    if (!count && !plans[count].moves)
        return from;

    ir_rewriter r = ir_begin_rewrite(from);
    for (array_plan *plan = plans; plan < plans + count; plan++) {
        plan->moves = may_move && plan->indexed && plan->length > room;
        plan->first = r.to->properties.scratch_elements;
        r.to->properties.scratch_elements += plan->moves ? plan->length : 0;
        room -= may_move && plan->indexed && !plan->moves ? plan->length : 0;
    }
    for (uint32_t number = 0; number < count; number++)
        clear_array(r.to, &plans[number], number);
    while (ir_next(&r)) {
        const array_plan *plan = plan_of(plans, program, &r.node);
        if (plan && plan->moves)
            move_access(&r, plan);
        else
            ir_copy(&r);
    }
    return r.to;
}
