/* SPIR-V has no recursion, so each cycle of functions becomes a state machine with a stack of
 * return addresses. The functions are cut into basic blocks at their recursive calls, and at the
 * ifs, loops and switches around those. Each block becomes a function, which sets `state` to the
 * next block and returns. A loop calls them until `state` is 0:
 *
 *     whileloop
 *         call block 1 if state == 1; call block 2 if state == 2; ...
 *         break if state == 0
 *     endloop
 *
 * Blocks are in the order of the text, so only a jump backwards takes another iteration. */
#include "translate/lower/recursion.h"

/* The number of a block, from the instruction at which it starts. 0 is none. */
typedef uint32_t label;

typedef struct block {
    label name;
    uint32_t function;
} block;

typedef struct machine {
    uint32_t function; /* its loop */
    LIST(block) blocks;
} machine;

typedef struct rewriter {
    const il_program *from;
    il_program *to;
    arena *memory;
    il_operand state, depth, test, selector; /* new temps, in x */
    uint32_t first_frame_array;
    uint32_t *calls_before; /* for each instruction: the recursive calls earlier in the program */
    machine *machines;      /* by cycle */

    uint32_t function, cycle; /* being written, and being read */
    const il_instruction *origin;
    LIST(uint32_t) open; /* instructions that wait for their closer */
} rewriter;

/* Where `break` and `continue` go, or 0 where their construct is kept whole. */
typedef struct exits {
    label breaks, continues;
    uint32_t counted_loops; /* around this place, and cut into blocks */
} exits;

static const il_operand NONE = {0};

static label at(uint32_t instruction)
{
    return 2 * instruction + 1;
}

static label after(uint32_t instruction)
{
    return 2 * instruction + 2;
}

static il_operand in_x(il_file file, uint32_t number)
{
    return (il_operand){.file = (uint8_t)file, .number = number};
}

static il_operand constant(rewriter *r, uint32_t value)
{
    LIST_APPEND(r->memory, r->to->literals, (il_vector){{value}});
    return in_x(IL_FILE_LITERAL, r->to->literals.count - 1);
}

/* A word of the current call's frame: 0 is its return address, and the rest count its loops. */
static il_operand frame_word(rewriter *r, uint32_t word)
{
    while (r->to->arrays.count <= r->first_frame_array + word)
        LIST_APPEND(r->memory, r->to->arrays, IL_MAX_CALL_DEPTH + 1);
    il_operand element = in_x(IL_FILE_ARRAY, r->first_frame_array + word);
    element.index = (il_index){.file = IL_FILE_TEMP, .number = r->depth.number};
    return element;
}

static void append(rewriter *r, il_instruction instruction)
{
    il_opcode opcode = instruction.opcode;
    uint32_t index = r->to->instructions.count;
    LIST_APPEND(r->memory, r->to->instructions, instruction);
    if (opcode == IL_OP_ELSE || opcode == IL_OP_ENDIF || opcode == IL_OP_ENDLOOP ||
        opcode == IL_OP_ENDSWITCH)
        r->to->instructions.items[r->open.items[--r->open.count]].target = index;
    if (opcode == IL_OP_ELSE || il_opens_block(opcode))
        LIST_APPEND(r->memory, r->open, index);
}

static il_instruction new_instruction(const rewriter *r, il_opcode opcode)
{
    return (il_instruction){
        .opcode = opcode, .line = r->origin->line, .column = r->origin->column, .size = 4};
}

static void emit(rewriter *r, il_opcode opcode, il_operand to, il_operand a, il_operand b)
{
    il_instruction instruction = new_instruction(r, opcode);
    instruction.destination = to;
    for (unsigned i = 1; to.file != IL_FILE_NONE && i < IL_COMPONENTS; i++)
        instruction.destination.select[i] = IL_SELECT_NOTHING;
    instruction.sources[0] = a;
    instruction.sources[1] = b;
    if (opcode == IL_OP_CMOV_LOGICAL)
        instruction.sources[2] = to;
    append(r, instruction);
}

static void emit_bare(rewriter *r, il_opcode opcode)
{
    emit(r, opcode, NONE, NONE, NONE);
}

static void emit_call(rewriter *r, uint32_t function)
{
    il_instruction call = new_instruction(r, IL_OP_CALL);
    call.target = function;
    append(r, call);
}

