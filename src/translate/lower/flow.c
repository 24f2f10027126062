/* Control flow. SPIR-V can only leave the innermost loop, so any other jump notes its target in
 * VARIABLE_SKIP, and the code up to there runs only while that is 0. Masked constructs work the
 * same way, which keeps idle threads walking to each barrier. */
#include "translate/lower/lower.h"

static void lower_sequence(lowering *l, uint32_t first, uint32_t end);

static uint32_t break_code(uint32_t construct)
{
    return 2 * construct + 1;
}

/* Waits for a loop's next turn, or an if's else. */
static uint32_t resume_code(uint32_t construct)
{
    return 2 * construct + 2;
}

ir_value thread_is_active(lowering *l)
{
    return ir_eq_k(l->ir, ir_get(l->ir, VARIABLE_SKIP), 0);
}

static void replace_code(lowering *l, uint32_t code, uint32_t replacement)
{
    ir *b = l->ir;
    ir_value skip = ir_get(b, VARIABLE_SKIP);
    ir_set(b, VARIABLE_SKIP, ir_select(b, ir_eq_k(b, skip, code), ir_u32(b, replacement), skip));
}

static void mark_active(lowering *l)
{
    ir_set(l->ir, VARIABLE_SKIP, ir_u32(l->ir, 0));
}

static ir_value any_lane_is_negative(lowering *l)
{
    ir_value any = ir_constant(l->ir, IR_BOOL, false);
    for (unsigned lane = 0; lane < IL_LANES; lane++)
        any = ir_either(l->ir, any, ir_flt_k(l->ir, source_float(l, 0, lane), 0));
    return any;
}

static ir_value lower_condition(lowering *l, uint32_t index)
{
    ir *b = l->ir;
    uint32_t outer = construct_variable(l, l->steps.items[index].depth - 1);
    switch (l->instruction->opcode) {
    case IL_OP_SWITCH: return ir_constant(b, IR_BOOL, false);
    case IL_OP_CASE:
    case IL_OP_DEFAULT: return ir_ult_k(b, ir_get(b, outer), index + 1);
    case IL_OP_LOOP: {
        ir_value turns_left = ir_get(b, outer);
        ir_set(b, outer, ir_sub_k(b, turns_left, 1));
        return ir_eq_k(b, turns_left, 0);
    }
    case IL_OP_KILL: return any_lane_is_negative(l);
    case IL_OP_IFNZ: return float_compare(l, IL_RELATION_NE, source_float(l, 0, 0), ir_f32(b, 0));
    case IL_OP_IFC:
    case IL_OP_BREAKC:
    case IL_OP_CONTINUEC:
        return float_compare(l, l->instruction->relation, source_float(l, 0, 0),
                             source_float(l, 1, 0));
    case IL_OP_IF_LOGICALZ:
    case IL_OP_BREAK_LOGICALZ:
    case IL_OP_CONTINUE_LOGICALZ:
    case IL_OP_CALL_LOGICALZ:
    case IL_OP_RET_LOGICALZ:
    case IL_OP_DISCARD_LOGICALZ: return ir_eq_k(b, source_word(l, 0, 0), 0);
    default: return ir_not(b, ir_eq_k(b, source_word(l, 0, 0), 0));
    }
}

static void lower_branch(lowering *l, uint32_t index, bool taken)
{
    const step *s = &l->steps.items[index];
    uint32_t end = s->next - 1, middle = s->target ? s->target : end;
    ir_leaf(l->ir, IR_NOTE_BODY, IR_VOID, index);
    lower_sequence(l, taken ? index + 1 : middle + 1, taken ? middle : end);
}

static void lower_if(lowering *l, uint32_t index)
{
    ir *b = l->ir;
    ir_value condition = lower_condition(l, index);
    if (l->steps.items[index].masked) {
        ir_value waits = ir_both(b, thread_is_active(l), ir_not(b, condition));
        ir_set(b, VARIABLE_SKIP,
               ir_select(b, waits, ir_u32(b, resume_code(index)), ir_get(b, VARIABLE_SKIP)));
        lower_branch(l, index, true);
        replace_code(l, 0, break_code(index));
        replace_code(l, resume_code(index), 0);
        lower_branch(l, index, false);
        replace_code(l, break_code(index), 0);
    } else if (ir_is_constant(b, condition)) {
        lower_branch(l, index, ir_equals(b, condition, true));
    } else {
        ir_if(b, condition);
        lower_branch(l, index, true);
        ir_else(b);
        lower_branch(l, index, false);
        ir_end_if(b);
    }
}

