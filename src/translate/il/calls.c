/* Checks the call graph for cycles, and for what inlining would make of it. Each function is
 * measured once, so a tree of calls that explodes costs no more than its text. */
#include "translate/il/parser.h"

#include <stdio.h>

enum {
    LONGEST_NAMED_CYCLE = 16
};

typedef enum progress {
    UNSEEN,
    OPEN,
    MEASURED
} progress;

/* A function with all that it calls. */
typedef struct measure {
    progress progress;
    uint32_t next;   /* the instruction to look at next */
    uint32_t blocks; /* open at that instruction */
    uint32_t caller; /* the function that is waiting for this one */
    uint32_t call_depth, nesting, size;
} measure;

static size_t print_name(const il_parser *parser, uint32_t function, char *text, size_t size)
{
    return (size_t)snprintf(text, size, "%s %u",
                            parser->bodies.items[function].macro ? "macro" : "func",
                            parser->program->functions.items[function].label);
}

/* Each open function stands at its call to the next one in the cycle. */
static _Noreturn void fail_cycle(il_parser *parser, const measure *measures,
                                 const il_instruction *call)
{
    char cycle[(LONGEST_NAMED_CYCLE + 1) * 24];
    size_t length = 0;
    uint32_t function = call->target;
    unsigned named = 0;
    do {
        length += print_name(parser, function, cycle + length, sizeof cycle - length);
        function = parser->program->instructions.items[measures[function].next].target;
        bool cut = ++named == LONGEST_NAMED_CYCLE && function != call->target;
        length +=
            (size_t)snprintf(cycle + length, sizeof cycle - length, cut ? " -> ... -> " : " -> ");
    } while (function != call->target && named < LONGEST_NAMED_CYCLE);
    print_name(parser, call->target, cycle + length, sizeof cycle - length);
    il_fail(parser, il_location_of(call), "recursion is not supported: %s; write it as a loop",
            cycle);
}

static void count_blocks(measure *own, il_opcode opcode)
{
    if (il_opens_block(opcode))
        own->blocks++;
    else if (opcode == IL_OP_ENDIF || opcode == IL_OP_ENDLOOP || opcode == IL_OP_ENDSWITCH)
        own->blocks--;
    own->nesting = MAX(own->nesting, own->blocks);
}

static void add_instruction(measure *own, const il_instruction *instruction,
                            const measure *measures)
{
    count_blocks(own, instruction->opcode);
    own->size++;
    if (il_is_call(instruction->opcode)) {
        const measure *callee = &measures[instruction->target];
        own->call_depth = MAX(own->call_depth, callee->call_depth + 1);
        own->nesting = MAX(own->nesting, own->blocks + 1 + callee->nesting);
        own->size += callee->size;
    }
    own->size = MIN(own->size, IL_MAX_INLINED_INSTRUCTIONS + 1);
}

/* Depth first, with the measures for a stack: a chain of calls may be as long as the text. */
static void measure_from(il_parser *parser, measure *measures, uint32_t root)
{
    const il_program *program = parser->program;
    uint32_t function = root;
    while (measures[root].progress != MEASURED) {
        measure *own = &measures[function];
        if (own->progress == UNSEEN) {
            own->progress = OPEN;
            own->next = program->functions.items[function].first;
        }
        if (own->next == program->functions.items[function].end) {
            own->progress = MEASURED;
            function = own->caller;
            continue;
        }
        const il_instruction *instruction = &program->instructions.items[own->next];
        if (!il_is_call(instruction->opcode) ||
            measures[instruction->target].progress == MEASURED) {
            add_instruction(own, instruction, measures);
            own->next++;
        } else if (measures[instruction->target].progress == OPEN) {
            fail_cycle(parser, measures, instruction);
        } else {
            measures[instruction->target].caller = function;
            function = instruction->target;
        }
    }
}

/* Measures a function again, to name the instruction that takes it past a limit. */
static void check_limits(il_parser *parser, const measure *measures, uint32_t function)
{
    const il_program *program = parser->program;
    const il_function *range = &program->functions.items[function];
    measure own = {0};
    for (uint32_t i = range->first; i < range->end; i++) {
        const il_instruction *instruction = &program->instructions.items[i];
        il_location location = il_location_of(instruction);
        add_instruction(&own, instruction, measures);
        if (own.call_depth > IL_MAX_CALL_DEPTH)
            il_fail(parser, location, "from here, calls are nested %u deep; the limit is %d",
                    own.call_depth, IL_MAX_CALL_DEPTH);
        if (own.nesting > IL_MAX_NESTING)
            il_fail(parser, location,
                    "from here, blocks and calls are nested %u deep; the limit is %d", own.nesting,
                    IL_MAX_NESTING);
        if (function == 0 && own.size > IL_MAX_INLINED_INSTRUCTIONS)
            il_fail(parser, location,
                    "with its calls inlined, the kernel passes %d instructions here: "
                    "put repeated calls in a loop",
                    IL_MAX_INLINED_INSTRUCTIONS);
    }
}

void il_check_calls(il_parser *parser)
{
    uint32_t count = parser->program->functions.count;
    measure *measures = ARENA_NEW(&parser->scratch, measure, count);
    for (uint32_t function = 0; function < count; function++)
        measure_from(parser, measures, function);
    for (uint32_t function = 0; function < count; function++)
        check_limits(parser, measures, function);
}
