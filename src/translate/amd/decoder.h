/* What the parts of the token decoder share. The layouts are those of chapters 2 and 7 of AMD's IL
 * Reference Guide. The decoder only spells out what it reads: the parser judges it. */
#pragma once

#include "base/arena.h"
#include "translate/il/mnemonics.h"
#include "translate/il/program.h"
#include "translate/il/pseudo.h"

enum {
    /* Above every opcode in the tables. */
    AMD_OPCODE_LIMIT = 512
};

/* In the order of the tokens. An index register is an operand that has no index itself. */
typedef struct amd_register {
    uint32_t type, number;
    bool modified;
    uint32_t modifier;
} amd_register;

typedef struct amd_operand {
    amd_register base, index;
    bool indexed, has_offset;
    uint32_t offset;
} amd_operand;

typedef struct amd_decoder {
    jmp_buf jump;
    arena memory;
    const uint8_t *bytes;
    size_t count, next; /* in tokens */
    LIST(char) text;

    size_t statement; /* where the current one starts */
    uint32_t opcode;
    uint32_t control; /* the upper half of its first token, less what has been taken */

    /* By opcode, one more than the index in il_opcodes or in il_keywords. */
    uint16_t instructions[AMD_OPCODE_LIMIT], keywords[AMD_OPCODE_LIMIT];
} amd_decoder;

static inline uint32_t amd_bits(uint32_t word, unsigned first, unsigned count)
{
    return word >> first & ((1U << count) - 1);
}

/* stream.c */
_Noreturn void amd_fail(amd_decoder *decoder, const char *format, ...) PRINTF_LIKE(2, 3);
uint32_t amd_read(amd_decoder *decoder);
/* Returns a field of the control bits, and clears it. Bits that nobody takes are an error. */
uint32_t amd_take(amd_decoder *decoder, unsigned first, unsigned count);
void amd_write(amd_decoder *decoder, const char *format, ...) PRINTF_LIKE(2, 3);
/* Writes `before`, the name at `position` in a list such as "eq ne lt", and `after`. The name "-"
 * writes nothing at all. */
void amd_write_choice(amd_decoder *decoder, const char *before, const char *names,
                      uint32_t position, const char *after);

/* operands.c */
amd_operand amd_read_operand(amd_decoder *decoder);
/* Writes the suffixes that a destination's modifier gives to the mnemonic. */
void amd_write_result_suffixes(amd_decoder *decoder, const amd_operand *destination);
void amd_write_destination(amd_decoder *decoder, const amd_operand *destination);
void amd_write_source(amd_decoder *decoder, const amd_operand *source);
/* These read an operand, and write it after `before`. */
void amd_copy_destination(amd_decoder *decoder, const char *before);
void amd_copy_source(amd_decoder *decoder, const char *before);

/* instructions.c */
void amd_decode_instruction(amd_decoder *decoder, il_opcode opcode);
void amd_decode_pseudo(amd_decoder *decoder, const il_pseudo *pseudo);

/* declarations.c */
void amd_decode_keyword(amd_decoder *decoder, il_keyword keyword);
