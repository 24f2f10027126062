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

static inline uint64_t load_long(const void *bytes, size_t offset)
{
    return load_word(bytes, offset) | (uint64_t)load_word(bytes, offset + 4) << 32;
}

static inline void store_long(uint8_t *bytes, size_t offset, uint64_t value)
{
    store_word(bytes, offset, (uint32_t)value);
    store_word(bytes, offset + 4, (uint32_t)(value >> 32));
}
