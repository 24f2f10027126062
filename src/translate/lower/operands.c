/* Reading sources and writing destinations. */
#include "translate/lower/lower.h"

enum {
    SHORT_ARRAY_ELEMENTS = 32
};

static ir_value read_plain_register(lowering *l, il_file file, uint32_t number, unsigned lane)
{
    switch (file) {
    case IL_FILE_TEMP:
    case IL_FILE_OUTPUT: return get_lane(l, file, number, lane);
    case IL_FILE_LITERAL: return ir_u32(l->ir, l->program->literals.items[number].lanes[lane]);
    case IL_FILE_SHARED: return load_shared_register(l, number).lanes[lane];
    default: return system_value(l, file, number, lane);
    }
}

static ir_value element_index(lowering *l, const il_index *index)
{
    if (index->file == IL_FILE_NONE)
        return ir_u32(l->ir, index->offset);
    return ir_add_k(l->ir, read_plain_register(l, index->file, index->number, index->lane),
                    index->offset);
}

static place private_place(lowering *l, const il_operand *operand, ir_value index)
{
    bool array = operand->file == IL_FILE_ARRAY;
    uint32_t count =
        array ? l->program->arrays.items[operand->number] : l->program->immediates.count;
    place at = {.access = {.space = array ? IR_SPACE_ARRAY : IR_SPACE_IMMEDIATE, .bytes = 16},
                .fixed = !array,
                .base = ir_u32(l->ir, 0),
                .index = index,
                .valid = ir_ult_k(l->ir, index, count)};
    at.access.array = array ? operand->number & 0xfff : 0;
    return at;
}

static void note_indexed_array(const il_operand *operand, bool *indexed)
{
    if (operand->file == IL_FILE_ARRAY && operand->index.file != IL_FILE_NONE)
        indexed[operand->number] = true;
}

static void clear_array(lowering *l, uint32_t number)
{
    ir *b = l->ir;
    ir_set(b, VARIABLE_SCRATCH, ir_u32(b, 0));
    ir_loop(b);
    ir_loop_sets(b, VARIABLE_SCRATCH);
    ir_value index = ir_get(b, VARIABLE_SCRATCH);
    place at = private_place(l, &(il_operand){.file = IL_FILE_ARRAY, .number = number}, index);
    ir_break_if(b, ir_not(b, at.valid));
    at.valid = always(b);
    store_place(l, at, broadcast(ir_u32(b, 0)));
    ir_set(b, VARIABLE_SCRATCH, ir_add_k(b, index, 1));
    ir_end_loop(b);
}

/* lavapipe turns an initializer into a store for each dword, and takes minutes over thousands. */
void clear_long_arrays(lowering *l)
{
    const il_program *program = l->program;
    bool *cleared = l->cleared_arrays = ARENA_NEW(l->ir->memory, bool, program->arrays.count);
    for (uint32_t i = 0; l->device->software && i < program->instructions.count; i++) {
        const il_instruction *instruction = &program->instructions.items[i];
        note_indexed_array(&instruction->destination, cleared);
        for (unsigned source = 0; source < IL_MAX_SOURCES; source++)
            note_indexed_array(&instruction->sources[source], cleared);
    }
    for (uint32_t number = 0; number < program->arrays.count; number++) {
        cleared[number] &= program->arrays.items[number] > SHORT_ARRAY_ELEMENTS;
        if (cleared[number])
            clear_array(l, number);
    }
}

static vector read_constant(lowering *l, const il_operand *operand, ir_value index)
{
    if (!l->variant->bindings[operand->number].captured)
        return load_place(l, checked_binding_place(l, operand->number, index, 16));
    vector words;
    for (unsigned lane = 0; lane < IL_LANES; lane++)
        words.lanes[lane] = parameter(l, PARAMETER_CONSTANT, operand->number,
                                      operand->index.offset * IL_LANES + lane);
    return words;
}

static ir_value read_register(lowering *l, unsigned source, unsigned lane)
{
    const il_operand *operand = &l->instruction->sources[source];
    vector *fetched = &l->fetched[source];
    if (fetched->lanes[lane])
        return fetched->lanes[lane];
    switch (operand->file) {
    case IL_FILE_CONSTANT:
        *fetched = read_constant(l, operand, element_index(l, &operand->index));
        break;
    case IL_FILE_GLOBAL:
        *fetched = load_global(l, operand->number, element_index(l, &operand->index));
        break;
    case IL_FILE_ARRAY:
    case IL_FILE_IMMEDIATE:
        *fetched = load_place(l, private_place(l, operand, element_index(l, &operand->index)));
        break;
    case IL_FILE_SHARED: *fetched = load_shared_register(l, operand->number); break;
    case IL_FILE_TIMER: {
        ir_value clock = ir_leaf(l->ir, IR_CLOCK, IR_U32X2, 0), zero = ir_u32(l->ir, 0);
        *fetched = (vector){{ir_part(l->ir, clock, 0), ir_part(l->ir, clock, 1), zero, zero}};
        break;
    }
    default: fetched->lanes[lane] = read_plain_register(l, operand->file, operand->number, lane);
    }
    return fetched->lanes[lane];
}

static ir_value selected_constant(ir *b, il_select select)
{
    return ir_u32(b, select == IL_SELECT_ONE ? float_bits(1.0F) : 0);
}

