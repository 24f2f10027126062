/* Registers, swizzles, modifiers and masks. */
#include "interpret/arithmetic.h"
#include "interpret/exact.h"
#include "interpret/machine.h"

#include <math.h>

static il_vector position(const thread_state *thread)
{
    return (il_vector){
        {exact_round(thread->id[0] + 0.5), exact_round(thread->id[1] + 0.5), 0, EXACT_ONE}};
}

static il_vector interpolate(const thread_state *thread, uint32_t number)
{
    const kernel_launch *launch = thread->machine->launch;
    if (!launch->interpolants)
        return position(thread);
    const kernel_interpolant *corners = &launch->interpolants[number];
    uint32_t across = exact_round((thread->id[0] - launch->origin[0] + 0.5) / launch->extent[0]);
    uint32_t down = exact_round((thread->id[1] - launch->origin[1] + 0.5) / launch->extent[1]);
    il_vector value;
    for (unsigned component = 0; component < IL_COMPONENTS; component++) {
        uint32_t upper_left = float_bits(corners->upper_left[component]);
        uint32_t lower_left = float_bits(corners->lower_left[component]);
        uint32_t lower_right = float_bits(corners->lower_right[component]);
        uint32_t rightward = exact_mul(across, exact_sub(lower_right, lower_left));
        uint32_t downward = exact_mul(down, exact_sub(lower_left, upper_left));
        value.components[component] = exact_add(exact_add(upper_left, rightward), downward);
    }
    return value;
}

static il_vector id_in_group(const thread_state *thread)
{
    const machine *vm = thread->machine;
    il_vector id = {{0}};
    for (unsigned axis = 0; axis < 3; axis++)
        id.components[axis] = thread->id[axis] - vm->group_id[axis] * vm->launch->group_size[axis];
    return id;
}

static il_vector *shared_register(const thread_state *thread, uint32_t number)
{
    const machine *vm = thread->machine;
    il_vector *registers = vm->launch->shared_registers.host;
    size_t simd = (size_t)(vm->group % vm->launch->simd_count);
    return &registers[(simd * IL_MAX_SHARED_REGISTERS + number) * IL_WAVEFRONT_SIZE +
                      thread->flat_id % IL_WAVEFRONT_SIZE];
}

static output_register *output_of(const thread_state *thread, uint32_t binding)
{
    return &thread->outputs[thread->machine->output_slots[binding]];
}

/* A register that takes no index. */
static il_vector read_register(const thread_state *thread, il_file file, uint32_t number)
{
    const machine *vm = thread->machine;
    switch (file) {
    case IL_FILE_TEMP: return thread->temps[number];
    case IL_FILE_LITERAL: return vm->program->literals.items[number];
    case IL_FILE_OUTPUT: return output_of(thread, number)->value;
    case IL_FILE_SHARED: return *shared_register(thread, number);
    case IL_FILE_POSITION: return position(thread);
    case IL_FILE_INTERPOLANT: return interpolate(thread, number);
    case IL_FILE_THREAD_IN_GROUP: return id_in_group(thread);
    case IL_FILE_GROUP: return (il_vector){{vm->group_id[0], vm->group_id[1], vm->group_id[2]}};
    case IL_FILE_THREAD: return (il_vector){{thread->id[0], thread->id[1], thread->id[2]}};
    case IL_FILE_THREAD_IN_GROUP_FLAT: return vector_broadcast(thread->flat_id);
    case IL_FILE_GROUP_FLAT: return vector_broadcast((uint32_t)vm->group);
    case IL_FILE_OBJECT_INDEX:
    case IL_FILE_THREAD_FLAT:
        return vector_broadcast((uint32_t)vm->group * vm->group_threads + thread->flat_id);
    case IL_FILE_TIMER:
        thread->machine->shared_changes++;
        return (il_vector){{(uint32_t)vm->steps, (uint32_t)(vm->steps >> 32)}};
    default: return vector_broadcast(0);
    }
}

uint32_t operand_element(const thread_state *thread, const il_operand *operand)
{
    const il_index *index = &operand->index;
    return read_register(thread, index->file, index->number).components[index->component] +
           index->offset;
}

