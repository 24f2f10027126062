/* Samplers, worked out in the shader: inputs are plain buffers. */
#include "translate/lower/families.h"

typedef struct texel {
    ir_value position; /* always inside the resource */
    ir_value is_border;
} texel;

/* Along one axis, the texels on either side of a coordinate and the share of the second. */
typedef struct span {
    texel texels[2];
    ir_value weight;
} span;

static bool is_one_dimensional(const lowering *l)
{
    return l->program->bindings.items[l->instruction->target].one_dimensional;
}

static const kernel_binding_variant *sampler_state(const lowering *l)
{
    return &l->variant->bindings[l->instruction->sampler];
}

static ir_value texture_size(lowering *l, unsigned axis)
{
    return ir_parameter(l->ir, PARAMETER_EXTENT, l->instruction->target, axis);
}

static texel inner_texel(ir *b, ir_value position)
{
    return (texel){position, ir_bool(b, false)};
}

/* The texel `ahead` of the signed `first`; the sum may need 33 bits. */
static texel wrap_texel(lowering *l, unsigned axis, ir_value first, uint32_t ahead, bool filtered)
{
    ir *b = l->ir;
    kernel_wrap wrap = sampler_state(l)->wrap[axis];
    ir_value size = texture_size(l, axis), last = ir_sub_k(b, size, 1);
    ir_value negative = ir_slt_k(b, first, 0 - ahead), sum = ir_add_k(b, first, ahead);
    ir_value mirrored = ir_select(b, negative, ir_xor_k(b, sum, UINT32_MAX), sum);
    if (wrap == KERNEL_WRAP_REPEAT) {
        ir_value phase = ir_umod(b, mirrored, size);
        return inner_texel(b, ir_select(b, negative, ir_sub(b, last, phase), phase));
    }
    if (wrap == KERNEL_WRAP_MIRRORED_REPEAT) {
        ir_value phase = ir_umod(b, mirrored, ir_add(b, size, size));
        return inner_texel(b, ir_umin(b, phase, ir_sub(b, ir_add(b, size, last), phase)));
    }
    if (wrap == KERNEL_WRAP_MIRROR_EDGE || wrap == KERNEL_WRAP_MIRROR_HALF_BORDER ||
        wrap == KERNEL_WRAP_MIRROR_BORDER)
        negative = ir_bool(b, false);
    texel nearest = inner_texel(b, ir_or_zero(b, ir_not(b, negative), ir_umin(b, mirrored, last)));
    if (wrap >= (filtered ? KERNEL_WRAP_HALF_BORDER : KERNEL_WRAP_BORDER))
        nearest.is_border = ir_either(b, negative, ir_ult(b, last, mirrored));
    return nearest;
}

/* In texels. */
static ir_value coordinate(lowering *l, unsigned axis)
{
    ir_value value = source_float(l, 0, axis);
    if (!(l->instruction->flags & IL_FLAG_NORMALIZED))
        return value;
    return float_mul(l, value, ir_utof(l->ir, IR_F32, texture_size(l, axis)));
}

static ir_value add_offset(lowering *l, unsigned axis, ir_value value)
{
    ir *b = l->ir;
    ir_value offset = ir_f32(b, l->instruction->offset[axis] / 2.0);
    if (l->instruction->opcode == IL_OP_FETCH4PO)
        offset =
            ir_fadd(b, offset, ir_stof(b, IR_F32, sign_extend_bits(b, source_word(l, 1, axis), 6)));
    return ir_equals(b, offset, 0) ? value : float_add(l, value, offset);
}

static ir_value zero_if_nan(ir *b, ir_value value)
{
    ir_value is_nan = ir_is_nan(b, value);
    return ir_select(b, is_nan, ir_f32(b, 0), value);
}

static span locate(lowering *l, unsigned axis, bool filtered)
{
    ir *b = l->ir;
    texel origin = inner_texel(b, ir_u32(b, 0));
    span found = {{origin, origin}, ir_f32(b, 0)};
    if (axis == 1 && is_one_dimensional(l))
        return found;
    kernel_wrap wrap = sampler_state(l)->wrap[axis];
    ir_value value = coordinate(l, axis);
    if (!filtered && wrap == KERNEL_WRAP_EDGE) {
        found.texels[0].position =
            nearest_texel(l, value, l->instruction->offset[axis], texture_size(l, axis));
        return found;
    }

    value = zero_if_nan(b, add_offset(l, axis, value));
    if (wrap == KERNEL_WRAP_HALF_BORDER || wrap == KERNEL_WRAP_MIRROR_HALF_BORDER) {
        ir_value size = ir_utof(b, IR_F32, texture_size(l, axis));
        ir_value lowest = wrap == KERNEL_WRAP_HALF_BORDER ? ir_f32(b, 0) : ir_fneg(b, size);
        value = ir_fmin(b, ir_fmax(b, value, lowest), size);
    }
    value = filtered ? ir_fsub_k(b, value, 0.5) : value;
    ir_value whole = ir_floor(b, value), first = float_to_integer(l, whole, true);
    for (uint32_t ahead = 0; ahead < 2; ahead++)
        found.texels[ahead] = wrap_texel(l, axis, first, ahead, filtered);
    found.weight = zero_if_nan(b, ir_fsub(b, value, whole));
    return found;
}

