/* Hands each instruction to its family. */
#include "translate/lower/lower.h"

void begin_instruction(lowering *l, uint32_t index)
{
    l->step = index;
    l->instruction = l->steps.items[index].instruction;
    memset(l->fetched, 0, sizeof l->fetched);
}

static ir_value lower_move_lane(lowering *l, unsigned lane, ir_value *condition)
{
    ir *b = l->ir;
    const il_instruction *instruction = l->instruction;
    ir_value chosen;
    switch (instruction->opcode) {
    case IL_OP_MOV:
    case IL_OP_INVARIANT_MOVE: return source_word(l, 0, lane);
    case IL_OP_CMOV:
        *condition = float_compare(l, IL_RELATION_NE, source_float(l, 0, lane), ir_f32(b, 0));
        return source_word(l, 1, lane);
    case IL_OP_CMOV_LOGICAL: chosen = ir_not(b, ir_eq_k(b, source_word(l, 0, lane), 0)); break;
    case IL_OP_CMP:
        chosen = float_compare(l, instruction->relation, source_float(l, 0, lane),
                               float_operand(l, ir_u32(b, instruction->value)));
        break;
    default: return 0;
    }
    return ir_select(b, chosen, source_word(l, 1, lane), source_word(l, 2, lane));
}

static result lower_lanes(lowering *l)
{
    result computed = {0};
    for (unsigned lane = 0; lane < IL_LANES; lane++) {
        if (l->instruction->destination.select[lane] == IL_SELECT_NOTHING)
            continue;
        ir_value value = lower_move_lane(l, lane, &computed.conditions.lanes[lane]);
        value = value ? value : lower_float_lane(l, lane);
        computed.words.lanes[lane] = value ? value : lower_integer_lane(l, lane);
    }
    return computed;
}

/* In lock step, a fence on memory lets a wavefront's threads read each other's stores, so here it
 * must wait for them. Only the whole group can wait, which would never end if one wavefront were
 * spinning on another. */
static bool waits_for_group(const lowering *l, const il_instruction *instruction)
{
    bool may_spin = l->program->loops && variant_threads(l->variant) > IL_WAVEFRONT_SIZE;
    return instruction->flags & IL_FLAG_THREADS ||
           (instruction->flags & IL_FLAG_BEYOND_GROUP && l->program->compute &&
            l->passes_messages && !may_spin);
}

static void lower_fence(lowering *l)
{
    ir_leaf(l->ir, waits_for_group(l, l->instruction) ? IR_BARRIER : IR_FENCE, IR_VOID,
            l->instruction->flags & IL_FLAG_BEYOND_GROUP ? IR_ORDERS_DEVICE : IR_ORDERS_GROUP);
}

static vector lower_other(lowering *l)
{
    switch (l->instruction->opcode) {
    case IL_OP_LDS_READ_VEC: return lower_lds_read(l);
    case IL_OP_APPEND_BUF_ALLOC:
    case IL_OP_APPEND_BUF_CONSUME: return lower_append(l);
    case IL_OP_LDS_WRITE_VEC: lower_lds_write(l); break;
    case IL_OP_INIT_SHARED_REGISTERS: lower_shared_initialization(l); break;
    case IL_OP_FENCE: lower_fence(l); break;
    default: break;
    }
    return (vector){0};
}

static result lower_family(lowering *l)
{
    il_opcode opcode = l->instruction->opcode;
    switch (il_opcodes[opcode].family) {
    case IL_FAMILY_LANE: return lower_lanes(l);
    case IL_FAMILY_SCALAR: return (result){.words = broadcast(lower_float_lane(l, IL_SELECT_W))};
    case IL_FAMILY_VECTOR:
        return (result){.words = il_result_type(opcode) == IL_TYPE_FLOAT ? lower_float_vector(l)
                                                                         : lower_media_vector(l)};
    case IL_FAMILY_PAIR: return (result){.words = lower_pair(l)};
    case IL_FAMILY_TEXTURE: return (result){.words = lower_texture(l)};
    case IL_FAMILY_UAV:
    case IL_FAMILY_LDS:
    case IL_FAMILY_GDS: return (result){.words = lower_memory(l)};
    default: return (result){.words = lower_other(l)};
    }
}

/* Scales and saturates one lane. lower_pair has done so for a double. */
static ir_value finish_lane(lowering *l, ir_value value)
{
    ir *b = l->ir;
    const il_instruction *instruction = l->instruction;
    if (ir_type_of(b, value) == IR_BOOL)
        return as_mask(b, value);
    value = as_word(b, value);
    if (il_result_type(instruction->opcode) == IL_TYPE_DOUBLE)
        return value;
    if (instruction->scale) {
        ir_value factor = ir_constant(b, IR_F32, (uint32_t)(127 + instruction->scale) << 23);
        value = as_word(b, float_mul(l, float_operand(l, value), factor));
    }
    if (instruction->flags & IL_FLAG_SATURATE)
        value = as_word(b, float_saturate(l, float_operand(l, value)));
    return value;
}

result finish_result(lowering *l, result computed)
{
    for (unsigned lane = 0; lane < IL_LANES; lane++)
        if (computed.words.lanes[lane])
            computed.words.lanes[lane] = finish_lane(l, computed.words.lanes[lane]);
    return computed;
}

result compute_result(lowering *l)
{
    return finish_result(l, lower_family(l));
}

bool is_collective(const lowering *l, const il_instruction *instruction)
{
    return instruction->flags & IL_FLAG_EXCHANGE || waits_for_group(l, instruction) ||
           shared_update_takes_turns(l, instruction);
}

void lower_instruction(lowering *l)
{
    l->steps.items[l->step].synchronizes |= is_collective(l, l->instruction);
    if (l->instruction->flags & IL_FLAG_EXCHANGE)
        lower_lds_exchange(l);
    else if (updates_shared_register(l->instruction))
        lower_shared_update(l);
    else
        write_result(l, compute_result(l));
}
