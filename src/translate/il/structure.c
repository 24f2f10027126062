/* Functions, and the blocks within them. */
#include "translate/il/parser.h"

enum {
    MAX_FUNCTIONS = 1 << 17
};

void il_add_body(il_parser *parser, il_space space, uint32_t label, il_body body)
{
    il_program *program = parser->program;
    uint32_t earlier;
    if (il_find_name(parser, space, 0, label, &earlier))
        il_fail(parser, parser->statement, "%s %u is already defined on line %u",
                body.macro ? "macro" : "function", label,
                parser->bodies.items[earlier].location.line);
    if (program->functions.count > MAX_FUNCTIONS)
        il_fail(parser, parser->statement, "the kernel has more than %d functions and macros",
                MAX_FUNCTIONS);
    body.location = parser->statement;
    il_set_name(parser, space, 0, label, program->functions.count);
    LIST_APPEND(&program->memory, program->functions,
                (il_function){.label = label, .macro = body.macro});
    LIST_APPEND(&parser->scratch, parser->bodies, body);
}

uint32_t il_read_label(il_parser *parser)
{
    il_location location = il_here(parser);
    uint32_t label = il_read_number(parser, "a function's label", 0, UINT32_MAX);
    uint32_t function;
    if (!il_find_name(parser, SPACE_FUNCTION, 0, label, &function))
        il_fail(parser, location, "there is no 'func %u' before the kernel's 'end'", label);
    return function;
}

static il_instruction *opener_at(const il_parser *parser, uint32_t depth)
{
    return &parser->program->instructions.items[parser->blocks[depth].opener];
}

static il_opcode closer_of(il_opcode opener)
{
    if (opener == IL_OP_WHILELOOP || opener == IL_OP_LOOP)
        return IL_OP_ENDLOOP;
    return opener == IL_OP_SWITCH ? IL_OP_ENDSWITCH : IL_OP_ENDIF;
}

static _Noreturn void fail_unclosed(il_parser *parser)
{
    const il_instruction *opener = opener_at(parser, parser->depth - 1);
    il_fail(parser, parser->statement, "the '%s' on line %u needs its '%s' before this '%s'",
            il_opcodes[opener->opcode].mnemonic, opener->line,
            il_opcodes[closer_of(opener->opcode)].mnemonic, parser->mnemonic);
}

void il_open_body(il_parser *parser, uint32_t function)
{
    il_close_body(parser);
    parser->program->functions.items[function].first = parser->program->instructions.count;
    parser->function = function;
    parser->in_body = true;
    parser->returned = false;
}

void il_close_body(il_parser *parser)
{
    if (!parser->in_body)
        return;
    if (parser->depth)
        fail_unclosed(parser);
    parser->program->functions.items[parser->function].end = parser->program->instructions.count;
    parser->main_closed |= parser->function == 0;
    parser->in_body = false;
}

void il_enter_code(il_parser *parser)
{
    if (parser->in_body)
        return;
    if (parser->main_closed)
        il_fail(parser, parser->statement,
                "'%s' is outside the main program and every function: start one with 'func'",
                parser->mnemonic);
    il_open_body(parser, 0);
}

static void open_block(il_parser *parser)
{
    if (parser->depth == IL_MAX_NESTING)
        il_fail(parser, parser->statement, "blocks are nested more than %d deep", IL_MAX_NESTING);
    parser->blocks[parser->depth++] = (il_block){.opener = parser->program->instructions.count};
}

/* Returns the innermost block's opener, which must be one that `closer` closes. */
static il_instruction *require_block(il_parser *parser, il_opcode closer, const char *opener_name)
{
    if (!parser->depth)
        il_fail(parser, parser->statement, "'%s' has no %s before it", parser->mnemonic,
                opener_name);
    il_instruction *opener = opener_at(parser, parser->depth - 1);
    if (closer_of(opener->opcode) != closer)
        fail_unclosed(parser);
    return opener;
}

static void close_block(il_parser *parser, il_opcode closer, const char *opener_name)
{
    require_block(parser, closer, opener_name)->target = parser->program->instructions.count;
    parser->depth--;
}

static void start_else(il_parser *parser)
{
    if (require_block(parser, IL_OP_ENDIF, "if")->opcode == IL_OP_ELSE)
        fail_unclosed(parser);
    close_block(parser, IL_OP_ENDIF, "if");
    open_block(parser);
}

