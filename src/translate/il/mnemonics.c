#include "translate/il/parser.h"

const il_keyword_info il_keywords[IL_KEYWORD_COUNT] = {
#define KEYWORD(id, mnemonic, suffixes, generation, operands, meaning, token) \
    {mnemonic, IL_SUFFIXES_##suffixes, IL_GENERATION_##generation, operands, meaning, token},
#include "translate/il/keywords.def"
};

const il_refused_info il_refused[] = {
#define REFUSED(mnemonic, refusal, token) {mnemonic, IL_REFUSAL_##refusal, token},
#include "translate/il/refused.def"
};

const size_t il_refused_count = COUNT_OF(il_refused);

const char *const il_refusal_reasons[IL_REFUSAL_COUNT] = {
    [IL_REFUSAL_DERIVATIVE] = "it is for graphics: it needs the neighbouring pixels of a triangle",
    [IL_REFUSAL_DIRECT3D_9] = "it is for graphics: it serves the shaders of Direct3D 9",
    [IL_REFUSAL_INTERFACE] = "it is for graphics: CAL cannot bind function tables",
    [IL_REFUSAL_RASTER] = "it is for graphics: it needs a rasteriser",
    [IL_REFUSAL_STAGE] = "it is for graphics: it belongs to geometry or tessellation shaders",
    [IL_REFUSAL_TEXTURE] = "it is for graphics: it needs a depth or multisampled texture",
    [IL_REFUSAL_UNDESCRIBED] = "no public description of its meaning is known",
};

/* All mnemonics are numbered together: instructions, pseudo-instructions, keywords, and the
 * refused. */
enum {
    FIRST_PSEUDO = IL_OP_COUNT,
    FIRST_KEYWORD = FIRST_PSEUDO + IL_PSEUDO_COUNT,
    FIRST_REFUSED = FIRST_KEYWORD + IL_KEYWORD_COUNT,
    MNEMONIC_COUNT = FIRST_REFUSED + COUNT_OF(il_refused),
};

static const char *spelling_of(uint32_t number)
{
    if (number < FIRST_PSEUDO)
        return il_opcodes[number].mnemonic;
    if (number < FIRST_KEYWORD)
        return il_pseudos[number - FIRST_PSEUDO].mnemonic;
    if (number < FIRST_REFUSED)
        return il_keywords[number - FIRST_KEYWORD].mnemonic;
    return il_refused[number - FIRST_REFUSED].mnemonic;
}

const char *il_generation_name(il_generation generation)
{
    static const char *const names[] = {"R600", "R700", "Evergreen"};
    return names[generation];
}

void il_index_mnemonics(il_parser *parser)
{
    for (uint32_t number = 0; number < MNEMONIC_COUNT; number++) {
        const char *spelling = spelling_of(number);
        hash_map_set(&parser->mnemonics, &parser->scratch, hash_bytes(spelling, strlen(spelling)),
                     number + 1);
    }
}

static _Noreturn void fail_unknown(il_parser *parser)
{
    const char *word = parser->cursor.next;
    int length = il_quoted_length(word);
    if (!strncmp(word, "il_", 3))
        il_fail(parser, parser->statement, "CAL runs only il_ps and il_cs kernels, not '%.*s'",
                length, word);
    il_fail(parser, parser->statement, "unknown instruction '%.*s'", length, word);
}

/* Mnemonics hold underscores and so do suffixes: drop one part after another from the word.
 * Returns MNEMONIC_COUNT if none matches. */
static uint32_t longest_match(const il_parser *parser, const char *word)
{
    for (size_t length = (size_t)il_quoted_length(word); length; length--) {
        if (il_is_letter(word[length]) || il_is_digit(word[length]))
            continue;
        uint32_t found = hash_map_get(&parser->mnemonics, hash_bytes(word, length));
        if (found && il_word_at(word, spelling_of(found - 1)))
            return found - 1;
    }
    return MNEMONIC_COUNT;
}

bool il_is_mnemonic(const il_parser *parser, const char *word)
{
    /* Most registers are a letter and a number, and need no look-up. */
    return il_is_letter(word[0]) && (!il_is_digit(word[1]) || il_is_letter(word[2])) &&
           longest_match(parser, word) < MNEMONIC_COUNT;
}

static uint32_t read_longest_match(il_parser *parser)
{
    if (!il_is_letter(il_peek(parser)))
        il_fail_expected(parser, "an instruction");
    uint32_t number = longest_match(parser, parser->cursor.next);
    if (number < MNEMONIC_COUNT) {
        parser->cursor.next += strlen(spelling_of(number));
        return number;
    }
    /* AMD's disassembler spells it so. */
    if (il_accept_word(parser, "round_zero"))
        return IL_OP_ROUND_Z;
    fail_unknown(parser);
}

static void require_generation(il_parser *parser, il_generation oldest)
{
    if (parser->generation < oldest)
        il_fail(parser, parser->statement,
                "'%s' needs an %s GPU or a later one, but the target is of the %s generation: "
                "compile for a later target (CALVK_TARGET sets the one that devices report)",
                parser->mnemonic, il_generation_name(oldest),
                il_generation_name(parser->generation));
}

il_mnemonic il_read_mnemonic(il_parser *parser)
{
    parser->statement = il_here(parser);
    uint32_t number = read_longest_match(parser);
    parser->mnemonic = spelling_of(number);
    if (number >= FIRST_REFUSED)
        il_fail(parser, parser->statement, "'%s' is not supported, because %s", parser->mnemonic,
                il_refusal_reasons[il_refused[number - FIRST_REFUSED].refusal]);
    if (number < FIRST_PSEUDO) {
        require_generation(parser, il_opcodes[number].generation);
        return (il_mnemonic){.is_instruction = true, .opcode = (il_opcode)number};
    }
    if (number < FIRST_KEYWORD) {
        const il_pseudo *pseudo = &il_pseudos[number - FIRST_PSEUDO];
        require_generation(parser, pseudo->generation);
        return (il_mnemonic){.is_instruction = true, .pseudo = pseudo};
    }
    il_keyword keyword = (il_keyword)(number - FIRST_KEYWORD);
    require_generation(parser, il_keywords[keyword].generation);
    return (il_mnemonic){.keyword = keyword};
}
