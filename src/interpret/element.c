#include "interpret/element.h"

#include "interpret/exact.h"

#include <math.h>

static uint32_t low_bits(unsigned count)
{
    return UINT32_MAX >> (32 - count);
}

static uint32_t decode_channel(format_kind kind, uint32_t field, unsigned bits)
{
    switch (kind) {
    case FORMAT_SIGNED: return (uint32_t)sign_extend(field, bits);
    case FORMAT_UNORM:
    case FORMAT_PACKED_UNORM: return exact_round((double)field / low_bits(bits));
    case FORMAT_SNORM:
        return exact_round(fmax((double)sign_extend(field, bits) / low_bits(bits - 1), -1));
    case FORMAT_HALF: return exact_from_half(field);
    default: return field;
    }
}

static uint32_t encode_normalized(uint32_t value, int64_t lowest, int64_t largest)
{
    double scaled = exact_value(exact_mul(value, exact_round((double)largest)));
    return (uint32_t)exact_to_integer(nearbyint(scaled), lowest, largest);
}

static uint32_t encode_channel(format_kind kind, uint32_t value, unsigned bits)
{
    int64_t largest_signed = low_bits(bits - 1);
    switch (kind) {
    case FORMAT_UNSIGNED: return MIN(value, low_bits(bits));
    case FORMAT_SIGNED:
        return (uint32_t)exact_to_integer((int32_t)value, -largest_signed - 1, largest_signed);
    case FORMAT_UNORM:
    case FORMAT_PACKED_UNORM: return encode_normalized(value, 0, low_bits(bits));
    case FORMAT_SNORM: return encode_normalized(value, -largest_signed, largest_signed);
    case FORMAT_HALF: return exact_to_half(value, EXACT_TO_NEAREST);
    default: return value;
    }
}

il_vector element_decode(const format_info *format, const uint8_t *bytes)
{
    uint32_t words[IL_COMPONENTS] = {0};
    memcpy(words, bytes, format->size);
    il_vector value;
    for (unsigned channel = 0; channel < IL_COMPONENTS; channel++) {
        if (channel >= format->channels) {
            value.components[channel] = format_missing_channel(format, channel);
            continue;
        }
        unsigned shift = format_channel_shift(format, channel);
        unsigned bits = format->bits[channel];
        uint32_t field = words[shift / 32] >> shift % 32 & low_bits(bits);
        value.components[channel] = decode_channel(format->kind, field, bits);
    }
    return value;
}

void element_encode(const format_info *format, il_vector value, uint8_t *bytes)
{
    uint32_t words[IL_COMPONENTS] = {0};
    for (unsigned channel = 0; channel < format->channels; channel++) {
        unsigned shift = format_channel_shift(format, channel);
        unsigned bits = format->bits[channel];
        uint32_t field =
            encode_channel(format->kind, value.components[channel], bits) & low_bits(bits);
        words[shift / 32] |= field << shift % 32;
    }
    memcpy(bytes, words, format->size);
}
