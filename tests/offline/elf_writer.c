#include "amd_writer.h"

#include <stdlib.h>

enum {
    HEADER_BYTES = 52,
    SEGMENT_BYTES = 32,
    ENTRY_BYTES = 20,
    SECTION_BYTES = 40,
    FIRST_MACHINE = 25,
};

void words_add(words *list, uint32_t word)
{
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 64;
        uint32_t *items = realloc(list->items, list->capacity * sizeof word);
        if (!items)
            abort();
        list->items = items;
    }
    list->items[list->count++] = word;
}

void words_add_all(words *list, const uint32_t *items, size_t count)
{
    for (size_t i = 0; i < count; i++)
        words_add(list, items[i]);
}

/* The header, the dictionary's segment, the dictionary, the names, the sections, the codes. */
words write_elf(const words *codes, uint32_t count)
{
    static const union {
        char text[20];
        uint32_t words[5];
    } names = {"\0.shstrtab\0.text"};
    const uint32_t dictionary = HEADER_BYTES + SEGMENT_BYTES;
    const uint32_t names_start = dictionary + count * ENTRY_BYTES;
    const uint32_t sections = names_start + (uint32_t)sizeof names;
    const uint32_t first_code = sections + (2 + count) * SECTION_BYTES;

    words elf = {0};
    WORDS_ADD(&elf, 0x464c457f, 0x64010101, 1, 0, 0x007d0002, 1, 0, HEADER_BYTES, sections, 1,
              SEGMENT_BYTES << 16 | HEADER_BYTES, SECTION_BYTES << 16 | 1, 1 << 16 | (2 + count));
    WORDS_ADD(&elf, 0x70000002, dictionary, 0, 0, count * ENTRY_BYTES, 0, 0, 0);
    for (uint32_t i = 0, start = first_code; i < count; start += 4 * (uint32_t)codes[i++].count)
        WORDS_ADD(&elf, FIRST_MACHINE + i, 4, start, 4 * (uint32_t)codes[i].count, 0);
    words_add_all(&elf, names.words, COUNT_OF(names.words));
    WORDS_ADD(&elf, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    WORDS_ADD(&elf, 1, 3, 0, 0, names_start, sizeof names, 0, 0, 0, 0);
    for (uint32_t i = 0, start = first_code; i < count; start += 4 * (uint32_t)codes[i++].count)
        WORDS_ADD(&elf, 11, 1, 0, 0, start, 4 * (uint32_t)codes[i].count, 0, 0, 0, 0);
    for (uint32_t i = 0; i < count; i++)
        words_add_all(&elf, codes[i].items, codes[i].count);
    return elf;
}
