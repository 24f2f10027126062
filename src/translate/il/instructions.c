/* One instruction: its suffixes and operands. */
#include "translate/il/parser.h"

static const struct {
    il_suffix suffix;
    uint16_t flag;
} flag_suffixes[] = {
    {SUFFIX_SATURATE, IL_FLAG_SATURATE},
    {SUFFIX_IEEE, IL_FLAG_IEEE},
    {SUFFIX_UINT, IL_FLAG_UINT},
    {SUFFIX_NRM4, IL_FLAG_NRM4},
    {SUFFIX_NORMALIZE, IL_FLAG_NORMALIZE},
    {SUFFIX_THREADS, IL_FLAG_THREADS},
    {SUFFIX_EXCHANGE, IL_FLAG_EXCHANGE},
    {SUFFIX_ABSOLUTE, IL_FLAG_ABSOLUTE},
    {SUFFIX_WIDE_FENCE, IL_FLAG_BEYOND_GROUP},
};

il_instruction il_new_instruction(const il_parser *parser, il_opcode opcode)
{
    return (il_instruction){
        .opcode = opcode,
        .line = parser->statement.line,
        .column = parser->statement.column,
        .size = 4,
    };
}

void il_require_compute(il_parser *parser, const char *what)
{
    if (!parser->program->compute)
        il_fail(parser, parser->statement,
                "%s needs the thread groups of a compute kernel: make this an il_cs kernel", what);
}

static void apply_suffixes(il_instruction *instruction, const il_suffixes *suffixes)
{
    const uint32_t *values = suffixes->values;
    for (size_t i = 0; i < COUNT_OF(flag_suffixes); i++)
        if (values[flag_suffixes[i].suffix])
            instruction->flags |= flag_suffixes[i].flag;
    instruction->scale = (int8_t)values[SUFFIX_SCALE];
    instruction->relation = (uint8_t)values[SUFFIX_RELOP];
    instruction->zero_rule = (uint8_t)values[SUFFIX_ZEROOP];
    instruction->component = (uint8_t)values[SUFFIX_COMPSELECT];
    instruction->offset[0] = (int8_t)values[SUFFIX_OFFSET];
    instruction->offset[1] = (int8_t)(values[SUFFIX_OFFSET] >> 8);
    instruction->value = values[SUFFIX_CMPVAL] | values[SUFFIX_LOFFSET];
}

static _Noreturn void fail_operand_count(il_parser *parser, const char *signature,
                                         const char *problem)
{
    size_t sources = strlen(signature + 2);
    il_fail(parser, il_here(parser), "too %s operands: '%s' takes %s%zu source%s", problem,
            parser->mnemonic, signature[0] == IL_TYPE_NONE ? "" : "a destination and ", sources,
            sources == 1 ? "" : "s");
}

/* The comma is optional: the specification's own examples omit it. */
static void start_operand(il_parser *parser, const char *signature)
{
    il_accept_commas(parser);
    if (il_at_line_end(parser))
        fail_operand_count(parser, signature, "few");
}

/* lds_load_vec on raw LDS ignores its second source, and AMD's own library leaves it out. */
static bool omits_offset(il_parser *parser, const il_instruction *instruction)
{
    return instruction->opcode == IL_OP_LDS_LOAD_VEC &&
           instruction->sources[0].file != IL_FILE_NONE &&
           instruction->addressing == IL_ADDRESS_BYTES && il_at_line_end(parser);
}

void il_read_operands(il_parser *parser, const char *signature, il_instruction *instruction)
{
    if (signature[0] != IL_TYPE_NONE) {
        start_operand(parser, signature);
        instruction->destination = il_read_destination(parser, (il_type)signature[0]);
    }
    for (unsigned i = 0; signature[2 + i]; i++) {
        if (omits_offset(parser, instruction)) {
            instruction->sources[i] = instruction->sources[0];
            return;
        }
        start_operand(parser, signature);
        instruction->sources[i] = il_read_source(parser, (il_type)signature[2 + i]);
    }
}

void il_finish_operands(il_parser *parser, const char *signature)
{
    if (il_accept_commas(parser) && !il_at_line_end(parser))
        fail_operand_count(parser, signature, "many");
}

/* An _ext form ends with numbers to add to its resource's id and to its sampler's. */
static void read_added_ids(il_parser *parser, il_suffixes *suffixes)
{
    static const il_suffix ids[] = {SUFFIX_ID, SUFFIX_SAMPLER};
    for (size_t i = 0; i < COUNT_OF(ids) && !il_at_line_end(parser); i++) {
        il_accept_commas(parser);
        il_location location = il_here(parser);
        il_operand operand = il_read_source(parser, IL_TYPE_INTEGER);
        uint32_t added;
        if (!il_constant_component(parser, &operand, &added))
            il_fail(parser, location,
                    "a resource or sampler cannot be chosen at run time: use a literal, "
                    "or a switch with one instruction for each");
        if (added > IL_MAX_ID - suffixes->values[ids[i]])
            il_fail(parser, location, "an id must be from 0 to %d", IL_MAX_ID);
        suffixes->values[ids[i]] += added;
    }
}

