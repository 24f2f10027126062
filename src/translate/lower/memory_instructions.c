/* The instructions that address UAVs, LDS and GDS. */
#include "translate/lower/families.h"

typedef struct byte_address {
    ir_value bytes;
    ir_value fits; /* in 32 bits */
} byte_address;

static const il_opcode_info *opcode_info(const lowering *l)
{
    return &il_opcodes[l->instruction->opcode];
}

static byte_address source_address(lowering *l)
{
    ir *b = l->ir;
    const il_instruction *instruction = l->instruction;
    ir_value first = source_word(l, 0, 0);
    if (instruction->addressing == IL_ADDRESS_BYTES)
        return (byte_address){first, ir_bool(b, true)};

    bool offset_apart =
        instruction->opcode == IL_OP_LDS_LOAD_VEC || instruction->opcode == IL_OP_LDS_STORE_VEC;
    ir_value offset = offset_apart ? source_word(l, 1, 0) : source_word(l, 0, 1);
    byte_address address = {ir_add(b, ir_mul_k(b, first, instruction->stride), offset),
                            ir_bool(b, true)};
    uint64_t largest = (uint64_t)b->nodes.items[first].largest * instruction->stride;
    if (largest + b->nodes.items[offset].largest <= UINT32_MAX)
        return address;
    ir_value wide = ir_mul_k(b, ir_resize(b, IR_U64, first), instruction->stride);
    address.fits = ir_eq_k(b, ir_part(b, ir_add(b, wide, ir_resize(b, IR_U64, offset)), 1), 0);
    return address;
}

static ir_place addressed_place(lowering *l)
{
    byte_address address = source_address(l);
    uint32_t target = l->instruction->target;
    unsigned unit = l->instruction->size;
    ir_value index = ir_udiv_k(l->ir, address.bytes, unit);
    il_family family = opcode_info(l)->family;
    ir_place at = family == IL_FAMILY_UAV   ? binding_place(l, target, index, unit)
                  : family == IL_FAMILY_LDS ? ir_unit_place(IR_SPACE_LDS, target + 1, unit, index)
                                            : ir_unit_place(IR_SPACE_GDS, target, unit, index);
    at.access.checked = true;
    at.access.coherent = at.access.coherent || family == IL_FAMILY_GDS;
    at.condition = address.fits;
    return at;
}

ir_vector load_dwords(lowering *l, ir_place at)
{
    unsigned count = IL_COMPONENTS;
    while (count > 1 && l->instruction->destination.select[count - 1] == IL_SELECT_NOTHING)
        count--;
    at.access.components = ((1U << count) - 1) & 15;
    return ir_load(l->ir, at);
}

static ir_vector stored_words(lowering *l)
{
    return source_vector(l, il_source_count(l->instruction->opcode) - 1);
}

static ir_vector lower_atomic(lowering *l, ir_place at)
{
    static const ir_atomic atomics[] = {
        [IL_ACCESS_ADD] = IR_ATOMIC_ADD,
        [IL_ACCESS_SUB] = IR_ATOMIC_ADD,
        [IL_ACCESS_RSUB] = IR_ATOMIC_REVERSE_SUB,
        [IL_ACCESS_MIN] = IR_ATOMIC_SMIN,
        [IL_ACCESS_MAX] = IR_ATOMIC_SMAX,
        [IL_ACCESS_UMIN] = IR_ATOMIC_UMIN,
        [IL_ACCESS_UMAX] = IR_ATOMIC_UMAX,
        [IL_ACCESS_AND] = IR_ATOMIC_AND,
        [IL_ACCESS_OR] = IR_ATOMIC_OR,
        [IL_ACCESS_XOR] = IR_ATOMIC_XOR,
        [IL_ACCESS_INC] = IR_ATOMIC_INCREMENT,
        [IL_ACCESS_DEC] = IR_ATOMIC_DECREMENT,
        [IL_ACCESS_XCHG] = IR_ATOMIC_EXCHANGE,
        [IL_ACCESS_MSKOR] = IR_ATOMIC_MASK_OR,
        [IL_ACCESS_CMP_B_XCHG] = IR_ATOMIC_COMPARE_EXCHANGE,
        [IL_ACCESS_CMP_C_XCHG] = IR_ATOMIC_COMPARE_EXCHANGE,
    };
    ir *b = l->ir;
    il_opcode opcode = l->instruction->opcode;
    il_access update = opcode_info(l)->access;
    ir_value first = source_word(l, 1, 0);
    ir_value second = il_source_count(opcode) > 2 ? source_word(l, 2, 0) : 0;
    bool swaps = update == IL_ACCESS_CMP_B_XCHG;
    first = update == IL_ACCESS_SUB ? ir_sub(b, ir_u32(b, 0), first) : first;
    at.access.components = 1;
    return broadcast(ir_update(b, at, atomics[update], swaps ? second : first,
                               swaps ? first : second, il_result_type(opcode) != IL_TYPE_NONE));
}

static ir_vector lower_typed(lowering *l)
{
    uint32_t binding = l->instruction->target;
    bool has_rows = l->instruction->addressing == IL_ADDRESS_TYPED_2D;
    ir_value x = source_word(l, 0, 0), y = has_rows ? source_word(l, 0, 1) : ir_u32(l->ir, 0);
    ir_place at = element_place(l, binding, x, y, true);
    switch (opcode_info(l)->access) {
    case IL_ACCESS_LOAD_VECTOR: return load_element(l, binding, at);
    case IL_ACCESS_STORE_VECTOR:
        store_element(l, binding, at, stored_words(l));
        return (ir_vector){0};
    default: return lower_atomic(l, at);
    }
}

ir_vector lower_memory(lowering *l)
{
    if (l->instruction->addressing >= IL_ADDRESS_TYPED_1D)
        return lower_typed(l);
    ir *b = l->ir;
    ir_place at = addressed_place(l);
    switch (opcode_info(l)->access) {
    case IL_ACCESS_LOAD: return broadcast(ir_load(b, at).components[0]);
    case IL_ACCESS_LOAD_SIGNED:
        return broadcast(sign_extend_bits(b, ir_load(b, at).components[0], 8U * at.access.unit));
    case IL_ACCESS_LOAD_VECTOR: return load_dwords(l, at);
    case IL_ACCESS_STORE: ir_store(b, at, stored_words(l)); break;
    case IL_ACCESS_STORE_VECTOR:
        store_masked(l, at, mask_result(l, (result){.words = stored_words(l)}));
        break;
    default: return lower_atomic(l, at);
    }
    return (ir_vector){0};
}

ir_vector lower_append(lowering *l)
{
    ir *b = l->ir;
    ir_place counter = ir_unit_place(IR_SPACE_COUNTER, l->instruction->target, 4, ir_u32(b, 0));
    bool grows = l->instruction->opcode == IL_OP_APPEND_BUF_ALLOC;
    ir_value change = ir_u32(b, grows ? 1 : UINT32_MAX);
    ir_value old = ir_update(b, counter, IR_ATOMIC_ADD, change, 0, true);
    return broadcast(grows ? old : ir_add(b, old, change));
}
