/* sr#, which live in device memory. An instruction that reads and writes one is atomic: by a native
 * atomic, else by compare-exchange, else by running wavefronts and groups in turns. */
#include "translate/lower/lower.h"

enum {
    LOW_PAIR = 0x3,
    HIGH_PAIR = 0xc,
};

/* The same IL lane of all 64 threads lies together, or each pair of lanes where a kernel needs to
 * exchange two at once. Registers come last, so that a kernel with few touches little memory. */
static place lanes_place(lowering *l, ir_value number, unsigned lane, unsigned count)
{
    ir *b = l->ir;
    unsigned width = l->variant->paired_registers ? 2 : 1;
    ir_value group = flat_group_id(l), simds = parameter(l, PARAMETER_SIMD_COUNT, 0, 0);
    ir_value simd = ir_umod(b, group, simds);
    ir_value first = ir_mul_k(b, ir_add(b, ir_mul(b, number, simds), simd),
                              KERNEL_SHARED_REGISTER_BYTES / 4 / width);
    ir_value index = ir_add(b, first, ir_umod_k(b, local_index(l), IL_WAVEFRONT_SIZE));
    place at =
        device_place(l, address_parameter(l, PARAMETER_SHARED_REGISTERS, 0), index, 4 * width);
    at.access.coherent = true;
    return part_of_place(l, at, (lane - lane % width) * IL_WAVEFRONT_SIZE + lane % width,
                         4 * count);
}

vector load_shared_register(lowering *l, uint32_t number)
{
    unsigned width = l->variant->paired_registers ? 2 : 1;
    vector words;
    for (unsigned lane = 0; lane < IL_LANES; lane += width) {
        vector part = load_place(l, lanes_place(l, ir_u32(l->ir, number), lane, width));
        memcpy(&words.lanes[lane], part.lanes, width * sizeof(ir_value));
    }
    return words;
}

