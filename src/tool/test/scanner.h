/* Reads the words and values of one directive of a test file. */
#pragma once

#include "tool/test/kernel_test.h"

typedef struct test_scanner {
    arena *memory;
    const char *path;
    const char *at; /* ends with a NUL where the directive does */
    uint32_t line;
} test_scanner;

char *test_copy_text(arena *memory, const char *text, size_t size);

/* Sets the error, with path and line, and returns false. */
bool test_scan_fail(const test_scanner *scanner, const char *format, ...) PRINTF_LIKE(2, 3);
/* The same, saying what should have come next and what did. */
bool test_scan_expected(test_scanner *scanner, const char *what);

/* These skip blanks and comments first, and take nothing unless they return true. */
bool test_scan_at_end(test_scanner *scanner);
bool test_scan_symbol(test_scanner *scanner, const char *symbol);
bool test_scan_keyword(test_scanner *scanner, const char *keyword);

/* These set the error when they return false or NULL. */
const char *test_scan_name(test_scanner *scanner, const char *what);
bool test_scan_count(test_scanner *scanner, const char *what, uint32_t *count);
/* One of `count` keywords. */
bool test_scan_choice(test_scanner *scanner, const char *what, const char *const *choices,
                      unsigned count, unsigned *choice);
/* Appends values of `size` bytes, or of 8 where marked so, up to the end, a comma or an arrow. */
bool test_scan_values(test_scanner *scanner, unsigned size, test_span *span);
/* Exactly `count` plain 32-bit values. */
bool test_scan_words(test_scanner *scanner, unsigned count, uint32_t *words);

/* Takes the rest of this line, without the blanks around it. */
const char *test_scan_line(test_scanner *scanner);
