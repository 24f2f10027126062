/* Errors and warnings: "line:column: cause", then the source line and a caret. */
#include "base/error.h"
#include "translate/il/parser.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    CAUSE_SIZE = 600,
    EXCERPT_WIDTH = 120,
    MESSAGE_SIZE = CAUSE_SIZE + 2 * EXCERPT_WIDTH + 64,
    LONGEST_QUOTE = 48,
};

/* Copies the part of the line around the column as plain ASCII. Returns the caret's place in it. */
static size_t copy_excerpt(const il_parser *parser, il_location location,
                           char excerpt[EXCERPT_WIDTH + 1])
{
    const char *line = parser->text;
    for (uint32_t number = 1; number < location.line; number++)
        line = strchr(line, '\n') + 1;

    size_t caret = location.column - 1;
    size_t skipped = caret < EXCERPT_WIDTH ? 0 : caret - EXCERPT_WIDTH / 2;
    size_t length = MIN(strcspn(line + skipped, "\n"), EXCERPT_WIDTH);
    const char *source = parser->source + (line - parser->text) + skipped;
    for (size_t i = 0; i < length; i++) {
        excerpt[i] = source[i];
        if (source[i] == '\t' || source[i] == '\r')
            excerpt[i] = ' ';
        else if (source[i] < ' ' || source[i] > '~')
            excerpt[i] = '?';
    }
    while (length && excerpt[length - 1] == ' ')
        length--;
    excerpt[length] = '\0';
    return caret - skipped;
}

PRINTF_LIKE(4, 0)
static void describe(const il_parser *parser, il_location location, char message[MESSAGE_SIZE],
                     const char *format, va_list arguments)
{
    char cause[CAUSE_SIZE];
    char excerpt[EXCERPT_WIDTH + 1];
    vsnprintf(cause, sizeof cause, format, arguments);
    size_t caret = copy_excerpt(parser, location, excerpt);
    int length =
        snprintf(message, MESSAGE_SIZE, "%u:%u: %s", location.line, location.column, cause);
    if (excerpt[0])
        snprintf(message + length, MESSAGE_SIZE - (size_t)length, "\n    %s\n    %*s^", excerpt,
                 (int)caret, "");
}

void il_fail(il_parser *parser, il_location location, const char *format, ...)
{
    char message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    describe(parser, location, message, format, arguments);
    va_end(arguments);
    error_set("%s", message);
    longjmp(parser->jump, IL_JUMP_REFUSED);
}

void il_fail_expected(il_parser *parser, const char *wanted)
{
    il_location location = il_here(parser);
    if (il_at_line_end(parser))
        il_fail(parser, location, "expected %s, but the line ends", wanted);
    unsigned char byte = (unsigned char)parser->source[parser->cursor.next - parser->text];
    if (byte < ' ' || byte > '~')
        il_fail(parser, location, "expected %s, not the byte 0x%02x: outside comments, IL is ASCII",
                wanted, byte);
    il_fail(parser, location, "expected %s, not '%.*s'", wanted,
            il_quoted_length(parser->cursor.next), parser->cursor.next);
}

void il_warn(il_parser *parser, il_location location, const char *format, ...)
{
    il_program *program = parser->program;
    if (program->warnings.count == IL_MAX_WARNINGS)
        return;
    char *message = ARENA_NEW(&program->memory, char, MESSAGE_SIZE);
    va_list arguments;
    va_start(arguments, format);
    describe(parser, location, message, format, arguments);
    va_end(arguments);
    LIST_APPEND(&program->memory, program->warnings, message);
}

int il_quoted_length(const char *start)
{
    int length = 0;
    while (length < LONGEST_QUOTE && il_is_word_character(start[length]))
        length++;
    return MAX(length, 1);
}
