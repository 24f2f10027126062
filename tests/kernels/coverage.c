/* Fails if the kernel tests leave out an instruction, a declaration, a format or a target. Only
 * kernels that are launched, in cases that expect values, count. */
#include "base/error.h"
#include "base/file.h"
#include "tool/test/case.h"

#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum {
    MAX_FILE_BYTES = 1 << 20
};

static const char *const keywords[] = {
#define KEYWORD(id, mnemonic, ...) mnemonic,
#include "translate/il/keywords.def"
};

static struct {
    bool opcodes[IL_OP_COUNT];
    bool keywords[COUNT_OF(keywords)];
    bool inputs[FORMAT_COUNT], outputs[FORMAT_COUNT];
    bool targets[TEST_TARGET_COUNT];
} seen;

static void note_kernel(const test_case *test, uint32_t kernel)
{
    il_program *program = test_parse_kernel(test, kernel);
    if (!program) {
        fail_msg("%s:%u: %s", test->path, test->line, error_text());
        return;
    }
    seen.targets[test->target] = true;
    for (uint32_t i = 0; i < program->instructions.count; i++)
        seen.opcodes[program->instructions.items[i].opcode] = true;
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        seen.keywords[i] |= strstr(test->kernels.items[kernel], keywords[i]) != NULL;
    for (uint32_t i = 0; i < program->bindings.count; i++) {
        const il_binding *binding = &program->bindings.items[i];
        const test_resource *resource = test_find_resource(test, binding->name);
        if (resource && binding->kind == IL_BINDING_INPUT && binding->formatted)
            seen.inputs[resource->format] |= resource->data.count > 0;
        if (resource && binding->kind == IL_BINDING_OUTPUT)
            seen.outputs[resource->format] |= resource->expected.count > 0;
    }
    il_free(program);
}

static void note_case(const test_case *test)
{
    bool expects_values = false;
    for (uint32_t i = 0; i < test->resources.count; i++)
        expects_values |= test->resources.items[i].expected.count > 0;
    for (uint32_t i = 0; expects_values && i < test->launches.count; i++)
        note_kernel(test, test->launches.items[i].kernel);
}

static int read_files(void **state)
{
    (void)state;
    static const char *const paths[] = {TEST_FILES};
    arena memory = {0};
    test_case_list cases = {0};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        size_t size;
        char *text = file_read(paths[i], MAX_FILE_BYTES, &size);
        if (!text || !test_parse(&memory, paths[i], text, &cases))
            fail_msg("%s", error_text());
        free(text);
    }
    for (uint32_t i = 0; i < cases.count; i++)
        note_case(&cases.items[i]);
    arena_free(&memory);
    return 0;
}

static unsigned count_missing(bool found, const char *kind, const char *name)
{
    if (!found)
        print_error("tests/kernels has no test of the %s %s\n", kind, name);
    return !found;
}

static void every_statement_has_a_test(void **state)
{
    (void)state;
    unsigned missing = 0;
    for (size_t i = 0; i < IL_OP_COUNT; i++)
        missing += count_missing(seen.opcodes[i], "instruction", il_opcodes[i].mnemonic);
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        missing += count_missing(seen.keywords[i], "statement", keywords[i]);
    assert_int_equal(missing, 0);
}

static void every_format_and_target_has_a_test(void **state)
{
    (void)state;
    unsigned missing = 0;
    for (size_t i = 0; i < FORMAT_COUNT; i++) {
        missing += count_missing(seen.inputs[i], "input format", formats[i].name);
        missing += count_missing(seen.outputs[i], "output format", formats[i].name);
    }
    for (size_t i = 0; i < TEST_TARGET_COUNT; i++)
        missing += count_missing(seen.targets[i], "target", test_target_names[i]);
    assert_int_equal(missing, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_statement_has_a_test),
        cmocka_unit_test(every_format_and_target_has_a_test),
    };
    return cmocka_run_group_tests(tests, read_files, NULL);
}
