/* Samplers, and the other instructions that read an input as a picture. */
#include "interpret/arithmetic.h"
#include "interpret/element.h"
#include "interpret/exact.h"
#include "interpret/machine.h"

#include <math.h>

enum {
    BORDER = -1
};

/* Along one axis, the texels on either side of a coordinate and the share of the second. */
typedef struct span {
    int64_t texels[2];
    uint32_t weight;
} span;

static const kernel_view *texture_view(const machine *vm)
{
    return &vm->launch->views[vm->instruction->target];
}

static const il_binding *texture_binding(const machine *vm)
{
    return &vm->program->bindings.items[vm->instruction->target];
}

static const kernel_sampler *texture_sampler(const machine *vm)
{
    return &vm->launch->views[vm->instruction->sampler].sampler;
}

static int64_t mirror(int64_t texel)
{
    return texel < 0 ? -1 - texel : texel;
}

static int64_t wrap_texel(kernel_wrap wrap, int64_t texel, int64_t size, bool filtered)
{
    if (wrap == KERNEL_WRAP_REPEAT)
        return (texel % size + size) % size;
    if (wrap == KERNEL_WRAP_MIRRORED_REPEAT) {
        int64_t phase = mirror(texel) % (2 * size);
        return phase < size ? phase : 2 * size - 1 - phase;
    }
    if (wrap == KERNEL_WRAP_MIRROR_EDGE || wrap == KERNEL_WRAP_MIRROR_HALF_BORDER ||
        wrap == KERNEL_WRAP_MIRROR_BORDER)
        texel = mirror(texel);
    if (texel >= 0 && texel < size)
        return texel;
    if (wrap >= (filtered ? KERNEL_WRAP_HALF_BORDER : KERNEL_WRAP_BORDER))
        return BORDER;
    return texel < 0 ? 0 : size - 1;
}

static double texel_offset(const thread_state *thread, unsigned axis)
{
    const il_instruction *instruction = thread->machine->instruction;
    double offset = instruction->offset[axis] / 2.0;
    if (instruction->opcode == IL_OP_FETCH4PO)
        offset += sign_extend(thread->in[1].components[axis], 6);
    return offset;
}

/* In texels. */
static double coordinate(const thread_state *thread, unsigned axis, uint32_t size)
{
    const il_instruction *instruction = thread->machine->instruction;
    uint32_t place = thread->in[0].components[axis];
    if (instruction->flags & IL_FLAG_NORMALIZED)
        place = exact_mul(place, exact_round(size));
    double value = exact_value(exact_add(place, exact_round(texel_offset(thread, axis))));
    return isnan(value) ? 0 : value;
}

/* The place in texels, with `late` of its offset added only after it is rounded down. */
static estimate estimate_place(const thread_state *thread, unsigned axis, bool filtered,
                               double late)
{
    const machine *vm = thread->machine;
    bool exact = vm->launch->exact;
    estimate place = thread->estimates[0].components[axis];
    estimate zero = estimate_certain(0);
    uint32_t size = axis ? texture_view(vm)->height : texture_view(vm)->width;
    uint32_t scale = vm->instruction->flags & IL_FLAG_NORMALIZED ? exact_round(size) : EXACT_ONE;
    estimate offset = estimate_certain(exact_round(texel_offset(thread, axis) - late));
    place = estimate_operation(IL_OP_MAD, place, estimate_certain(scale), offset, exact);
    if (!filtered)
        place = estimate_operation(IL_OP_FLR, place, zero, zero, exact);
    /* Adding zero makes one value of the two zeros. */
    return estimate_operation(IL_OP_ADD, place, estimate_certain(exact_round(late)), zero, exact);
}

/* Fast math may add a whole offset late, which can choose the neighbouring texel. */
static bool axis_is_certain(const thread_state *thread, unsigned axis, bool filtered)
{
    const machine *vm = thread->machine;
    estimate place = estimate_place(thread, axis, filtered, 0), other = place;
    double late = floor(texel_offset(thread, axis));
    if (late != 0 && !vm->launch->exact && !filtered &&
        texture_sampler(vm)->wrap[axis] == KERNEL_WRAP_EDGE)
        other = estimate_place(thread, axis, false, late);
    return place.bound.kind == BOUND_NAN ||
           (place.bound.kind == BOUND_CERTAIN && other.bound.kind == BOUND_CERTAIN &&
            place.bits == other.bits);
}

static bool blends(const machine *vm)
{
    /* Integers cannot be blended. */
    return texture_sampler(vm)->linear && !format_is_integer(&formats[texture_view(vm)->format]);
}

bool texture_place_is_certain(const thread_state *thread)
{
    const machine *vm = thread->machine;
    il_opcode opcode = vm->instruction->opcode;
    const estimate *shift = thread->estimates[1].components;
    if (opcode == IL_OP_FETCH4PO && (shift[0].bound.kind || shift[1].bound.kind))
        return false;
    bool filtered = blends(vm) || opcode == IL_OP_FETCH4 || opcode == IL_OP_FETCH4PO;
    return axis_is_certain(thread, 0, filtered) &&
           (texture_binding(vm)->one_dimensional || axis_is_certain(thread, 1, filtered));
}

