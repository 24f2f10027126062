/* Warns where a thread's integer id reaches a sample instruction, which reads it as a tiny float
 * and so always gives the first texel. The code is followed once, in order, through its calls. */
#include "translate/il/parser.h"

typedef struct tracker {
    il_parser *parser;
    /* For each component of each temp that holds an id, one more than the instruction that wrote
     * it. */
    uint32_t (*writers)[IL_COMPONENTS];
    bool *warned; /* for each instruction */
    /* The first blocks of the ifs whose else block is being followed. */
    struct {
        uint32_t first, end;
    } skipped[IL_MAX_NESTING];
    uint32_t skipped_count;
    uint32_t cycle; /* of the function being followed; its recursive calls are not */
} tracker;

static bool holds_id(const tracker *ids, const il_operand *source, unsigned component)
{
    uint8_t select = source->select[component];
    if (select >= IL_COMPONENTS)
        return false;
    if (source->file != IL_FILE_TEMP)
        return source->file >= IL_FILE_OBJECT_INDEX && source->file <= IL_FILE_THREAD_FLAT;
    uint32_t writer = ids->writers[source->number][select];
    for (uint32_t i = 0; writer && i < ids->skipped_count; i++)
        if (writer > ids->skipped[i].first && writer <= ids->skipped[i].end)
            return false;
    return writer != 0;
}

/* Bitwise or is left out: it can build a float from an integer. */
static bool result_is_id(const tracker *ids, const il_instruction *instruction, unsigned component)
{
    const il_operand *sources = instruction->sources;
    switch (instruction->opcode) {
    case IL_OP_MOV:
    case IL_OP_INVARIANT_MOVE:
    case IL_OP_ISHL:
    case IL_OP_ISHR:
    case IL_OP_USHR:
    case IL_OP_UDIV:
    case IL_OP_UMOD: return holds_id(ids, &sources[0], component);
    case IL_OP_CMOV_LOGICAL:
        return holds_id(ids, &sources[1], component) || holds_id(ids, &sources[2], component);
    case IL_OP_IADD:
    case IL_OP_ISUB:
    case IL_OP_IAND:
    case IL_OP_AND:
    case IL_OP_IMIN:
    case IL_OP_IMAX:
    case IL_OP_UMIN:
    case IL_OP_UMAX:
    case IL_OP_IMUL:
    case IL_OP_UMUL:
    case IL_OP_IMUL24:
    case IL_OP_UMUL24:
    case IL_OP_IMAD:
    case IL_OP_UMAD:
    case IL_OP_IMAD24:
    case IL_OP_UMAD24:
        return holds_id(ids, &sources[0], component) || holds_id(ids, &sources[1], component) ||
               holds_id(ids, &sources[2], component);
    default: return false;
    }
}

static void track_result(tracker *ids, const il_instruction *instruction, uint32_t index)
{
    const il_operand *destination = &instruction->destination;
    uint32_t writers[IL_COMPONENTS];
    for (unsigned component = 0; component < IL_COMPONENTS; component++)
        if (destination->select[component] == IL_SELECT_NOTHING)
            writers[component] = ids->writers[destination->number][component];
        else if (destination->select[component] == component &&
                 result_is_id(ids, instruction, component))
            writers[component] = index + 1;
        else
            writers[component] = 0;
    memcpy(ids->writers[destination->number], writers, sizeof writers);
}

static void check_sample(tracker *ids, const il_instruction *sample, uint32_t index)
{
    const il_binding *input = &ids->parser->program->bindings.items[sample->target];
    const il_operand *coordinates = &sample->sources[0];
    if (ids->warned[index] || (!holds_id(ids, coordinates, 0) &&
                               (input->one_dimensional || !holds_id(ids, coordinates, 1))))
        return;
    ids->warned[index] = true;
    il_warn(ids->parser, il_location_of(sample),
            "'%s' takes float coordinates, but is given an integer thread id, which reads as "
            "almost 0: convert it with itof, or use load_resource",
            il_opcodes[sample->opcode].mnemonic);
}

static void follow(tracker *ids, uint32_t first, uint32_t end);

/* What an if's first block writes is not there in its else block. */
static uint32_t follow_both_blocks(tracker *ids, uint32_t opener, uint32_t other)
{
    uint32_t end = ids->parser->program->instructions.items[other].target;
    follow(ids, opener + 1, other);
    ids->skipped[ids->skipped_count].first = opener;
    ids->skipped[ids->skipped_count++].end = other;
    follow(ids, other + 1, end);
    ids->skipped_count--;
    return end;
}

static void follow(tracker *ids, uint32_t first, uint32_t end)
{
    const il_program *program = ids->parser->program;
    for (uint32_t i = first; i < end; i++) {
        const il_instruction *instruction = &program->instructions.items[i];
        if (il_uses_sampler(instruction->opcode))
            check_sample(ids, instruction, i);
        if (instruction->destination.file == IL_FILE_TEMP) {
            track_result(ids, instruction, i);
        } else if (il_is_call(instruction->opcode) &&
                   !il_is_recursive_call(program, ids->cycle, instruction)) {
            const il_function *callee = &program->functions.items[instruction->target];
            uint32_t outer = ids->cycle;
            ids->cycle = callee->cycle;
            follow(ids, callee->first, callee->end);
            ids->cycle = outer;
        } else if (il_opens_block(instruction->opcode) &&
                   program->instructions.items[instruction->target].opcode == IL_OP_ELSE) {
            i = follow_both_blocks(ids, i, instruction->target);
        }
    }
}

static bool samples(const il_program *program)
{
    for (uint32_t i = 0; i < program->bindings.count; i++)
        if (program->bindings.items[i].kind == IL_BINDING_SAMPLER)
            return true;
    return false;
}

void il_check_coordinates(il_parser *parser)
{
    const il_program *program = parser->program;
    if (!samples(program))
        return;
    tracker ids = {.parser = parser};
    ids.writers = arena_alloc(&parser->scratch, program->temp_count, sizeof *ids.writers);
    ids.warned = ARENA_NEW(&parser->scratch, bool, program->instructions.count);
    follow(&ids, program->functions.items[0].first, program->functions.items[0].end);
}