static void set_state(rewriter *r, label next)
{
    emit(r, IL_OP_MOV, r->state, constant(r, next), NONE);
}

static void jump(rewriter *r, label next)
{
    set_state(r, next);
    emit_bare(r, IL_OP_RET_DYN);
}

static void add_to_depth(rewriter *r, int change)
{
    emit(r, IL_OP_IADD, r->depth, r->depth, constant(r, (uint32_t)change));
}

static void pop(rewriter *r)
{
    emit(r, IL_OP_MOV, r->state, frame_word(r, 0), NONE);
    add_to_depth(r, -1);
}

/* Opens an `if` on the condition of a jump or a call. Returns false if it has none. */
static bool open_condition(rewriter *r, const il_instruction *instruction)
{
    if (!il_source_count(instruction->opcode))
        return false;
    il_instruction branch = *instruction;
    switch (instruction->opcode) {
    case IL_OP_BREAKC:
    case IL_OP_CONTINUEC: branch.opcode = IL_OP_IFC; break;
    case IL_OP_BREAK_LOGICALZ:
    case IL_OP_CONTINUE_LOGICALZ:
    case IL_OP_CALL_LOGICALZ:
    case IL_OP_RET_LOGICALZ: branch.opcode = IL_OP_IF_LOGICALZ; break;
    default: branch.opcode = IL_OP_IF_LOGICALNZ; break;
    }
    append(r, branch);
    return true;
}

static uint32_t new_function(rewriter *r)
{
    LIST_APPEND(r->memory, r->to->functions, (il_function){0});
    return r->to->functions.count - 1;
}

/* Ends the function being written, and starts another. */
static void write_into(rewriter *r, uint32_t function)
{
    r->to->functions.items[r->function].end = r->to->instructions.count;
    r->to->functions.items[function].first = r->to->instructions.count;
    r->function = function;
}

static void start_block(rewriter *r, label name)
{
    write_into(r, new_function(r));
    LIST_APPEND(r->memory, r->machines[r->cycle].blocks, (block){name, r->function});
}

/* Ends the block with a jump to `next`, and starts the one after an instruction. */
static void cut(rewriter *r, label next, uint32_t instruction)
{
    set_state(r, next);
    start_block(r, after(instruction));
}

static void rewrite_call(rewriter *r, uint32_t index)
{
    const il_instruction *call = &r->from->instructions.items[index];
    const il_function *callee = &r->from->functions.items[call->target];
    bool recursive = il_is_recursive_call(r->from, r->cycle, call);
    bool conditional = open_condition(r, call);
    emit(r, IL_OP_ULT, r->test, r->depth, constant(r, IL_MAX_CALL_DEPTH));
    emit(r, IL_OP_IF_LOGICALNZ, NONE, r->test, NONE);
    add_to_depth(r, 1);
    if (callee->cycle) {
        emit(r, IL_OP_MOV, frame_word(r, 0), constant(r, recursive ? after(index) : 0), NONE);
        set_state(r, at(callee->first));
    }
    if (recursive) {
        emit_bare(r, IL_OP_RET_DYN);
    } else if (callee->cycle) {
        emit_call(r, r->machines[callee->cycle].function);
    } else {
        emit_call(r, call->target);
        add_to_depth(r, -1);
    }
    emit_bare(r, IL_OP_ENDIF);
    if (conditional)
        emit_bare(r, IL_OP_ENDIF);
    if (recursive)
        cut(r, after(index), index);
}

/* A `next` of 0 returns. */
static void rewrite_jump(rewriter *r, const il_instruction *instruction, label next)
{
    bool conditional = open_condition(r, instruction);
    if (next)
        set_state(r, next);
    else
        pop(r);
    emit_bare(r, IL_OP_RET_DYN);
    if (conditional)
        emit_bare(r, IL_OP_ENDIF);
}

static void rewrite_range(rewriter *r, uint32_t first, uint32_t end, exits exit);

static void cut_if(rewriter *r, uint32_t opener, uint32_t end, exits exit)
{
    uint32_t middle = r->from->instructions.items[opener].target;
    append(r, r->from->instructions.items[opener]);
    emit_bare(r, IL_OP_ELSE);
    jump(r, after(middle));
    emit_bare(r, IL_OP_ENDIF);
    rewrite_range(r, opener + 1, middle, exit);
    cut(r, after(end), middle);
    if (middle == end)
        return;
    rewrite_range(r, middle + 1, end, exit);
    cut(r, after(end), end);
}

