/* Reading sources and writing destinations. */
#include "translate/lower/floats.h"
#include "translate/lower/resources.h"

static ir_value read_register(lowering *l, const il_operand *operand, unsigned component,
                              ir_vector *fetched);

static ir_value element_index(lowering *l, const il_index *index)
{
    if (index->file == IL_FILE_NONE)
        return ir_u32(l->ir, index->offset);
    il_operand term = {.file = index->file, .number = index->number};
    return ir_add_k(l->ir, read_register(l, &term, index->component, &(ir_vector){0}),
                    index->offset);
}

static ir_place private_place(const il_operand *operand, ir_value index)
{
    bool array = operand->file == IL_FILE_ARRAY;
    ir_place at = ir_unit_place(array ? IR_SPACE_ARRAY : IR_SPACE_IMMEDIATE,
                                array ? operand->number : 0, 16, index);
    at.fixed = !array;
    at.access.checked = true;
    return at;
}

static ir_vector read_constant(lowering *l, const il_operand *operand, ir_value index)
{
    if (!l->variant->bindings[operand->number].in_parameters)
        return ir_load(l->ir, binding_place(l, operand->number, index, 16));
    ir_vector words;
    for (unsigned component = 0; component < IL_COMPONENTS; component++)
        words.components[component] =
            ir_parameter(l->ir, PARAMETER_CONSTANT, operand->number,
                         operand->index.offset * IL_COMPONENTS + component);
    return words;
}

/* `fetched` keeps what has been read of memory or the clock, for the other components. */
static ir_value read_register(lowering *l, const il_operand *operand, unsigned component,
                              ir_vector *fetched)
{
    if (fetched->components[component])
        return fetched->components[component];
    switch (operand->file) {
    case IL_FILE_TEMP:
    case IL_FILE_OUTPUT: return get_register(l, operand->file, operand->number, component);
    case IL_FILE_LITERAL:
        return ir_u32(l->ir, l->program->literals.items[operand->number].components[component]);
    case IL_FILE_CONSTANT:
        *fetched = read_constant(l, operand, element_index(l, &operand->index));
        break;
    case IL_FILE_GLOBAL:
        *fetched = load_global(l, operand->number, element_index(l, &operand->index));
        break;
    case IL_FILE_ARRAY:
    case IL_FILE_IMMEDIATE:
        *fetched = ir_load(l->ir, private_place(operand, element_index(l, &operand->index)));
        break;
    case IL_FILE_SHARED: *fetched = load_shared_register(l, operand->number); break;
    case IL_FILE_TIMER: {
        ir_value clock = ir_leaf(l->ir, IR_CLOCK, IR_U32X2, 0), zero = ir_u32(l->ir, 0);
        *fetched = (ir_vector){{ir_part(l->ir, clock, 0), ir_part(l->ir, clock, 1), zero, zero}};
        break;
    }
    default: return system_value(l, operand->file, operand->number, component);
    }
    return fetched->components[component];
}

static ir_value selected_constant(ir *b, il_select select)
{
    return ir_u32(b, select == IL_SELECT_ONE ? float_bits(1.0F) : 0);
}

/* A component with the modifiers up to the division applied. */
static ir_value scaled_component(lowering *l, unsigned source, unsigned component)
{
    ir *b = l->ir;
    const il_operand *operand = &l->instruction->sources[source];
    il_select select = operand->select[component];
    ir_value word = select <= IL_SELECT_W ? read_register(l, operand, select, &l->fetched[source])
                                          : selected_constant(b, select);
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
    return ir_as_word(b, x);
}

static ir_value negated(ir *b, ir_value word, il_type type, unsigned component)
{
    switch (type) {
    case IL_TYPE_INTEGER: return ir_sub(b, ir_u32(b, 0), word);
    case IL_TYPE_LONG: return word;
    case IL_TYPE_DOUBLE: return component == 1 ? ir_xor_k(b, word, SIGN_BIT) : word;
    default: return ir_xor_k(b, word, SIGN_BIT);
    }
}

ir_value source_word(lowering *l, unsigned source, unsigned component)
{
    ir *b = l->ir;
    const il_operand *operand = &l->instruction->sources[source];
    ir_value word = scaled_component(l, source, component);
    if (!operand->modifiers && !operand->negate)
        return word;

    il_type type = il_source_type(l->instruction->opcode, source);
    if (operand->modifiers & IL_MODIFIER_DIVCOMP && component < operand->divisor_component) {
        ir_value divisor =
            float_operand(l, scaled_component(l, source, operand->divisor_component));
        word = ir_as_word(b, float_div(l, float_operand(l, word), divisor));
    }
    if (operand->modifiers & IL_MODIFIER_ABS && (type != IL_TYPE_DOUBLE || component == 1))
        word = ir_and_k(b, word, ~SIGN_BIT);
    if (operand->negate >> component & 1)
        word = negated(b, word, type, component);
    if (operand->modifiers & IL_MODIFIER_CLAMP)
        word = ir_as_word(b, float_saturate(l, float_operand(l, word)));
    return word;
}

ir_value source_float(lowering *l, unsigned source, unsigned component)
{
    return float_operand(l, source_word(l, source, component));
}

ir_vector source_vector(lowering *l, unsigned source)
{
    ir_vector words;
    for (unsigned component = 0; component < IL_COMPONENTS; component++)
        words.components[component] = source_word(l, source, component);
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
    for (unsigned component = 0; component < IL_COMPONENTS; component++) {
        il_select select = l->instruction->destination.select[component];
        if (select <= IL_SELECT_W)
            continue;
        computed.words.components[component] =
            select == IL_SELECT_NOTHING ? 0 : selected_constant(l->ir, select);
        computed.conditions.components[component] = 0;
    }
    return computed;
}

static void write_variables(lowering *l, const il_operand *to, result masked)
{
    ir *b = l->ir;
    for (unsigned component = 0; component < IL_COMPONENTS; component++) {
        ir_value word = masked.words.components[component],
                 condition = masked.conditions.components[component];
        if (word && condition)
            word = ir_select(b, condition, word, get_register(l, to->file, to->number, component));
        if (word)
            set_register(l, to->file, to->number, component, word);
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
        store_masked(l, private_place(to, element_index(l, &to->index)), masked);
    } else if (to->file == IL_FILE_SHARED) {
        store_shared_register(l, ir_u32(l->ir, to->number), masked);
    } else {
        write_variables(l, to, masked);
    }
}
