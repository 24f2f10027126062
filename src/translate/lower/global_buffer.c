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

void store_global(lowering *l, uint32_t binding, ir_value index, result masked)
{
    ir *b = l->ir;
    if (!l->variant->bindings[binding].tiled) {
        store_masked(l, checked_binding_place(l, binding, index, 16), masked);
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