void store_shared_register(lowering *l, ir_value number, result masked)
{
    for (unsigned lane = 0; lane < IL_LANES; lane++) {
        place at = lanes_place(l, number, lane, 1);
        at.valid = masked.conditions.lanes[lane] ? masked.conditions.lanes[lane] : at.valid;
        if (masked.words.lanes[lane])
            store_place(l, at, broadcast(masked.words.lanes[lane]));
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

static bool writes_lane(const il_instruction *instruction, unsigned lane)
{
    return instruction->destination.select[lane] != IL_SELECT_NOTHING;
}

/* A bit for each lane of the register that one lane of the result depends on. */
static unsigned lanes_behind(const il_instruction *instruction, unsigned lane)
{
    il_family family = il_opcodes[instruction->opcode].family;
    unsigned positions = family == IL_FAMILY_LANE     ? 1U << lane
                         : family == IL_FAMILY_SCALAR ? 1U << IL_SELECT_W
                         : family == IL_FAMILY_PAIR   ? LOW_PAIR
                                                      : LOW_PAIR | HIGH_PAIR;
    unsigned lanes = 0;
    for (unsigned i = 0; i < IL_MAX_SOURCES; i++) {
        const il_operand *operand = &instruction->sources[i];
        for (unsigned at = 0; at < IL_LANES && reads_destination(instruction, i); at++)
            if (positions >> at & 1 || operand->modifiers & IL_MODIFIER_DIVCOMP)
                lanes |= 1U << operand->select[at];
    }
    return lanes & (LOW_PAIR | HIGH_PAIR);
}

/* Whether the update falls into separate ones of `width` lanes each. */
static bool splits_into(const il_instruction *instruction, unsigned width)
{
    for (unsigned lane = 0; lane < IL_LANES; lane++) {
        unsigned unit = ((1U << width) - 1) << (lane - lane % width);
        if (writes_lane(instruction, lane) && lanes_behind(instruction, lane) & ~unit)
            return false;
    }
    return true;
}

bool shared_update_takes_turns(const lowering *l, const il_instruction *instruction)
{
    return updates_shared_register(instruction) &&
           !splits_into(instruction,
                        l->device->int64_atomics && l->variant->paired_registers ? 2 : 1);
}

static il_access native_update(const il_instruction *instruction)
{
    switch (instruction->opcode) {
    case IL_OP_IADD: return IL_ACCESS_ADD;
    case IL_OP_IMIN: return IL_ACCESS_MIN;
    case IL_OP_IMAX: return IL_ACCESS_MAX;
    case IL_OP_UMIN: return IL_ACCESS_UMIN;
    case IL_OP_UMAX: return IL_ACCESS_UMAX;
    case IL_OP_AND:
    case IL_OP_IAND: return IL_ACCESS_AND;
    case IL_OP_IOR: return IL_ACCESS_OR;
    case IL_OP_IXOR: return IL_ACCESS_XOR;
    default: return IL_ACCESS_NONE;
    }
}

static bool update_natively(lowering *l, place at, unsigned lane)
{
    const il_instruction *instruction = l->instruction;
    unsigned other = reads_destination(instruction, 0) ? 1 : 0;
    const il_operand *own = &instruction->sources[1 - other];
    if (!native_update(instruction) || reads_destination(instruction, other) || own->modifiers ||
        own->negate || own->select[lane] != lane || instruction->destination.select[lane] != lane ||
        instruction->scale || instruction->flags & IL_FLAG_SATURATE)
        return false;
    update_place(l, at, native_update(instruction), source_word(l, other, lane), 0);
    return true;
}

typedef struct lane_range {
    unsigned first, count;
} lane_range;

static vector compute_update(lowering *l, vector old, const void *context)
{
    ir *b = l->ir;
    const lane_range *lanes = context;
    vector whole = broadcast(ir_u32(b, 0));
    memcpy(&whole.lanes[lanes->first], old.lanes, lanes->count * sizeof(ir_value));
    for (unsigned i = 0; i < IL_MAX_SOURCES; i++)
        if (reads_destination(l->instruction, i))
            l->fetched[i] = whole;

    result masked = mask_result(l, compute_result(l));
    for (unsigned i = 0; i < lanes->count; i++) {
        ir_value word = masked.words.lanes[lanes->first + i];
        ir_value condition = masked.conditions.lanes[lanes->first + i];
        if (word)
            old.lanes[i] = condition ? ir_select(b, condition, word, old.lanes[i]) : word;
    }
    return old;
}

static void update_in_turns(lowering *l)
{
    ir *b = l->ir;
    l->takes_turns = true;
    ir_value active = thread_is_active(l),
             wavefront = ir_udiv_k(b, local_index(l), IL_WAVEFRONT_SIZE);
    for (uint32_t turn = 0; turn * IL_WAVEFRONT_SIZE < variant_threads(l->variant); turn++) {
        ir_leaf(b, IR_BARRIER, IR_VOID, IR_ORDERS_GROUP);
        ir_if(b, ir_both(b, active, ir_eq_k(b, wavefront, turn)));
        begin_instruction(l, l->step);
        write_result(l, compute_result(l));
        ir_end_if(b);
    }
    ir_leaf(b, IR_BARRIER, IR_VOID, IR_ORDERS_GROUP);
}

void lower_shared_update(lowering *l)
{
    const il_instruction *instruction = l->instruction;
    if (shared_update_takes_turns(l, instruction)) {
        update_in_turns(l);
        return;
    }
    /* Other sources are read once, before any loop. */
    for (unsigned i = 0; i < il_source_count(instruction->opcode); i++)
        source_vector(l, i);
    ir_value number = ir_u32(l->ir, instruction->destination.number);
    lane_range lanes = {0, splits_into(instruction, 1) ? 1 : 2};
    for (; lanes.first < IL_LANES; lanes.first += lanes.count) {
        if (!writes_lane(instruction, lanes.first) &&
            !writes_lane(instruction, lanes.first + lanes.count - 1))
            continue;
        place at = lanes_place(l, number, lanes.first, lanes.count);
        if (lanes.count == 2 || !update_natively(l, at, lanes.first))
            exchange_until_done(l, at, compute_update, &lanes);
    }
}

void lower_shared_initialization(lowering *l)
{
    ir *b = l->ir;
    vector range = source_vector(l, 0), words = broadcast(ir_u32(b, UINT32_MAX));
    words.lanes[1] = range.lanes[2];
    ir_value end = ir_umin_k(b, range.lanes[1], IL_MAX_SHARED_REGISTERS);
    ir_set(b, VARIABLE_SCRATCH, range.lanes[0]);
    ir_loop(b);
    ir_loop_sets(b, VARIABLE_SCRATCH);
    ir_value number = ir_get(b, VARIABLE_SCRATCH);
    ir_break_if(b, ir_not(b, ir_ult(b, number, end)));
    store_shared_register(l, number, (result){.words = words});
    ir_set(b, VARIABLE_SCRATCH, ir_add_k(b, number, 1));
    ir_end_loop(b);
}