static void declare_step_sets(lowering *l, const step *s)
{
    if (s->kind == STEP_INSTRUCTION) {
        const il_operand *to = &s->instruction->destination;
        for (unsigned lane = 0; lane < IL_LANES; lane++)
            if ((to->file == IL_FILE_TEMP || to->file == IL_FILE_OUTPUT) &&
                to->select[lane] != IL_SELECT_NOTHING)
                ir_loop_sets(l->ir, register_variable(l, to->file, to->number, lane));
    } else if (s->instruction && s->kind != STEP_IF &&
               (s->instruction->opcode == IL_OP_SWITCH || s->instruction->opcode == IL_OP_LOOP)) {
        ir_loop_sets(l->ir, construct_variable(l, s->depth));
    }
}

static void lower_loop(lowering *l, uint32_t index)
{
    ir *b = l->ir;
    const step *s = &l->steps.items[index];
    ir_value head = ir_loop(b);
    b->nodes.items[head].detail = index;
    for (uint32_t variable = 0; variable < VARIABLE_FIRST_REGISTER; variable++)
        ir_loop_sets(b, variable);
    for (uint32_t i = index; i < s->next; i++)
        declare_step_sets(l, &l->steps.items[i]);
    ir_leaf(b, IR_NOTE_BODY, IR_VOID, index);

    /* A vote is a barrier too. */
    if (s->masked)
        ir_break_if(b, ir_not(b, group_vote(l, thread_is_active(l))));
    else
        mark_active(l);
    if (s->barrier && !s->masked)
        group_barrier(l);

    lower_sequence(l, index + 1, s->next - 1);

    if (s->masked || s->masks_jumps)
        replace_code(l, resume_code(index), 0);
    if (!s->masked && (s->escapes || s->masks_jumps) && !b->unreachable)
        ir_break_if(b, ir_not(b, thread_is_active(l)));
    ir_end_loop(b);
    if (s->masked || s->masks_jumps)
        replace_code(l, break_code(index), 0);
}

/* Notes the step of the label at which a switch starts. */
static void choose_case(lowering *l, uint32_t index)
{
    ir *b = l->ir;
    const step *steps = l->steps.items;
    uint32_t end = steps[index].next - 1;
    ir_value selector = source_word(l, 0, 0), entry = ir_u32(b, UINT32_MAX);
    for (uint32_t i = index + 1; i < end; i = steps[i].next)
        if (steps[i].instruction->opcode == IL_OP_DEFAULT)
            entry = ir_u32(b, i);
    for (uint32_t i = index + 1; i < end; i = steps[i].next)
        if (steps[i].instruction->opcode == IL_OP_CASE)
            entry = ir_select(b, ir_eq_k(b, selector, steps[i].instruction->value), ir_u32(b, i),
                              entry);
    ir_set(b, construct_variable(l, steps[index].depth), entry);
}

static void lower_block(lowering *l, uint32_t index)
{
    if (l->instruction)
        choose_case(l, index);
    lower_sequence(l, index + 1, l->steps.items[index].next - 1);
    if (!l->ir->unreachable)
        replace_code(l, break_code(index), 0);
}

static void lower_jump(lowering *l, const step *s)
{
    const step *target = &l->steps.items[s->target];
    bool leaves = s->kind == STEP_BREAK;
    if (target->kind == STEP_LOOP && !target->masked && !target->masks_jumps)
        ir_jump(l->ir, leaves ? IR_BREAK : IR_CONTINUE);
    else
        ir_set(l->ir, VARIABLE_SKIP,
               ir_u32(l->ir, leaves ? break_code(s->target) : resume_code(s->target)));
}

