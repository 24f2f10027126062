/* Loads, stores and atomics. No driver guards these, so each stays in range by itself. */
#include "translate/lower/lower.h"

bool carries_messages(const lowering *l, uint32_t binding)
{
    const il_binding *used = &l->program->bindings.items[binding];
    return l->fenced && (l->variant->bindings[binding].aliased || (used->read && used->written));
}

place binding_place(lowering *l, uint32_t binding, ir_value index, unsigned bytes)
{
    const il_binding *used = &l->program->bindings.items[binding];
    bool aliased = l->variant->bindings[binding].aliased;
    place at = device_place(l, address_parameter(l, PARAMETER_ADDRESS, binding), index, bytes);
    at.access.descriptor = l->variant->bindings[binding].descriptor;
    at.fixed = !used->written && !aliased;
    at.access.coherent = carries_messages(l, binding);
    return at;
}

place checked_binding_place(lowering *l, uint32_t binding, ir_value index, unsigned bytes)
{
    place at = binding_place(l, binding, index, bytes);
    ir_value slot = ir_udiv_k(l->ir, index, 16 / bytes);
    at.valid = ir_ult(l->ir, slot, parameter(l, PARAMETER_SLOTS, binding, 0));
    return at;
}

place device_place(lowering *l, ir_value address, ir_value index, unsigned bytes)
{
    return (place){.access = {.space = IR_SPACE_DEVICE, .bytes = bytes & 31},
                   .base = address,
                   .index = index,
                   .valid = always(l->ir)};
}

place group_place(lowering *l, ir_value dword)
{
    return (place){.access = {.space = IR_SPACE_GROUP, .bytes = 4},
                   .base = ir_u32(l->ir, 0),
                   .index = dword,
                   .valid = always(l->ir)};
}

static ir_value address_of(ir *b, place at)
{
    unsigned bytes = at.access.bytes;
    if (at.access.descriptor)
        return at.index;
    if (at.access.space == IR_SPACE_DEVICE)
        return ir_add(b, at.base, ir_mul_k(b, ir_resize(b, IR_U64, at.index), bytes));
    return ir_add(b, ir_mul_k(b, at.index, bytes / 4), at.base);
}

place part_of_place(lowering *l, place at, unsigned dword, unsigned bytes)
{
    ir *b = l->ir;
    at.index = or_zero(b, at.valid, at.index);
    if (at.access.descriptor) {
        at.index = ir_add_k(b, ir_mul_k(b, at.index, at.access.bytes / bytes), 4 * dword / bytes);
    } else {
        unsigned offset = at.access.space == IR_SPACE_DEVICE ? 4 * dword : dword;
        at.base = ir_add_k(b, address_of(b, at), offset);
        at.index = ir_u32(b, 0);
    }
    at.access.bytes = bytes & 31;
    return at;
}

place enclosing_dword(lowering *l, place at)
{
    if (at.access.bytes > 4)
        return part_of_place(l, at, 0, 4);
    at.index = ir_udiv_k(l->ir, at.index, 4U / at.access.bytes);
    at.access.bytes = 4;
    return at;
}

static ir_value shift_in_dword(ir *b, place at)
{
    unsigned bytes = at.access.bytes;
    return ir_mul_k(b, ir_umod_k(b, at.index, 4 / bytes), 8 * bytes);
}

static uint32_t unit_mask(place at)
{
    return (1U << 8 * at.access.bytes) - 1;
}

static ir_type unit_type(place at)
{
    return at.access.bytes == 16 ? IR_U32X4 : at.access.bytes == 8 ? IR_U32X2 : IR_U32;
}

static ir_value add_access(ir *b, ir_op op, ir_type type, place at, ir_value value, ir_value other)
{
    return ir_add_node(b, (ir_node){.op = (uint8_t)op,
                                    .type = (uint8_t)type,
                                    .arguments = {address_of(b, at), value, other},
                                    .detail = at.access.packed});
}

/* Only device memory has vectors; the others are arrays of dwords. */
static bool moves_whole(place at)
{
    return at.access.bytes <= 4 || at.access.space == IR_SPACE_DEVICE;
}

