/* The names of registers. */
#include "translate/il/parser.h"

typedef struct register_name {
    il_location location;
    const char *text;
    int length;        /* with the number */
    int prefix_length; /* without */
    bool numbered;
    uint32_t number;
} register_name;

/* These take no number, or 0. */
static const struct {
    const char *name;
    il_file file;
} single_registers[] = {
    {"g", IL_FILE_GLOBAL},
    {"mem", IL_FILE_MASK},
    {"icb", IL_FILE_IMMEDIATE},
    {"vwincoord", IL_FILE_POSITION},
    {"vobjindex", IL_FILE_OBJECT_INDEX},
    {"vtidingrp", IL_FILE_THREAD_IN_GROUP},
    {"vthreadgrpid", IL_FILE_GROUP},
    {"vabstid", IL_FILE_THREAD},
    {"vtidingrpflat", IL_FILE_THREAD_IN_GROUP_FLAT},
    {"vtid", IL_FILE_THREAD_IN_GROUP_FLAT},
    {"vthreadgrpidflat", IL_FILE_GROUP_FLAT},
    {"vtgroupid", IL_FILE_GROUP_FLAT},
    {"vabstidflat", IL_FILE_THREAD_FLAT},
    {"vatid", IL_FILE_THREAD_FLAT},
    {"tmr", IL_FILE_TIMER},
};

static register_name read_name(il_parser *parser)
{
    register_name name = {.location = il_here(parser), .text = parser->cursor.next};
    while (il_is_letter(*parser->cursor.next))
        parser->cursor.next++;
    name.prefix_length = (int)(parser->cursor.next - name.text);
    if (!name.prefix_length)
        il_fail_expected(parser, "a register");
    name.numbered = il_is_digit(*parser->cursor.next);
    if (name.numbered)
        name.number = il_read_number(parser, "a register's number", 0, UINT32_MAX);
    name.length = (int)MIN(parser->cursor.next - name.text, 32);
    return name;
}

static bool has_prefix(const register_name *name, const char *prefix)
{
    return name->text[0] == prefix[0] && strlen(prefix) == (size_t)name->prefix_length &&
           !memcmp(name->text, prefix, (size_t)name->prefix_length);
}

bool il_accept_numbered(il_parser *parser, const char *prefix, uint32_t *number)
{
    size_t length = strlen(prefix);
    il_peek(parser);
    if (strncmp(parser->cursor.next, prefix, length) != 0 ||
        !il_is_digit(parser->cursor.next[length]))
        return false;
    *number = read_name(parser).number;
    return true;
}

static _Noreturn void fail_name(il_parser *parser, const register_name *name, const char *problem)
{
    il_fail(parser, name->location, "'%.*s' %s", name->length, name->text, problem);
}

static _Noreturn void fail_undeclared(il_parser *parser, const register_name *name,
                                      const char *declaration, const char *operands)
{
    il_fail(parser, name->location, "'%.*s' is not declared: add '%s %.*s%s' before it",
            name->length, name->text, declaration, name->length, name->text, operands);
}

static uint32_t find_declared(il_parser *parser, const register_name *name, il_space space,
                              uint32_t scope, const char *declaration, const char *operands)
{
    uint32_t value;
    if (!il_find_name(parser, space, scope, name->number, &value))
        fail_undeclared(parser, name, declaration, operands);
    return value;
}

/* Reads as zeros. il_check_undeclared refuses it if that could matter. */
static il_operand undeclared_literal(il_parser *parser, const register_name *name)
{
    il_program *program = parser->program;
    il_warn(parser, name->location, "'%.*s' is not declared, but no result depends on it",
            name->length, name->text);
    il_set_name(parser, SPACE_UNDECLARED, 0, program->literals.count, parser->undeclared.count);
    LIST_APPEND(&parser->scratch, parser->undeclared,
                (il_undeclared){name->location, name->number});
    LIST_APPEND(&program->memory, program->literals, (il_vector){{0}});
    return il_whole_register(IL_FILE_LITERAL, program->literals.count - 1);
}

static il_operand literal(il_parser *parser, const register_name *name, il_space space,
                          const char *declaration)
{
    uint32_t scope = space == SPACE_LITERAL ? il_current_scope(parser) : 0;
    uint32_t index;
    if (il_find_name(parser, space, scope, name->number, &index))
        return il_whole_register(IL_FILE_LITERAL, index);
    if (space == SPACE_LITERAL)
        return undeclared_literal(parser, name);
    const char *operands = space == SPACE_BOOLEAN_CONSTANT ? ", value" : ", x, y, z, w";
    fail_undeclared(parser, name, declaration, operands);
}