static void resolve_thread_lds(il_parser *parser, il_instruction *instruction,
                               const il_suffixes *suffixes)
{
    uint32_t dwords = parser->program->lds_thread_dwords;
    il_require_compute(parser, "LDS");
    if (!dwords)
        il_fail(parser, parser->statement, "threads own no LDS: add dcl_lds_size_per_thread");
    if (instruction->value % IL_COMPONENTS || instruction->value >= dwords)
        il_fail(parser, parser->statement,
                "_lOffset must be a multiple of 4 below the %u dwords that each thread owns",
                dwords);
    if (parser->lds_absolute && !il_has_suffix(suffixes, SUFFIX_ABSOLUTE))
        instruction->flags |= IL_FLAG_ABSOLUTE;
}

static void resolve_shared_initializer(il_parser *parser, il_instruction *instruction)
{
    il_require_compute(parser, "init_shared_registers");
    instruction->sources[0] =
        il_whole_register(IL_FILE_CONSTANT, il_bind(parser, IL_BINDING_CONSTANT, 0));
    parser->program->shared_register_count = IL_MAX_SHARED_REGISTERS;
}

/* A pixel cannot know which others run beside it, so no result can depend on waiting for them. */
static void drop_thread_wait(il_parser *parser, il_instruction *instruction)
{
    instruction->flags &= (uint16_t)~IL_FLAG_THREADS;
    il_warn(parser, parser->statement,
            "a pixel kernel has no thread groups, so this fence waits for no thread");
}

static void resolve(il_parser *parser, il_instruction *instruction, const il_suffixes *suffixes)
{
    il_opcode opcode = instruction->opcode;
    if (opcode == IL_OP_LDS_READ_VEC || opcode == IL_OP_LDS_WRITE_VEC)
        resolve_thread_lds(parser, instruction, suffixes);
    else if (opcode == IL_OP_INIT_SHARED_REGISTERS)
        resolve_shared_initializer(parser, instruction);
    else if (instruction->flags & IL_FLAG_THREADS && !parser->program->compute)
        drop_thread_wait(parser, instruction);

    if (opcode == IL_OP_LOAD && (instruction->offset[0] % 2 || instruction->offset[1] % 2))
        il_fail(parser, parser->statement, "the offsets of 'load' must be whole texels");
}

static void append_patchable(il_parser *parser, const il_instruction *instruction,
                             const char *mnemonic_end, unsigned patched)
{
    il_program *program = parser->program;
    unsigned components = il_result_components(&instruction->destination);
    if (!parser->expanding)
        LIST_APPEND(&program->memory, program->patchable,
                    (il_patchable){parser->source_start + (uint32_t)(mnemonic_end - parser->text),
                                   instruction->opcode, (uint8_t)components,
                                   (uint8_t)(patched & components)});
    if (patched & components)
        il_expand_bfi(parser, instruction, patched);
    else
        il_append(parser, instruction);
}

/* Without the suffix, such an instruction gives IEEE's result. */
static void append_with_borrowed_zero_rule(il_parser *parser, il_instruction *instruction)
{
    il_zero_rule rule = instruction->zero_rule;
    instruction->zero_rule = 0;
    if (rule == IL_ZERO_GIVES_INFINITY)
        il_append(parser, instruction);
    else
        il_expand_zero_rule(parser, instruction, rule);
}

void il_read_instruction(il_parser *parser, il_opcode opcode)
{
    const il_opcode_info *info = &il_opcodes[opcode];
    const char *mnemonic_end = parser->cursor.next;
    il_enter_code(parser);
    il_suffixes suffixes;
    il_read_opcode_suffixes(parser, opcode, &suffixes);
    il_instruction instruction = il_new_instruction(parser, opcode);
    if (suffixes.present)
        apply_suffixes(&instruction, &suffixes);
    if (opcode == IL_OP_LDS_LOAD_VEC)
        il_resolve_memory(parser, &instruction, &suffixes); /* for omits_offset */
    il_read_operands(parser, info->signature, &instruction);

    if (suffixes.values[SUFFIX_EXTENDED]) {
        read_added_ids(parser, &suffixes);
    } else if (il_is_call(opcode)) {
        il_accept_commas(parser);
        instruction.target = il_read_label(parser);
    } else if (opcode == IL_OP_CASE) {
        instruction.value = il_read_integer(parser);
    }
    il_finish_operands(parser, info->signature);

    resolve(parser, &instruction, &suffixes);
    if (il_has_suffix(&suffixes, SUFFIX_ID) &&
        il_resolve_memory(parser, &instruction, &suffixes)->is_private)
        il_append_private_access(parser, &instruction);
    else if (il_is_patchable(opcode))
        append_patchable(parser, &instruction, mnemonic_end, suffixes.values[SUFFIX_BFI]);
    else if (il_has_suffix(&suffixes, SUFFIX_ZEROOP) && info->suffixes == IL_SUFFIXES_NONE)
        append_with_borrowed_zero_rule(parser, &instruction);
    else
        il_append(parser, &instruction);
}
