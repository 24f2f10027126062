/* Carries error bounds through registers, beside the values. Once a thread branches on an uncertain
 * value, or stores at an uncertain address, a device may do anything in its place. */
#include "interpret/element.h"
#include "interpret/exact.h"
#include "interpret/machine.h"

static bool is_exact(const thread_state *thread)
{
    return thread->machine->launch->exact;
}

void track_uncertain_path(thread_state *thread)
{
    const machine *vm = thread->machine;
    if (!thread->uncertain_path)
        vm->options.observer->uncertain_path(vm->options.context);
    thread->uncertain_path = true;
}

/* NULL for a register that keeps no bounds. */
static vector_bound *stored_bounds(const thread_state *thread, il_file file, uint32_t number,
                                   uint32_t element)
{
    const machine *vm = thread->machine;
    if (file == IL_FILE_TEMP)
        return &thread->temp_bounds[number];
    if (file == IL_FILE_OUTPUT)
        return &thread->outputs[vm->output_slots[number]].bounds;
    if (file == IL_FILE_ARRAY && element < vm->program->arrays.items[number])
        return &thread->array_bounds[vm->array_starts[number] + element];
    return NULL;
}

static vector_bound register_bounds(const thread_state *thread, il_file file, uint32_t number,
                                    uint32_t element)
{
    const vector_bound *kept = stored_bounds(thread, file, number, element);
    if (kept)
        return *kept;
    bool interpolated = file == IL_FILE_INTERPOLANT && thread->machine->launch->interpolants;
    bool open = file == IL_FILE_SHARED || file == IL_FILE_TIMER;
    return bound_broadcast(open || (interpolated && !is_exact(thread)) ? UNBOUNDED : CERTAIN);
}

static void track_index_bound(thread_state *thread, const il_operand *operand)
{
    const il_index *index = &operand->index;
    thread->uncertain_address =
        index->file != IL_FILE_NONE &&
        !bound_fixes_bits(
            register_bounds(thread, index->file, index->number, 0).components[index->component]);
}

void track_index(thread_state *thread, const il_operand *source)
{
    track_index_bound(thread, source);
    thread->carried = (vector_bound){0};
}

void track_source(thread_state *thread, unsigned number, il_vector stored)
{
    const il_instruction *instruction = thread->machine->instruction;
    const il_operand *source = &instruction->sources[number];
    vector_bound bounds = thread->carried;
    if (thread->uncertain_address)
        bounds = bound_broadcast(UNBOUNDED);
    else if (source->file != IL_FILE_CONSTANT && source->file != IL_FILE_GLOBAL)
        bounds =
            register_bounds(thread, source->file, source->number, operand_element(thread, source));

    estimate *components = thread->estimates[number].components;
    il_type type = il_source_type(instruction->opcode, number);
    bool as_float = type == IL_TYPE_FLOAT || type == IL_TYPE_BITS;
    for (unsigned component = 0; component < IL_COMPONENTS; component++) {
        il_select select = source->select[component];
        components[component].bits = operand_select(&stored, select);
        components[component].bound = select < IL_SELECT_ZERO ? bounds.components[select] : CERTAIN;
    }
    if (source->modifiers || source->negate || !as_float)
        estimate_modifiers(source, as_float, components, is_exact(thread));
    for (unsigned component = 0; component < IL_COMPONENTS; component++)
        components[component].bits = thread->in[number].components[component];
}

/* Whether comparing with zero is decided in each of `components` of the first source. */
static bool decides_sign(const thread_state *thread, il_relation relation, unsigned components)
{
    for (unsigned component = 0; component < IL_COMPONENTS; component++) {
        if (components >> component & 1 &&
            !estimate_decides_relation(relation, thread->estimates[0].components[component],
                                       estimate_certain(0), is_exact(thread)))
            return false;
    }
    return true;
}

static bool is_decided(const thread_state *thread)
{
    const il_instruction *instruction = thread->machine->instruction;
    const vector_estimate *in = thread->estimates;
    switch (instruction->opcode) {
    case IL_OP_IFNZ: return decides_sign(thread, IL_RELATION_NE, 1);
    case IL_OP_KILL: return decides_sign(thread, IL_RELATION_LT, ALL_COMPONENTS);
    case IL_OP_CMOV:
        return decides_sign(thread, IL_RELATION_NE,
                            il_result_components(&instruction->destination));
    case IL_OP_IFC:
    case IL_OP_BREAKC:
    case IL_OP_CONTINUEC:
        return estimate_decides_relation(instruction->relation, in[0].components[0],
                                         in[1].components[0], is_exact(thread));
    case IL_OP_SWITCH:
    case IL_OP_LOOP: return bound_fixes_bits(in[0].components[0].bound);
    default:
        return il_opcodes[instruction->opcode].family != IL_FAMILY_FLOW ||
               !il_source_count(instruction->opcode) || estimate_decides_truth(in[0].components[0]);
    }
}

static bool is_certain(const thread_state *thread, unsigned source, unsigned component)
{
    return source >= il_source_count(thread->machine->instruction->opcode) ||
           bound_fixes_bits(thread->estimates[source].components[component].bound);
}

