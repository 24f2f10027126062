/* Hands each instruction to its family. */
#include "translate/lower/families.h"

void begin_instruction(lowering *l, const il_instruction *instruction)
{
    l->instruction = instruction;
    l->ir->line = instruction ? instruction->line : l->ir->line;
    memset(l->fetched, 0, sizeof l->fetched);
}

static ir_value lower_component(lowering *l, unsigned component, ir_value *condition)
{
    ir *b = l->ir;
    const il_instruction *instruction = l->instruction;
    ir_value chosen;
    switch (instruction->opcode) {
    case IL_OP_MOV:
    case IL_OP_INVARIANT_MOVE: return source_word(l, 0, component);
    case IL_OP_CMOV:
        *condition = float_compare(l, IL_RELATION_NE, source_float(l, 0, component), ir_f32(b, 0));
        return source_word(l, 1, component);
    case IL_OP_CMOV_LOGICAL: chosen = ir_nonzero(b, source_word(l, 0, component)); break;
    case IL_OP_CMP:
        chosen = float_compare(l, instruction->relation, source_float(l, 0, component),
                               float_operand(l, ir_u32(b, instruction->value)));
        break;
    default:
        return il_source_type(instruction->opcode, 0) == IL_TYPE_FLOAT
                   ? lower_float_component(l, component)
                   : lower_integer_component(l, component);
    }
    return ir_select(b, chosen, source_word(l, 1, component), source_word(l, 2, component));
}

static ir_vector lower_components(lowering *l, ir_vector *conditions)
{
    ir_vector words = {0};
    for (unsigned i = 0; i < IL_COMPONENTS; i++)
        if (l->instruction->destination.select[i] != IL_SELECT_NOTHING)
            words.components[i] = lower_component(l, i, &conditions->components[i]);
    return words;
}

static ir_vector lower_family(lowering *l, ir_vector *conditions)
{
    il_opcode opcode = l->instruction->opcode;
    switch (il_opcodes[opcode].family) {
    case IL_FAMILY_COMPONENTWISE: return lower_components(l, conditions);
    case IL_FAMILY_SCALAR: return broadcast(lower_float_component(l, IL_SELECT_W));
    case IL_FAMILY_VECTOR:
        return il_result_type(opcode) == IL_TYPE_FLOAT ? lower_float_vector(l)
                                                       : lower_media_vector(l);
    case IL_FAMILY_PAIR: return lower_pair(l);
    case IL_FAMILY_TEXTURE: return lower_texture(l);
    case IL_FAMILY_UAV:
    case IL_FAMILY_LDS:
    case IL_FAMILY_GDS: return lower_memory(l);
    default: break;
    }
    switch (opcode) {
    case IL_OP_LDS_READ_VEC: return lower_lds_read(l);
    case IL_OP_APPEND_BUF_ALLOC:
    case IL_OP_APPEND_BUF_CONSUME: return lower_append(l);
    case IL_OP_LDS_WRITE_VEC: lower_lds_write(l); break;
    case IL_OP_INIT_SHARED_REGISTERS: lower_shared_initialization(l); break;
    case IL_OP_FENCE: lower_fence(l); break;
    default: break;
    }
    return (ir_vector){0};
}

/* Scales and saturates one component. lower_pair has done so for a double. */
static ir_value finish_component(lowering *l, ir_value value)
{
    ir *b = l->ir;
    const il_instruction *instruction = l->instruction;
    if (ir_type_of(b, value) == IR_BOOL)
        return ir_or_zero(b, value, ir_u32(b, UINT32_MAX));
    value = ir_as_word(b, value);
    if (il_result_type(instruction->opcode) == IL_TYPE_DOUBLE)
        return value;
    if (instruction->scale) {
        ir_value factor = ir_constant(b, IR_F32, (uint32_t)(127 + instruction->scale) << 23);
        value = ir_as_word(b, float_mul(l, float_operand(l, value), factor));
    }
    if (instruction->flags & IL_FLAG_SATURATE)
        value = ir_as_word(b, float_saturate(l, float_operand(l, value)));
    return value;
}

result compute_result(lowering *l)
{
    result computed = {0};
    computed.words = lower_family(l, &computed.conditions);
    for (unsigned i = 0; i < IL_COMPONENTS; i++)
        if (computed.words.components[i])
            computed.words.components[i] = finish_component(l, computed.words.components[i]);
    return computed;
}

void lower_instruction(lowering *l)
{
    if (updates_shared_register(l->instruction))
        lower_shared_update(l);
    else
        write_result(l, compute_result(l));
}
