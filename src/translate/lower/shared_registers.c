/* sr#, which live in device memory. An instruction that reads and writes one is atomic: by a native
 * atomic, else by compare-exchange, else by running wavefronts and groups one at a time. */
#include "translate/lower/families.h"

/* The same IL component of all 64 threads lies together, or each pair of components where a kernel
 * needs to exchange two at once. Registers come last, so that a kernel with few touches little
 * memory. */
static ir_place components_place(lowering *l, ir_value number, unsigned component, unsigned count)
{
    ir *b = l->ir;
    unsigned width = l->variant->paired_registers ? 2 : 1;
    ir_value group = flat_group_id(l), simds = ir_parameter(l->ir, PARAMETER_SIMD_COUNT, 0, 0);
    /* The mask changes nothing, but proves that the index cannot wrap. */
    simds = ir_and_k(b, simds, KERNEL_MAX_SIMDS);
    ir_value block = ir_add(b, ir_mul(b, number, simds), ir_umod(b, group, simds));
    ir_value lane = ir_umod_k(b, ir_local_index(b), IL_WAVEFRONT_SIZE);
    ir_value index = ir_add(b, ir_mul_k(b, block, KERNEL_SHARED_REGISTER_BYTES / 4 / count),
                            ir_mul_k(b, lane, width / count));
    unsigned dword = (component - component % width) * IL_WAVEFRONT_SIZE + component % width;
    ir_place at = ir_unit_place(IR_SPACE_RUNTIME, PARAMETER_SHARED_REGISTERS, 4 * count,
                                ir_add_k(b, index, dword / count));
    at.access.coherent = true;
    return at;
}

ir_vector load_shared_register(lowering *l, uint32_t number)
{
    unsigned width = l->variant->paired_registers ? 2 : 1;
    ir_vector words;
    for (unsigned component = 0; component < IL_COMPONENTS; component += width) {
        ir_vector part =
            ir_load(l->ir, components_place(l, ir_u32(l->ir, number), component, width));
        memcpy(&words.components[component], part.components, width * sizeof(ir_value));
    }
    return words;
}

void store_shared_register(lowering *l, ir_value number, result masked)
{
    for (unsigned component = 0; component < IL_COMPONENTS; component++) {
        ir_place at = components_place(l, number, component, 1);
        at.condition = masked.conditions.components[component];
        if (masked.words.components[component])
            ir_store_word(l->ir, at, masked.words.components[component]);
    }
}

static bool reads_destination(const il_instruction *instruction, unsigned source)
{
    const il_operand *operand = &instruction->sources[source];
    return operand->file == IL_FILE_SHARED && operand->number == instruction->destination.number;
}

bool updates_shared_register(const il_instruction *instruction)
{
    il_family family = il_opcodes[instruction->opcode].family;
    if (instruction->destination.file != IL_FILE_SHARED || family > IL_FAMILY_PAIR)
        return false;
    for (unsigned i = 0; i < IL_MAX_SOURCES; i++)
        if (reads_destination(instruction, i))
            return true;
    return false;
}

static bool writes_component(const il_instruction *instruction, unsigned component)
{
    return instruction->destination.select[component] != IL_SELECT_NOTHING;
}

/* A bit for each component of the register that one component of the result depends on. */
static unsigned components_behind(const il_instruction *instruction, unsigned component)
{
    bool is_componentwise = il_opcodes[instruction->opcode].family == IL_FAMILY_COMPONENTWISE;
    unsigned positions = is_componentwise ? 1U << component : il_components_used(instruction);
    unsigned components = 0;
    for (unsigned i = 0; i < IL_MAX_SOURCES; i++) {
        const il_operand *operand = &instruction->sources[i];
        for (unsigned at = 0; at < IL_COMPONENTS && reads_destination(instruction, i); at++)
            if (positions >> at & 1 || operand->modifiers & IL_MODIFIER_DIVCOMP)
                components |= 1U << operand->select[at];
    }
    return components & IR_ALL_COMPONENTS;
}

/* Whether the update falls into separate ones of `width` components each. */
static bool splits_into(const il_instruction *instruction, unsigned width)
{
    for (unsigned component = 0; component < IL_COMPONENTS; component++) {
        unsigned unit = ((1U << width) - 1) << (component - component % width);
        if (writes_component(instruction, component) &&
            components_behind(instruction, component) & ~unit)
            return false;
    }
    return true;
}

