/* g[]. Rows always lie one after another in memory, so the order of a tiled resource is made up
 * here, piece by piece. */
#include "translate/lower/resources.h"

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
static ir_place tiled_piece(lowering *l, uint32_t binding, ir_value index, unsigned byte)
{
    ir *b = l->ir;
    unsigned size = binding_format(l, binding)->size;
    ir_value element = ir_add_k(b, ir_mul_k(b, index, 16 / size), byte / size);
    ir_value tile = ir_udiv_k(b, element, KERNEL_TILE_SIDE * KERNEL_TILE_SIDE);
    ir_value tiles_in_row =
        ir_udiv_k(b, ir_parameter(l->ir, PARAMETER_PITCH, binding, 0), KERNEL_TILE_SIDE);
    ir_value x = ir_mul_k(b, ir_umod(b, tile, tiles_in_row), KERNEL_TILE_SIDE);
    ir_value y = ir_mul_k(b, ir_udiv(b, tile, tiles_in_row), KERNEL_TILE_SIDE);
    x = ir_add(b, x, even_bits(b, element));
    y = ir_add(b, y, even_bits(b, ir_ushr_k(b, element, 1)));

    ir_value row = ir_mul(b, y, ir_parameter(b, PARAMETER_PITCH, binding, 0));
    ir_value linear = ir_add(b, row, x);
    ir_value inside = ir_in_range(b, binding_place(l, binding, index, 16));
    linear = ir_or_zero(b, inside, size < 4 ? ir_udiv_k(b, linear, 2) : linear);
    ir_place at = binding_place(l, binding, linear, size < 4 ? 2 * size : size);
    at.access.checked = false;
    at.access.components = (1U << byte % size / 4) & 15;
    at.condition = inside;
    return at;
}

ir_vector load_global(lowering *l, uint32_t binding, ir_value index)
{
    ir *b = l->ir;
    if (!l->variant->bindings[binding].tiled)
        return ir_load(l->ir, binding_place(l, binding, index, 16));
    ir_vector words = broadcast(ir_u32(b, 0));
    for (unsigned byte = 0; byte < 16; byte += piece_size(l, binding)) {
        ir_place at = tiled_piece(l, binding, index, byte);
        ir_value piece = ir_load(b, at).components[__builtin_ctz(at.access.components)];
        words.components[byte / 4] =
            ir_or(b, words.components[byte / 4], ir_shl_k(b, piece, byte % 4 * 8));
    }
    return words;
}

void store_global(lowering *l, uint32_t binding, ir_value index, result masked)
{
    ir *b = l->ir;
    if (!l->variant->bindings[binding].tiled) {
        store_masked(l, binding_place(l, binding, index, 16), masked);
        return;
    }
    for (unsigned byte = 0; byte < 16; byte += piece_size(l, binding)) {
        ir_value word = masked.words.components[byte / 4],
                 condition = masked.conditions.components[byte / 4];
        if (!word)
            continue;
        ir_place at = tiled_piece(l, binding, index, byte);
        ir_restrict(b, &at, condition);
        ir_store_word(b, at, ir_ushr_k(b, word, byte % 4 * 8));
    }
}
