/* Expands what has no instruction of its own: pseudo-instructions, and rare suffixes. An expansion
 * has registers and literals of its own, and the location of the statement that it stands for. */
#include "translate/il/parser.h"

#include <stdio.h>

enum {
    RESULT = 0,
    FIRST_SOURCE = 8,
};

void il_append_move(il_parser *parser, il_operand destination, il_operand source)
{
    il_instruction move = il_new_instruction(parser, IL_OP_MOV);
    move.destination = destination;
    move.sources[0] = source;
    il_append(parser, &move);
}

static il_operand own_temp(il_parser *parser, uint32_t number)
{
    return il_temp(parser, IL_EXPANSION_SCOPE, number);
}

/* The instruction that applies a source's modifiers as its type wants them, and nothing else. */
static il_opcode move_of(il_type type)
{
    return type == IL_TYPE_DOUBLE ? IL_OP_DMOV : type == IL_TYPE_INTEGER ? IL_OP_IOR : IL_OP_MOV;
}

static void read_body(il_parser *parser, const char *body)
{
    il_cursor outer = parser->cursor;
    il_location statement = parser->statement;
    const char *mnemonic = parser->mnemonic;
    parser->expanding = true;
    parser->cursor = (il_cursor){body, body, 1};
    while (il_skip_blank_lines(parser)) {
        il_mnemonic inner = il_read_mnemonic(parser);
        parser->statement = statement;
        if (inner.is_instruction)
            il_read_instruction(parser, inner.opcode);
        else
            il_read_literal(parser, inner.keyword);
    }
    parser->expanding = false;
    parser->cursor = outer;
    parser->mnemonic = mnemonic;
}

/* Only the operands, the scale and _sat of `original` count. */
static void expand(il_parser *parser, const il_instruction *original, const char *signature,
                   const char *body)
{
    for (unsigned i = 0; signature[2 + i]; i++) {
        il_instruction move = il_new_instruction(parser, move_of((il_type)signature[2 + i]));
        move.destination = own_temp(parser, FIRST_SOURCE + i);
        for (unsigned source = 0; source < il_source_count(move.opcode); source++)
            move.sources[source] = original->sources[i];
        il_append(parser, &move);
    }
    read_body(parser, body);
    il_instruction move =
        il_new_instruction(parser, signature[0] == IL_TYPE_DOUBLE ? IL_OP_DMOV : IL_OP_MOV);
    move.flags = original->flags & IL_FLAG_SATURATE;
    move.scale = original->scale;
    move.destination = original->destination;
    move.sources[0] = own_temp(parser, RESULT);
    il_append(parser, &move);
}

static uint32_t read_matrix(il_parser *parser)
{
    uint32_t first;
    il_accept_commas(parser);
    il_location location = il_here(parser);
    if (!il_accept_numbered(parser, "r", &first) || first > UINT32_MAX - IL_COMPONENTS ||
        *parser->cursor.next == '.' || *parser->cursor.next == '_')
        il_fail(parser, location,
                "each operand of 'transpose' is the first of four r#, with no mask, swizzle or "
                "modifier");
    return first;
}

static void read_transpose(il_parser *parser)
{
    uint32_t scope = il_current_scope(parser);
    uint32_t destination = read_matrix(parser);
    uint32_t source = read_matrix(parser);
    for (unsigned row = 0; row < IL_COMPONENTS; row++)
        il_append_move(parser, own_temp(parser, row), il_temp(parser, scope, source + row));
    for (unsigned row = 0; row < IL_COMPONENTS; row++) {
        il_operand target = il_temp(parser, scope, destination + row);
        for (unsigned column = 0; column < IL_COMPONENTS; column++)
            il_append_move(parser, il_into_component(target, column),
                           il_from_component(own_temp(parser, column), row));
    }
}

void il_read_pseudo(il_parser *parser, const il_pseudo *pseudo)
{
    il_enter_code(parser);
    if (!pseudo->body) {
        read_transpose(parser);
        return;
    }
    il_suffixes suffixes;
    il_read_suffixes(parser, IL_SUFFIXES_NONE, (il_type)pseudo->signature[0], &suffixes);
    il_instruction operands = {.scale = (int8_t)suffixes.values[SUFFIX_SCALE]};
    il_read_operands(parser, pseudo->signature, &operands);
    il_finish_operands(parser, pseudo->signature);
    expand(parser, &operands, pseudo->signature, pseudo->body);
}

void il_expand_zero_rule(il_parser *parser, const il_instruction *instruction, il_zero_rule rule)
{
    il_opcode opcode = instruction->opcode;
    bool zero = rule == IL_ZERO_GIVES_ZERO;
    char body[256];
    if (opcode == IL_OP_DDIV) {
        snprintf(body, sizeof body,
                 "dcl_literal l0, %s\n"
                 "dlt r1, r8, r8.0\n"
                 "dmovc r1, r1, l0.zw, l0.xy\n"
                 "deq r2, r9, r9.0\n"
                 "ddiv r0, r8, r9\n"
                 "dmovc r0, r2, r1, r0\n",
                 zero ? "0, 0, 0, 0" : "-1, 0x7fefffff, -1, 0xffefffff");
    } else {
        const char *largest = opcode == IL_OP_LOG_VEC ? "0xff7fffff" : "0x7f7fffff";
        snprintf(body, sizeof body,
                 "dcl_literal l0, %s, 0, 0, 0\n"
                 "eq r1, r8, r8.0\n"
                 "%s r0, r8\n"
                 "cmov_logical r0, r1, l0.x, r0\n",
                 zero ? "0" : largest, il_opcodes[opcode].mnemonic);
    }
    expand(parser, instruction, il_opcodes[opcode].signature, body);
}

/* BFI_INT takes its mask where BYTE_ALIGN_INT takes a, and where the BFE instructions take c. */
void il_expand_bfi(il_parser *parser, const il_instruction *instruction, unsigned components)
{
    bool reverses = instruction->opcode != IL_OP_BYTEALIGN;
    if (!(il_result_components(&instruction->destination) & ~components)) {
        il_instruction select = *instruction;
        select.opcode = IL_OP_BFI;
        select.sources[0] = instruction->sources[reverses ? 2 : 0];
        select.sources[2] = instruction->sources[reverses ? 0 : 2];
        il_append(parser, &select);
        return;
    }
    char mask[IL_COMPONENTS + 1] = "";
    for (unsigned i = 0; i < IL_COMPONENTS; i++)
        mask[i] = (char)(components >> i & 1 ? "xyzw"[i] : '_');
    char body[96];
    snprintf(body, sizeof body, "%s r0, r8, r9, r10\nbfi r0.%s, %s\n",
             il_opcodes[instruction->opcode].mnemonic, mask,
             reverses ? "r10, r9, r8" : "r8, r9, r10");
    expand(parser, instruction, il_opcodes[instruction->opcode].signature, body);
}
