/* A private UAV is each thread's own memory. It becomes an array with one dword in component x of
 * each element, and its loads and stores become moves. */
#include "translate/il/parser.h"

/* The temps that an access uses. */
enum {
    DWORD_INDEX,
    BIT_OFFSET,
    DATA,
    TEMP_COUNT
};

static il_operand temp(const il_parser *parser, unsigned which)
{
    return il_whole_register(IL_FILE_TEMP, parser->private_temps - 1 + which);
}

static il_operand constant(il_parser *parser, uint32_t value)
{
    il_program *program = parser->program;
    LIST_APPEND(&program->memory, program->literals, (il_vector){{value, value, value, value}});
    return il_whole_register(IL_FILE_LITERAL, program->literals.count - 1);
}

static il_operand dword(const il_parser *parser, const il_instruction *access, unsigned offset)
{
    il_operand element = il_whole_register(IL_FILE_ARRAY, access->target);
    element.index = (il_index){IL_FILE_TEMP, 0, temp(parser, DWORD_INDEX).number, offset};
    return element;
}

static void append(il_parser *parser, il_opcode opcode, il_operand destination,
                   const il_operand *sources)
{
    il_instruction instruction = il_new_instruction(parser, opcode);
    instruction.destination = destination;
    memcpy(instruction.sources, sources, il_source_count(opcode) * sizeof *sources);
    il_append(parser, &instruction);
}

#define APPEND(opcode, destination, ...) \
    append(parser, opcode, destination, (il_operand[]){__VA_ARGS__})

static void move_dwords(il_parser *parser, const il_instruction *access, bool stores,
                        unsigned count)
{
    il_operand data = temp(parser, DATA);
    for (unsigned component = 0; component < count; component++) {
        il_operand element = dword(parser, access, component);
        if (!stores)
            APPEND(IL_OP_MOV, count == 1 ? data : il_into_component(data, component),
                   il_from_component(element, 0));
        else if (count == 1 || access->destination.select[component] != IL_SELECT_NOTHING)
            APPEND(IL_OP_MOV, il_into_component(element, 0), il_from_component(data, component));
    }
}

static void move_part(il_parser *parser, const il_instruction *access, il_access kind)
{
    il_operand data = temp(parser, DATA), element = dword(parser, access, 0);
    il_operand offset = temp(parser, BIT_OFFSET), width = constant(parser, 8U * access->size);
    APPEND(IL_OP_IAND, offset, access->sources[0], constant(parser, 4U - access->size));
    APPEND(IL_OP_ISHL, offset, il_from_component(offset, 0), constant(parser, 3));
    if (kind == IL_ACCESS_STORE)
        APPEND(IL_OP_UBIT_INSERT, il_into_component(element, 0), width, offset, data, element);
    else
        APPEND(kind == IL_ACCESS_LOAD ? IL_OP_UBIT_EXTRACT : IL_OP_IBIT_EXTRACT, data, width,
               offset, il_from_component(element, 0));
}

void il_append_private_access(il_parser *parser, const il_instruction *access)
{
    il_access kind = il_opcodes[access->opcode].access;
    if (kind == IL_ACCESS_NONE || kind > IL_ACCESS_STORE_VECTOR ||
        access->addressing != IL_ADDRESS_BYTES)
        il_fail(parser, parser->statement,
                "a private UAV takes only loads and stores at a byte address, not '%s'",
                parser->mnemonic);
    if (!parser->private_temps)
        parser->private_temps = il_new_temps(parser, TEMP_COUNT) + 1;

    bool stores = kind == IL_ACCESS_STORE || kind == IL_ACCESS_STORE_VECTOR;
    bool vector = kind == IL_ACCESS_LOAD_VECTOR || kind == IL_ACCESS_STORE_VECTOR;
    APPEND(IL_OP_USHR, temp(parser, DWORD_INDEX), access->sources[0], constant(parser, 2));
    if (stores)
        APPEND(IL_OP_MOV, temp(parser, DATA), access->sources[1]);
    if (access->size < 4)
        move_part(parser, access, kind);
    else
        move_dwords(parser, access, stores, vector ? IL_COMPONENTS : 1);
    if (stores)
        return;

    il_instruction result = il_new_instruction(parser, IL_OP_MOV);
    result.flags = access->flags;
    result.scale = access->scale;
    result.destination = access->destination;
    result.sources[0] = temp(parser, DATA);
    il_append(parser, &result);
}
