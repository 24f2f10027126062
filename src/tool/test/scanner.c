#include "tool/test/scanner.h"

#include "base/error.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>

#define BLANKS " \t\r\n"

char *test_copy_text(arena *memory, const char *text, size_t size)
{
    return memcpy(ARENA_NEW(memory, char, size + 1), text, size);
}

bool test_scan_fail(const test_scanner *scanner, const char *format, ...)
{
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return error_set("%s:%u: %s", scanner->path, scanner->line, cause);
}

bool test_scan_at_end(test_scanner *scanner)
{
    const char *at = scanner->at;
    uint32_t line = scanner->line;
    while (*at == '#' || isspace((unsigned char)*at)) {
        line += *at == '\n';
        at += *at == '#' ? strcspn(at, "\n") : 1;
    }
    scanner->at = at;
    if (*at) /* so that a complaint about the end names the last line with words */
        scanner->line = line;
    return !*at;
}

bool test_scan_expected(test_scanner *scanner, const char *what)
{
    if (test_scan_at_end(scanner))
        return test_scan_fail(scanner, "expected %s", what);
    int length = (int)MIN(strcspn(scanner->at, BLANKS), 40);
    return test_scan_fail(scanner, "expected %s, found '%.*s'", what, length, scanner->at);
}

bool test_scan_symbol(test_scanner *scanner, const char *symbol)
{
    if (test_scan_at_end(scanner) || strncmp(scanner->at, symbol, strlen(symbol)) != 0)
        return false;
    scanner->at += strlen(symbol);
    return true;
}

static size_t name_length(test_scanner *scanner)
{
    return test_scan_at_end(scanner) ? 0 : strcspn(scanner->at, BLANKS ",#");
}

bool test_scan_keyword(test_scanner *scanner, const char *keyword)
{
    return name_length(scanner) == strlen(keyword) && test_scan_symbol(scanner, keyword);
}

const char *test_scan_name(test_scanner *scanner, const char *what)
{
    size_t length = name_length(scanner);
    if (!length) {
        test_scan_expected(scanner, what);
        return NULL;
    }
    scanner->at += length;
    return test_copy_text(scanner->memory, scanner->at - length, length);
}

bool test_scan_count(test_scanner *scanner, const char *what, uint32_t *count)
{
    if (test_scan_at_end(scanner) || !isdigit((unsigned char)*scanner->at))
        return test_scan_expected(scanner, what);
    char *end;
    unsigned long long value = strtoull(scanner->at, &end, 10);
    if (value > UINT32_MAX)
        return test_scan_expected(scanner, "a number that fits 32 bits");
    *count = (uint32_t)value;
    scanner->at = end;
    return true;
}

bool test_scan_choice(test_scanner *scanner, const char *what, const char *const *choices,
                      unsigned count, unsigned *choice)
{
    for (*choice = 0; *choice < count; ++*choice) {
        if (test_scan_keyword(scanner, choices[*choice]))
            return true;
    }
    test_scan_expected(scanner, what);
    for (unsigned i = 0; i < count; i++)
        error_set("%s%s%s", error_text(), i ? ", " : "; choose from ", choices[i]);
    return false;
}

const char *test_scan_line(test_scanner *scanner)
{
    const char *start = scanner->at + strspn(scanner->at, " \t");
    size_t length = strcspn(start, "\n");
    scanner->at = start + length;
    while (length && isspace((unsigned char)start[length - 1]))
        length--;
    return test_copy_text(scanner->memory, start, length);
}