/* An element of x#[] or icb[], or NULL if it is out of range. */
static il_vector *array_element(thread_state *thread, const il_operand *operand,
                                interpret_action action)
{
    const machine *vm = thread->machine;
    uint32_t element = operand_element(thread, operand);
    bool immediate = operand->file == IL_FILE_IMMEDIATE;
    uint32_t count =
        immediate ? vm->program->immediates.count : vm->program->arrays.items[operand->number];
    if (element < count) {
        return immediate ? &vm->program->immediates.items[element]
                         : &thread->arrays[vm->array_starts[operand->number] + element];
    }
    memory_observe(thread,
                   (interpret_access){.instruction = vm->instruction,
                                      .space = INTERPRET_SPACE_ARRAY,
                                      .action = action,
                                      .offset = (uint64_t)element * sizeof(il_vector),
                                      .limit = count * sizeof(il_vector),
                                      .size = sizeof(il_vector)},
                   0);
    return NULL;
}

/* The components of a source in memory that can matter, so that no others count as accesses. */
static unsigned components_to_load(const il_instruction *instruction, const il_operand *source)
{
    unsigned used =
        source->modifiers & IL_MODIFIER_DIVCOMP ? ALL_COMPONENTS : il_components_used(instruction);
    unsigned components = 0;
    for (unsigned component = 0; component < IL_COMPONENTS; component++)
        components |= (used >> component & 1) << source->select[component];
    return components & ALL_COMPONENTS;
}

static il_vector read_unmodified(thread_state *thread, const il_operand *source)
{
    if (source->file == IL_FILE_CONSTANT || source->file == IL_FILE_GLOBAL) {
        return memory_load_indexed(thread, source->number, operand_element(thread, source),
                                   components_to_load(thread->machine->instruction, source));
    }
    if (source->file == IL_FILE_IMMEDIATE || source->file == IL_FILE_ARRAY) {
        const il_vector *element = array_element(thread, source, INTERPRET_READ);
        return element ? *element : vector_broadcast(0);
    }
    return read_register(thread, source->file, source->number);
}

uint32_t operand_select(const il_vector *value, il_select select)
{
    if (select <= IL_SELECT_W)
        return value->components[select];
    return select == IL_SELECT_ONE ? EXACT_ONE : 0;
}

static uint32_t saturate(uint32_t a)
{
    return exact_round(exact_saturate(exact_value(a)));
}

static void apply_float_modifiers(const il_operand *source, uint32_t *components)
{
    for (unsigned component = 0; component < IL_COMPONENTS; component++) {
        if (source->modifiers & IL_MODIFIER_INVERT)
            components[component] = exact_sub(EXACT_ONE, components[component]);
        if (source->modifiers & IL_MODIFIER_BIAS)
            components[component] = exact_sub(components[component], EXACT_HALF);
        if (source->modifiers & IL_MODIFIER_X2)
            components[component] = exact_add(components[component], components[component]);
        if (source->modifiers & IL_MODIFIER_SIGN)
            components[component] = exact_sign(components[component]);
    }
    if (source->modifiers & IL_MODIFIER_DIVCOMP) {
        for (unsigned component = 0; component < source->divisor_component; component++)
            components[component] =
                exact_div(components[component], components[source->divisor_component]);
    }
}

static void apply_signs(const il_operand *source, il_type type, il_vector *value)
{
    for (unsigned component = 0; component < IL_COMPONENTS; component++) {
        if (source->modifiers & IL_MODIFIER_ABS && (type != IL_TYPE_DOUBLE || component == 1))
            value->components[component] &= ~EXACT_SIGN;
    }
    if (type == IL_TYPE_LONG) {
        if (source->negate & 2)
            *value = vector_from_pair(0 - vector_pair(*value));
        return;
    }
    for (unsigned component = 0; component < IL_COMPONENTS; component++) {
        if (!(source->negate >> component & 1))
            continue;
        if (type == IL_TYPE_INTEGER)
            value->components[component] = 0 - value->components[component];
        else if (type != IL_TYPE_DOUBLE || component == 1)
            value->components[component] ^= EXACT_SIGN;
    }
}

static il_vector modify(const il_operand *source, il_type type, il_vector stored)
{
    il_vector value;
    for (unsigned component = 0; component < IL_COMPONENTS; component++)
        value.components[component] = operand_select(&stored, source->select[component]);
    if (!source->modifiers && !source->negate)
        return value;
    apply_float_modifiers(source, value.components);
    apply_signs(source, type, &value);
    for (unsigned component = 0; source->modifiers & IL_MODIFIER_CLAMP && component < IL_COMPONENTS;
         component++)
        value.components[component] = saturate(value.components[component]);
    return value;
}

