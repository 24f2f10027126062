/* The cursor over the text, and its words and numbers. */
#include "translate/il/parser.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    LONGEST_FLOAT = 400,
    LARGEST_EXPONENT = 9999,
    LOWER_CASE = 'a' - 'A',
};

/* Stands for a NUL byte, so that only the end of the text is one. */
static const char stray_byte = '\x7f';

static bool is_upper_case(char character)
{
    return character >= 'A' && character <= 'Z';
}

static char fold(char character, char following)
{
    if (is_upper_case(character))
        return (char)(character | LOWER_CASE);
    switch (character) {
    case '\r': return following == '\n' || following == '\r' ? ' ' : '\n';
    case '\t':
    case '\v':
    case '\f': return ' ';
    case '\0': return stray_byte;
    default: return character;
    }
}

static il_location locate(const char *text, const char *position)
{
    il_location location = {1, 1};
    for (; text < position; text++)
        location = *text == '\n' ? (il_location){location.line + 1, 1}
                                 : (il_location){location.line, location.column + 1};
    return location;
}

static void blank_comments(il_parser *parser, char *text)
{
    char *next = text;
    while (*(next += strcspn(next, ";/"))) {
        const char *end;
        if (next[0] == ';' || next[1] == '/') {
            end = next + strcspn(next, "\n");
        } else if (next[1] == '*') {
            end = next + 2;
            while (*end && (end[0] != '*' || end[1] != '/'))
                end++;
            if (!*end)
                il_fail(parser, locate(text, next), "this comment is never closed with */");
            end += 2;
        } else {
            end = ++next;
        }
        for (; next < end; next++)
            if (*next != '\n')
                *next = ' ';
    }
}

void il_prepare_text(il_parser *parser)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (parser->source_size >= 3 && !memcmp(parser->source, byte_order_mark, 3)) {
        parser->source += 3;
        parser->source_size -= 3;
        parser->source_start = 3;
    }

    const char *source = parser->source;
    size_t size = parser->source_size;
    char *text = ARENA_NEW(&parser->scratch, char, size + 1);
    for (size_t i = 0; i + 1 < size; i++)
        text[i] = fold(source[i], source[i + 1]);
    if (size)
        text[size - 1] = fold(source[size - 1], '\0');
    parser->text = text;

    if (size >= 2 && (!memcmp(source, "\xff\xfe", 2) || !memcmp(source, "\xfe\xff", 2)))
        il_fail(parser, (il_location){1, 1}, "the text is UTF-16: save it as ASCII or UTF-8");
    blank_comments(parser, text);
    il_separate_statements(parser);
}

void il_rewind(il_parser *parser)
{
    parser->cursor = (il_cursor){parser->text, parser->text, 1};
    for (uint32_t i = 0; i < parser->touching.count; i++)
        *parser->touching.items[i] &= (char)~LOWER_CASE;
}

bool il_skip_blank_lines(il_parser *parser)
{
    while (il_at_line_end(parser) && *parser->cursor.next && !is_upper_case(*parser->cursor.next))
        il_move_to(parser, parser->cursor.next + 1);
    if (is_upper_case(*parser->cursor.next)) {
        parser->text[parser->cursor.next - parser->text] |= LOWER_CASE;
        parser->last_touching = parser->cursor.next;
    }
    return *parser->cursor.next != '\0';
}

void il_skip_line(il_parser *parser)
{
    parser->cursor.next += strcspn(parser->cursor.next, "\n\vABCDEFGHIJKLMNOPQRSTUVWXYZ");
}

void il_move_to(il_parser *parser, const char *later)
{
    while (parser->cursor.next < later) {
        if (*parser->cursor.next++ == '\n') {
            parser->cursor.line_start = parser->cursor.next;
            parser->cursor.line++;
        }
    }
}

char il_peek(il_parser *parser)
{
    while (*parser->cursor.next == ' ')
        parser->cursor.next++;
    return *parser->cursor.next;
}

il_location il_here(il_parser *parser)
{
    il_peek(parser);
    return (il_location){parser->cursor.line,
                         (uint32_t)(parser->cursor.next - parser->cursor.line_start) + 1};
}

bool il_at_line_end(il_parser *parser)
{
    return il_peek(parser) == '\n' || *parser->cursor.next == IL_STATEMENT_BREAK ||
           is_upper_case(*parser->cursor.next) || *parser->cursor.next == '\0';
}

bool il_accept(il_parser *parser, char wanted)
{
    if (il_peek(parser) != wanted)
        return false;
    parser->cursor.next++;
    return true;
}

unsigned il_accept_commas(il_parser *parser)
{
    unsigned count = 0;
    for (; il_peek(parser) == ','; parser->cursor.next++) {
        if (++count == 2)
            il_warn(parser, il_here(parser), "this second comma is ignored");
    }
    return count;
}

void il_expect(il_parser *parser, char wanted)
{
    if (!il_accept(parser, wanted))
        il_fail_expected(parser, (const char[]){'\'', wanted, '\'', '\0'});
}

bool il_word_at(const char *text, const char *word)
{
    for (; *word; text++, word++)
        if (*text != *word)
            return false;
    return !il_is_letter(*text) && !il_is_digit(*text);
}

