/* Registers as the IR's variables: one for each lane, or for each pair that is read as a double.
 * Drivers copy a double about when a loop carries its words apart. */
#include "translate/lower/lower.h"

const bool *find_double_registers(const il_program *program, arena *memory)
{
    bool *holds_double = ARENA_NEW(memory, bool, 2 * program->temp_count);
    for (uint32_t i = 0; i < program->instructions.count; i++) {
        const il_instruction *instruction = &program->instructions.items[i];
        for (unsigned source = 0; source < il_source_count(instruction->opcode); source++) {
            const il_operand *operand = &instruction->sources[source];
            if (il_source_type(instruction->opcode, source) == IL_TYPE_DOUBLE &&
                operand->file == IL_FILE_TEMP && operand->select[0] <= IL_SELECT_W)
                holds_double[2 * operand->number + operand->select[0] / 2] = true;
        }
    }
    return holds_double;
}

static bool is_paired(const lowering *l, il_file file, uint32_t number, unsigned lane)
{
    return file == IL_FILE_TEMP && l->holds_double[2 * number + lane / 2];
}

/* The o# come first, numbered as bindings. */
static uint32_t first_variable(const lowering *l, il_file file, uint32_t number)
{
    uint32_t before = file == IL_FILE_TEMP ? l->program->bindings.count : 0;
    return VARIABLE_FIRST_REGISTER + (before + number) * IL_LANES;
}

uint32_t register_variable(const lowering *l, il_file file, uint32_t number, unsigned lane)
{
    return first_variable(l, file, number) + (is_paired(l, file, number, lane) ? lane & 2 : lane);
}

uint32_t construct_variable(const lowering *l, uint32_t depth)
{
    return first_variable(l, IL_FILE_TEMP, l->program->temp_count) + depth;
}

void declare_variables(lowering *l)
{
    for (uint32_t half = 0; half < 2 * l->program->temp_count; half++)
        if (l->holds_double[half])
            ir_widen_variable(l->ir, register_variable(l, IL_FILE_TEMP, half / 2, half % 2 * 2));
}

ir_value get_lane(lowering *l, il_file file, uint32_t number, unsigned lane)
{
    ir_value value = ir_get(l->ir, register_variable(l, file, number, lane));
    return is_paired(l, file, number, lane) ? ir_part(l->ir, value, lane % 2) : value;
}

void set_lane(lowering *l, il_file file, uint32_t number, unsigned lane, ir_value word)
{
    if (is_paired(l, file, number, lane)) {
        ir_value other = get_lane(l, file, number, lane ^ 1);
        word = lane % 2 ? ir_join(l->ir, IR_U64, other, word) : ir_join(l->ir, IR_U64, word, other);
    }
    ir_set(l->ir, register_variable(l, file, number, lane), word);
}