vector load_place(lowering *l, place at)
{
    ir *b = l->ir;
    vector words = broadcast(ir_u32(b, 0));
    if (ir_equals(b, at.valid, false))
        return words;
    if (at.access.bytes < 4) {
        ir_value dword = load_place(l, enclosing_dword(l, at)).lanes[0];
        words.lanes[0] = ir_and_k(b, ir_ushr(b, dword, shift_in_dword(b, at)), unit_mask(at));
        return words;
    }

    /* Loading unit 0 instead costs less than a branch, and lets the driver move loads about. */
    ir_op op = at.fixed ? IR_LOAD_FIXED : IR_LOAD;
    place safe = part_of_place(l, at, 0, at.access.bytes);
    ir_value whole = moves_whole(at) ? add_access(b, op, unit_type(at), safe, 0, 0) : 0;
    for (unsigned lane = 0; lane < at.access.bytes / 4U; lane++) {
        ir_value word = whole;
        if (!whole)
            word = add_access(b, op, IR_U32, part_of_place(l, at, lane, 4), 0, 0);
        else if (at.access.bytes > 4)
            word = ir_part(b, whole, lane);
        words.lanes[lane] = or_zero(b, at.valid, word);
    }
    return words;
}

/* Starts code that runs only where the place is valid. Returns whether that took an if. */
static bool enter_place(ir *b, place *at)
{
    bool branches = !ir_equals(b, at->valid, true);
    if (branches)
        ir_if(b, at->valid);
    at->valid = always(b);
    return branches;
}

static void leave_place(ir *b, bool branched)
{
    if (branched)
        ir_end_if(b);
}

static ir_value add_atomic(ir *b, ir_atomic atomic, place at, ir_value value, ir_value comparand)
{
    at.access.atomic = atomic & 15;
    return add_access(b, IR_ATOMIC, ir_type_of(b, value), at, value, comparand);
}

/* The neighbours in a dword may belong to other threads. If another thread's store to the same unit
 * comes between the two atomics, the values mix, and a slower exchange makes one of them whole. */
static void store_within_dword(lowering *l, place at, ir_value word)
{
    ir *b = l->ir;
    ir_value shift = shift_in_dword(b, at);
    ir_value mask = ir_shl(b, ir_u32(b, unit_mask(at)), shift);
    ir_value own = ir_shl(b, ir_and_k(b, word, unit_mask(at)), shift);
    place dword = enclosing_dword(l, at);
    add_atomic(b, IR_ATOMIC_AND, dword, ir_xor_k(b, mask, UINT32_MAX), 0);
    ir_value found = add_atomic(b, IR_ATOMIC_OR, dword, own, 0);
    ir_if(b, ir_not(b, ir_eq_k(b, ir_and(b, found, ir_xor(b, mask, own)), 0)));
    update_place(l, dword, IL_ACCESS_MSKOR, mask, own);
    ir_end_if(b);
}

static ir_value join_unit(ir *b, place at, vector words)
{
    if (at.access.bytes <= 4)
        return words.lanes[0];
    ir_node whole = {.op = IR_JOIN, .type = (uint8_t)unit_type(at)};
    memcpy(whole.arguments, words.lanes, at.access.bytes);
    return ir_add_node(b, whole);
}

void store_place(lowering *l, place at, vector words)
{
    ir *b = l->ir;
    if (ir_equals(b, at.valid, false))
        return;
    bool branched = enter_place(b, &at);
    if (at.access.bytes < 4 && !(at.access.space == IR_SPACE_DEVICE && l->device->narrow_storage))
        store_within_dword(l, at, words.lanes[0]);
    else if (moves_whole(at))
        add_access(b, IR_STORE, IR_VOID, at, join_unit(b, at, words), 0);
    else
        for (unsigned lane = 0; lane < at.access.bytes / 4U; lane++)
            store_place(l, part_of_place(l, at, lane, 4), broadcast(words.lanes[lane]));
    leave_place(b, branched);
}

bool writes_all(const result *masked, unsigned first, unsigned count)
{
    for (unsigned lane = first; lane < first + count; lane++)
        if (!masked->words.lanes[lane] || masked->conditions.lanes[lane])
            return false;
    return true;
}

void store_masked(lowering *l, place at, result masked)
{
    if (ir_equals(l->ir, at.valid, false))
        return;
    bool branched = enter_place(l->ir, &at);
    for (unsigned lane = 0, count; lane < IL_LANES; lane += count) {
        count = IL_LANES;
        while (count > 1 && (lane % count || !writes_all(&masked, lane, count)))
            count /= 2;
        if (!masked.words.lanes[lane])
            continue;
        place part = part_of_place(l, at, lane, 4 * count);
        part.valid = masked.conditions.lanes[lane] ? masked.conditions.lanes[lane] : part.valid;
        vector words = {0};
        memcpy(words.lanes, &masked.words.lanes[lane], count * sizeof(ir_value));
        store_place(l, part, words);
    }
    leave_place(l->ir, branched);
}

static vector scratch_pair(ir *b)
{
    ir_value low = ir_get(b, VARIABLE_SCRATCH);
    return (vector){{low, ir_get(b, VARIABLE_SCRATCH_HIGH)}};
}