static bool address_is_certain(const thread_state *thread)
{
    const il_instruction *instruction = thread->machine->instruction;
    switch (instruction->opcode) {
    case IL_OP_LDS_WRITE_VEC: return true;
    case IL_OP_LDS_LOAD_VEC:
    case IL_OP_LDS_STORE_VEC: return is_certain(thread, 0, 0) && is_certain(thread, 1, 0);
    default: break;
    }
    bool uses_y = instruction->addressing == IL_ADDRESS_STRUCTURED ||
                  instruction->addressing == IL_ADDRESS_TYPED_2D ||
                  instruction->opcode == IL_OP_LDS_READ_VEC;
    return is_certain(thread, 0, 0) && (!uses_y || is_certain(thread, 0, 1));
}

void track_operation(thread_state *thread)
{
    il_opcode opcode = thread->machine->instruction->opcode;
    il_family family = il_opcodes[opcode].family;
    if (!is_decided(thread))
        track_uncertain_path(thread);
    if (family < IL_FAMILY_TEXTURE)
        return;
    bool samples = il_source_count(opcode) && il_source_type(opcode, 0) == IL_TYPE_FLOAT;
    thread->uncertain_address =
        !(samples ? texture_place_is_certain(thread) : address_is_certain(thread));
    thread->carried = (vector_bound){0};
    il_access access = il_opcodes[opcode].access;
    if (access >= IL_ACCESS_ADD) {
        if (!is_certain(thread, 1, 0) || !is_certain(thread, 2, 0))
            thread->carried.components[0] = UNBOUNDED;
    } else if (access >= IL_ACCESS_STORE || opcode == IL_OP_LDS_WRITE_VEC) {
        const vector_estimate *data = &thread->estimates[il_source_count(opcode) - 1];
        for (unsigned component = 0; component < IL_COMPONENTS; component++)
            thread->carried.components[component] = data->components[component].bound;
    }
}

void track_result(thread_state *thread)
{
    const il_instruction *instruction = thread->machine->instruction;
    il_opcode opcode = instruction->opcode;
    il_access access = il_opcodes[opcode].access;
    if (il_opcodes[opcode].family == IL_FAMILY_PAIR &&
        !thread->machine->options.keeps_double_denormals &&
        estimate_meets_tiny_double(opcode, thread->in, thread->result))
        thread->carried = bound_broadcast(UNBOUNDED);
    else if (il_opcodes[opcode].family < IL_FAMILY_TEXTURE)
        thread->carried =
            estimate_arithmetic(instruction, thread->estimates, thread->result, is_exact(thread));
    else if (thread->uncertain_address || opcode == IL_OP_APPEND_BUF_ALLOC ||
             opcode == IL_OP_APPEND_BUF_CONSUME)
        thread->carried = bound_broadcast(UNBOUNDED);
    else if (access != IL_ACCESS_NONE && access != IL_ACCESS_LOAD_VECTOR)
        thread->carried = bound_broadcast(thread->carried.components[0]);
}

void track_destination(thread_state *thread)
{
    const il_instruction *instruction = thread->machine->instruction;
    track_index_bound(thread, &instruction->destination);
    if (thread->uncertain_address)
        track_uncertain_path(thread);
    bool scales = instruction->scale || instruction->flags & IL_FLAG_SATURATE;
    for (unsigned component = 0; component < IL_COMPONENTS; component++) {
        error_bound *word = &thread->carried.components[component];
        if (instruction->destination.select[component] != component)
            *word = CERTAIN;
        else if (scales)
            *word = estimate_scaled(instruction,
                                    (estimate){thread->result.components[component], *word},
                                    is_exact(thread));
    }
}

void track_register_write(thread_state *thread, unsigned components)
{
    const il_operand *target = &thread->machine->instruction->destination;
    vector_bound *kept =
        stored_bounds(thread, target->file, target->number, operand_element(thread, target));
    for (unsigned component = 0; kept && component < IL_COMPONENTS; component++) {
        if (components >> component & 1)
            kept->components[component] = thread->carried.components[component];
    }
}

void track_encoding(thread_state *thread, const format_info *format, il_vector value)
{
    il_vector ends[2] = {value, value};
    bool certain = true;
    for (unsigned channel = 0; channel < format->channels; channel++) {
        error_bound word = thread->carried.components[channel];
        if (word.kind == BOUND_RANGE || word.kind == BOUND_ZERO_SIGN) {
            ends[0].components[channel] = word.low;
            ends[1].components[channel] = word.high;
        }
        certain &=
            word.kind == BOUND_CERTAIN || (word.kind < BOUND_NAN && !format_is_integer(format));
    }
    uint8_t bytes[2][sizeof(il_vector)];
    element_encode(format, ends[0], bytes[0]);
    element_encode(format, ends[1], bytes[1]);
    certain &= !memcmp(bytes[0], bytes[1], format->size);
    thread->carried = bound_broadcast(certain ? CERTAIN : UNBOUNDED);
}