static ir_atomic atomic_for(const il_instruction *instruction)
{
    switch (instruction->opcode) {
    case IL_OP_IADD: return IR_ATOMIC_ADD;
    case IL_OP_IMIN: return IR_ATOMIC_SMIN;
    case IL_OP_IMAX: return IR_ATOMIC_SMAX;
    case IL_OP_UMIN: return IR_ATOMIC_UMIN;
    case IL_OP_UMAX: return IR_ATOMIC_UMAX;
    case IL_OP_AND:
    case IL_OP_IAND: return IR_ATOMIC_AND;
    case IL_OP_IOR: return IR_ATOMIC_OR;
    case IL_OP_IXOR: return IR_ATOMIC_XOR;
    default: return IR_ATOMIC_COMPARE_EXCHANGE;
    }
}

static bool update_natively(lowering *l, ir_place at, unsigned component)
{
    const il_instruction *instruction = l->instruction;
    unsigned other = reads_destination(instruction, 0) ? 1 : 0;
    const il_operand *own = &instruction->sources[1 - other];
    ir_atomic atomic = atomic_for(instruction);
    if (atomic == IR_ATOMIC_COMPARE_EXCHANGE || reads_destination(instruction, other) ||
        own->modifiers || own->negate || own->select[component] != component ||
        instruction->destination.select[component] != component || instruction->scale ||
        instruction->flags & IL_FLAG_SATURATE)
        return false;
    ir_update(l->ir, at, atomic, source_word(l, other, component), 0, true);
    return true;
}

typedef struct component_range {
    lowering *lowering;
    unsigned first, count;
} component_range;

static ir_vector compute_update(ir *b, ir_vector old, void *context)
{
    const component_range *components = context;
    lowering *l = components->lowering;
    ir_vector whole = broadcast(ir_u32(b, 0));
    memcpy(&whole.components[components->first], old.components,
           components->count * sizeof(ir_value));
    for (unsigned i = 0; i < IL_MAX_SOURCES; i++)
        if (reads_destination(l->instruction, i))
            l->fetched[i] = whole;

    result masked = mask_result(l, compute_result(l));
    for (unsigned i = 0; i < components->count; i++) {
        ir_value word = masked.words.components[components->first + i];
        ir_value condition = masked.conditions.components[components->first + i];
        if (word)
            old.components[i] = condition ? ir_select(b, condition, word, old.components[i]) : word;
    }
    return old;
}

static void update_serially(lowering *l)
{
    ir *b = l->ir;
    b->properties.serializes_groups = true;
    ir_value wavefront = ir_udiv_k(b, ir_local_index(b), IL_WAVEFRONT_SIZE);
    for (uint32_t i = 0; i * IL_WAVEFRONT_SIZE < b->properties.threads; i++) {
        ir_barrier(b, IR_ORDERS_GROUP);
        ir_if(b, ir_eq_k(b, wavefront, i));
        begin_instruction(l, l->instruction);
        write_result(l, compute_result(l));
        ir_end_if(b);
    }
    ir_barrier(b, IR_ORDERS_GROUP);
}

void lower_shared_update(lowering *l)
{
    const il_instruction *instruction = l->instruction;
    if (!splits_into(instruction, l->variant->paired_registers ? 2 : 1)) {
        update_serially(l);
        return;
    }
    /* Other sources are read once, before any loop. */
    for (unsigned i = 0; i < il_source_count(instruction->opcode); i++)
        source_vector(l, i);
    ir_value number = ir_u32(l->ir, instruction->destination.number);
    component_range components = {l, 0, splits_into(instruction, 1) ? 1 : 2};
    for (; components.first < IL_COMPONENTS; components.first += components.count) {
        if (!writes_component(instruction, components.first) &&
            !writes_component(instruction, components.first + components.count - 1))
            continue;
        ir_place at = components_place(l, number, components.first, components.count);
        if (components.count == 2 || !update_natively(l, at, components.first))
            ir_update_by_loop(l->ir, at, compute_update, &components);
    }
}

void lower_shared_initialization(lowering *l)
{
    ir *b = l->ir;
    ir_vector range = source_vector(l, 0), words = broadcast(ir_u32(b, UINT32_MAX));
    words.components[1] = range.components[2];
    ir_value end = ir_umin_k(b, range.components[1], IL_MAX_SHARED_REGISTERS);
    ir_value number = ir_counted_loop(b, range.components[0], end, 1);
    store_shared_register(l, number, (result){.words = words});
    ir_end_loop(b);
}
