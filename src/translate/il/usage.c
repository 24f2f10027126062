/* Records in each binding how the code that main can reach uses it. */
#include "translate/il/parser.h"

static void note_operand(il_program *program, const il_operand *operand, bool written)
{
    if (operand->file != IL_FILE_CONSTANT && operand->file != IL_FILE_GLOBAL &&
        operand->file != IL_FILE_OUTPUT)
        return;
    il_binding *binding = &program->bindings.items[operand->number];
    binding->written |= written;
    /* Reading an o# reads the thread's own copy. */
    binding->read |= !written && operand->file != IL_FILE_OUTPUT;
    binding->formatted |= written && operand->file == IL_FILE_OUTPUT;
    if (operand->file != IL_FILE_CONSTANT)
        return;
    if (operand->index.file != IL_FILE_NONE)
        binding->indexed = true;
    else
        binding->extent = MAX(binding->extent, operand->index.offset + 1);
}

static void note_access(il_program *program, const il_instruction *instruction)
{
    const il_opcode_info *info = &il_opcodes[instruction->opcode];
    il_binding *binding = &program->bindings.items[instruction->target];
    bool loads = info->family == IL_FAMILY_TEXTURE || info->access == IL_ACCESS_LOAD ||
                 info->access == IL_ACCESS_LOAD_SIGNED || info->access == IL_ACCESS_LOAD_VECTOR;
    bool stores = info->access == IL_ACCESS_STORE || info->access == IL_ACCESS_STORE_VECTOR;
    binding->read |= !stores;
    binding->written |= !loads;
    binding->formatted |= instruction->addressing == IL_ADDRESS_TYPED_1D ||
                          instruction->addressing == IL_ADDRESS_TYPED_2D;
    if (il_uses_sampler(instruction->opcode))
        program->bindings.items[instruction->sampler].read = true;
}

static void note_instruction(il_program *program, const il_instruction *instruction)
{
    il_opcode opcode = instruction->opcode;
    il_family family = il_opcodes[opcode].family;
    note_operand(program, &instruction->destination, true);
    program->loops |= opcode == IL_OP_ENDLOOP;
    program->writes_shared_pairs |=
        family == IL_FAMILY_PAIR && instruction->destination.file == IL_FILE_SHARED;
    for (unsigned i = 0; i < IL_MAX_SOURCES; i++)
        note_operand(program, &instruction->sources[i], false);
    program->discards |= opcode == IL_OP_DISCARD_LOGICALZ || opcode == IL_OP_DISCARD_LOGICALNZ ||
                         opcode == IL_OP_KILL;
    if (family == IL_FAMILY_TEXTURE || family == IL_FAMILY_UAV)
        note_access(program, instruction);
    else if (opcode == IL_OP_APPEND_BUF_ALLOC || opcode == IL_OP_APPEND_BUF_CONSUME)
        program->bindings.items[instruction->target].counted = true;
}

void il_find_usage(il_parser *parser)
{
    il_program *program = parser->program;
    bool *seen = ARENA_NEW(&parser->scratch, bool, program->functions.count);
    uint32_t *reached = ARENA_NEW(&parser->scratch, uint32_t, program->functions.count);
    for (uint32_t next = 0, count = 1; next < count; next++) {
        const il_function *function = &program->functions.items[reached[next]];
        program->recurses |= function->cycle != 0;
        for (uint32_t i = function->first; i < function->end; i++) {
            const il_instruction *instruction = &program->instructions.items[i];
            note_instruction(program, instruction);
            if (il_is_call(instruction->opcode) && !seen[instruction->target]) {
                seen[instruction->target] = true;
                reached[count++] = instruction->target;
            }
        }
    }
    program->loops |= program->recurses;
}
