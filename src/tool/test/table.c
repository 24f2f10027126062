#include "tool/test/table.h"

#include "tool/test/case.h"

#include <stdarg.h>

enum {
    ELEMENT_BYTES = 16
};

/* Reads 4, 8 or 16 bytes of values, and repeats them to fill a register. */
static bool scan_register(test_scanner *scanner, test_span *span)
{
    if (!test_scan_values(scanner, 4, span))
        return false;
    uint64_t bytes = test_span_bytes(span);
    if (ELEMENT_BYTES % bytes)
        return test_scan_fail(scanner, "a register takes 1, 2 or 4 words, not %u",
                              (unsigned)bytes / 4);
    uint32_t count = span->values.count;
    for (uint32_t i = 0; i < count * (ELEMENT_BYTES / bytes - 1); i++)
        LIST_APPEND(scanner->memory, span->values, span->values.items[i]);
    return true;
}

static bool scan_source(test_scanner *scanner, uint32_t *components)
{
    test_span span = {0};
    if (!scan_register(scanner, &span))
        return false;
    for (uint32_t i = 0; i < span.values.count; i++) {
        const test_value *value = &span.values.items[i];
        if (value->alternative || value->match == TEST_MATCH_ANY)
            return test_scan_fail(scanner, "a source takes neither '|' nor '_'");
        *components++ = (uint32_t)value->bits;
        if (value->size == 8)
            *components++ = (uint32_t)(value->bits >> 32);
    }
    return true;
}

static bool scan_row(test_scanner scanner, test_tolerance tolerance, test_table *table)
{
    test_table_row row = {.result = {.tolerance = tolerance, .line = scanner.line}};
    row.result.label = scanner.at;
    unsigned count = 0;
    do {
        if (count == IL_MAX_SOURCES)
            return test_scan_fail(&scanner, "a row has at most %d sources", IL_MAX_SOURCES);
        if (!scan_source(&scanner, row.sources[count++]))
            return false;
    } while (test_scan_symbol(&scanner, ","));
    if (table->rows.count && count != table->source_count)
        return test_scan_fail(&scanner, "this row has %u sources, and the one before has %u", count,
                              table->source_count);
    if (!test_scan_symbol(&scanner, "->"))
        return test_scan_expected(&scanner, "'->'");
    if (!scan_register(&scanner, &row.result))
        return false;
    table->source_count = count;
    LIST_APPEND(scanner.memory, table->rows, row);
    return test_scan_at_end(&scanner) || test_scan_expected(&scanner, "the end of the row");
}

bool test_scan_table(test_scanner *scanner, test_tolerance tolerance, test_table *table)
{
    while (!test_scan_at_end(scanner)) {
        test_scanner line = *scanner;
        line.at = test_scan_line(scanner);
        if (!table->rows.count && !strstr(line.at, "->"))
            LIST_APPEND(scanner->memory, table->code, line.at);
        else if (!scan_row(line, tolerance, table))
            return false;
    }
    return (table->code.count && table->rows.count) ||
           test_scan_fail(scanner, "a table needs IL, then rows such as '1.0, 2.0 -> 3.0'");
}

/* Each row has a thread that reads its sources from memory, and one that has them as literals.
 * Thread n finds source s at g[n + (s + 1) * threads], and leaves its result at g[n]. All rows
 * share these few accesses, since drivers compile them slowly. */
typedef struct table_builder {
    arena *memory;
    LIST(char) text;
    test_resource buffer;
    uint32_t threads, next_thread;
} table_builder;

static void add_line(table_builder *builder, const char *line)
{
    for (; *line; line++)
        LIST_APPEND(builder->memory, builder->text, *line);
    LIST_APPEND(builder->memory, builder->text, '\n');
}

#define ADD_LINE(builder, ...) add_line(builder, arena_format((builder)->memory, __VA_ARGS__))

static void add_data(table_builder *builder, uint32_t element, const uint32_t *components)
{
    test_resource *buffer = &builder->buffer;
    test_add_words(builder->memory, buffer, components, IL_COMPONENTS);
    buffer->data.items[buffer->data.count - 1].offset = (uint64_t)element * ELEMENT_BYTES;
}

