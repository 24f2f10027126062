/* The two passes over the text. */
#include "base/error.h"
#include "translate/il/parser.h"

static void expect_line_end(il_parser *parser)
{
    if (!il_at_line_end(parser))
        il_fail_expected(parser, "the end of the line");
}

static void read_version(il_parser *parser)
{
    if (parser->started)
        il_fail(parser, parser->statement, "a kernel has only one il_ps or il_cs line");
    for (int part = 0; part < 2 && *parser->cursor.next == '_'; part++) {
        parser->cursor.next++;
        il_read_number(parser, "a version number", 0, UINT8_MAX);
    }
    parser->started = true;
}

static bool is_declaration(il_mnemonic mnemonic)
{
    return !mnemonic.is_instruction && mnemonic.keyword >= IL_KEYWORD_DCL_CB;
}

static bool is_keyword(il_mnemonic mnemonic, il_keyword keyword)
{
    return !mnemonic.is_instruction && mnemonic.keyword == keyword;
}

/* Only macros may stand before the version line. They may hold declarations, whose meaning
 * depends on the kind of kernel, so that is found first. */
static void find_version(il_parser *parser)
{
    bool in_macro = false;
    il_rewind(parser);
    while (il_skip_blank_lines(parser)) {
        il_mnemonic mnemonic = il_read_mnemonic(parser);
        if (is_keyword(mnemonic, IL_KEYWORD_IL_PS) || is_keyword(mnemonic, IL_KEYWORD_IL_CS)) {
            parser->program->compute = mnemonic.keyword == IL_KEYWORD_IL_CS;
            return;
        }
        if (!in_macro && !is_keyword(mnemonic, IL_KEYWORD_MDEF))
            il_fail(parser, parser->statement, "a kernel must start with il_ps_2_0 or il_cs_2_0");
        in_macro = !is_keyword(mnemonic, IL_KEYWORD_MEND);
        il_skip_line(parser);
    }
    il_fail(parser, il_here(parser), "the text holds no kernel: expected il_ps_2_0 or il_cs_2_0");
}

/* Spares the first pass a look-up for most lines. */
static bool may_declare(const char *statement)
{
    return !strncmp(statement, "dcl_", 4) || il_word_at(statement, "func") ||
           il_word_at(statement, "mdef");
}

static void read_declarations(il_parser *parser)
{
    il_rewind(parser);
    while (il_skip_blank_lines(parser) && !il_word_at(parser->cursor.next, "end")) {
        if (!may_declare(parser->cursor.next)) {
            il_skip_line(parser);
            continue;
        }
        il_mnemonic mnemonic = il_read_mnemonic(parser);
        if (is_declaration(mnemonic))
            il_read_declaration(parser, mnemonic.keyword);
        else if (is_keyword(mnemonic, IL_KEYWORD_MDEF))
            il_declare_macro(parser);
        else if (is_keyword(mnemonic, IL_KEYWORD_FUNC))
            il_add_body(parser, SPACE_FUNCTION,
                        il_read_number(parser, "a function's label", 0, UINT32_MAX), (il_body){0});
        else
            il_skip_line(parser);
        expect_line_end(parser);
    }
    il_finish_declarations(parser);
}

/* The first pass has read it. Only the words of an icb run on over further lines. */
static void skip_declaration(il_parser *parser, il_keyword keyword)
{
    if (keyword == IL_KEYWORD_DCL_IMMED_CB ||
        (keyword == IL_KEYWORD_DCL_CB && il_accept_word(parser, "icb")))
        il_move_to(parser, parser->immediates_end);
    else
        il_skip_line(parser);
}

static void require_outside_macro(il_parser *parser)
{
    uint32_t macro = il_current_scope(parser);
    if (macro)
        il_fail(parser, parser->statement,
                "the 'mdef' on line %u needs its 'mend' before this '%s'",
                parser->bodies.items[macro].location.line, parser->mnemonic);
}

