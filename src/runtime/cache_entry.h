/* What the disk cache keeps of a pipeline. */
#pragma once

#include "translate/translate.h"

typedef struct cache_entry {
    kernel_shader shader;
    const void *driver_data; /* from vkGetPipelineCacheData */
    size_t driver_size;
} cache_entry;

void cache_entry_write(uint64_t key, const cache_entry *entry);
/* Returns the memory that the entry's lists lie in, for the caller to free, or NULL for a miss. */
void *cache_entry_read(uint64_t key, cache_entry *entry);

/* The shader without its lists. Only stored members are kept, so that a member which the format
 * lacks shows in every test, and not only when the cache has a hit. */
kernel_shader cache_entry_fields(const kernel_shader *shader);
