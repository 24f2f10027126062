#include "translate/il/program.h"

unsigned il_result_components(const il_operand *destination)
{
    unsigned components = 0;
    for (unsigned component = 0; component < IL_COMPONENTS; component++)
        components |= (unsigned)(destination->select[component] == component) << component;
    return components;
}

unsigned il_components_used(const il_instruction *instruction)
{
    if (instruction->opcode == IL_OP_DP2 || instruction->opcode == IL_OP_DP3)
        return instruction->opcode == IL_OP_DP2 ? 0x3 : 0x7;
    switch (il_opcodes[instruction->opcode].family) {
    case IL_FAMILY_COMPONENTWISE: return il_result_components(&instruction->destination);
    case IL_FAMILY_SCALAR: return 1 << IL_SELECT_W;
    case IL_FAMILY_PAIR: return 1 << IL_SELECT_X | 1 << IL_SELECT_Y;
    case IL_FAMILY_FLOW:
        return instruction->opcode == IL_OP_KILL ? (1 << IL_COMPONENTS) - 1 : 1 << IL_SELECT_X;
    default: return (1 << IL_COMPONENTS) - 1;
    }
}

bool il_is_recursive_call(const il_program *program, uint32_t cycle,
                          const il_instruction *instruction)
{
    return cycle && il_is_call(instruction->opcode) &&
           program->functions.items[instruction->target].cycle == cycle;
}
