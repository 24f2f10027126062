/* Little-endian numbers at any alignment. */
#pragma once

#include "base/util.h"

static inline uint32_t load_half(const void *bytes, size_t offset)
{
    const uint8_t *half = (const uint8_t *)bytes + offset;
    return half[0] | (uint32_t)half[1] << 8;
}

static inline uint32_t load_word(const void *bytes, size_t offset)
{
    return load_half(bytes, offset) | load_half(bytes, offset + 2) << 16;
}

static inline void store_word(uint8_t *bytes, size_t offset, uint32_t value)
{
    for (unsigned i = 0; i < 4; i++)
        bytes[offset + i] = (uint8_t)(value >> 8 * i);
}
