#include "base/arena.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SHARED_BLOCK_SIZE = 32 * 1024,
    /* Larger requests get a block to themselves, which can grow without leaving a copy behind. */
    LARGEST_SHARED_REQUEST = 4 * 1024,
    FIRST_CAPACITY = 8,
};

typedef struct arena_block {
    struct arena_block *next, *previous;
    alignas(max_align_t) uint8_t bytes[];
} arena_block;

static size_t checked_size(const arena *memory, size_t count, size_t size)
{
    if (count > SIZE_MAX / 4 / size)
        longjmp(*memory->out_of_memory, 1);
    return count * size;
}

static void *link_block(arena *memory, arena_block *block)
{
    if (!block)
        longjmp(*memory->out_of_memory, 1);
    if (block->next)
        block->next->previous = block;
    *(block->previous ? &block->previous->next : &memory->blocks) = block;
    return block->bytes;
}

static void *new_block(arena *memory, size_t size)
{
    arena_block *block = calloc(1, sizeof *block + size);
    if (block)
        block->next = memory->blocks;
    return link_block(memory, block);
}

void *arena_alloc(arena *memory, size_t count, size_t size)
{
    size_t bytes = checked_size(memory, count, size);
    if (bytes > LARGEST_SHARED_REQUEST)
        return new_block(memory, bytes);

    bytes = (size_t)round_up(bytes, alignof(max_align_t));
    if (!memory->next || bytes > (size_t)(memory->end - memory->next)) {
        memory->next = new_block(memory, SHARED_BLOCK_SIZE);
        memory->end = memory->next + SHARED_BLOCK_SIZE;
    }
    memory->next += bytes;
    return memory->next - bytes;
}

void *arena_grow(arena *memory, void *items, uint32_t *capacity, size_t size)
{
    if (*capacity > UINT32_MAX / 2)
        longjmp(*memory->out_of_memory, 1);
    size_t old_bytes = *capacity * size;
    uint32_t count = MAX(*capacity * 2, FIRST_CAPACITY);
    void *grown;
    if (old_bytes > LARGEST_SHARED_REQUEST) {
        void *block = (uint8_t *)items - offsetof(arena_block, bytes);
        size_t bytes = sizeof(arena_block) + checked_size(memory, count, size);
        grown = link_block(memory, realloc(block, bytes));
    } else {
        grown = arena_alloc(memory, count, size);
        if (old_bytes)
            memcpy(grown, items, old_bytes);
    }
    *capacity = count;
    return grown;
}

void arena_free(arena *memory)
{
    /* The arena may itself live in one of its blocks. */
    arena_block *block = memory->blocks;
    *memory = (arena){0};
    while (block) {
        arena_block *next = block->next;
        free(block);
        block = next;
    }
}

char *arena_format(arena *memory, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = ARENA_NEW(memory, char, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}
