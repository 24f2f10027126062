#include "translate/format.h"

#define PLAIN(name, kind, bits, channels)                       \
    {                                                           \
        name, FORMAT_##kind, (bits) / 8 * (channels), channels, \
        {                                                       \
            bits, bits, bits, bits                              \
        }                                                       \
    }

const format_info formats[FORMAT_COUNT] = {
    PLAIN("unorm_int8_1", UNORM, 8, 1),
    PLAIN("unorm_int8_2", UNORM, 8, 2),
    PLAIN("unorm_int8_4", UNORM, 8, 4),
    PLAIN("unorm_int16_1", UNORM, 16, 1),
    PLAIN("unorm_int16_2", UNORM, 16, 2),
    PLAIN("unorm_int16_4", UNORM, 16, 4),
    PLAIN("unorm_int32_4", RAW_INTEGER, 32, 4),
    PLAIN("snorm_int8_4", SNORM, 8, 4),
    PLAIN("snorm_int16_1", SNORM, 16, 1),
    PLAIN("snorm_int16_2", SNORM, 16, 2),
    PLAIN("snorm_int16_4", SNORM, 16, 4),
    PLAIN("float32_1", RAW_FLOAT, 32, 1),
    PLAIN("float32_2", RAW_FLOAT, 32, 2),
    PLAIN("float32_4", RAW_FLOAT, 32, 4),
    PLAIN("float64_1", RAW_FLOAT, 32, 2),
    PLAIN("float64_2", RAW_FLOAT, 32, 4),
    PLAIN("unorm_int32_1", RAW_INTEGER, 32, 1),
    PLAIN("unorm_int32_2", RAW_INTEGER, 32, 2),
    PLAIN("snorm_int8_1", SNORM, 8, 1),
    PLAIN("snorm_int8_2", SNORM, 8, 2),
    PLAIN("snorm_int32_1", RAW_INTEGER, 32, 1),
    PLAIN("snorm_int32_2", RAW_INTEGER, 32, 2),
    PLAIN("snorm_int32_4", RAW_INTEGER, 32, 4),
    PLAIN("unsigned_int8_1", UNSIGNED, 8, 1),
    PLAIN("unsigned_int8_2", UNSIGNED, 8, 2),
    PLAIN("unsigned_int8_4", UNSIGNED, 8, 4),
    PLAIN("signed_int8_1", SIGNED, 8, 1),
    PLAIN("signed_int8_2", SIGNED, 8, 2),
    PLAIN("signed_int8_4", SIGNED, 8, 4),
    PLAIN("unsigned_int16_1", UNSIGNED, 16, 1),
    PLAIN("unsigned_int16_2", UNSIGNED, 16, 2),
    PLAIN("unsigned_int16_4", UNSIGNED, 16, 4),
    PLAIN("signed_int16_1", SIGNED, 16, 1),
    PLAIN("signed_int16_2", SIGNED, 16, 2),
    PLAIN("signed_int16_4", SIGNED, 16, 4),
    PLAIN("unsigned_int32_1", RAW_INTEGER, 32, 1),
    PLAIN("unsigned_int32_2", RAW_INTEGER, 32, 2),
    PLAIN("unsigned_int32_4", RAW_INTEGER, 32, 4),
    PLAIN("signed_int32_1", RAW_INTEGER, 32, 1),
    PLAIN("signed_int32_2", RAW_INTEGER, 32, 2),
    PLAIN("signed_int32_4", RAW_INTEGER, 32, 4),
    {"unorm_short_565", FORMAT_PACKED_UNORM, 2, 3, {5, 6, 5}},
    {"unorm_short_555", FORMAT_PACKED_UNORM, 2, 3, {5, 5, 5}},
    {"unorm_int10_3", FORMAT_PACKED_UNORM, 4, 3, {10, 10, 10}},
    PLAIN("float16_1", HALF, 16, 1),
    PLAIN("float16_2", HALF, 16, 2),
    PLAIN("float16_4", HALF, 16, 4),
};

unsigned format_channel_shift(const format_info *format, unsigned channel)
{
    if (format->kind != FORMAT_PACKED_UNORM)
        return channel * format->bits[0];
    unsigned shift = 0;
    for (unsigned later = channel + 1; later < format->channels; later++)
        shift += format->bits[later];
    return shift;
}

bool format_is_integer(const format_info *format)
{
    return format->kind == FORMAT_RAW_INTEGER || format->kind == FORMAT_UNSIGNED ||
           format->kind == FORMAT_SIGNED;
}

bool format_fills_components(const format_info *format, const il_binding *binding)
{
    return format->channels == 1 && binding->kind == IL_BINDING_INPUT;
}

uint32_t format_missing_channel(const format_info *format, unsigned channel)
{
    return channel < 3 ? 0 : format_is_integer(format) ? 1 : float_bits(1.0F);
}
