/* The disk cache: a folder with one file for each key, which any number of processes may share.
 * Nothing here fails: whatever goes wrong is a miss. */
#pragma once

#include "base/util.h"

typedef struct cache_part {
    const void *bytes;
    size_t size;
} cache_part;

/* Finds the folder that the options ask for, and touches nothing yet. */
void cache_open(void);
bool cache_is_on(void);

/* Returns exactly what was written under the key, for the caller to free, or NULL. */
void *cache_read(uint64_t key, size_t *size);
/* Writes the parts one after another. */
void cache_write(uint64_t key, const cache_part *parts, size_t count);