/* Several texels make one result, which is certain or else unbounded. */
static void merge_bounds(thread_state *thread, bool certain)
{
    for (unsigned component = 0; component < IL_COMPONENTS; component++)
        certain &= thread->carried.components[component].kind == BOUND_CERTAIN;
    thread->carried = bound_broadcast(certain ? CERTAIN : UNBOUNDED);
}

static span locate(const thread_state *thread, unsigned axis, bool filtered)
{
    const machine *vm = thread->machine;
    if (axis == 1 && texture_binding(vm)->one_dimensional)
        return (span){{0, 0}, 0};
    uint32_t size = axis ? texture_view(vm)->height : texture_view(vm)->width;
    kernel_wrap wrap = texture_sampler(vm)->wrap[axis];
    double place = coordinate(thread, axis, size);
    if (wrap == KERNEL_WRAP_HALF_BORDER || wrap == KERNEL_WRAP_MIRROR_HALF_BORDER)
        place = fmin(fmax(place, wrap == KERNEL_WRAP_HALF_BORDER ? 0 : -(double)size), size);
    if (filtered)
        place = exact_value(exact_round(place - 0.5));
    int64_t first = exact_to_integer(floor(place), INT32_MIN, INT32_MAX);
    return (span){
        {wrap_texel(wrap, first, size, filtered), wrap_texel(wrap, first + 1, size, filtered)},
        isinf(place) ? 0 : exact_round(place - floor(place))};
}

static il_vector fetch(thread_state *thread, int64_t x, int64_t y)
{
    const machine *vm = thread->machine;
    if (x != BORDER && y != BORDER)
        return memory_load_element(thread, vm->instruction->target, (uint32_t)x, (uint32_t)y);
    il_vector border;
    memcpy(border.components, texture_sampler(vm)->border, sizeof border.components);
    return border;
}

static il_vector blend(il_vector first, il_vector second, uint32_t weight)
{
    for (unsigned component = 0; component < IL_COMPONENTS; component++) {
        first.components[component] =
            exact_add(exact_mul(first.components[component], exact_sub(EXACT_ONE, weight)),
                      exact_mul(second.components[component], weight));
    }
    return first;
}

static il_vector sample(thread_state *thread)
{
    const machine *vm = thread->machine;
    bool linear = blends(vm);
    span x = locate(thread, 0, linear);
    span y = locate(thread, 1, linear);
    if (!linear)
        return fetch(thread, x.texels[0], y.texels[0]);
    il_vector rows[2];
    for (unsigned row = 0; row < 2; row++) {
        rows[row] = blend(fetch(thread, x.texels[0], y.texels[row]),
                          fetch(thread, x.texels[1], y.texels[row]), x.weight);
    }
    merge_bounds(thread, vm->launch->exact);
    return blend(rows[0], rows[1], y.weight);
}

static il_vector gather(thread_state *thread)
{
    static const unsigned corners[IL_COMPONENTS][2] = {{0, 1}, {1, 1}, {1, 0}, {0, 0}};
    span x = locate(thread, 0, true);
    span y = locate(thread, 1, true);
    il_vector result;
    for (unsigned component = 0; component < IL_COMPONENTS; component++) {
        il_vector texel =
            fetch(thread, x.texels[corners[component][0]], y.texels[corners[component][1]]);
        result.components[component] = texel.components[thread->machine->instruction->component];
    }
    merge_bounds(thread, true);
    return result;
}

static il_vector load(thread_state *thread)
{
    const machine *vm = thread->machine;
    uint32_t texel[2];
    for (unsigned axis = 0; axis < 2; axis++) {
        int64_t offset = vm->instruction->offset[axis] >> 1;
        texel[axis] = (uint32_t)(thread->in[0].components[axis] + offset);
    }
    return memory_load_element(thread, vm->instruction->target, texel[0],
                               texture_binding(vm)->one_dimensional ? 0 : texel[1]);
}

static il_vector measure_texture(const machine *vm, uint32_t level)
{
    il_vector info = {{0, 0, 0, 1}};
    if (level == 0) {
        info.components[0] = texture_view(vm)->width;
        info.components[1] = texture_binding(vm)->one_dimensional ? 0 : texture_view(vm)->height;
    }
    for (unsigned component = 0;
         !(vm->instruction->flags & IL_FLAG_UINT) && component < IL_COMPONENTS; component++)
        info.components[component] = exact_round(info.components[component]);
    return info;
}

static uint32_t measure_buffer(const machine *vm)
{
    const kernel_view *view = texture_view(vm);
    switch (vm->instruction->addressing) {
    case IL_ADDRESS_BYTES: return (uint32_t)view->size;
    case IL_ADDRESS_STRUCTURED: return (uint32_t)(view->size / texture_binding(vm)->stride);
    default: return view->width;
    }
}

il_vector texture_execute(thread_state *thread)
{
    switch (thread->machine->instruction->opcode) {
    case IL_OP_FETCH4:
    case IL_OP_FETCH4PO: return gather(thread);
    case IL_OP_LOAD: return load(thread);
    case IL_OP_RESINFO: return measure_texture(thread->machine, thread->in[0].components[0]);
    case IL_OP_BUFINFO: return vector_broadcast(measure_buffer(thread->machine));
    default: return sample(thread);
    }
}