/* A lane with the modifiers up to the division applied. */
static ir_value scaled_lane(lowering *l, unsigned source, unsigned lane)
{
    ir *b = l->ir;
    const il_operand *operand = &l->instruction->sources[source];
    il_select select = operand->select[lane];
    ir_value word =
        select <= IL_SELECT_W ? read_register(l, source, select) : selected_constant(b, select);
    if (!(operand->modifiers & (IL_MODIFIER_DIVCOMP - 1)))
        return word;

    ir_value x = float_operand(l, word);
    if (operand->modifiers & IL_MODIFIER_INVERT)
        x = float_sub(l, ir_f32(b, 1), x);
    if (operand->modifiers & IL_MODIFIER_BIAS)
        x = float_sub(l, x, ir_f32(b, 0.5));
    if (operand->modifiers & IL_MODIFIER_X2)
        x = float_add(l, x, x);
    if (operand->modifiers & IL_MODIFIER_SIGN)
        x = float_sign(l, x);
    return as_word(b, x);
}

static ir_value negated(ir *b, ir_value word, il_type type, unsigned lane)
{
    switch (type) {
    case IL_TYPE_INTEGER: return ir_sub(b, ir_u32(b, 0), word);
    case IL_TYPE_LONG: return word;
    case IL_TYPE_DOUBLE: return lane == 1 ? ir_xor_k(b, word, SIGN_BIT) : word;
    default: return ir_xor_k(b, word, SIGN_BIT);
    }
}

ir_value source_word(lowering *l, unsigned source, unsigned lane)
{
    ir *b = l->ir;
    const il_operand *operand = &l->instruction->sources[source];
    ir_value word = scaled_lane(l, source, lane);
    if (!operand->modifiers && !operand->negate)
        return word;

    il_type type = il_source_type(l->instruction->opcode, source);
    if (operand->modifiers & IL_MODIFIER_DIVCOMP && lane < operand->divisor_lane) {
        ir_value divisor = float_operand(l, scaled_lane(l, source, operand->divisor_lane));
        word = as_word(b, float_div(l, float_operand(l, word), divisor));
    }
    if (operand->modifiers & IL_MODIFIER_ABS && (type != IL_TYPE_DOUBLE || lane == 1))
        word = ir_and_k(b, word, ~SIGN_BIT);
    if (operand->negate >> lane & 1)
        word = negated(b, word, type, lane);
    if (operand->modifiers & IL_MODIFIER_CLAMP)
        word = as_word(b, float_saturate(l, float_operand(l, word)));
    return word;
}

ir_value source_float(lowering *l, unsigned source, unsigned lane)
{
    return float_operand(l, source_word(l, source, lane));
}

vector source_vector(lowering *l, unsigned source)
{
    vector words;
    for (unsigned lane = 0; lane < IL_LANES; lane++)
        words.lanes[lane] = source_word(l, source, lane);
    return words;
}

ir_value source_pair(lowering *l, unsigned source)
{
    ir *b = l->ir;
    il_type type = il_source_type(l->instruction->opcode, source);
    ir_value low = source_word(l, source, 0);
    if (type != IL_TYPE_DOUBLE && type != IL_TYPE_LONG)
        return type == IL_TYPE_FLOAT ? float_operand(l, low) : low;
    ir_value pair =
        ir_join(b, type == IL_TYPE_LONG ? IR_U64 : IR_F64, low, source_word(l, source, 1));
    bool negate = type == IL_TYPE_LONG && l->instruction->sources[source].negate & 2;
    return negate ? ir_sub(b, ir_constant(b, IR_U64, 0), pair) : pair;
}

result mask_result(lowering *l, result computed)
{
    for (unsigned lane = 0; lane < IL_LANES; lane++) {
        il_select select = l->instruction->destination.select[lane];
        if (select <= IL_SELECT_W)
            continue;
        computed.words.lanes[lane] =
            select == IL_SELECT_NOTHING ? 0 : selected_constant(l->ir, select);
        computed.conditions.lanes[lane] = 0;
    }
    return computed;
}

static void write_variables(lowering *l, const il_operand *to, result masked)
{
    ir *b = l->ir;
    for (unsigned lane = 0; lane < IL_LANES; lane++) {
        ir_value word = masked.words.lanes[lane], condition = masked.conditions.lanes[lane];
        if (word && condition)
            word = ir_select(b, condition, word, get_lane(l, to->file, to->number, lane));
        if (word)
            set_lane(l, to->file, to->number, lane, word);
    }
}

void write_result(lowering *l, result computed)
{
    const il_operand *to = &l->instruction->destination;
    if (to->file == IL_FILE_NONE || to->file == IL_FILE_MASK)
        return;
    result masked = mask_result(l, computed);
    if (to->file == IL_FILE_GLOBAL) {
        store_global(l, to->number, element_index(l, &to->index), masked);
    } else if (to->file == IL_FILE_ARRAY) {
        store_masked(l, private_place(l, to, element_index(l, &to->index)), masked);
    } else if (to->file == IL_FILE_SHARED) {
        store_shared_register(l, ir_u32(l->ir, to->number), masked);
    } else {
        write_variables(l, to, masked);
    }
}
