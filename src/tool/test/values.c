/* Values and the patterns that repeat them. */
#include "tool/test/scanner.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>

enum {
    MAX_VALUES = 1 << 22,
    MAX_GROUP_DEPTH = 16,
    MAX_NUMBER_LENGTH = 64,
};

static size_t number_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || (text[length] == '+') ||
           (text[length] == '-' && text[length + 1] != '>') ||
           (text[length] == '.' && text[length + 1] != '.'))
        length++;
    return length;
}

static uint64_t float_of_size(double value, unsigned size)
{
    return size == 8 ? double_bits(value) : float_bits((float)value);
}

static uint64_t mask_of_size(unsigned size)
{
    return UINT64_MAX >> (64 - 8 * size);
}

static bool convert_integer(const char *text, int base, test_value *value)
{
    bool negative = *text == '-';
    char *end;
    errno = 0;
    uint64_t magnitude = strtoull(text + negative, &end, base);
    uint64_t mask = mask_of_size(value->size);
    value->bits = (negative ? 0 - magnitude : magnitude) & mask;
    return isdigit((unsigned char)text[negative]) && !*end && !errno &&
           magnitude <= (negative ? mask / 2 + 1 : mask);
}

static bool convert_number(const char *text, test_value *value)
{
    if (!strcmp(text, "nan")) {
        value->match = TEST_MATCH_NAN;
        value->bits = value->size == 8   ? 0x7ff8000000000000
                      : value->size == 4 ? 0x7fc00000
                                         : 0x7e00;
        return value->size > 1;
    }
    const char *digits = text + (*text == '-');
    bool hexadecimal = !strncmp(digits, "0x", 2);
    if (!strpbrk(digits, hexadecimal ? "p" : ".ei"))
        return convert_integer(text, hexadecimal ? 16 : 10, value);

    char *end;
    double real = value->size == 8 ? strtod(text, &end) : strtof(text, &end);
    value->match = TEST_MATCH_NEAR;
    value->bits = float_of_size(real, value->size);
    return !*end && value->size >= 4 && (isfinite(real) || !strcmp(digits, "inf"));
}

static bool scan_value(test_scanner *scanner, unsigned size, test_value *value)
{
    *value = (test_value){.size = (uint8_t)size};
    if (test_scan_symbol(scanner, "_")) {
        value->match = TEST_MATCH_ANY;
        return true;
    }
    bool strict = test_scan_symbol(scanner, "=");
    size_t length = number_length(scanner->at);
    if (!length || length >= MAX_NUMBER_LENGTH)
        return test_scan_expected(scanner, "a value");
    char text[MAX_NUMBER_LENGTH] = {0};
    memcpy(text, scanner->at, length);
    if (text[length - 1] == 'L') {
        text[length - 1] = '\0';
        value->size = 8;
    }
    if (!convert_number(text, value))
        return test_scan_fail(scanner, "'%.*s' is not a value of %u bits", (int)length, scanner->at,
                              8U * value->size);
    if (strict && value->match == TEST_MATCH_NEAR)
        value->match = TEST_MATCH_BITS;
    scanner->at += length;
    return true;
}

static bool check_room(test_scanner *scanner, const test_span *span, double more)
{
    return span->values.count + more <= MAX_VALUES ||
           test_scan_fail(scanner, "a list holds at most %d values", MAX_VALUES);
}

static bool at_minus(test_scanner *scanner)
{
    return !test_scan_at_end(scanner) && *scanner->at == '-';
}

/* Integers of 32 bits count as signed, and narrower ones as they were written. */
static double number_of(test_value value, bool minus)
{
    if (value.match == TEST_MATCH_NEAR)
        return float_from_bits((uint32_t)value.bits);
    return (int32_t)(minus && value.bits ? value.bits | ~mask_of_size(value.size) : value.bits);
}

