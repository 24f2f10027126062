/* Hashing, and a map built on it. */
#pragma once

#include "base/arena.h"

/* XXH3, 64 bits. Stored images depend on it. */
uint64_t hash_bytes(const void *bytes, size_t size);

/* A map from 64-bit keys to non-zero numbers, in an arena; all zero is empty. */
typedef struct hash_map {
    struct hash_entry *entries;
    uint32_t count, capacity;
} hash_map;

/* Returns 0 for a key that is absent. */
uint32_t hash_map_get(const hash_map *map, uint64_t key);
void hash_map_set(hash_map *map, arena *memory, uint64_t key, uint32_t value);
