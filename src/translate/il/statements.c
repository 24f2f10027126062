/* Finds where statements start within a line. AMD's compiler needed no newlines, and C strings and
 * macros that quote IL often lack them. */
#include "translate/il/parser.h"

enum {
    HEXADECIMAL_DIGITS = 8,
    LONGEST_CHAIN = 8, /* of statements with no operands, as in "endifendloopend" */
};

static const char *const without_operands[] = {
    "endif", "endloop", "endswitch", "endmain",  "endfunc", "else",    "whileloop",
    "break", "mend",    "nop",       "continue", "default", "ret_dyn", "ret",
};

/* The length of a mnemonic with no operands that starts the word, or 0. */
static size_t bare_length(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(without_operands); i++) {
        const char *name = without_operands[i];
        if (name[0] == word[0] && !strncmp(word, name, strlen(name)))
            return strlen(name);
    }
    return 0;
}

static bool starts_statement(const il_parser *parser, const char *word)
{
    for (unsigned i = 0; i < LONGEST_CHAIN && !il_is_mnemonic(parser, word); i++) {
        size_t length = bare_length(word);
        if (!length)
            return false;
        word += length;
    }
    return il_is_mnemonic(parser, word);
}

/* These two return the length of what a word starts with, if a statement could follow it at once.
 * They return 0 where that would be ambiguous, as in ".xacos" or "0x1dmul". */

static size_t mnemonic_length(const char *word)
{
    if (il_word_at(word, "il_ps") || il_word_at(word, "il_cs"))
        return strlen("il_ps") + strspn(word + strlen("il_ps"), "_0123456789");
    return bare_length(word);
}

static size_t operand_length(const il_parser *parser, const char *word)
{
    const char *end = word;
    if (word[0] == '0' && word[1] == 'x') {
        size_t digits = MIN(strspn(word + 2, "0123456789abcdef"), HEXADECIMAL_DIGITS);
        return digits == HEXADECIMAL_DIGITS || il_is_digit(word[1 + digits]) ? 2 + digits : 0;
    }
    if (il_is_digit(*word))
        return strspn(word, "0123456789.");
    while (il_is_letter(*end))
        end++;
    while (il_is_digit(*end))
        end++;
    if (*end != '.')
        return (size_t)(end - word);
    size_t length = 0, readings = 0;
    size_t longest = MIN(strspn(end + 1, "xyzwrgba01_"), IL_COMPONENTS);
    if (!il_is_letter(end[1 + longest]))
        return 0;
    for (const char *after = end + 2; after <= end + 1 + longest; after++) {
        bool is_modifier =
            after[-1] == '_' && (il_word_at(after, "abs") || il_word_at(after, "clamp"));
        if (!is_modifier && starts_statement(parser, after)) {
            length = (size_t)(after - word);
            readings++;
        }
    }
    return readings == 1 ? length : 0;
}

/* Where a statement starts in the word, if it touches the one before. */
static char *find_touching(const il_parser *parser, char *word, char before)
{
    if ((before == ']' || before == ')') && word[-1] == before && starts_statement(parser, word))
        return word;
    size_t length = before == '\n' ? mnemonic_length(word) : operand_length(parser, word);
    return length && il_is_letter(word[length]) && starts_statement(parser, word + length)
               ? word + length
               : NULL;
}

static bool is_in_word(char character)
{
    return il_is_word_character(character) || character == '.';
}

/* No operand is spelt as a mnemonic, so outside parentheses a mnemonic starts a statement. */
void il_separate_statements(il_parser *parser)
{
    char before = '\n'; /* the last character that is not a blank, or '\n' at a statement's start */
    bool in_parentheses = false;
    for (char *next = parser->text; *next;) {
        if (*next == ' ') {
            if (before != '\n' && before != ',' && !in_parentheses &&
                starts_statement(parser, next + 1)) {
                *next = IL_STATEMENT_BREAK;
                before = '\n';
            }
            next++;
        } else if (in_parentheses || !is_in_word(*next)) {
            before = *next++;
            in_parentheses = before == '(' || (in_parentheses && before != ')' && before != '\n');
        } else {
            char *touching = find_touching(parser, next, before);
            if (touching) {
                LIST_APPEND(&parser->scratch, parser->touching, touching);
                next = touching;
                before = '\n';
            }
            while (!touching && is_in_word(*next))
                before = *next++;
        }
    }
}
