/* Element formats, numbered as CALformat numbers them. */
#pragma once

#include "base/util.h"
#include "translate/il/program.h"

enum {
    FORMAT_COUNT = 47
};

/* Stores clamp to the channel's range; normalised ones multiply by the largest value in single
 * precision and round to nearest even, and turn NaN into 0. */
typedef enum format_kind {
    FORMAT_RAW_FLOAT,   /* 32 bits as they are; doubles count as two channels */
    FORMAT_RAW_INTEGER, /* the same, but a missing w reads as 1 and not 1.0f */
    FORMAT_UNSIGNED,
    FORMAT_SIGNED,
    FORMAT_UNORM,        /* value / largest, correctly rounded */
    FORMAT_SNORM,        /* the same, and no less than -1.0 */
    FORMAT_PACKED_UNORM, /* three channels in one word, z in the lowest bits */
    FORMAT_HALF,         /* stores round to nearest even */
} format_kind;

typedef struct format_info {
    const char *name;
    format_kind kind;
    uint8_t size; /* bytes in an element */
    uint8_t channels;
    uint8_t bits[4];
} format_info;

extern const format_info formats[FORMAT_COUNT];

bool format_is_integer(const format_info *format);
/* The position of a channel's lowest bit in its element. */
unsigned format_channel_shift(const format_info *format, unsigned channel);
/* Whether the one channel of a texture is read in all four components, as AMD's driver arranged. */
bool format_fills_components(const format_info *format, const il_binding *binding);
/* Otherwise, what a channel that the format lacks reads as. */
uint32_t format_missing_channel(const format_info *format, unsigned channel);
