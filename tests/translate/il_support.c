#include "il_support.h"

#include <stdio.h>
#include <stdlib.h>

void text_add(text *buffer, const char *format, ...)
{
    char piece[4096];
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(piece, sizeof piece, format, arguments);
    va_end(arguments);
    assert_true(size < sizeof piece);
    if (buffer->size + size >= buffer->capacity) {
        buffer->capacity = 2 * (buffer->size + size) + 1;
        char *grown = realloc(buffer->bytes, buffer->capacity);
        if (!grown)
            abort();
        buffer->bytes = grown;
    }
    memcpy(buffer->bytes + buffer->size, piece, size + 1);
    buffer->size += size;
}

void text_free(text *buffer)
{
    free(buffer->bytes);
    *buffer = (text){0};
}

il_program *must_parse(const char *source)
{
    il_program *program = il_parse(source, strlen(source), IL_GENERATION_EVERGREEN);
    if (!program) {
        fail_msg("refused: %s", error_text());
        abort();
    }
    return program;
}

void must_refuse(const char *source, const char *location, const char *cause)
{
    if (il_parse(source, strlen(source), IL_GENERATION_EVERGREEN))
        fail_msg("accepted, instead of '%s':\n%.300s", cause, source);
    const char *message = error_text();
    const char *found = strstr(message, cause);
    if (strncmp(message, location, strlen(location)) != 0 || message[strlen(location)] != ':' ||
        !found || found > message + strcspn(message, "\n"))
        fail_msg("wanted %s and '%s', not: %s", location, cause, message);
}

static const char *file_name(uint8_t file)
{
    static const char *const names[] = {
        "none",   "temp",   "literal",       "constant",   "icb",         "array",  "global",
        "output", "shared", "mem",           "position",   "v",           "object", "in_group",
        "group",  "thread", "flat_in_group", "flat_group", "flat_thread", "timer",
    };
    return names[file];
}

static void add_if_set(text *buffer, const char *name, long long value)
{
    if (value)
        text_add(buffer, " %s=%lld", name, value);
}

static void describe_operand(text *buffer, const il_operand *operand)
{
    if (operand->file == IL_FILE_NONE)
        return;
    const il_index *index = &operand->index;
    text_add(buffer, " %s%u", file_name(operand->file), operand->number);
    if (index->file != IL_FILE_NONE)
        text_add(buffer, "[%s%u.%c%+d]", file_name(index->file), index->number,
                 "xyzw"[index->component], (int32_t)index -> offset);
    else if (index->offset)
        text_add(buffer, "[%u]", index->offset);
    text_add(buffer, ".");
    for (unsigned component = 0; component < IL_COMPONENTS; component++)
        text_add(buffer, "%c", "xyzw01_"[operand->select[component]]);
    add_if_set(buffer, "modifiers", operand->modifiers);
    add_if_set(buffer, "negate", operand->negate);
    add_if_set(buffer, "divisor", operand->divisor_component);
}

void describe_instruction(text *buffer, const il_instruction *instruction)
{
    text_add(buffer, "%s", il_opcodes[instruction->opcode].mnemonic);
    add_if_set(buffer, "flags", instruction->flags);
    add_if_set(buffer, "scale", instruction->scale);
    add_if_set(buffer, "relation", instruction->relation);
    add_if_set(buffer, "zero", instruction->zero_rule);
    add_if_set(buffer, "component", instruction->component);
    add_if_set(buffer, "u", instruction->offset[0]);
    add_if_set(buffer, "v", instruction->offset[1]);
    add_if_set(buffer, "value", instruction->value);
    add_if_set(buffer, "target", instruction->target);
    add_if_set(buffer, "sampler", instruction->sampler);
    add_if_set(buffer, "addressing", instruction->addressing);
    add_if_set(buffer, "stride", instruction->stride);
    if (instruction->size != 4)
        text_add(buffer, " size=%u", instruction->size);
    describe_operand(buffer, &instruction->destination);
    for (unsigned i = 0; i < IL_MAX_SOURCES; i++)
        describe_operand(buffer, &instruction->sources[i]);
}

const il_binding *binding_named(const il_program *program, const char *name)
{
    for (uint32_t i = 0; i < program->bindings.count; i++)
        if (!strcmp(program->bindings.items[i].name, name))
            return &program->bindings.items[i];
    fail_msg("there is no binding %s", name);
    abort();
}
