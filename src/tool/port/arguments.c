#include "tool/port/port.h"

unsigned port_argument(const port_parameter *parameter, const kernel_launch *launch,
                       uint32_t words[PORT_MAX_ARGUMENT_WORDS])
{
    if (parameter->kind == PORT_PARAMETER_DOMAIN) {
        memcpy(words, launch->origin, sizeof launch->origin);
        memcpy(words + 2, launch->extent, sizeof launch->extent);
        return 4;
    }
    if (parameter->kind == PORT_PARAMETER_CORNERS) {
        memcpy(words, &launch->interpolants[parameter->number], sizeof(kernel_interpolant));
        return PORT_MAX_ARGUMENT_WORDS;
    }
    if (parameter->kind == PORT_PARAMETER_GRID) {
        memcpy(words, launch->group_count, sizeof launch->group_count);
        return 3;
    }
    const kernel_view *view = &launch->views[parameter->number];
    if (parameter->kind == PORT_PARAMETER_SHAPE) {
        memcpy(words, (uint32_t[]){view->width, view->height, view->pitch}, 3 * sizeof *words);
        return 3;
    }
    words[0] = (uint32_t)(view->size / (parameter->kind == PORT_PARAMETER_WORDS ? 4 : 16));
    return 1;
}

uint64_t port_state_size(port_parameter_kind kind, const kernel_launch *launch)
{
    const uint32_t *count = launch->group_count;
    if (kind == PORT_PARAMETER_KEPT_LDS)
        return (uint64_t)count[0] * count[1] * count[2] * launch->kept_lds_stride;
    return kind == PORT_PARAMETER_GDS ? IL_MAX_GDS_BYTES
                                      : (uint64_t)launch->simd_count * KERNEL_SIMD_BYTES;
}

uint64_t port_buffer_size(const il_binding *binding, const kernel_view *view)
{
    return MAX(view->size, sizeof(il_vector) * MAX(MIN(binding->extent, IL_MAX_CONSTANTS), 1));
}

/* Every second bit of a position in a tile. */
static uint64_t z_order_coordinate(uint64_t position)
{
    return (position & 1) | (position >> 1 & 2) | (position >> 2 & 4);
}

void port_order_elements(const kernel_view *view, uint8_t *to, const uint8_t *from, bool back)
{
    if (!view->tiled || view->aliased) {
        memcpy(to, from, (size_t)view->size);
        return;
    }
    size_t size = formats[view->format].size;
    uint32_t tiles_in_row = view->pitch / KERNEL_TILE_SIDE;
    for (size_t element = 0; element < view->size / size; element++) {
        uint64_t tile = element / IL_WAVEFRONT_SIZE;
        uint64_t x = tile % tiles_in_row * KERNEL_TILE_SIDE + z_order_coordinate(element);
        uint64_t y = tile / tiles_in_row * KERNEL_TILE_SIDE + z_order_coordinate(element / 2);
        size_t in_rows = (size_t)(y * view->pitch + x);
        memcpy(to + size * (back ? in_rows : element), from + size * (back ? element : in_rows),
               size);
    }
}
