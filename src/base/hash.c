#include "base/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct hash_entry {
    uint64_t key;
    uint32_t value;
} hash_entry;

uint64_t hash_bytes(const void *bytes, size_t size)
{
    return XXH3_64bits(bytes, size);
}

static hash_entry *find_entry(const hash_map *map, uint64_t key)
{
    uint32_t mask = map->capacity - 1;
    uint32_t slot = (uint32_t)XXH3_64bits(&key, sizeof key) & mask;
    while (map->entries[slot].value && map->entries[slot].key != key)
        slot = (slot + 1) & mask;
    return &map->entries[slot];
}

uint32_t hash_map_get(const hash_map *map, uint64_t key)
{
    return map->capacity ? find_entry(map, key)->value : 0;
}

void hash_map_set(hash_map *map, arena *memory, uint64_t key, uint32_t value)
{
    if (map->count >= map->capacity / 2) {
        hash_map grown = {.count = map->count, .capacity = MAX(map->capacity * 2, 64U)};
        grown.entries = ARENA_NEW(memory, hash_entry, grown.capacity);
        for (uint32_t i = 0; i < map->capacity; i++)
            if (map->entries[i].value)
                *find_entry(&grown, map->entries[i].key) = map->entries[i];
        *map = grown;
    }
    hash_entry *entry = find_entry(map, key);
    map->count += !entry->value;
    *entry = (hash_entry){key, value};
}