static void read_boundary(il_parser *parser, il_keyword keyword)
{
    require_outside_macro(parser);
    bool in_function = parser->in_body && parser->function != 0;
    switch (keyword) {
    case IL_KEYWORD_MDEF: il_open_macro(parser); return;
    case IL_KEYWORD_FUNC: il_open_body(parser, il_read_label(parser)); break;
    case IL_KEYWORD_ENDFUNC:
        if (!in_function)
            il_fail(parser, parser->statement, "'endfunc' has no 'func' before it");
        il_close_body(parser);
        break;
    case IL_KEYWORD_ENDMAIN:
    case IL_KEYWORD_END: il_close_body(parser); break;
    default: read_version(parser); return;
    }
    parser->main_closed = true;
}

static void read_keyword(il_parser *parser, il_keyword keyword)
{
    switch (keyword) {
    case IL_KEYWORD_DCL_LITERAL:
    case IL_KEYWORD_DEF:
    case IL_KEYWORD_DEFB: il_read_literal(parser, keyword); break;
    case IL_KEYWORD_MCALL: il_read_macro_call(parser); break;
    case IL_KEYWORD_MEND:
        if (!il_current_scope(parser))
            il_fail(parser, parser->statement, "'mend' has no 'mdef' before it");
        il_close_body(parser);
        break;
    default: read_boundary(parser, keyword); break;
    }
}

static void check_after_end(il_parser *parser)
{
    while (il_skip_blank_lines(parser)) {
        if (!il_accept_word(parser, "end")) {
            il_warn(parser, il_here(parser), "the kernel has ended, so the rest is ignored");
            return;
        }
    }
}

static void read_code(il_parser *parser)
{
    il_rewind(parser);
    while (il_skip_blank_lines(parser)) {
        if (parser->cursor.next == parser->last_touching)
            il_warn(parser, il_here(parser),
                    "this statement touches the one before: is a newline missing?");
        il_mnemonic mnemonic = il_read_mnemonic(parser);
        if (mnemonic.pseudo)
            il_read_pseudo(parser, mnemonic.pseudo);
        else if (mnemonic.is_instruction)
            il_read_instruction(parser, mnemonic.opcode);
        else if (is_declaration(mnemonic))
            skip_declaration(parser, mnemonic.keyword);
        else
            read_keyword(parser, mnemonic.keyword);
        expect_line_end(parser);
        if (is_keyword(mnemonic, IL_KEYWORD_END)) {
            check_after_end(parser);
            return;
        }
    }
    il_fail(parser, parser->statement,
            "the text stops after this statement, with no 'end': is it cut short?");
}

static void start_program(il_parser *parser)
{
    arena memory = {.out_of_memory = &parser->jump};
    il_program *program = ARENA_NEW(&memory, il_program, 1);
    program->memory = memory;
    parser->program = program;
    LIST_APPEND(&program->memory, program->functions, (il_function){0});
    LIST_APPEND(&parser->scratch, parser->bodies, (il_body){0});
}

static bool parse(il_parser *parser)
{
    switch (setjmp(parser->jump)) {
    case 0: break;
    case IL_JUMP_REFUSED: return false;
    default: return error_set("out of memory while reading %zu bytes of IL", parser->source_size);
    }
    start_program(parser);
    il_index_mnemonics(parser);
    il_prepare_text(parser);
    find_version(parser);
    read_declarations(parser);
    read_code(parser);
    il_check_calls(parser);
    il_check_undeclared(parser);
    il_find_usage(parser);
    il_check_coordinates(parser);
    parser->program->memory.out_of_memory = NULL;
    return true;
}

il_program *il_parse(const char *text, size_t size, il_generation generation)
{
    if (size > IL_MAX_SOURCE_BYTES) {
        error_set("1:1: the IL text is longer than the limit of %d MiB", IL_MAX_SOURCE_BYTES >> 20);
        return NULL;
    }
    il_parser parser = {.source = text, .source_size = size, .generation = generation};
    parser.scratch.out_of_memory = &parser.jump;
    bool parsed = parse(&parser);
    arena_free(&parser.scratch);
    if (parsed)
        return parser.program;
    il_free(parser.program);
    return NULL;
}

void il_free(il_program *program)
{
    if (program)
        arena_free(&program->memory);
}
