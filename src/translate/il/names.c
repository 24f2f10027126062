/* From the numbers in the text to the program's tables. */
#include "translate/il/parser.h"

#include <stdio.h>

/* A scope is the index of a function or an instruction, and so fits in 24 bits. */
static uint64_t key_of(il_space space, uint32_t scope, uint32_t number)
{
    return (uint64_t)space << 56 | (uint64_t)scope << 32 | number;
}

bool il_find_name(const il_parser *parser, il_space space, uint32_t scope, uint32_t number,
                  uint32_t *value)
{
    uint32_t found = hash_map_get(&parser->names, key_of(space, scope, number));
    *value = found - 1;
    return found != 0;
}

void il_set_name(il_parser *parser, il_space space, uint32_t scope, uint32_t number, uint32_t value)
{
    hash_map_set(&parser->names, &parser->scratch, key_of(space, scope, number), value + 1);
}

uint32_t il_current_scope(const il_parser *parser)
{
    if (parser->expanding)
        return IL_EXPANSION_SCOPE;
    return parser->in_body && parser->bodies.items[parser->function].macro ? parser->function : 0;
}

uint32_t il_new_temps(il_parser *parser, uint32_t count)
{
    uint32_t first = parser->program->temp_count;
    if (count > IL_MAX_TEMPS - first)
        il_fail(parser, parser->statement, "the kernel uses more than %d different registers",
                IL_MAX_TEMPS);
    parser->program->temp_count += count;
    for (uint32_t i = 0; i < count; i++)
        LIST_APPEND(&parser->program->memory, parser->program->temp_numbers, IL_UNNAMED_TEMP);
    return first;
}

il_operand il_temp(il_parser *parser, uint32_t scope, uint32_t number)
{
    uint32_t index;
    if (!il_find_name(parser, SPACE_TEMP, scope, number, &index)) {
        index = il_new_temps(parser, 1);
        parser->program->temp_numbers.items[index] = number;
        il_set_name(parser, SPACE_TEMP, scope, number, index);
    }
    return il_whole_register(IL_FILE_TEMP, index);
}

static void name_binding(il_binding *binding)
{
    static const char *const prefixes[] = {
        [IL_BINDING_INPUT] = "i", [IL_BINDING_OUTPUT] = "o",  [IL_BINDING_CONSTANT] = "cb",
        [IL_BINDING_UAV] = "uav", [IL_BINDING_SAMPLER] = "s", [IL_BINDING_SCRATCH] = "x",
    };
    if (binding->kind == IL_BINDING_GLOBAL)
        snprintf(binding->name, sizeof binding->name, "g[]");
    else
        snprintf(binding->name, sizeof binding->name, "%s%u%s", prefixes[binding->kind],
                 binding->number, binding->kind == IL_BINDING_SCRATCH ? "[]" : "");
}

uint32_t il_bind(il_parser *parser, il_binding_kind kind, uint32_t number)
{
    il_program *program = parser->program;
    uint32_t index;
    if (il_find_name(parser, SPACE_BINDING, kind, number, &index))
        return index;
    if (program->bindings.count == IL_MAX_BINDINGS)
        il_fail(parser, parser->statement,
                "the kernel has more than %d inputs, outputs, buffers, arrays and samplers",
                IL_MAX_BINDINGS);

    il_binding binding = {.kind = kind, .number = number};
    name_binding(&binding);
    index = program->bindings.count;
    LIST_APPEND(&program->memory, program->bindings, binding);
    il_set_name(parser, SPACE_BINDING, kind, number, index);
    return index;
}
