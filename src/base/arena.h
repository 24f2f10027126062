/* Memory that is freed all at once. Running out of it jumps to the owner's handler, so the code
 * between needs no checks. */
#pragma once

#include "base/util.h"

#include <setjmp.h>

typedef struct arena {
    struct arena_block *blocks;
    uint8_t *next, *end;    /* the free part of the block that serves small requests */
    jmp_buf *out_of_memory; /* must be set while allocating */
} arena;

/* Returns zeroed memory for `count` items. */
void *arena_alloc(arena *memory, size_t count, size_t size);
/* Returns `items` with room for twice as many, and updates `capacity`. New room is not zeroed. */
void *arena_grow(arena *memory, void *items, uint32_t *capacity, size_t size);
char *arena_format(arena *memory, const char *format, ...) PRINTF_LIKE(2, 3);
void arena_free(arena *memory);

#define ARENA_NEW(memory, type, count) ((type *)arena_alloc(memory, count, sizeof(type)))

/* A growing array in an arena; all zero is empty. Appending may move the items. */
#define LIST(type)                \
    struct {                      \
        type *items;              \
        uint32_t count, capacity; \
    }

#define LIST_APPEND(memory, list, ...)                                                    \
    do {                                                                                  \
        if ((list).count == (list).capacity)                                              \
            (list).items =                                                                \
                arena_grow(memory, (list).items, &(list).capacity, sizeof *(list).items); \
        (list).items[(list).count] = (__VA_ARGS__);                                       \
        (list).count++;                                                                   \
    } while (0)