static void add_case(il_parser *parser, const il_instruction *label)
{
    require_block(parser, IL_OP_ENDSWITCH, "switch");
    il_block *block = &parser->blocks[parser->depth - 1];
    if (label->opcode == IL_OP_DEFAULT) {
        if (block->has_default)
            il_fail(parser, parser->statement, "this switch already has a default");
        block->has_default = true;
        return;
    }
    uint32_t line;
    if (il_find_name(parser, SPACE_CASE, block->opener, label->value, &line))
        il_fail(parser, parser->statement, "this switch already has that case, on line %u", line);
    il_set_name(parser, SPACE_CASE, block->opener, label->value, label->line);
}

static void require_loop(il_parser *parser, bool or_switch)
{
    for (uint32_t depth = parser->depth; depth--;) {
        il_opcode closer = closer_of(opener_at(parser, depth)->opcode);
        if (closer == IL_OP_ENDLOOP || (or_switch && closer == IL_OP_ENDSWITCH))
            return;
    }
    il_fail(parser, parser->statement, "'%s' is outside every loop%s of its function",
            parser->mnemonic, or_switch ? " and switch" : "");
}

/* In the original, a return in an inlined macro would leave the macro's caller. */
static void check_return(il_parser *parser)
{
    const il_body *body = &parser->bodies.items[parser->function];
    if (body->macro && !body->outlined)
        il_fail(parser, parser->statement, "'%s' in a macro needs _outline on its mdef",
                parser->mnemonic);
}

static void track_flow(il_parser *parser, const il_instruction *instruction)
{
    if (il_opens_block(instruction->opcode))
        open_block(parser);
    switch (instruction->opcode) {
    case IL_OP_ELSE: start_else(parser); break;
    case IL_OP_ENDIF: close_block(parser, IL_OP_ENDIF, "if"); break;
    case IL_OP_ENDLOOP: close_block(parser, IL_OP_ENDLOOP, "loop"); break;
    case IL_OP_ENDSWITCH: close_block(parser, IL_OP_ENDSWITCH, "switch"); break;
    case IL_OP_CASE:
    case IL_OP_DEFAULT: add_case(parser, instruction); break;
    case IL_OP_BREAK:
    case IL_OP_BREAK_LOGICALZ:
    case IL_OP_BREAK_LOGICALNZ:
    case IL_OP_BREAKC: require_loop(parser, true); break;
    case IL_OP_CONTINUE:
    case IL_OP_CONTINUE_LOGICALZ:
    case IL_OP_CONTINUE_LOGICALNZ:
    case IL_OP_CONTINUEC: require_loop(parser, false); break;
    case IL_OP_RET:
    case IL_OP_RET_DYN:
    case IL_OP_RET_LOGICALZ:
    case IL_OP_RET_LOGICALNZ: check_return(parser); break;
    default: break;
    }
}

static void require_case_after_switch(il_parser *parser, il_opcode opcode)
{
    const il_program *program = parser->program;
    uint32_t count = program->instructions.count;
    if (count && program->instructions.items[count - 1].opcode == IL_OP_SWITCH &&
        opcode != IL_OP_CASE && opcode != IL_OP_DEFAULT && opcode != IL_OP_ENDSWITCH)
        il_fail(parser, parser->statement, "a switch must start with 'case' or 'default'");
}

static void store(il_parser *parser, const il_instruction *instruction)
{
    il_program *program = parser->program;
    if (program->instructions.count == IL_MAX_INLINED_INSTRUCTIONS)
        il_fail(parser, parser->statement, "the kernel has more than %d instructions",
                IL_MAX_INLINED_INSTRUCTIONS);
    LIST_APPEND(&program->memory, program->instructions, *instruction);
}

/* The ret that seemed to close the function did not, so it becomes an instruction. */
static void continue_after_return(il_parser *parser)
{
    il_warn(parser, parser->statement, "this never runs: the function has returned");
    il_instruction early_return = il_new_instruction(parser, IL_OP_RET_DYN);
    store(parser, &early_return);
    parser->returned = false;
}

void il_append(il_parser *parser, const il_instruction *instruction)
{
    if (instruction->opcode == IL_OP_RET && !parser->depth) {
        check_return(parser);
        parser->returned = true;
        return;
    }
    if (parser->returned)
        continue_after_return(parser);
    require_case_after_switch(parser, instruction->opcode);
    track_flow(parser, instruction);
    store(parser, instruction);
}