/* Gives the row to the next thread. */
static void expect_row(table_builder *builder, const test_table *table, uint32_t row,
                       const char *how)
{
    /* Many results are zero, which must not pass when nothing is stored. */
    static const uint32_t unwritten[IL_COMPONENTS] = {0xcdcdcdcd, 0xcdcdcdcd, 0xcdcdcdcd,
                                                      0xcdcdcdcd};
    uint32_t thread = builder->next_thread++;
    add_data(builder, thread, unwritten);
    test_span result = table->rows.items[row].result;
    result.offset = (uint64_t)thread * ELEMENT_BYTES;
    result.label = arena_format(builder->memory, "%s, from %s: %s",
                                table->code.items[table->code.count - 1], how, result.label);
    LIST_APPEND(builder->memory, builder->buffer.expected, result);
}

/* Runs the table's code. The threads from the next one on keep its result, until a later table's
 * replaces it. */
static void add_code(table_builder *builder, const test_table *table)
{
    add_line(builder, "mov r0, r0.0000");
    for (uint32_t i = 0; i < table->code.count; i++)
        add_line(builder, table->code.items[i]);
    ADD_LINE(builder, "dcl_literal l1000, %u, 0, 0, 0", builder->next_thread);
    add_line(builder, "uge r1005.x, vAbsTidFlat.x, l1000.x");
    add_line(builder, "cmov_logical r1000, r1005.x, r0, r1000");
}

static void add_rows_from_memory(table_builder *builder, const test_table *table)
{
    for (unsigned source = 1; source <= table->source_count; source++)
        ADD_LINE(builder, "mov r%u, r100%u", source, source);
    add_code(builder, table);
    for (uint32_t row = 0; row < table->rows.count; row++) {
        for (unsigned source = 0; source < table->source_count; source++)
            add_data(builder, builder->next_thread + (source + 1) * builder->threads,
                     table->rows.items[row].sources[source]);
        expect_row(builder, table, row, "memory");
    }
}

static void add_rows_from_literals(table_builder *builder, const test_table *table)
{
    for (uint32_t row = 0; row < table->rows.count; row++) {
        for (unsigned source = 0; source < table->source_count; source++) {
            const uint32_t *components = table->rows.items[row].sources[source];
            ADD_LINE(builder, "dcl_literal l1000, 0x%x, 0x%x, 0x%x, 0x%x", components[0],
                     components[1], components[2], components[3]);
            ADD_LINE(builder, "mov r%u, l1000", source + 1);
        }
        add_code(builder, table);
        expect_row(builder, table, row, "literals");
    }
}

void test_build_tables(arena *memory, const test_table *tables, uint32_t count, test_case *test)
{
    table_builder builder = {
        .memory = memory,
        .buffer = {.format = TEST_WORDS_FORMAT, .global = true},
    };
    for (uint32_t i = 0; i < count; i++)
        builder.threads += tables[i].rows.count * (tables[i].literals ? 2 : 1);
    builder.threads = (uint32_t)round_up(builder.threads, IL_WAVEFRONT_SIZE);
    builder.buffer.width = (IL_MAX_SOURCES + 1) * builder.threads;

    ADD_LINE(&builder, "il_cs_2_0\ndcl_num_thread_per_group %d", IL_WAVEFRONT_SIZE);
    for (unsigned source = 1; source <= IL_MAX_SOURCES; source++)
        ADD_LINE(&builder, "mov r100%u, g[vAbsTidFlat.x + %u]", source, source * builder.threads);
    for (uint32_t i = 0; i < count; i++) {
        add_rows_from_memory(&builder, &tables[i]);
        if (tables[i].literals)
            add_rows_from_literals(&builder, &tables[i]);
    }
    add_line(&builder, "mov g[vAbsTidFlat.x], r1000\nend");

    LIST_APPEND(memory, test->kernels,
                test_copy_text(memory, builder.text.items, builder.text.count));
    LIST_APPEND(memory, builder.buffer.names, "g[]");
    LIST_APPEND(memory, test->resources, builder.buffer);
    LIST_APPEND(memory, test->launches,
                (test_launch){
                    .compute = true,
                    .group_size = {IL_WAVEFRONT_SIZE, 1, 1},
                    .group_count = {builder.threads / IL_WAVEFRONT_SIZE, 1, 1},
                });
}
