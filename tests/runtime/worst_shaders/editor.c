#define SPV_ENABLE_UTILITY_CODE
#include "editor.h"

#include <stdio.h>
#include <stdlib.h>

/* The header defines it inline, and leaves it to one file to hold the code. */
// NOLINTNEXTLINE(readability-redundant-declaration)
extern void SpvHasResultAndType(SpvOp opcode, bool *has_result, bool *has_type);

enum {
    HEADER_WORDS = 5,
    BOUND_WORD = 3,
};

static void append(editor *self, word_list *list, const uint32_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        LIST_APPEND(self->memory, *list, words[i]);
}

/* `ids` is the result, after its type if it has one. */
static void append_instruction(editor *self, word_list *list, SpvOp opcode, const uint32_t *ids,
                               size_t id_count, const uint32_t *operands, size_t count)
{
    append(self, list, WORDS((uint32_t)(1 + id_count + count) << SpvWordCountShift | opcode));
    append(self, list, ids, id_count);
    append(self, list, operands, count);
}

editor editor_open(arena *memory, const uint32_t *words, size_t count)
{
    editor self = {.memory = memory,
                   .first = words + HEADER_WORDS,
                   .end = words + count,
                   .definitions = ARENA_NEW(memory, const uint32_t *, words[BOUND_WORD]),
                   .next_id = words[BOUND_WORD]};
    FOR_EACH_INSTRUCTION(at, &self)
    {
        bool has_result, has_type;
        SpvHasResultAndType(opcode_of(at), &has_result, &has_type);
        if (has_result)
            self.definitions[at[1 + has_type]] = at;
        if (opcode_of(at) == SpvOpExtInstImport && !strcmp((const char *)&at[2], "GLSL.std.450"))
            self.glsl = at[1];
        if (opcode_of(at) == SpvOpEntryPoint)
            self.entry = at[2];
    }
    self.bool_type = declare_type(&self, SpvOpTypeBool, NULL, 0);
    self.word_type = declare_type(&self, SpvOpTypeInt, WORDS(32, 0));
    return self;
}

word_list editor_close(editor *self)
{
    word_list module = {0};
    append(self, &module, self->first - HEADER_WORDS, HEADER_WORDS);
    module.items[BOUND_WORD] = self->next_id;
    for (const uint32_t *at = self->first; opcode_of(at) != SpvOpFunction; at += length_of(at)) {
        if (opcode_of(at) >= SpvOpTypeVoid && opcode_of(at) <= SpvOpTypeForwardPointer) {
            append(self, &module, self->decorations.items, self->decorations.count);
            self->decorations.count = 0;
        }
        append(self, &module, at, length_of(at));
    }
    append(self, &module, self->declarations.items, self->declarations.count);
    append(self, &module, self->code.items, self->code.count);
    return module;
}

spirv_id type_of(const editor *self, spirv_id value)
{
    return self->definitions[value][1];
}

uint32_t width_of(const editor *self, spirv_id type)
{
    if (type == self->word_type)
        return 32;
    const uint32_t *definition = self->definitions[type];
    if (opcode_of(definition) != SpvOpTypeInt && opcode_of(definition) != SpvOpTypeFloat) {
        fputs("TEST_SHADERS: only scalar arithmetic can be rewritten\n", stderr);
        abort();
    }
    return definition[2];
}

bool has_mode(const editor *self, SpvExecutionMode mode, uint32_t width)
{
    for (const uint32_t *at = self->first; opcode_of(at) != SpvOpFunction; at += length_of(at)) {
        if (opcode_of(at) == SpvOpExecutionMode && at[2] == mode && at[3] == width)
            return true;
    }
    return false;
}

static spirv_id find_type(const uint32_t *at, const uint32_t *end, SpvOp opcode,
                          const uint32_t *operands, size_t count)
{
    for (; at < end && opcode_of(at) != SpvOpFunction; at += length_of(at)) {
        if (opcode_of(at) == opcode && length_of(at) == 2 + count &&
            (!count || !memcmp(&at[2], operands, count * sizeof *operands)))
            return at[1];
    }
    return 0;
}

spirv_id declare_type(editor *self, SpvOp opcode, const uint32_t *operands, size_t count)
{
    const word_list *added = &self->declarations;
    spirv_id type = find_type(self->first, self->end, opcode, operands, count);
    if (!type && added->count)
        type = find_type(added->items, added->items + added->count, opcode, operands, count);
    if (type)
        return type;
    append_instruction(self, &self->declarations, opcode, WORDS(self->next_id), operands, count);
    return self->next_id++;
}

spirv_id declare_constant(editor *self, spirv_id type, uint64_t bits)
{
    const uint32_t words[] = {(uint32_t)bits, (uint32_t)(bits >> 32)};
    append_instruction(self, &self->declarations, SpvOpConstant, WORDS(type, self->next_id), words,
                       width_of(self, type) == 64 ? 2 : 1);
    return self->next_id++;
}

spirv_id declare_real(editor *self, spirv_id type, double value)
{
    return declare_constant(
        self, type, width_of(self, type) == 64 ? double_bits(value) : float_bits((float)value));
}

void add_statement(editor *self, SpvOp opcode, const uint32_t *operands, size_t count)
{
    append_instruction(self, &self->code, opcode, NULL, 0, operands, count);
}

void add_copy_of(editor *self, const uint32_t *instruction)
{
    append(self, &self->code, instruction, length_of(instruction));
}

spirv_id add_value(editor *self, SpvOp opcode, spirv_id type, const uint32_t *operands,
                   size_t count)
{
    append_instruction(self, &self->code, opcode, WORDS(type, self->next_id), operands, count);
    return self->next_id++;
}

spirv_id add_exact(editor *self, SpvOp opcode, spirv_id type, const uint32_t *operands,
                   size_t count)
{
    append_instruction(self, &self->decorations, SpvOpDecorate, NULL, 0,
                       WORDS(self->next_id, SpvDecorationNoContraction));
    return add_value(self, opcode, type, operands, count);
}