bool il_accept_word(il_parser *parser, const char *word)
{
    il_peek(parser);
    if (!il_word_at(parser->cursor.next, word))
        return false;
    parser->cursor.next += strlen(word);
    return true;
}

uint32_t il_read_choice(il_parser *parser, const char *choices)
{
    il_peek(parser);
    size_t length = (size_t)il_quoted_length(parser->cursor.next);
    const char *choice = choices;
    for (uint32_t position = 0; *choice; position++) {
        size_t choice_length = strcspn(choice, " ");
        if (choice_length == length && !strncmp(choice, parser->cursor.next, length)) {
            parser->cursor.next += length;
            return position;
        }
        choice += choice_length + (choice[choice_length] == ' ');
    }
    char wanted[200];
    snprintf(wanted, sizeof wanted, "one of (%s)", choices);
    il_fail_expected(parser, wanted);
}

static bool at_hexadecimal(const char *text)
{
    return text[0] == '0' && text[1] == 'x';
}

static unsigned digit_value(char character)
{
    if (il_is_digit(character))
        return (unsigned)(character - '0');
    return il_is_letter(character) ? (unsigned)(character - 'a') + 10 : UINT8_MAX;
}

/* The result stops growing once it has passed 32 bits. */
static uint64_t read_digits(il_parser *parser, const char *what)
{
    if (!il_is_digit(il_peek(parser)))
        il_fail_expected(parser, what);
    const char *next = parser->cursor.next;
    unsigned base = at_hexadecimal(next) && digit_value(next[2]) < 16 ? 16 : 10;
    if (base == 16)
        next += 2;
    uint64_t value = 0;
    for (; digit_value(*next) < base; next++)
        if (value <= UINT32_MAX)
            value = value * base + digit_value(*next);
    if (il_is_letter(*next))
        il_fail_expected(parser, what);
    parser->cursor.next = next;
    return value;
}

uint32_t il_read_number(il_parser *parser, const char *what, uint32_t least, uint32_t most)
{
    il_location location = il_here(parser);
    uint64_t value = read_digits(parser, what);
    if (value < least || value > most)
        il_fail(parser, location, "%s must be from %u to %u", what, least, most);
    return (uint32_t)value;
}

uint32_t il_read_integer(il_parser *parser)
{
    il_location location = il_here(parser);
    bool negative = il_accept(parser, '-');
    if (!negative)
        il_accept(parser, '+');
    uint64_t value = read_digits(parser, "a number");
    if (value > (negative ? (uint64_t)INT32_MAX + 1 : UINT32_MAX))
        il_fail(parser, location, "this integer does not fit in 32 bits");
    return (uint32_t)(negative ? 0 - value : value);
}

static long read_exponent(il_parser *parser)
{
    const char *digits = parser->cursor.next + 1;
    bool negative = *digits == '-';
    digits += negative || *digits == '+';
    if (!il_is_digit(*digits))
        il_fail_expected(parser, "an exponent");
    long exponent = 0;
    for (; il_is_digit(*digits); digits++)
        exponent = MIN(exponent * 10 + (*digits - '0'), LARGEST_EXPONENT);
    parser->cursor.next = digits;
    return negative ? -exponent : exponent;
}

/* strtof's decimal point depends on the host's locale, so it is given 125e-2 for 1.25. */
static float read_float(il_parser *parser)
{
    il_location location = il_here(parser);
    char spelling[LONGEST_FLOAT + 24];
    size_t length = 0;
    if (*parser->cursor.next == '-' || *parser->cursor.next == '+')
        spelling[length++] = *parser->cursor.next++;
    if (!il_is_digit(parser->cursor.next[*parser->cursor.next == '.']))
        il_fail_expected(parser, "a number");

    long exponent = 0;
    for (bool fraction = false;; parser->cursor.next++) {
        if (*parser->cursor.next == '.' && !fraction) {
            fraction = true;
            continue;
        }
        if (!il_is_digit(*parser->cursor.next))
            break;
        if (length == LONGEST_FLOAT)
            il_fail(parser, location, "this number has more than %d digits", LONGEST_FLOAT);
        spelling[length++] = *parser->cursor.next;
        exponent -= fraction;
    }
    if (*parser->cursor.next == 'e')
        exponent += read_exponent(parser);
    parser->cursor.next += *parser->cursor.next == 'f';
    if (il_is_word_character(*parser->cursor.next) || *parser->cursor.next == '.')
        il_fail_expected(parser, "the end of the number");

    snprintf(spelling + length, sizeof spelling - length, "e%ld", exponent);
    float value = strtof(spelling, NULL);
    if (isinf(value))
        il_fail(parser, location, "this number is too large for a float; infinity is 0x7f800000");
    return value;
}

uint32_t il_read_word(il_parser *parser, bool as_float)
{
    char first = il_peek(parser);
    const char *digits = parser->cursor.next + (first == '-' || first == '+');
    char after = digits[strspn(digits, "0123456789")];
    if (!at_hexadecimal(digits) && (as_float || after == '.' || after == 'e' || after == 'f'))
        return float_bits(read_float(parser));
    return il_read_integer(parser);
}
