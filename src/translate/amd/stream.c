/* The stream of tokens, statement by statement, and the text that is made from it. */
#include "base/error.h"
#include "translate/amd/amd.h"
#include "translate/amd/decoder.h"
#include "translate/bytes.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    JUMP_REFUSED = 2, /* the arena gives 1 */
    OPCODE_COMMENT = 15,
    OPCODE_PREFIX = 353, /* _prec, which calvk always honours */
    LAST_LANGUAGE = 14,
    LAST_SHADER_TYPE = 5,
};

void amd_fail(amd_decoder *decoder, const char *format, ...)
{
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    error_set("in the IL of AMD's image, at token %zu (opcode %u): %s", decoder->statement,
              decoder->opcode, cause);
    longjmp(decoder->jump, JUMP_REFUSED);
}

uint32_t amd_read(amd_decoder *decoder)
{
    if (decoder->next == decoder->count)
        amd_fail(decoder, "the tokens are cut short, before their 'end'");
    return load_word(decoder->bytes, 4 * decoder->next++);
}

uint32_t amd_take(amd_decoder *decoder, unsigned first, unsigned count)
{
    uint32_t field = amd_bits(decoder->control, first, count);
    decoder->control ^= field << first;
    return field;
}

void amd_write(amd_decoder *decoder, const char *format, ...)
{
    for (;;) {
        size_t room = decoder->text.capacity - decoder->text.count;
        va_list arguments;
        va_start(arguments, format);
        int length = vsnprintf(decoder->text.items + decoder->text.count, room, format, arguments);
        va_end(arguments);
        if (decoder->text.count + (size_t)length > IL_MAX_SOURCE_BYTES)
            amd_fail(decoder, "its text is longer than the limit of %d MiB",
                     IL_MAX_SOURCE_BYTES >> 20);
        if ((size_t)length < room) {
            decoder->text.count += (uint32_t)length;
            return;
        }
        decoder->text.items =
            arena_grow(&decoder->memory, decoder->text.items, &decoder->text.capacity, 1);
    }
}

void amd_write_choice(amd_decoder *decoder, const char *before, const char *names,
                      uint32_t position, const char *after)
{
    const char *name = names;
    for (uint32_t i = 0; i < position; i++) {
        name = strchr(name, ' ');
        if (!name)
            amd_fail(decoder, "a field holds %u, which is none of: %s", position, names);
        name++;
    }
    if (strncmp(name, "- ", 2) != 0)
        amd_write(decoder, "%s%.*s%s", before, (int)strcspn(name, " "), name, after);
}

static bool is_version(uint32_t token)
{
    uint32_t major = amd_bits(token, 8, 8);
    return major >= 1 && major <= 3 && token >> 16 <= LAST_SHADER_TYPE;
}

/* Macros and comments come before the tokens for the language and the version. */
bool amd_starts_tokens(const void *bytes, size_t size)
{
    for (uint64_t offset = 0; offset + 8 <= size;) {
        uint32_t first = load_word(bytes, (size_t)offset),
                 second = load_word(bytes, (size_t)offset + 4);
        if ((first & 0xffff) == il_keywords[IL_KEYWORD_MDEF].token)
            return second >> 17 == 0;
        if (first != OPCODE_COMMENT || second > 0xffff)
            return first <= LAST_LANGUAGE && is_version(second);
        offset += 8 + 4 * second;
    }
    return false;
}

static void decode_version(amd_decoder *decoder)
{
    uint32_t version = amd_read(decoder);
    if (decoder->opcode > LAST_LANGUAGE || !is_version(version))
        amd_fail(decoder, "the tokens for the language and the version are missing");
    amd_write_choice(decoder, "il_", "vs ps gs cs hs ds", version >> 16, "");
    amd_write(decoder, "_%u_%u", amd_bits(version, 8, 8), amd_bits(version, 0, 8));
}

/* The last place to look for the opcode, so this fails if there is none. */
static const il_pseudo *find_pseudo(amd_decoder *decoder)
{
    for (size_t i = 0; i < IL_PSEUDO_COUNT; i++)
        if (decoder->opcode && il_pseudos[i].token == decoder->opcode)
            return &il_pseudos[i];
    for (size_t i = 0; i < il_refused_count; i++)
        if (il_refused[i].token == decoder->opcode)
            amd_fail(decoder, "'%s' is not supported, because %s", il_refused[i].mnemonic,
                     il_refusal_reasons[il_refused[i].refusal]);
    amd_fail(decoder, "no instruction with this opcode is known");
}

static void decode_statement(amd_decoder *decoder)
{
    uint32_t opcode = decoder->opcode < AMD_OPCODE_LIMIT ? decoder->opcode : 0;
    if (decoder->instructions[opcode])
        amd_decode_instruction(decoder, (il_opcode)(decoder->instructions[opcode] - 1));
    else if (decoder->keywords[opcode])
        amd_decode_keyword(decoder, (il_keyword)(decoder->keywords[opcode] - 1));
    else
        amd_decode_pseudo(decoder, find_pseudo(decoder));
}

/* Of several names for one opcode, the first in its table is written. */
static void index_opcodes(amd_decoder *decoder)
{
    for (uint16_t i = IL_OP_COUNT; i; i--)
        decoder->instructions[il_opcodes[i - 1].token] = i;
    for (uint16_t i = IL_KEYWORD_COUNT; i; i--)
        decoder->keywords[il_keywords[i - 1].token] = i;
    decoder->instructions[0] = decoder->keywords[0] = 0;
}

static void decode_statements(amd_decoder *decoder)
{
    for (bool started = false, in_macro = false;;) {
        decoder->statement = decoder->next;
        uint32_t token = amd_read(decoder), opcode = decoder->opcode = token & 0xffff;
        decoder->control = token >> 16;
        if (opcode == OPCODE_PREFIX)
            continue;
        if (opcode == OPCODE_COMMENT) {
            for (uint32_t length = amd_read(decoder) & 0xffff; length; length--)
                amd_read(decoder);
            continue;
        }
        if (opcode == il_keywords[IL_KEYWORD_END].token)
            return;

        in_macro |= opcode == il_keywords[IL_KEYWORD_MDEF].token;
        if (started || in_macro)
            decode_statement(decoder);
        else
            decode_version(decoder);
        if (decoder->control)
            amd_fail(decoder, "the meaning of its control bits 0x%x is unknown",
                     decoder->control << 16);
        amd_write(decoder, "\n");
        started |= !in_macro;
        in_macro &= opcode != il_keywords[IL_KEYWORD_MEND].token;
    }
}

static bool decode(amd_decoder *decoder)
{
    switch (setjmp(decoder->jump)) {
    case 0: break;
    case JUMP_REFUSED: return false;
    default: return error_set("out of memory for the IL of AMD's image");
    }
    LIST_APPEND(&decoder->memory, decoder->text, '\0'); /* so that the text has an address */
    decoder->text.count = 0;
    index_opcodes(decoder);
    decode_statements(decoder);
    amd_write(decoder, "end\n");
    return true;
}

char *amd_decode_tokens(const void *bytes, size_t size, size_t *text_size)
{
    amd_decoder decoder = {.bytes = bytes, .count = size / 4};
    decoder.memory.out_of_memory = &decoder.jump;
    char *text = NULL;
    if (decode(&decoder) && !(text = strdup(decoder.text.items)))
        error_set("out of memory for the IL of AMD's image");
    *text_size = decoder.text.count;
    arena_free(&decoder.memory);
    return text;
}