static ir_vector fetch(lowering *l, texel x, texel y)
{
    ir *b = l->ir;
    uint32_t binding = l->instruction->target;
    ir_vector words =
        load_element(l, binding, element_place(l, binding, x.position, y.position, false));
    ir_value is_border = ir_either(b, x.is_border, y.is_border);
    for (unsigned component = 0; component < IL_COMPONENTS; component++) {
        ir_value border = ir_parameter(l->ir, PARAMETER_BORDER, l->instruction->sampler, component);
        words.components[component] = ir_select(b, is_border, border, words.components[component]);
    }
    return words;
}

static ir_vector blend(lowering *l, const ir_vector ends[2], ir_value weight)
{
    ir_value rest = float_sub(l, ir_f32(l->ir, 1), weight);
    ir_vector words;
    for (unsigned component = 0; component < IL_COMPONENTS; component++) {
        ir_value first = float_mul(l, float_operand(l, ends[0].components[component]), rest);
        ir_value second = float_mul(l, float_operand(l, ends[1].components[component]), weight);
        words.components[component] = ir_as_word(l->ir, float_add(l, first, second));
    }
    return words;
}

static ir_vector sample(lowering *l)
{
    bool linear =
        sampler_state(l)->linear && !format_is_integer(binding_format(l, l->instruction->target));
    span x = locate(l, 0, linear), y = locate(l, 1, linear);
    if (!linear)
        return fetch(l, x.texels[0], y.texels[0]);
    ir_vector rows[2], ends[2];
    for (unsigned row = 0; row < 2; row++) {
        for (unsigned column = 0; column < 2; column++)
            ends[column] = fetch(l, x.texels[column], y.texels[row]);
        rows[row] = blend(l, ends, x.weight);
    }
    return blend(l, rows, y.weight);
}

static ir_vector gather(lowering *l)
{
    static const unsigned corners[IL_COMPONENTS][2] = {{0, 1}, {1, 1}, {1, 0}, {0, 0}};
    span x = locate(l, 0, true), y = locate(l, 1, true);
    ir_vector words;
    for (unsigned component = 0; component < IL_COMPONENTS; component++) {
        ir_vector corner =
            fetch(l, x.texels[corners[component][0]], y.texels[corners[component][1]]);
        words.components[component] = corner.components[l->instruction->component];
    }
    return words;
}

static ir_vector load(lowering *l)
{
    ir *b = l->ir;
    uint32_t binding = l->instruction->target;
    ir_value at[2] = {0, ir_u32(b, 0)};
    for (unsigned axis = 0; axis < (is_one_dimensional(l) ? 1U : 2U); axis++)
        at[axis] = ir_add(b, source_word(l, 0, axis),
                          ir_u32(b, (uint32_t)(l->instruction->offset[axis] / 2)));
    return load_element(l, binding, element_place(l, binding, at[0], at[1], true));
}

static ir_vector measure_texture(lowering *l)
{
    ir *b = l->ir;
    ir_value zero = ir_u32(b, 0), is_top_level = ir_eq(b, source_word(l, 0, 0), zero);
    ir_vector words = {{zero, zero, zero, ir_u32(b, 1)}};
    for (unsigned axis = 0; axis < (is_one_dimensional(l) ? 1U : 2U); axis++)
        words.components[axis] = ir_or_zero(b, is_top_level, texture_size(l, axis));
    for (unsigned component = 0;
         !(l->instruction->flags & IL_FLAG_UINT) && component < IL_COMPONENTS; component++)
        words.components[component] = ir_utof(b, IR_F32, words.components[component]);
    return words;
}

static ir_value measure_buffer(lowering *l)
{
    ir *b = l->ir;
    uint32_t binding = l->instruction->target;
    if (l->instruction->addressing >= IL_ADDRESS_TYPED_1D)
        return texture_size(l, 0);
    ir_value slots = ir_parameter(l->ir, PARAMETER_SLOTS, binding, 0);
    if (l->instruction->addressing != IL_ADDRESS_STRUCTURED)
        return ir_mul_k(b, slots, 16);
    /* slots * 16 / stride, without a slow 64-bit division. */
    uint32_t stride = l->program->bindings.items[binding].stride;
    ir_value rest = ir_udiv_k(b, ir_mul_k(b, ir_umod_k(b, slots, stride), 16), stride);
    return ir_add(b, ir_mul_k(b, ir_udiv_k(b, slots, stride), 16), rest);
}

ir_vector lower_texture(lowering *l)
{
    switch (l->instruction->opcode) {
    case IL_OP_FETCH4:
    case IL_OP_FETCH4PO: return gather(l);
    case IL_OP_LOAD: return load(l);
    case IL_OP_RESINFO: return measure_texture(l);
    case IL_OP_BUFINFO: return broadcast(measure_buffer(l));
    default: return sample(l);
    }
}