static void cut_loop(rewriter *r, uint32_t opener, uint32_t end, exits outer)
{
    const il_instruction *loop = &r->from->instructions.items[opener];
    bool counted = loop->opcode == IL_OP_LOOP;
    exits exit = {after(end), after(opener), outer.counted_loops + counted};
    il_operand count = counted ? frame_word(r, exit.counted_loops) : NONE;
    if (counted)
        emit(r, IL_OP_IAND, count, loop->sources[0], constant(r, 255));
    cut(r, exit.continues, opener);
    if (counted) {
        emit(r, IL_OP_IF_LOGICALZ, NONE, count, NONE);
        jump(r, exit.breaks);
        emit_bare(r, IL_OP_ENDIF);
        emit(r, IL_OP_ISUB, count, count, constant(r, 1));
    }
    rewrite_range(r, opener + 1, end, exit);
    cut(r, exit.continues, end);
}

/* The switch's next case or default, or else its end. */
static uint32_t next_case(const il_instruction *instructions, uint32_t index, uint32_t end)
{
    for (index++; index < end; index++) {
        if (instructions[index].opcode == IL_OP_SWITCH)
            index = instructions[index].target;
        else if (instructions[index].opcode == IL_OP_CASE ||
                 instructions[index].opcode == IL_OP_DEFAULT)
            break;
    }
    return index;
}

static void cut_switch(rewriter *r, uint32_t opener, uint32_t end, exits exit)
{
    const il_instruction *instructions = r->from->instructions.items;
    uint32_t first = next_case(instructions, opener, end), otherwise = end;
    for (uint32_t i = first; i < end; i = next_case(instructions, i, end))
        otherwise = instructions[i].opcode == IL_OP_DEFAULT ? i : otherwise;
    emit(r, IL_OP_IOR, r->selector, instructions[opener].sources[0], constant(r, 0));
    set_state(r, after(otherwise));
    for (uint32_t i = first; i < end; i = next_case(instructions, i, end)) {
        if (i == otherwise)
            continue;
        emit(r, IL_OP_IEQ, r->test, r->selector, constant(r, instructions[i].value));
        emit(r, IL_OP_CMOV_LOGICAL, r->state, r->test, constant(r, after(i)));
    }
    exit.breaks = after(end);
    start_block(r, after(first));
    for (uint32_t i = first, next; i < end; i = next) {
        next = next_case(instructions, i, end);
        rewrite_range(r, i + 1, next, exit);
        cut(r, after(next), next);
    }
}

/* Returns the instruction that closes it. */
static uint32_t rewrite_construct(rewriter *r, uint32_t opener, exits exit)
{
    const il_instruction *instructions = r->from->instructions.items;
    uint32_t end = instructions[opener].target;
    if (instructions[end].opcode == IL_OP_ELSE)
        end = instructions[end].target;
    il_opcode closer = instructions[end].opcode;
    if (r->calls_before[end] == r->calls_before[opener]) {
        exit.breaks = closer == IL_OP_ENDIF ? exit.breaks : 0;
        exit.continues = closer == IL_OP_ENDLOOP ? 0 : exit.continues;
        append(r, instructions[opener]);
        rewrite_range(r, opener + 1, end + 1, exit);
    } else if (closer == IL_OP_ENDIF) {
        cut_if(r, opener, end, exit);
    } else if (closer == IL_OP_ENDLOOP) {
        cut_loop(r, opener, end, exit);
    } else {
        cut_switch(r, opener, end, exit);
    }
    return end;
}