static void set_scratch_pair(ir *b, vector words)
{
    ir_set(b, VARIABLE_SCRATCH, words.lanes[0]);
    ir_set(b, VARIABLE_SCRATCH_HIGH, words.lanes[1]);
}

static ir_value as_integer(ir *b, place at, vector words)
{
    return at.access.bytes == 4 ? words.lanes[0]
                                : ir_join(b, IR_U64, words.lanes[0], words.lanes[1]);
}

vector exchange_until_done(lowering *l, place at, word_update *compute, const void *context)
{
    ir *b = l->ir;
    set_scratch_pair(b, broadcast(ir_u32(b, 0)));
    bool branched = enter_place(b, &at);
    set_scratch_pair(b, load_place(l, at));
    ir_loop(b);
    ir_loop_sets(b, VARIABLE_SCRATCH);
    ir_loop_sets(b, VARIABLE_SCRATCH_HIGH);
    vector old = scratch_pair(b);
    ir_value wanted = as_integer(b, at, compute(l, old, context));
    ir_value expected = as_integer(b, at, old);
    ir_value found = add_atomic(b, IR_ATOMIC_COMPARE_EXCHANGE, at, wanted, expected);
    vector found_words = broadcast(found);
    for (unsigned lane = 0; at.access.bytes == 8 && lane < 2; lane++)
        found_words.lanes[lane] = ir_part(b, found, lane);
    set_scratch_pair(b, found_words);
    ir_break_if(b, ir_eq(b, found, expected));
    ir_end_loop(b);
    leave_place(b, branched);
    return scratch_pair(b);
}

typedef struct compound_update {
    il_access access;
    ir_value first, second;
} compound_update;

static vector compute_compound_update(lowering *l, vector old_words, const void *context)
{
    ir *b = l->ir;
    const compound_update *update = context;
    ir_value old = old_words.lanes[0], value = update->first;
    switch (update->access) {
    case IL_ACCESS_RSUB: return broadcast(ir_sub(b, value, old));
    case IL_ACCESS_INC: {
        ir_value below = ir_ult(b, old, value);
        return broadcast(or_zero(b, below, ir_add_k(b, old, 1)));
    }
    case IL_ACCESS_DEC: return broadcast(ir_umin(b, ir_sub_k(b, old, 1), value));
    default:
        return broadcast(ir_or(b, ir_and(b, old, ir_xor_k(b, value, UINT32_MAX)), update->second));
    }
}

ir_value update_place(lowering *l, place at, il_access update, ir_value first, ir_value second)
{
    ir *b = l->ir;
    ir_atomic atomic = IR_ATOMIC_COMPARE_EXCHANGE;
    ir_value value = first, comparand = 0;
    switch (update) {
    case IL_ACCESS_ADD: atomic = IR_ATOMIC_ADD; break;
    case IL_ACCESS_SUB: atomic = IR_ATOMIC_ADD, value = ir_sub(b, ir_u32(b, 0), first); break;
    case IL_ACCESS_MIN: atomic = IR_ATOMIC_SMIN; break;
    case IL_ACCESS_MAX: atomic = IR_ATOMIC_SMAX; break;
    case IL_ACCESS_UMIN: atomic = IR_ATOMIC_UMIN; break;
    case IL_ACCESS_UMAX: atomic = IR_ATOMIC_UMAX; break;
    case IL_ACCESS_AND: atomic = IR_ATOMIC_AND; break;
    case IL_ACCESS_OR: atomic = IR_ATOMIC_OR; break;
    case IL_ACCESS_XOR: atomic = IR_ATOMIC_XOR; break;
    case IL_ACCESS_XCHG: atomic = IR_ATOMIC_EXCHANGE; break;
    case IL_ACCESS_CMP_B_XCHG: value = second, comparand = first; break;
    case IL_ACCESS_CMP_C_XCHG: comparand = second; break;
    default: {
        compound_update compound = {update, first, second};
        return exchange_until_done(l, at, compute_compound_update, &compound).lanes[0];
    }
    }
    ir_set(b, VARIABLE_SCRATCH, ir_u32(b, 0));
    bool branched = enter_place(b, &at);
    ir_set(b, VARIABLE_SCRATCH, add_atomic(b, atomic, at, value, comparand));
    leave_place(b, branched);
    return ir_get(b, VARIABLE_SCRATCH);
}

bool is_slot_aligned(lowering *l, ir_value address)
{
    step *current = &l->steps.items[l->step];
    if (current->aligned || l->ir->nodes.items[address].low_zeros >= 4)
        return true;
    current->unaligned_address = address;
    return false;
}

void group_barrier(lowering *l)
{
    ir_leaf(l->ir, IR_BARRIER, IR_VOID, IR_ORDERS_LDS);
}
