/* Tables: a few lines of IL, and rows of sources with the result of each. All the tables of a
 * case become one kernel, so the driver compiles once. */
#pragma once

#include "tool/test/scanner.h"

typedef struct test_table_row {
    uint32_t sources[IL_MAX_SOURCES][IL_COMPONENTS];
    test_span result; /* 16 bytes */
} test_table_row;

typedef struct test_table {
    LIST(const char *) code;
    LIST(test_table_row) rows;
    unsigned source_count;
    bool literals; /* each row also runs with its sources as literals */
} test_table;

/* Reads the code and the rows that follow the word `table`. */
bool test_scan_table(test_scanner *scanner, test_tolerance tolerance, test_table *table);
/* Gives an empty case the kernel, resource and launch that run the tables. */
void test_build_tables(arena *memory, const test_table *tables, uint32_t count, test_case *test);
