/* Finds the recursion in the call graph, and checks what inlining would make of the rest. Functions
 * that reach each other (a strongly connected component, by Tarjan's algorithm) are measured as
 * one, and only once, so a tree of calls that explodes costs no more than its text. */
#include "translate/il/parser.h"

/* A function, or a cycle of them, with all that it calls. */
typedef struct measure {
    uint32_t blocks; /* open at the instruction being measured */
    uint32_t call_depth, nesting, size;
    const il_instruction *cooperates; /* NULL, or one that relies on threads being in step */
} measure;

typedef struct node {
    uint32_t order, lowest; /* of its visit, from 1; the earliest open function that it reaches */
    uint32_t next;          /* the instruction to look at next */
    uint32_t caller;        /* the function that is waiting for this one */
    bool calls_itself, measured;
    measure total;
} node;

typedef struct graph {
    il_parser *parser;
    node *nodes;
    uint32_t visits;
    uint32_t *open, open_count; /* the functions that are visited, but not yet measured */
} graph;

static bool relies_on_lock_step(const il_program *program, const il_instruction *instruction)
{
    const il_opcode_info *info = &il_opcodes[instruction->opcode];
    if (instruction->opcode == IL_OP_FENCE)
        return program->compute && instruction->flags & (IL_FLAG_THREADS | IL_FLAG_BEYOND_GROUP);
    return instruction->opcode == IL_OP_LDS_WRITE_VEC || instruction->flags & IL_FLAG_EXCHANGE ||
           (info->family == IL_FAMILY_LDS && info->access >= IL_ACCESS_STORE);
}

static void count_blocks(measure *own, il_opcode opcode)
{
    if (il_opens_block(opcode))
        own->blocks++;
    else if (opcode == IL_OP_ENDIF || opcode == IL_OP_ENDLOOP || opcode == IL_OP_ENDSWITCH)
        own->blocks--;
    own->nesting = MAX(own->nesting, own->blocks);
}

static void add_instruction(const graph *calls, measure *own, uint32_t function,
                            const il_instruction *instruction)
{
    const il_program *program = calls->parser->program;
    count_blocks(own, instruction->opcode);
    own->size++;
    if (!own->cooperates && relies_on_lock_step(program, instruction))
        own->cooperates = instruction;
    if (il_is_call(instruction->opcode) &&
        !il_is_recursive_call(program, program->functions.items[function].cycle, instruction)) {
        const measure *callee = &calls->nodes[instruction->target].total;
        own->call_depth = MAX(own->call_depth, callee->call_depth + 1);
        own->nesting = MAX(own->nesting, own->blocks + 1 + callee->nesting);
        own->size += callee->size;
        own->cooperates = own->cooperates ? own->cooperates : callee->cooperates;
    }
    own->size = MIN(own->size, IL_MAX_INLINED_INSTRUCTIONS + 1);
}

/* The translator runs each thread's recursion at its own pace, so threads lose their lock step. */
static void check_recursive(const graph *calls, uint32_t function, const measure *total)
{
    il_parser *parser = calls->parser;
    const il_function *range = &parser->program->functions.items[function];
    if (range->macro)
        il_fail(parser, parser->bodies.items[function].location,
                "macro %u is recursive, and so has no end when it is expanded: make it a func",
                range->label);
    if (total->cooperates)
        il_fail(parser, il_location_of(total->cooperates),
                "the recursive func %u reaches this '%s'. Inside recursion threads cannot wait for "
                "each other or write LDS: do that outside, or keep a stack in an x# array",
                range->label, il_opcodes[total->cooperates->opcode].mnemonic);
}

/* The open functions from `root` on reach each other, and all else that they call is measured. */
static void measure_component(graph *calls, uint32_t root)
{
    il_program *program = calls->parser->program;
    uint32_t first = calls->open_count - 1;
    while (calls->open[first] != root)
        first--;
    const uint32_t *members = &calls->open[first];
    uint32_t count = calls->open_count - first;
    bool recursive = count > 1 || calls->nodes[root].calls_itself;
    for (uint32_t i = 0; recursive && i < count; i++)
        program->functions.items[members[i]].cycle = root;

    measure total = {0};
    for (uint32_t i = 0; i < count; i++) {
        const il_function *range = &program->functions.items[members[i]];
        for (uint32_t at = range->first; at < range->end; at++)
            add_instruction(calls, &total, members[i], &program->instructions.items[at]);
        if (recursive)
            check_recursive(calls, members[i], &total);
    }
    for (uint32_t i = 0; i < count; i++) {
        calls->nodes[members[i]].total = total;
        calls->nodes[members[i]].measured = true;
    }
    calls->open_count = first;
}

/* Depth first, with the nodes for a stack: a chain of calls may be as long as the text. */
static void measure_from(graph *calls, uint32_t root)
{
    const il_program *program = calls->parser->program;
    uint32_t function = root;
    while (!calls->nodes[root].measured) {
        node *own = &calls->nodes[function];
        if (!own->order) {
            own->order = own->lowest = ++calls->visits;
            own->next = program->functions.items[function].first;
            calls->open[calls->open_count++] = function;
        }
        if (own->next == program->functions.items[function].end) {
            if (own->lowest == own->order)
                measure_component(calls, function);
            function = own->caller;
            continue;
        }
        const il_instruction *instruction = &program->instructions.items[own->next];
        node *callee = il_is_call(instruction->opcode) ? &calls->nodes[instruction->target] : NULL;
        if (callee && !callee->order) {
            callee->caller = function;
            function = instruction->target;
            continue;
        }
        if (callee && !callee->measured)
            own->lowest = MIN(own->lowest, callee->lowest);
        own->calls_itself |= callee == own;
        own->next++;
    }
}

/* Measures a function again, to name the instruction that takes it past a limit. */
static void check_limits(const graph *calls, uint32_t function)
{
    il_parser *parser = calls->parser;
    const il_program *program = parser->program;
    const il_function *range = &program->functions.items[function];
    measure own = {0};
    for (uint32_t i = range->first; i < range->end; i++) {
        const il_instruction *instruction = &program->instructions.items[i];
        il_location location = il_location_of(instruction);
        add_instruction(calls, &own, function, instruction);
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
    graph calls = {.parser = parser,
                   .nodes = ARENA_NEW(&parser->scratch, node, count),
                   .open = ARENA_NEW(&parser->scratch, uint32_t, count)};
    for (uint32_t function = 0; function < count; function++)
        measure_from(&calls, function);
    for (uint32_t function = 0; function < count; function++)
        check_limits(&calls, function);
    parser->program->inlined_size = calls.nodes[0].total.size;
}
