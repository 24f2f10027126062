/* g[]. Rows always lie one after another in memory, so the order of a tiled resource is made up
 * here, piece by piece. */
#include "translate/lower/lower.h"

/* Bits 0, 2 and 4, moved together. */
static ir_value even_bits(ir *b, ir_value word)
{
    ir_value packed = ir_u32(b, 0);
    for (unsigned bit = 0; bit < 3; bit++)
        packed = ir_or(b, packed, ir_and_k(b, ir_ushr_k(b, word, bit), 1U << bit));
    return packed;
}

/* In Z order, two elements at a time lie side by side. */
static unsigned piece_size(const lowering *l, uint32_t binding)
{
    return MIN(2U * binding_format(l, binding)->size, 4U);
}

/* The piece that starts at `byte` of g[index]. */
static place tiled_piece(lowering *l, uint32_t binding, ir_value index, unsigned byte)
{
    ir *b = l->ir;
    unsigned size = binding_format(l, binding)->size;
    ir_value element = ir_add_k(b, ir_mul_k(b, index, 16 / size), byte / size);
    ir_value tile = ir_udiv_k(b, element, KERNEL_TILE_SIDE * KERNEL_TILE_SIDE);
    ir_value tiles_in_row =
        ir_udiv_k(b, parameter(l, PARAMETER_PITCH, binding, 0), KERNEL_TILE_SIDE);
    ir_value x = ir_mul_k(b, ir_umod(b, tile, tiles_in_row), KERNEL_TILE_SIDE);
    ir_value y = ir_mul_k(b, ir_udiv(b, tile, tiles_in_row), KERNEL_TILE_SIDE);
    x = ir_add(b, x, even_bits(b, element));
    y = ir_add(b, y, even_bits(b, ir_ushr_k(b, element, 1)));

    place at = element_place(l, binding, x, y);
    if (size < 4)
        at = binding_place(l, binding, ir_udiv_k(b, at.index, 2), 2 * size);
    at.valid = checked_binding_place(l, binding, index, 16).valid;
    return size > 4 ? part_of_place(l, at, byte % size / 4, 4) : at;
}

vector load_global(lowering *l, uint32_t binding, ir_value index)
{
    ir *b = l->ir;
    if (!l->variant->bindings[binding].tiled)
        return load_place(l, checked_binding_place(l, binding, index, 16));
    vector words = broadcast(ir_u32(b, 0));
    for (unsigned byte = 0; byte < 16; byte += piece_size(l, binding)) {
        ir_value piece = load_place(l, tiled_piece(l, binding, index, byte)).lanes[0];
        words.lanes[byte / 4] = ir_or(b, words.lanes[byte / 4], ir_shl_k(b, piece, byte % 4 * 8));
    }
    return words;
}

static ir_value swap(ir *b, ir_value word)
{
    return ir_apply(b, IR_SWAP, IR_U32, word, 0, 0);
}

/* Stores g[index] and g[index + 1]: first those of each even thread, then those of each odd one,
 * with the neighbour taking one of the two. */
static void store_pair(lowering *l, uint32_t binding, ir_value index, const vector words[2])
{
    ir *b = l->ir;
    ir_if(b, ir_leaf(b, IR_SUBGROUP_IS_FULL, IR_BOOL, 0));
    ir_value parity = ir_and_k(b, ir_leaf(b, IR_SUBGROUP_LANE, IR_U32, 0), 1);
    ir_value even = ir_eq_k(b, parity, 0), other_index = swap(b, index);
    vector traded[2];
    for (unsigned lane = 0; lane < IL_LANES; lane++) {
        ir_value first = words[0].lanes[lane], second = words[1].lanes[lane];
        ir_value received = swap(b, ir_select(b, even, second, first));
        traded[0].lanes[lane] = ir_select(b, even, first, received);
        traded[1].lanes[lane] = ir_select(b, even, received, second);
    }
    for (unsigned i = 0; i < 2; i++) {
        ir_value start = ir_select(b, even, i ? other_index : index, i ? index : other_index);
        store_place(l, checked_binding_place(l, binding, ir_add(b, start, parity), 16), traded[i]);
    }
    ir_else(b);
    for (unsigned i = 0; i < 2; i++)
        store_place(l, checked_binding_place(l, binding, ir_add_k(b, index, i), 16), words[i]);
    ir_end_if(b);
}

static void store_linear(lowering *l, uint32_t binding, ir_value index, result masked)
{
    bool may_pair = writes_all(&masked, 0, IL_LANES) && !l->ir->loop_depth && !l->fenced &&
                    !l->program->bindings.items[binding].read &&
                    !l->variant->bindings[binding].aliased;
    LIST_APPEND(l->ir->memory, l->global_stores,
                (global_store){l->step, l->ir->scope, index, may_pair});
    switch (l->steps.items[l->step].pairing) {
    case STORE_ALONE: store_masked(l, checked_binding_place(l, binding, index, 16), masked); break;
    case STORE_WAITS:
        l->waiting_index = index;
        l->waiting_words = masked.words;
        break;
    case STORE_COMPLETES:
        store_pair(l, binding, l->waiting_index, (vector[]){l->waiting_words, masked.words});
        break;
    }
}

void store_global(lowering *l, uint32_t binding, ir_value index, result masked)
{
    ir *b = l->ir;
    if (!l->variant->bindings[binding].tiled) {
        store_linear(l, binding, index, masked);
        return;
    }
    for (unsigned byte = 0; byte < 16; byte += piece_size(l, binding)) {
        ir_value word = masked.words.lanes[byte / 4], condition = masked.conditions.lanes[byte / 4];
        if (!word)
            continue;
        place at = tiled_piece(l, binding, index, byte);
        at.valid = condition ? ir_both(b, at.valid, condition) : at.valid;
        store_place(l, at, broadcast(ir_ushr_k(b, word, byte % 4 * 8)));
    }
}