static bool scan_range(test_scanner *scanner, test_value first, bool minus, test_span *span)
{
    bool last_minus = at_minus(scanner);
    test_value last;
    test_value stride = {.bits = 1, .size = first.size};
    if (!scan_value(scanner, first.size, &last) ||
        (test_scan_symbol(scanner, ":") && !scan_value(scanner, 4, &stride)))
        return false;
    bool real = first.match == TEST_MATCH_NEAR;
    if (first.match != last.match || first.match > TEST_MATCH_NEAR || last.size == 8 ||
        stride.size == 8 || stride.match > first.match)
        return test_scan_fail(scanner, "a range takes integers, or floats, of at most 32 bits");
    double start = number_of(first, minus);
    double step = number_of(stride, false);
    double steps = (number_of(last, last_minus) - start) / step;
    if (!(steps >= 0) || steps != floor(steps))
        return test_scan_fail(scanner, "the range's steps do not reach its end");
    if (!check_room(scanner, span, steps + 1))
        return false;
    for (uint32_t i = 0; i <= steps; i++) {
        double number = start + i * step;
        test_value value = first;
        value.bits =
            real ? float_of_size(number, 4) : (uint64_t)(int64_t)number & mask_of_size(first.size);
        LIST_APPEND(scanner->memory, span->values, value);
    }
    return true;
}

static bool scan_range_or_choices(test_scanner *scanner, unsigned size, test_span *span)
{
    bool minus = at_minus(scanner);
    test_value value;
    if (!scan_value(scanner, size, &value))
        return false;
    if (test_scan_symbol(scanner, ".."))
        return scan_range(scanner, value, minus, span);
    LIST_APPEND(scanner->memory, span->values, value);
    while (test_scan_symbol(scanner, "|")) {
        test_value other;
        if (!scan_value(scanner, size, &other))
            return false;
        if (other.size != value.size)
            return test_scan_fail(scanner, "alternatives differ in size");
        other.alternative = true;
        LIST_APPEND(scanner->memory, span->values, other);
    }
    return true;
}

/* After `*N`, repeats the values from `start` on. */
static bool scan_repetition(test_scanner *scanner, uint32_t start, test_span *span)
{
    uint32_t times = 1;
    if (test_scan_symbol(scanner, "*") && !test_scan_count(scanner, "a repeat count", &times))
        return false;
    if (!times)
        return test_scan_fail(scanner, "a repeat count is at least 1");
    uint32_t count = span->values.count - start;
    if (!check_room(scanner, span, (double)count * (times - 1)))
        return false;
    for (uint32_t i = 0; i < count * (times - 1); i++)
        LIST_APPEND(scanner->memory, span->values, span->values.items[start + i]);
    return true;
}

static bool at_list_end(test_scanner *scanner)
{
    return test_scan_at_end(scanner) || *scanner->at == ',' || !strncmp(scanner->at, "->", 2);
}

bool test_scan_values(test_scanner *scanner, unsigned size, test_span *span)
{
    uint32_t group_starts[MAX_GROUP_DEPTH];
    unsigned depth = 0;
    do {
        while (test_scan_symbol(scanner, "(")) {
            if (depth == MAX_GROUP_DEPTH)
                return test_scan_fail(scanner, "groups nest at most %d deep", MAX_GROUP_DEPTH);
            group_starts[depth++] = span->values.count;
        }
        uint32_t start = span->values.count;
        if (!scan_range_or_choices(scanner, size, span) || !scan_repetition(scanner, start, span))
            return false;
        while (depth && test_scan_symbol(scanner, ")")) {
            if (!scan_repetition(scanner, group_starts[--depth], span))
                return false;
        }
    } while (!at_list_end(scanner));
    return !depth || test_scan_expected(scanner, "')'");
}

bool test_scan_words(test_scanner *scanner, unsigned count, uint32_t *words)
{
    for (unsigned i = 0; i < count; i++) {
        test_value value;
        if (!scan_value(scanner, 4, &value))
            return false;
        if (value.size != 4 || value.match == TEST_MATCH_ANY)
            return test_scan_fail(scanner, "expected %u values of 32 bits", count);
        words[i] = (uint32_t)value.bits;
    }
    return true;
}