static il_operand macro_argument(il_parser *parser, const register_name *name, bool output)
{
    const il_body *body = &parser->bodies.items[il_current_scope(parser)];
    if (!body->macro)
        fail_name(parser, name, "exists only in a macro");
    if (name->number >= (output ? body->outputs : body->inputs))
        fail_name(parser, name, "is beyond the arguments that the macro's mdef declares");
    return il_whole_register(IL_FILE_TEMP,
                             body->first_argument + (output ? body->inputs : 0) + name->number);
}

static il_operand output(il_parser *parser, const register_name *name)
{
    if (parser->program->compute)
        fail_name(parser, name,
                  "does not exist in a compute kernel: write results to g[] or a UAV, "
                  "or make this an il_ps kernel");
    if (name->number >= IL_MAX_OUTPUTS)
        fail_name(parser, name, "does not exist: the outputs are o0 to o7");
    return il_whole_register(IL_FILE_OUTPUT, il_bind(parser, IL_BINDING_OUTPUT, name->number));
}

static il_operand shared(il_parser *parser, const register_name *name)
{
    if (name->number >= parser->program->shared_register_count)
        fail_name(parser, name, "is not declared: 'dcl_shared_temp srN' gives sr0 to sr(N-1)");
    return il_whole_register(IL_FILE_SHARED, name->number);
}

static void require_pixel(il_parser *parser, const register_name *name)
{
    if (parser->program->compute)
        fail_name(parser, name,
                  "exists only in a pixel kernel: use vAbsTid or vAbsTidFlat, "
                  "or make this an il_ps kernel");
}

static il_operand interpolant(il_parser *parser, const register_name *name)
{
    require_pixel(parser, name);
    uint32_t file = find_declared(parser, name, SPACE_INTERPOLANT, 0,
                                  "dcl_input_position_interp(linear_noperspective)", ".xy__");
    return il_whole_register((il_file)file, file == IL_FILE_INTERPOLANT ? name->number : 0);
}

static il_operand numbered_register(il_parser *parser, const register_name *name)
{
    if (has_prefix(name, "r"))
        return il_temp(parser, il_current_scope(parser), name->number);
    if (has_prefix(name, "l"))
        return literal(parser, name, SPACE_LITERAL, "dcl_literal");
    if (has_prefix(name, "cb"))
        return il_whole_register(
            IL_FILE_CONSTANT,
            find_declared(parser, name, SPACE_BINDING, IL_BINDING_CONSTANT, "dcl_cb", "[size]"));
    if (has_prefix(name, "x"))
        return il_whole_register(IL_FILE_ARRAY, find_declared(parser, name, SPACE_ARRAY, 0,
                                                              "dcl_indexed_temp_array", "[size]"));
    if (has_prefix(name, "o"))
        return output(parser, name);
    if (has_prefix(name, "v"))
        return interpolant(parser, name);
    if (has_prefix(name, "sr"))
        return shared(parser, name);
    if (has_prefix(name, "in") || has_prefix(name, "out"))
        return macro_argument(parser, name, has_prefix(name, "out"));
    if (has_prefix(name, "c"))
        return literal(parser, name, SPACE_FLOAT_CONSTANT, "def");
    if (has_prefix(name, "i"))
        return literal(parser, name, SPACE_INTEGER_CONSTANT, "def");
    if (has_prefix(name, "b"))
        return literal(parser, name, SPACE_BOOLEAN_CONSTANT, "defb");
    return (il_operand){0};
}

static il_operand single_register(il_parser *parser, const register_name *name, il_file file)
{
    if (file == IL_FILE_GLOBAL)
        return il_whole_register(file, il_bind(parser, IL_BINDING_GLOBAL, 0));
    if (file == IL_FILE_IMMEDIATE && !parser->program->immediates.count)
        fail_name(parser, name, "is not declared: add 'dcl_cb icb[size]' and its words");
    if (file == IL_FILE_POSITION || file == IL_FILE_OBJECT_INDEX)
        require_pixel(parser, name);
    if (file >= IL_FILE_THREAD_IN_GROUP && file <= IL_FILE_THREAD_FLAT && !parser->program->compute)
        fail_name(parser, name,
                  "exists only in a compute kernel: use the position in vWinCoord0, "
                  "or make this an il_cs kernel");
    return il_whole_register(file, 0);
}

il_operand il_read_register(il_parser *parser)
{
    register_name name = read_name(parser);
    if (name.numbered) {
        il_operand operand = numbered_register(parser, &name);
        if (operand.file != IL_FILE_NONE)
            return operand;
    }
    for (size_t i = 0; i < COUNT_OF(single_registers); i++)
        if (!name.number && has_prefix(&name, single_registers[i].name))
            return single_register(parser, &name, single_registers[i].file);

    if (has_prefix(&name, "a") || has_prefix(&name, "al"))
        fail_name(parser, &name, "is for graphics: index with an integer in an r# register");
    fail_name(parser, &name, "is not a register");
}
