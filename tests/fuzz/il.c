/* Fuzzes IL text, from the parser through to validated SPIR-V. */
#include "base/error.h"
#include "fuzz.h"
#include "translation.h"

#include <stdio.h>
#include <stdlib.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

static size_t line_start(const uint8_t *data, size_t at)
{
    while (at && data[at - 1] != '\n')
        at--;
    return at;
}

static size_t line_length(const uint8_t *data, size_t size, size_t start)
{
    const uint8_t *end = memchr(data + start, '\n', size - start);
    return end ? (size_t)(end - data) - start + 1 : size - start;
}

static size_t insert_line(uint8_t *data, size_t size, size_t capacity, size_t at, const char *line)
{
    size_t length = strlen(line);
    if (length > capacity - size)
        return size;
    memmove(data + at + length, data + at, size - at);
    for (size_t i = 0; i < length; i++)
        data[at + i] = (uint8_t)line[i];
    return size + length;
}

/* Few changes of bytes leave IL that parses, so half of the changes are to whole lines: they copy
 * or drop one, add a jump or a fence, or wrap some in a block. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    static const char *const blocks[][2] = {
        {"if_logicalnz r0.x\n", "endif\n"},
        {"ifc_relop(lt) r1.y, r0.z\n", "else\nendif\n"},
        {"if_logicalz vTid.x\nelse\n", "endif\n"},
        {"whileloop\n", "break_logicalz r1.x\nendloop\n"},
        {"loop r2\n", "endloop\n"},
        {"switch r0.y\ncase 0\n", "default\nendswitch\n"},
        {"", "break\n"},
        {"", "continue_logicalnz r0.w\n"},
        {"", "ret_logicalz r1.z\n"},
        {"", "ret_dyn\n"},
        {"", "fence_threads_lds\n"},
        {"", "discard_logicalnz r0.x\n"},
    };
    if (!size || seed % 2)
        return LLVMFuzzerMutate(data, size, capacity);
    size_t one = line_start(data, (seed >> 8) % size),
           other = line_start(data, (seed >> 20) % size);
    size_t length = line_length(data, size, one),
           choice = (seed >> 1 & 127) % (2 * COUNT_OF(blocks));
    if (choice < COUNT_OF(blocks)) {
        size = insert_line(data, size, capacity, MAX(one, other), blocks[choice][1]);
        return insert_line(data, size, capacity, MIN(one, other), blocks[choice][0]);
    }
    if (choice % 3 == 0) {
        memmove(data + one, data + one + length, size - one - length);
        return size - length;
    }
    char line[256];
    snprintf(line, sizeof line, "%.*s", (int)length, (const char *)data + one);
    return insert_line(data, size, capacity, other, line);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    il_program *program = il_parse((const char *)data, size,
                                   size % 16 < IL_GENERATION_EVERGREEN ? (il_generation)(size % 16)
                                                                       : IL_GENERATION_EVERGREEN);
    /* Every refusal of text has a location. */
    if (!program && (error_text()[0] < '1' || error_text()[0] > '9'))
        abort();
    translate_for_input(program, data, size);
    return 0;
}
