/* Every kernel test, written as one of AMD's images and read again, is the same program. */
#include "amd_writer.h"
#include "kernel_files.h"
#include "translate/il/parser.h"
#include "translate/image.h"

#include "il_support.h"

#include <stdlib.h>

enum {
    CYPRESS = 8
};

/* Lists a program in words that do not depend on how its tables are numbered. */
typedef struct listing {
    const il_program *program;
    uint32_t *temps, temp_count; /* in order of first use, from 1 */
    text lines;
} listing;

static unsigned failures;

static void list_words(listing *list, const char *title, const uint32_t *items, size_t count)
{
    text_add(&list->lines, " %s", title);
    for (size_t i = 0; i < count; i++)
        text_add(&list->lines, " %x", items[i]);
}

static uint32_t canonical_number(listing *list, il_file file, uint32_t number)
{
    switch (file) {
    case IL_FILE_TEMP:
        if (!list->temps[number])
            list->temps[number] = ++list->temp_count;
        return list->temps[number];
    case IL_FILE_LITERAL:
        list_words(list, "literal", list->program->literals.items[number].components,
                   IL_COMPONENTS);
        return 0;
    case IL_FILE_CONSTANT:
    case IL_FILE_GLOBAL:
    case IL_FILE_OUTPUT: return list->program->bindings.items[number].number;
    default: return number;
    }
}

static uint32_t list_binding(listing *list, uint32_t index)
{
    const il_binding *binding = &list->program->bindings.items[index];
    text_add(&list->lines, " %s 1d=%d stride=%u", binding->name, binding->one_dimensional,
             binding->stride);
    return 0;
}

static void list_instruction(listing *list, il_instruction instruction)
{
    const il_opcode_info *info = &il_opcodes[instruction.opcode];
    for (unsigned i = 0; i <= IL_MAX_SOURCES; i++) {
        il_operand *operand = i ? &instruction.sources[i - 1] : &instruction.destination;
        operand->number = canonical_number(list, operand->file, operand->number);
        operand->index.number = canonical_number(list, operand->index.file, operand->index.number);
    }
    if (il_uses_sampler(instruction.opcode))
        instruction.sampler = list_binding(list, instruction.sampler);
    if (info->family == IL_FAMILY_LDS || info->family == IL_FAMILY_GDS) {
        il_region region = list->program->regions.items[instruction.target];
        list_words(list, "region", (uint32_t[]){region.offset, region.size}, 2);
        instruction.target = 0;
    } else if (info->family == IL_FAMILY_TEXTURE || info->family == IL_FAMILY_UAV ||
               info->suffixes == IL_SUFFIXES_ID) {
        instruction.target = list_binding(list, instruction.target);
    } else if (!il_is_call(instruction.opcode)) {
        instruction.target = 0; /* the end of a block follows from the rest */
    }
    /* Some instructions have two names. */
    for (il_opcode other = 0; other < instruction.opcode; other++)
        if (il_opcodes[other].token == info->token &&
            !strcmp(il_opcodes[other].meaning, info->meaning))
            instruction.opcode = other;
    text_add(&list->lines, " ");
    describe_instruction(&list->lines, &instruction);
    text_add(&list->lines, "\n");
}

static text list_program(const il_program *program)
{
    listing list = {.program = program,
                    .temps = test_calloc(program->temp_count + 1, sizeof *list.temps)};
    const uint32_t sizes[] = {
        program->compute,           program->max_group_threads, program->shared_register_count,
        program->lds_thread_dwords, program->lds_bytes,         program->gds_bytes};
    list_words(&list, "sizes", sizes, COUNT_OF(sizes));
    list_words(&list, "group", program->group_size, 3);
    list_words(&list, "arrays", program->arrays.items, program->arrays.count);
    for (uint32_t i = 0; i < program->immediates.count; i++)
        list_words(&list, "icb", program->immediates.items[i].components, IL_COMPONENTS);
    for (uint32_t i = 0; i < program->functions.count; i++) {
        text_add(&list.lines, "\nfunction %u\n", i);
        for (uint32_t at = program->functions.items[i].first; at < program->functions.items[i].end;
             at++)
            list_instruction(&list, program->instructions.items[at]);
    }
    test_free(list.temps);
    return list.lines;
}

static bool same_program(const il_program *written, const il_program *read)
{
    text before = list_program(written), after = list_program(read);
    size_t line = 0, at = 0;
    for (; before.bytes[at] && before.bytes[at] == after.bytes[at]; at++)
        if (before.bytes[at] == '\n')
            line = at + 1;
    bool same =
        before.bytes[at] == after.bytes[at] ||
        error_set("%.*s\nbecame\n%.*s", (int)strcspn(before.bytes + line, "\n"),
                  before.bytes + line, (int)strcspn(after.bytes + line, "\n"), after.bytes + line);
    text_free(&before);
    text_free(&after);
    return same;
}

static void check_kernel(const test_kernel *kernel)
{
    words tokens = write_tokens(kernel->program), elf = write_elf(&tokens, 1);
    void *image = image_read(elf.items, 4 * elf.count);
    il_program *read = image ? image_load(image, CYPRESS, NULL) : NULL;
    if (!read || !same_program(kernel->program, read)) {
        print_error("%s:%u: '%s': %s\n", kernel->test->path, kernel->test->line, kernel->test->name,
                    error_text());
        failures++;
    }
    il_free(read);
    if (image)
        image_free(image);
    free(elf.items);
    free(tokens.items);
}

static void every_kernel_test_survives(void **state)
{
    (void)state;
    unsigned kernels = visit_test_kernels(check_kernel);
    print_message("%u kernels\n", kernels);
    assert_true(kernels > 0);
    assert_int_equal(failures, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_kernel_test_survives)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