static void lower_step(lowering *l, uint32_t index)
{
    ir *b = l->ir;
    const step *s = &l->steps.items[index];
    bool was_active = ir_equals(b, ir_get(b, VARIABLE_SKIP), 0);
    begin_instruction(l, index);
    switch (s->kind) {
    case STEP_IF: lower_if(l, index); break;
    case STEP_LOOP: lower_loop(l, index); break;
    case STEP_BLOCK: lower_block(l, index); break;
    case STEP_BREAK:
    case STEP_CONTINUE: lower_jump(l, s); return;
    case STEP_START_COUNT:
        ir_set(b, construct_variable(l, s->depth), ir_and_k(b, source_word(l, 0, 0), 255));
        break;
    case STEP_OUTPUTS: store_outputs(l); break;
    default: lower_instruction(l); break;
    }
    if (was_active && !s->escapes && !b->unreachable)
        mark_active(l);
}

/* Whether idle threads take the step too. */
static bool is_unguarded(const lowering *l, const step *s)
{
    if (s->kind == STEP_INSTRUCTION)
        return s->synchronizes && is_collective(l, s->instruction);
    return s->masked || (s->kind == STEP_BLOCK && s->synchronizes);
}

static void lower_sequence(lowering *l, uint32_t first, uint32_t end)
{
    ir *b = l->ir;
    bool guarded = false;
    for (uint32_t i = first; i < end && !b->unreachable; i = l->steps.items[i].next) {
        const step *s = &l->steps.items[i];
        bool unguarded = is_unguarded(l, s), barrier = s->kind == STEP_INSTRUCTION && s->barrier;
        if (guarded && (unguarded || barrier || !ir_equals(b, ir_get(b, VARIABLE_SKIP), 0))) {
            ir_end_if(b);
            guarded = false;
        }
        ir_value active = thread_is_active(l);
        if (ir_equals(b, active, false))
            break;
        if (barrier)
            group_barrier(l);
        if (!unguarded && !ir_is_constant(b, active)) {
            ir_if(b, active);
            mark_active(l);
            guarded = true;
        }
        lower_step(l, i);
    }
    if (guarded)
        ir_end_if(b);
}

/* A driver that has used up its allowance of turns runs every later loop only once. This one
 * takes three, as the driver may have moved the second turn's addition into the first. */
static void report_cut_loops(lowering *l)
{
    ir *b = l->ir;
    for (ir_value value = 1; value < b->nodes.count; value++)
        l->reports_loop_cut |= b->nodes.items[value].op == IR_LOOP;
    if (!l->reports_loop_cut)
        return;

    ir_set(b, VARIABLE_SCRATCH, ir_u32(b, 0));
    ir_loop(b);
    ir_loop_sets(b, VARIABLE_SCRATCH);
    ir_value turns = ir_add_k(b, ir_get(b, VARIABLE_SCRATCH), 1);
    ir_set(b, VARIABLE_SCRATCH, turns);
    ir_break_if(b, ir_ult(b, parameter(l, PARAMETER_TWO, 0, 0), turns));
    ir_end_loop(b);

    place flag = device_place(l, address_parameter(l, PARAMETER_LOOP_CUT, 0), ir_u32(b, 0), 4);
    flag.valid = ir_not(b, ir_eq_k(b, ir_get(b, VARIABLE_SCRATCH), 3));
    store_place(l, flag, broadcast(ir_u32(b, 1)));
}

void lower_kernel(lowering *l)
{
    ir *b = l->ir;
    for (uint32_t i = 0; i < l->program->instructions.count; i++)
        l->fenced |= l->program->instructions.items[i].opcode == IL_OP_FENCE;
    l->passes_messages = l->fenced && l->program->gds_bytes;
    for (uint32_t binding = 0; binding < l->program->bindings.count; binding++)
        l->passes_messages |= carries_messages(l, binding);
    l->repeats_pixels = may_repeat_pixels(l);

    declare_variables(l);
    if (l->redoes)
        start_marked_threads(l);
    start_group_memory(l);
    clear_long_arrays(l);
    if (!l->program->compute)
        ir_set(b, VARIABLE_SKIP,
               ir_select(b, pixel_is_in_domain(l), ir_u32(b, 0), ir_u32(b, break_code(0))));
    lower_sequence(l, 0, l->steps.count);
    finish_group_memory(l);
    if (l->device->cuts_loops)
        report_cut_loops(l);
    if (l->redoes)
        ir_end_if(b);
}