static void rewrite_range(rewriter *r, uint32_t first, uint32_t end, exits exit)
{
    for (uint32_t i = first; i < end; i++) {
        const il_instruction *instruction = r->origin = &r->from->instructions.items[i];
        il_opcode opcode = instruction->opcode;
        if (il_opens_block(opcode))
            i = rewrite_construct(r, i, exit);
        else if (il_is_call(opcode) && !r->from->functions.items[instruction->target].macro)
            rewrite_call(r, i);
        else if (opcode >= IL_OP_BREAK && opcode <= IL_OP_BREAKC && exit.breaks)
            rewrite_jump(r, instruction, exit.breaks);
        else if (opcode >= IL_OP_CONTINUE && opcode <= IL_OP_CONTINUEC && exit.continues)
            rewrite_jump(r, instruction, exit.continues);
        else if (il_is_return(opcode) && r->cycle)
            rewrite_jump(r, instruction, 0);
        else
            append(r, *instruction);
    }
}

static void rewrite_function(rewriter *r, uint32_t number)
{
    const il_function *function = &r->from->functions.items[number];
    r->cycle = function->cycle;
    write_into(r, number);
    if (r->cycle)
        start_block(r, at(function->first));
    rewrite_range(r, function->first, function->end, (exits){0});
    if (r->cycle)
        pop(r);
}

static void write_machine(rewriter *r, uint32_t cycle)
{
    r->origin = &r->from->instructions.items[r->from->functions.items[cycle].first];
    write_into(r, r->machines[cycle].function);
    emit_bare(r, IL_OP_WHILELOOP);
    for (uint32_t i = 0; i < r->machines[cycle].blocks.count; i++) {
        block next = r->machines[cycle].blocks.items[i];
        emit(r, IL_OP_IEQ, r->test, r->state, constant(r, next.name));
        emit(r, IL_OP_IF_LOGICALNZ, NONE, r->test, NONE);
        emit_call(r, next.function);
        emit_bare(r, IL_OP_ENDIF);
    }
    emit(r, IL_OP_BREAK_LOGICALZ, NONE, r->state, NONE);
    emit_bare(r, IL_OP_ENDLOOP);
}

static uint32_t *count_recursive_calls(const il_program *program, arena *memory)
{
    uint32_t *before = ARENA_NEW(memory, uint32_t, program->instructions.count + 1);
    for (uint32_t number = 0; number < program->functions.count; number++) {
        const il_function *function = &program->functions.items[number];
        for (uint32_t i = function->first; i < function->end; i++)
            before[i + 1] =
                il_is_recursive_call(program, function->cycle, &program->instructions.items[i]);
    }
    for (uint32_t i = 0; i < program->instructions.count; i++)
        before[i + 1] += before[i];
    return before;
}

static il_operand new_temp(rewriter *r)
{
    LIST_APPEND(r->memory, r->to->temp_numbers, IL_UNNAMED_TEMP);
    return in_x(IL_FILE_TEMP, r->to->temp_count++);
}

/* Gives the list items of its own, so that it can grow. */
#define COPY_LIST(memory, to, from)                   \
    do {                                              \
        memset(&(to), 0, sizeof(to));                 \
        for (uint32_t i = 0; i < (from).count; i++)   \
            LIST_APPEND(memory, to, (from).items[i]); \
    } while (0)

const il_program *remove_recursion(const il_program *program, arena *memory)
{
    if (!program->recurses)
        return program;
    il_program *to = ARENA_NEW(memory, il_program, 1);
    *to = *program;
    memset(&to->instructions, 0, sizeof to->instructions);
    COPY_LIST(memory, to->functions, program->functions);
    COPY_LIST(memory, to->literals, program->literals);
    COPY_LIST(memory, to->arrays, program->arrays);
    COPY_LIST(memory, to->temp_numbers, program->temp_numbers);

    uint32_t count = program->functions.count;
    rewriter r = {.from = program,
                  .to = to,
                  .memory = memory,
                  .first_frame_array = program->arrays.count,
                  .calls_before = count_recursive_calls(program, memory),
                  .machines = ARENA_NEW(memory, machine, count)};
    r.state = new_temp(&r);
    r.depth = new_temp(&r);
    r.test = new_temp(&r);
    r.selector = new_temp(&r);
    /* A cycle has the number of one of its functions. */
    for (uint32_t i = 1; i < count; i++)
        if (program->functions.items[i].cycle == i)
            r.machines[i].function = new_function(&r);
    for (uint32_t i = 0; i < count; i++)
        rewrite_function(&r, i);
    for (uint32_t i = 1; i < count; i++)
        if (r.machines[i].function)
            write_machine(&r, i);
    to->functions.items[r.function].end = to->instructions.count;
    return to;
}
