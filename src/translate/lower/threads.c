/* Thread ids and pixel positions. Every workgroup is one row of threads, whatever its IL shape. */
#include "translate/lower/floats.h"

ir_value flat_group_id(lowering *l)
{
    if (l->program->compute)
        return ir_flat_group_id(l->ir);
    /* Pixel groups have no order that a kernel could know; this one tells a row's apart. */
    ir_value column = ir_group_id(l->ir, 0);
    return ir_add(l->ir, column, ir_group_id(l->ir, 1));
}

static ir_value thread_in_group(lowering *l, unsigned axis)
{
    ir_value index = ir_local_index(l->ir);
    for (unsigned earlier = 0; earlier < axis; earlier++)
        index = ir_udiv_k(l->ir, index, l->variant->group_size[earlier]);
    return ir_umod_k(l->ir, index, l->variant->group_size[axis]);
}

static ir_value pixel_in_grid(lowering *l, unsigned axis)
{
    ir *b = l->ir;
    ir_value shift = ir_parameter(l->ir, PARAMETER_TILE_SHIFT, 0, 0);
    if (axis == 1) {
        ir_value row = ir_ushr(b, ir_local_index(b), shift);
        ir_value rows = ir_ushr(b, ir_u32(b, l->ir->properties.threads), shift);
        return ir_add(b, ir_mul(b, ir_group_id(l->ir, 1), rows), row);
    }
    ir_value column = ir_and(b, ir_local_index(b), ir_sub_k(b, ir_shl(b, ir_u32(b, 1), shift), 1));
    return ir_add(b, ir_shl(b, ir_group_id(b, 0), shift), column);
}

static ir_value pixel_in_domain(lowering *l, unsigned axis)
{
    ir_value place_in_grid = pixel_in_grid(l, axis);
    if (!l->variant->repeats_pixels)
        return place_in_grid;
    ir_value extent = ir_parameter(l->ir, PARAMETER_DOMAIN_EXTENT, 0, axis);
    return ir_umin(l->ir, place_in_grid, ir_sub_k(l->ir, extent, 1));
}

ir_value pixel_is_in_domain(lowering *l)
{
    ir_value inside = ir_bool(l->ir, true);
    for (unsigned axis = 0; axis < 2; axis++) {
        ir_value extent = ir_parameter(l->ir, PARAMETER_DOMAIN_EXTENT, 0, axis);
        inside = ir_both(l->ir, inside, ir_ult(l->ir, pixel_in_grid(l, axis), extent));
    }
    return inside;
}

ir_value pixel_coordinate(lowering *l, unsigned axis)
{
    ir_value offset = pixel_in_domain(l, axis);
    ir_value sum = ir_add(l->ir, offset, ir_parameter(l->ir, PARAMETER_DOMAIN_ORIGIN, 0, axis));
    /* Only threads within the domain get here. */
    if (!l->variant->large_extents)
        l->ir->nodes.items[sum].largest = KERNEL_SMALL_EXTENT;
    return sum;
}

static ir_value pixel_centre(ir *b, ir_value coordinate)
{
    return ir_fadd_k(b, ir_utof(b, IR_F32, coordinate), 0.5);
}

static ir_value position(lowering *l, unsigned component)
{
    ir *b = l->ir;
    return ir_as_word(b, component < 2 ? pixel_centre(b, pixel_coordinate(l, component))
                                       : ir_f32(b, component - 2));
}

static ir_value interpolant(lowering *l, uint32_t number, unsigned component)
{
    ir *b = l->ir;
    ir_value corners[3], fractions[2];
    for (unsigned i = 0; i < 3; i++)
        corners[i] = float_operand(
            l, ir_parameter(l->ir, PARAMETER_INTERPOLANT, number, i * IL_COMPONENTS + component));
    for (unsigned axis = 0; axis < 2; axis++) {
        ir_value extent = ir_utof(b, IR_F32, ir_parameter(l->ir, PARAMETER_DOMAIN_EXTENT, 0, axis));
        fractions[axis] = float_div(l, pixel_centre(b, pixel_in_domain(l, axis)), extent);
    }
    ir_value across = float_mul(l, fractions[0], float_sub(l, corners[2], corners[1]));
    ir_value down = float_mul(l, fractions[1], float_sub(l, corners[1], corners[0]));
    return ir_as_word(b, float_add(l, float_add(l, corners[0], across), down));
}

static ir_value object_index(lowering *l)
{
    ir *b = l->ir;
    ir_value x = pixel_in_domain(l, 0), y = pixel_in_domain(l, 1);
    ir_value width = ir_parameter(l->ir, PARAMETER_DOMAIN_EXTENT, 0, 0);
    ir_value tiles_in_row = ir_ushr_k(b, ir_add_k(b, width, KERNEL_TILE_SIDE - 1), 3);
    ir_value tile = ir_mul(b, ir_ushr_k(b, y, 3), tiles_in_row);
    ir_value index = ir_shl_k(b, ir_add(b, tile, ir_ushr_k(b, x, 3)), 6);
    for (unsigned bit = 0; bit < 3; bit++) {
        index = ir_or(b, index, ir_shl_k(b, ir_and_k(b, x, 1U << bit), bit));
        index = ir_or(b, index, ir_shl_k(b, ir_and_k(b, y, 1U << bit), bit + 1));
    }
    return index;
}

static ir_value thread_id(lowering *l, ir_value group, uint32_t group_size, ir_value in_group)
{
    return ir_add(l->ir, ir_mul_k(l->ir, group, group_size), in_group);
}

ir_value system_value(lowering *l, il_file file, uint32_t number, unsigned component)
{
    switch (file) {
    case IL_FILE_INTERPOLANT:
        return l->variant->interpolated ? interpolant(l, number, component)
                                        : position(l, component);
    case IL_FILE_POSITION: return position(l, component);
    case IL_FILE_OBJECT_INDEX: return object_index(l);
    case IL_FILE_THREAD_IN_GROUP_FLAT: return ir_local_index(l->ir);
    case IL_FILE_GROUP_FLAT: return flat_group_id(l);
    case IL_FILE_THREAD_FLAT:
        return thread_id(l, flat_group_id(l), l->ir->properties.threads, ir_local_index(l->ir));
    default: break;
    }
    if (component == IL_SELECT_W)
        return ir_u32(l->ir, 0);
    switch (file) {
    case IL_FILE_THREAD_IN_GROUP: return thread_in_group(l, component);
    case IL_FILE_GROUP: return ir_group_id(l->ir, component);
    default:
        return thread_id(l, ir_group_id(l->ir, component), l->variant->group_size[component],
                         thread_in_group(l, component));
    }
}
