/* Each limit admits its own value and refuses the next. */
#include "il_support.h"

#include <stdlib.h>

/* Writes a kernel of a given size, without its `end`. */
typedef void kernel_writer(text *source, int size);

static void check_limit(kernel_writer *write, int limit, const char *location, const char *cause)
{
    for (int size = limit; size <= limit + 1; size++) {
        text source = {0};
        text_add(&source, "il_cs\n");
        write(&source, size);
        text_add(&source, "end\n");
        if (size == limit)
            il_free(must_parse(source.bytes));
        else
            must_refuse(source.bytes, location, cause);
        text_free(&source);
    }
}

static void repeat(text *source, const char *line, int count)
{
    for (int i = 0; i < count; i++)
        text_add(source, "%s\n", line);
}

static void write_blocks(text *source, int depth)
{
    repeat(source, "ifnz r0", depth);
    repeat(source, "endif", depth);
}

static void write_blocks_around_a_call(text *source, int depth)
{
    text_add(source, "whileloop\ncall 1\nendloop\nendmain\nfunc 1\n");
    write_blocks(source, depth - 2);
}

static void nesting(void **state)
{
    (void)state;
    check_limit(write_blocks, IL_MAX_NESTING, "202:1", "nested more than 200");
    check_limit(write_blocks_around_a_call, IL_MAX_NESTING, "3:1", "nested 201 deep");
}

static void write_calls(text *source, int depth, int calls)
{
    for (int function = 1; function <= depth; function++) {
        for (int i = 0; i < calls; i++)
            text_add(source, "call %d\n", function);
        text_add(source, "func %d\n", function);
    }
}

static void write_chain(text *source, int depth)
{
    write_calls(source, depth, 1);
}

static void write_doubling_tree(text *source, int depth)
{
    write_calls(source, depth, 2);
}

static void call_trees(void **state)
{
    (void)state;
    check_limit(write_chain, IL_MAX_CALL_DEPTH, "2:1", "calls are nested 33 deep");
    /* A tree n deep makes 2^(n+1) - 2 calls. */
    check_limit(write_doubling_tree, 17, "3:1", "passes 500000 instructions");

    text source = {0};
    text_add(&source, "il_cs\n");
    write_calls(&source, IL_MAX_CALL_DEPTH, 16);
    text_add(&source, "end\n");
    must_refuse(source.bytes, "2:1", "passes 500000 instructions");
    text_free(&source);
}

static void long_cycle(void **state)
{
    (void)state;
    text source = {0};
    text_add(&source, "il_cs\n");
    write_chain(&source, 100000);
    text_add(&source, "call 1\nend\n");
    il_program *program = must_parse(source.bytes);
    assert_true(program->recurses);
    assert_int_equal(program->functions.items[100000].cycle, program->functions.items[1].cycle);
    il_free(program);
    text_free(&source);
}

static void write_instructions(text *source, int count)
{
    repeat(source, "nop", count);
}

static void write_registers(text *source, int count)
{
    for (int i = 0; i < count; i++)
        text_add(source, "mov r%u, r0\n", (unsigned)i * 4096);
}

static void write_bindings(text *source, int count)
{
    for (int i = 0; i < count; i++)
        text_add(source, "dcl_raw_uav_id(%d)\n", i);
}

static void counts(void **state)
{
    (void)state;
    check_limit(write_instructions, IL_MAX_INLINED_INSTRUCTIONS, "500002:1", "more than 500000");
    check_limit(write_registers, IL_MAX_TEMPS, "262146:1", "different registers");
    check_limit(write_bindings, IL_MAX_BINDINGS, "258:1", "more than 256");
}

static void source_size(void **state)
{
    (void)state;
    static const char kernel[] = "il_ps\nend";
    char *source = test_malloc(IL_MAX_SOURCE_BYTES + 1);
    memset(source, ' ', IL_MAX_SOURCE_BYTES + 1);
    memcpy(source, kernel, sizeof kernel - 1);
    il_program *program = il_parse(source, IL_MAX_SOURCE_BYTES, IL_GENERATION_R600);
    assert_non_null(program);
    il_free(program);
    assert_null(il_parse(source, IL_MAX_SOURCE_BYTES + 1, IL_GENERATION_R600));
    assert_non_null(strstr(error_text(), "limit of 32 MiB"));
    test_free(source);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nesting), cmocka_unit_test(call_trees),  cmocka_unit_test(long_cycle),
        cmocka_unit_test(counts),  cmocka_unit_test(source_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