void operand_read_sources(thread_state *thread)
{
    const il_instruction *instruction = thread->machine->instruction;
    unsigned count = il_source_count(instruction->opcode);
    for (unsigned i = 0; i < count; i++) {
        const il_operand *source = &instruction->sources[i];
        if (is_tracked(thread))
            track_index(thread, source);
        il_vector stored = read_unmodified(thread, source);
        thread->in[i] = modify(source, il_source_type(instruction->opcode, i), stored);
        if (is_tracked(thread))
            track_source(thread, i, stored);
    }
}

static il_vector scale_result(const il_instruction *instruction, il_vector result)
{
    bool saturates = instruction->flags & IL_FLAG_SATURATE;
    if (!saturates && !instruction->scale)
        return result;
    if (il_result_type(instruction->opcode) == IL_TYPE_DOUBLE) {
        double value = ldexp(double_from_bits(vector_pair(result)), instruction->scale);
        value = saturates ? exact_saturate(value) : value;
        return vector_from_pair(isnan(value) ? EXACT_DOUBLE_NAN : double_bits(value));
    }
    for (unsigned component = 0; component < IL_COMPONENTS; component++) {
        uint32_t scaled =
            exact_round(ldexp(exact_value(result.components[component]), instruction->scale));
        result.components[component] = saturates ? saturate(scaled) : scaled;
    }
    return result;
}

/* The components for which the current instruction has no result. */
static unsigned components_left_alone(const thread_state *thread)
{
    unsigned components = 0;
    switch (thread->machine->instruction->opcode) {
    case IL_OP_SINCOS: return 1 << IL_SELECT_Z | 1 << IL_SELECT_W;
    case IL_OP_CRS: return 1 << IL_SELECT_W;
    case IL_OP_CMOV:
        for (unsigned component = 0; component < IL_COMPONENTS; component++)
            components |= (unsigned)(exact_value(thread->in[0].components[component]) == 0)
                          << component;
        return components;
    default: return 0;
    }
}

unsigned operand_apply_mask(const il_operand *destination, il_vector *value)
{
    unsigned components = 0;
    for (unsigned component = 0; component < IL_COMPONENTS; component++) {
        value->components[component] = operand_select(value, destination->select[component]);
        components |= (unsigned)(destination->select[component] != IL_SELECT_NOTHING) << component;
    }
    return components;
}

/* NULL for an array element that is out of range. */
static il_vector *writable_register(thread_state *thread, const il_operand *destination)
{
    switch (destination->file) {
    case IL_FILE_TEMP: return &thread->temps[destination->number];
    case IL_FILE_OUTPUT: return &output_of(thread, destination->number)->value;
    case IL_FILE_SHARED:
        thread->machine->shared_changes++;
        return shared_register(thread, destination->number);
    default: return array_element(thread, destination, INTERPRET_WRITE);
    }
}

void operand_write_result(thread_state *thread)
{
    const il_instruction *instruction = thread->machine->instruction;
    const il_operand *destination = &instruction->destination;
    il_vector value = scale_result(instruction, thread->result);
    unsigned components = operand_apply_mask(destination, &value);
    components &= ~(components_left_alone(thread) & il_result_components(destination));
    if (is_tracked(thread))
        track_destination(thread);

    if (destination->file == IL_FILE_GLOBAL) {
        memory_store_indexed(thread, destination->number, operand_element(thread, destination),
                             components, value);
        return;
    }
    if (is_tracked(thread))
        track_register_write(thread, components);
    il_vector *target = writable_register(thread, destination);
    for (unsigned component = 0; target && component < IL_COMPONENTS; component++) {
        if (!(components >> component & 1))
            continue;
        target->components[component] = value.components[component];
        if (destination->file == IL_FILE_OUTPUT)
            output_of(thread, destination->number)->writers[component] = instruction;
    }
}

void operand_init_shared_registers(thread_state *thread)
{
    const il_program *program = thread->machine->program;
    for (uint32_t binding = 0; binding < program->bindings.count; binding++) {
        if (strcmp(program->bindings.items[binding].name, "cb0") != 0)
            continue;
        il_vector range = memory_load_indexed(thread, binding, 0, ALL_COMPONENTS);
        il_vector value = {{UINT32_MAX, range.components[2], UINT32_MAX, UINT32_MAX}};
        uint32_t end = MIN(range.components[1], IL_MAX_SHARED_REGISTERS);
        for (uint32_t number = range.components[0]; number < end; number++)
            *shared_register(thread, number) = value;
        thread->machine->shared_changes++;
    }
}
