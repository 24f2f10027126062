/* Writes what AMD's compiler wrote: IL as tokens, and the ELF container around them. */
#pragma once

#include "translate/il/program.h"

/* All zero is empty. The caller frees the items. */
typedef struct words {
    uint32_t *items;
    size_t count, capacity;
} words;

void words_add(words *list, uint32_t word);
void words_add_all(words *list, const uint32_t *items, size_t count);

#define WORDS_ADD(list, ...) \
    words_add_all(list, (uint32_t[]){__VA_ARGS__}, COUNT_OF(((uint32_t[]){__VA_ARGS__})))

/* First changes what tokens cannot say: an instruction with no known opcode becomes one with the
 * same operands, and a _cmpval outside the five that have numbers becomes 0. */
words write_tokens(il_program *program);
/* An image with one target, and one .text section, for each of `codes`. */
words write_elf(const words *codes, uint32_t count);
