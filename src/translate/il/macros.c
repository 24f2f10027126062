/* A macro becomes a function with temps of its own; a call moves the arguments in and out. */
#include "translate/il/parser.h"

static uint32_t read_macro_number(il_parser *parser)
{
    il_expect(parser, '(');
    uint32_t number = il_read_number(parser, "a macro's number", 0, UINT32_MAX);
    il_expect(parser, ')');
    return number;
}

void il_declare_macro(il_parser *parser)
{
    uint32_t number = read_macro_number(parser);
    il_suffixes suffixes;
    il_read_suffixes(parser, IL_SUFFIXES_MACRO, IL_TYPE_NONE, &suffixes);
    il_body body = {
        .macro = true,
        .outlined = suffixes.values[SUFFIX_OUTLINE],
        .inputs = suffixes.values[SUFFIX_IN],
        .outputs = suffixes.values[SUFFIX_OUT],
    };
    body.first_argument = il_new_temps(parser, body.inputs + body.outputs);
    il_add_body(parser, SPACE_MACRO, number, body);
}

static uint32_t read_macro(il_parser *parser)
{
    uint32_t number = read_macro_number(parser);
    uint32_t function;
    if (!il_find_name(parser, SPACE_MACRO, 0, number, &function))
        il_fail(parser, parser->statement, "there is no 'mdef(%u)' before the kernel's 'end'",
                number);
    return function;
}

void il_open_macro(il_parser *parser)
{
    il_open_body(parser, read_macro(parser));
    il_skip_line(parser);
}

static void read_arguments(il_parser *parser, bool outputs, uint32_t count, il_operand *arguments)
{
    il_accept_commas(parser);
    il_location location = il_here(parser);
    il_expect(parser, '(');
    uint32_t given = 0;
    for (; given < count && il_peek(parser) != ')'; given++) {
        arguments[given] = outputs ? il_read_destination(parser, IL_TYPE_BITS)
                                   : il_read_source(parser, IL_TYPE_BITS);
        il_accept_commas(parser);
    }
    if (given < count || il_is_letter(il_peek(parser)))
        il_fail(parser, location, "the macro takes %u %s%s", count, outputs ? "output" : "input",
                count == 1 ? "" : "s");
    il_expect(parser, ')');
}

void il_read_macro_call(il_parser *parser)
{
    il_enter_code(parser);
    il_instruction call = il_new_instruction(parser, IL_OP_CALL);
    call.target = read_macro(parser);
    const il_body body = parser->bodies.items[call.target];
    il_operand outputs[IL_MAX_MACRO_ARGUMENTS] = {0};
    il_operand inputs[IL_MAX_MACRO_ARGUMENTS] = {0};
    read_arguments(parser, true, body.outputs, outputs);
    read_arguments(parser, false, body.inputs, inputs);

    uint32_t temp = body.first_argument;
    for (uint32_t i = 0; i < body.inputs; i++)
        il_append_move(parser, il_whole_register(IL_FILE_TEMP, temp++), inputs[i]);
    il_append(parser, &call);
    for (uint32_t i = 0; i < body.outputs; i++)
        il_append_move(parser, outputs[i], il_whole_register(IL_FILE_TEMP, temp++));
}
