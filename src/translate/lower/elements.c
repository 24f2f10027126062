/* Elements of a resource, converted by its format. */
#include "translate/lower/floats.h"
#include "translate/lower/resources.h"

const format_info *binding_format(const lowering *l, uint32_t binding)
{
    return &formats[l->variant->bindings[binding].format];
}

ir_place element_place(lowering *l, uint32_t binding, ir_value x, ir_value y, bool checked)
{
    ir_place at = binding_place(l, binding, x, binding_format(l, binding)->size);
    at.access.space = IR_SPACE_ELEMENT;
    at.access.checked = checked;
    at.row = y;
    return at;
}

static uint32_t low_bits(unsigned count)
{
    return UINT32_MAX >> (32 - count);
}

static ir_value decode_channel(lowering *l, format_kind kind, ir_value field, unsigned bits)
{
    ir *b = l->ir;
    switch (kind) {
    case FORMAT_SIGNED: return sign_extend_bits(b, field, bits);
    case FORMAT_UNORM:
    case FORMAT_PACKED_UNORM: {
        ir_value value = ir_utof(b, IR_F32, field);
        return ir_as_word(b, float_div(l, value, ir_f32(b, low_bits(bits))));
    }
    case FORMAT_SNORM: {
        ir_value value = ir_stof(b, IR_F32, sign_extend_bits(b, field, bits));
        return ir_as_word(b, ir_fmax_k(b, float_div(l, value, ir_f32(b, low_bits(bits - 1))), -1));
    }
    case FORMAT_HALF: return float_from_half(b, field);
    default: return field;
    }
}

static ir_value encode_normalized(lowering *l, ir_value word, int32_t lowest, int32_t largest)
{
    ir *b = l->ir;
    ir_value scaled = ir_round_even(b, ir_fmul_k(b, ir_as_float(b, word), largest));
    return clamp_signed(b, float_to_integer(l, scaled, true), lowest, largest);
}

static ir_value encode_channel(lowering *l, format_kind kind, ir_value word, unsigned bits)
{
    ir *b = l->ir;
    int32_t largest_signed = (int32_t)low_bits(bits - 1);
    switch (kind) {
    case FORMAT_UNSIGNED: return ir_umin_k(b, word, low_bits(bits));
    case FORMAT_SIGNED: return clamp_signed(b, word, -largest_signed - 1, largest_signed);
    case FORMAT_UNORM:
    case FORMAT_PACKED_UNORM: return encode_normalized(l, word, 0, (int32_t)low_bits(bits));
    case FORMAT_SNORM: return encode_normalized(l, word, -largest_signed, largest_signed);
    case FORMAT_HALF: return half_from_float(b, word, ROUND_TO_NEAREST);
    default: return word;
    }
}

ir_vector load_element(lowering *l, uint32_t binding, ir_place at)
{
    ir *b = l->ir;
    const format_info *format = binding_format(l, binding);
    ir_vector stored = ir_load(l->ir, at), words = {0};
    for (unsigned channel = 0; channel < format->channels; channel++) {
        unsigned shift = format_channel_shift(format, channel), bits = format->bits[channel];
        ir_value field = ir_ushr_k(b, stored.components[shift / 32], shift % 32);
        words.components[channel] =
            decode_channel(l, format->kind, ir_and_k(b, field, low_bits(bits)), bits);
    }
    if (format_fills_components(format, &l->program->bindings.items[binding]))
        return broadcast(words.components[0]);
    for (unsigned channel = format->channels; channel < IL_COMPONENTS; channel++)
        words.components[channel] =
            ir_or_zero(b, ir_in_range(b, at), ir_u32(b, format_missing_channel(format, channel)));
    return words;
}

void store_element(lowering *l, uint32_t binding, ir_place at, ir_vector words)
{
    ir *b = l->ir;
    const format_info *format = binding_format(l, binding);
    ir_vector stored = broadcast(ir_u32(b, 0));
    for (unsigned channel = 0; channel < format->channels; channel++) {
        unsigned shift = format_channel_shift(format, channel), bits = format->bits[channel];
        ir_value field = encode_channel(l, format->kind, words.components[channel], bits);
        field = ir_shl_k(b, ir_and_k(b, field, low_bits(bits)), shift % 32);
        stored.components[shift / 32] = ir_or(b, stored.components[shift / 32], field);
    }
    ir_store(b, at, stored);
}

void store_outputs(lowering *l)
{
    for (uint32_t binding = 0; binding < l->program->bindings.count; binding++) {
        const il_binding *output = &l->program->bindings.items[binding];
        if (output->kind != IL_BINDING_OUTPUT || !output->written)
            continue;
        ir_vector words;
        for (unsigned component = 0; component < IL_COMPONENTS; component++)
            words.components[component] = get_register(l, IL_FILE_OUTPUT, binding, component);
        ir_value x = pixel_coordinate(l, 0), y = pixel_coordinate(l, 1);
        ir_place at = element_place(l, binding, x, y, !l->variant->outputs_cover_domain);
        store_element(l, binding, at, words);
    }
}
