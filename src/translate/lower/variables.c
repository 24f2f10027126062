/* Registers as the IR's variables: one for each component, or for each pair that is read as a
 * double. Drivers copy a double about when a loop carries its words apart. */
#include "translate/lower/lower.h"

typedef struct register_variables {
    bool names;
    bool *holds_double; /* for each half of each r# */
    /* 0, or the variable plus 1: for each component of each binding, and then of each r#. */
    uint32_t *variables;
} register_variables;

const register_variables *plan_registers(const il_program *program, arena *memory, bool names)
{
    register_variables *plan = ARENA_NEW(memory, register_variables, 1);
    plan->names = names;
    plan->holds_double = ARENA_NEW(memory, bool, 2 * program->temp_count);
    plan->variables = ARENA_NEW(memory, uint32_t,
                                (program->bindings.count + program->temp_count) * IL_COMPONENTS);
    for (uint32_t i = 0; i < program->instructions.count; i++) {
        const il_instruction *instruction = &program->instructions.items[i];
        for (unsigned source = 0; source < il_source_count(instruction->opcode); source++) {
            const il_operand *operand = &instruction->sources[source];
            if (il_source_type(instruction->opcode, source) == IL_TYPE_DOUBLE &&
                operand->file == IL_FILE_TEMP && operand->select[0] <= IL_SELECT_W)
                plan->holds_double[2 * operand->number + operand->select[0] / 2] = true;
        }
    }
    return plan;
}

static bool is_paired(const lowering *l, il_file file, uint32_t number, unsigned component)
{
    return file == IL_FILE_TEMP && l->registers->holds_double[2 * number + component / 2];
}

static const char *register_name(const lowering *l, il_file file, uint32_t number, unsigned first,
                                 int count)
{
    arena *memory = &l->ir->pool->memory;
    const char *components = &"xyzw"[first];
    if (file == IL_FILE_OUTPUT)
        return arena_format(memory, "%s.%.1s", l->program->bindings.items[number].name, components);
    uint32_t written = l->program->temp_numbers.items[number];
    return written == IL_UNNAMED_TEMP
               ? NULL
               : arena_format(memory, "r%u.%.*s", written, count, components);
}

uint32_t register_variable(lowering *l, il_file file, uint32_t number, unsigned component)
{
    bool paired = is_paired(l, file, number, component);
    unsigned first = paired ? component & 2 : component;
    uint32_t row = file == IL_FILE_TEMP ? l->program->bindings.count + number : number;
    uint32_t *slot = &l->registers->variables[row * IL_COMPONENTS + first];
    if (!*slot) {
        const char *name =
            l->registers->names ? register_name(l, file, number, first, 1 + paired) : NULL;
        *slot = 1 + ir_new_variable(l->ir, paired ? IR_U64 : IR_U32, name);
    }
    return *slot - 1;
}

ir_value get_register(lowering *l, il_file file, uint32_t number, unsigned component)
{
    ir_value value = ir_get(l->ir, register_variable(l, file, number, component));
    return is_paired(l, file, number, component) ? ir_part(l->ir, value, component % 2) : value;
}

void set_register(lowering *l, il_file file, uint32_t number, unsigned component, ir_value word)
{
    if (is_paired(l, file, number, component)) {
        ir_value other = get_register(l, file, number, component ^ 1);
        word = component % 2 ? ir_join(l->ir, IR_U64, other, word)
                             : ir_join(l->ir, IR_U64, word, other);
    }
    ir_set(l->ir, register_variable(l, file, number, component), word);
}
