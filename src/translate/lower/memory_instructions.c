/* The instructions that address UAVs, LDS and GDS. */
#include "translate/lower/lower.h"

typedef struct byte_address {
    ir_value bytes;
    ir_value fits; /* in 32 bits */
} byte_address;

static const il_opcode_info *opcode_info(const lowering *l)
{
    return &il_opcodes[l->instruction->opcode];
}

static const il_region *target_region(const lowering *l)
{
    return &l->program->regions.items[l->instruction->target];
}

static byte_address source_address(lowering *l)
{
    ir *b = l->ir;
    const il_instruction *instruction = l->instruction;
    ir_value first = source_word(l, 0, 0);
    if (instruction->addressing == IL_ADDRESS_BYTES)
        return (byte_address){first, always(b)};

    bool offset_apart =
        instruction->opcode == IL_OP_LDS_LOAD_VEC || instruction->opcode == IL_OP_LDS_STORE_VEC;
    ir_value offset = offset_apart ? source_word(l, 1, 0) : source_word(l, 0, 1);
    byte_address address = {ir_add(b, ir_mul_k(b, first, instruction->stride), offset), always(b)};
    uint64_t largest = (uint64_t)b->nodes.items[first].largest * instruction->stride;
    if (largest + b->nodes.items[offset].largest <= UINT32_MAX)
        return address;
    ir_value wide = ir_mul_k(b, ir_resize(b, IR_U64, first), instruction->stride);
    address.fits = ir_eq_k(b, ir_part(b, ir_add(b, wide, ir_resize(b, IR_U64, offset)), 1), 0);
    return address;
}

/* The unit `ahead` of the one at the address. */
static place unit_place(lowering *l, byte_address address, unsigned bytes, unsigned ahead)
{
    ir *b = l->ir;
    ir_value index = ir_add_k(b, ir_udiv_k(b, address.bytes, bytes), ahead);
    place at;
    if (opcode_info(l)->family == IL_FAMILY_UAV) {
        at = checked_binding_place(l, l->instruction->target, index, bytes);
    } else {
        const il_region *region = target_region(l);
        if (opcode_info(l)->family == IL_FAMILY_LDS) {
            at = lds_place(l, region->offset, index, bytes);
        } else {
            ir_value start = ir_add_k(b, address_parameter(l, PARAMETER_GDS, 0), region->offset);
            at = device_place(l, start, index, bytes);
            at.access.coherent = true;
        }
        at.valid = ir_ult_k(b, index, region->size / bytes);
    }
    at.valid = ir_both(b, at.valid, address.fits);
    return at;
}

/* Whether four dwords from the address lie all inside or all outside, and can move as one. */
static bool is_whole_slot(lowering *l, byte_address address)
{
    if (opcode_info(l)->family != IL_FAMILY_UAV &&
        (target_region(l)->offset % 16 || target_region(l)->size % 16))
        return false;
    return is_slot_aligned(l, address.bytes);
}

static vector load_dwords(lowering *l, byte_address address)
{
    if (is_whole_slot(l, address))
        return load_place(l, unit_place(l, address, 16, 0));
    vector words;
    for (unsigned lane = 0; lane < IL_LANES; lane++)
        words.lanes[lane] = load_place(l, unit_place(l, address, 4, lane)).lanes[0];
    return words;
}

static void store_dwords(lowering *l, byte_address address, vector words)
{
    result masked = mask_result(l, (result){.words = words});
    if (is_whole_slot(l, address)) {
        store_masked(l, unit_place(l, address, 16, 0), masked);
        return;
    }
    for (unsigned lane = 0; lane < IL_LANES; lane++)
        if (masked.words.lanes[lane])
            store_place(l, unit_place(l, address, 4, lane), broadcast(masked.words.lanes[lane]));
}

static vector stored_words(lowering *l)
{
    return source_vector(l, il_source_count(l->instruction->opcode) - 1);
}

static vector lower_atomic(lowering *l, place at)
{
    ir_value first = source_word(l, 1, 0);
    ir_value second = il_source_count(l->instruction->opcode) > 2 ? source_word(l, 2, 0) : 0;
    return broadcast(update_place(l, at, opcode_info(l)->access, first, second));
}

static vector lower_typed(lowering *l)
{
    uint32_t binding = l->instruction->target;
    bool has_rows = l->instruction->addressing == IL_ADDRESS_TYPED_2D;
    ir_value x = source_word(l, 0, 0), y = has_rows ? source_word(l, 0, 1) : ir_u32(l->ir, 0);
    place at = checked_element_place(l, binding, x, y);
    switch (opcode_info(l)->access) {
    case IL_ACCESS_LOAD_VECTOR: return load_element(l, binding, at);
    case IL_ACCESS_STORE_VECTOR: store_element(l, binding, at, stored_words(l)); return (vector){0};
    default: return lower_atomic(l, enclosing_dword(l, at));
    }
}

vector lower_memory(lowering *l)
{
    if (l->instruction->addressing >= IL_ADDRESS_TYPED_1D)
        return lower_typed(l);
    il_access access = opcode_info(l)->access;
    byte_address address = source_address(l);
    unsigned size = l->instruction->size;
    if (opcode_info(l)->family == IL_FAMILY_LDS)
        note_lds_use(l, address.bytes, target_region(l)->offset, access, size);

    place at = unit_place(l, address, size, 0);
    switch (access) {
    case IL_ACCESS_LOAD: return broadcast(load_place(l, at).lanes[0]);
    case IL_ACCESS_LOAD_SIGNED:
        return broadcast(sign_extend_bits(l->ir, load_place(l, at).lanes[0], 8 * size));
    case IL_ACCESS_LOAD_VECTOR: return load_dwords(l, address);
    case IL_ACCESS_STORE: store_place(l, at, stored_words(l)); break;
    case IL_ACCESS_STORE_VECTOR: store_dwords(l, address, stored_words(l)); break;
    default: return lower_atomic(l, at);
    }
    return (vector){0};
}

vector lower_append(lowering *l)
{
    ir *b = l->ir;
    ir_value address = address_parameter(l, PARAMETER_COUNTER, l->instruction->target);
    bool grows = l->instruction->opcode == IL_OP_APPEND_BUF_ALLOC;
    ir_value change = ir_u32(b, grows ? 1 : UINT32_MAX);
    ir_value old =
        update_place(l, device_place(l, address, ir_u32(b, 0), 4), IL_ACCESS_ADD, change, 0);
    return broadcast(grows ? old : ir_add(b, old, change));
}
