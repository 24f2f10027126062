/* Growing arrays on the heap. Room is reserved first, so that appending cannot fail halfway through
 * a change. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

#include <stdlib.h>

static inline bool error_out_of_memory(void)
{
    return error_set("out of host memory: free some resources, or close other programs");
}

/* Returns zeroed memory, or sets the error. */
static inline void *heap_allocate(size_t size)
{
    void *memory = calloc(1, size);
    if (!memory)
        error_out_of_memory();
    return memory;
}

/* `items` is the address of a pointer. */
static inline bool vector_grow(void *items, uint32_t *capacity, uint32_t needed, size_t size)
{
    void *pointer;
    memcpy(&pointer, items, sizeof pointer);
    pointer = realloc(pointer, 2 * (size_t)needed * size);
    if (!pointer)
        return error_out_of_memory();
    memcpy(items, &pointer, sizeof pointer);
    *capacity = 2 * needed;
    return true;
}

/* Makes room for `total` items in a LIST whose items are freed with free. */
#define VECTOR_RESERVE(list, total) \
    ((total) <= (list).capacity ||  \
     vector_grow(&(list).items, &(list).capacity, total, sizeof *(list).items))
