/* Control flow by masks: a wavefront walks through the text, and threads that leave its path wait
 * in an open block until it comes to where they resume. */
#include "interpret/exact.h"
#include "interpret/machine.h"

static open_block *innermost(wavefront *wave, unsigned kinds)
{
    open_block *block = &wave->blocks.items[wave->blocks.count - 1];
    while (!(block->kind & kinds))
        block--;
    return block;
}

static open_block *current_block(wavefront *wave)
{
    return &wave->blocks.items[wave->blocks.count - 1];
}

static open_block *open_new_block(machine *vm, wavefront *wave, block_kind kind, uint32_t end)
{
    uint32_t depth = wave->blocks.count ? current_block(wave)->call_depth : 0;
    LIST_APPEND(
        &vm->memory, wave->blocks,
        (open_block){.kind = kind, .call_depth = depth, .opener = wave->next - 1, .end = end});
    return current_block(wave);
}

static void close_block(wavefront *wave)
{
    open_block *block = current_block(wave);
    wave->active |= block->pending | block->left;
    wave->blocks.count--;
}

/* Makes some of the active threads wait in `waiting`. */
static void suspend(wavefront *wave, thread_mask threads, thread_mask *waiting)
{
    *waiting |= threads;
    wave->active &= ~threads;
}

static bool any_component_negative(il_vector a)
{
    for (unsigned component = 0; component < IL_COMPONENTS; component++) {
        if (exact_value(a.components[component]) < 0)
            return true;
    }
    return false;
}

static bool condition_holds(const il_instruction *instruction, const il_vector *in)
{
    uint32_t a = in[0].components[0];
    switch (instruction->opcode) {
    case IL_OP_IF_LOGICALZ:
    case IL_OP_BREAK_LOGICALZ:
    case IL_OP_CONTINUE_LOGICALZ:
    case IL_OP_CALL_LOGICALZ:
    case IL_OP_RET_LOGICALZ:
    case IL_OP_DISCARD_LOGICALZ: return a == 0;
    case IL_OP_IFNZ: return exact_value(a) != 0;
    case IL_OP_IFC:
    case IL_OP_BREAKC:
    case IL_OP_CONTINUEC: return exact_compare(instruction->relation, a, in[1].components[0]);
    case IL_OP_KILL: return any_component_negative(in[0]);
    default: return il_source_count(instruction->opcode) == 0 || a != 0;
    }
}

/* The active threads for which the instruction's condition holds, if it has one. */
static thread_mask chosen_threads(const machine *vm, const wavefront *wave)
{
    thread_mask chosen = 0;
    for (unsigned i = 0; i < IL_WAVEFRONT_SIZE; i++) {
        if (mask_has(wave->active, i) && condition_holds(vm->instruction, wave->threads[i].in))
            chosen |= (thread_mask)1 << i;
    }
    return chosen;
}

static void begin_if(machine *vm, wavefront *wave)
{
    open_block *block = open_new_block(vm, wave, BLOCK_IF, vm->instruction->target);
    suspend(wave, wave->active & ~chosen_threads(vm, wave), &block->pending);
}

static void begin_else(machine *vm, wavefront *wave)
{
    open_block *block = current_block(wave);
    block->left = wave->active;
    wave->active = block->pending;
    block->pending = 0;
    block->end = vm->instruction->target;
}

static void count_iteration(wavefront *wave, open_block *block)
{
    for (unsigned i = 0; i < IL_WAVEFRONT_SIZE; i++) {
        if (mask_has(wave->active, i) && block->progress[i]-- == 0)
            suspend(wave, (thread_mask)1 << i, &block->left);
    }
}

static void begin_counted_loop(machine *vm, wavefront *wave)
{
    open_block *block = open_new_block(vm, wave, BLOCK_LOOP, vm->instruction->target);
    for (unsigned i = 0; i < IL_WAVEFRONT_SIZE; i++) {
        if (mask_has(wave->active, i))
            block->progress[i] = wave->threads[i].in[0].components[0] & 255;
    }
    count_iteration(wave, block);
}

static void end_iteration(machine *vm, wavefront *wave)
{
    open_block *block = current_block(wave);
    wave->active |= block->pending;
    block->pending = 0;
    if (vm->program->instructions.items[block->opener].opcode == IL_OP_LOOP)
        count_iteration(wave, block);
    if (wave->active)
        wave->next = block->opener + 1;
    else
        close_block(wave);
}

/* The case for `value`, or else the default, or else the endswitch. */
static uint32_t find_label(const il_program *program, const open_block *block, uint32_t value)
{
    uint32_t label = block->end;
    for (uint32_t number = block->opener + 1; number < block->end; number++) {
        const il_instruction *instruction = &program->instructions.items[number];
        if (instruction->opcode == IL_OP_CASE && instruction->value == value)
            return number;
        if (instruction->opcode == IL_OP_DEFAULT)
            label = number;
        else if (instruction->opcode == IL_OP_SWITCH)
            number = instruction->target;
    }
    return label;
}

static void begin_switch(machine *vm, wavefront *wave)
{
    open_block *block = open_new_block(vm, wave, BLOCK_SWITCH, vm->instruction->target);
    for (unsigned i = 0; i < IL_WAVEFRONT_SIZE; i++) {
        if (mask_has(wave->active, i))
            block->progress[i] =
                find_label(vm->program, block, wave->threads[i].in[0].components[0]);
    }
    suspend(wave, wave->active, &block->pending);
}

static void pass_label(wavefront *wave)
{
    open_block *block = current_block(wave);
    for (unsigned i = 0; i < IL_WAVEFRONT_SIZE; i++) {
        if (mask_has(block->pending, i) && block->progress[i] == wave->next - 1)
            wave->active |= (thread_mask)1 << i;
    }
    block->pending &= ~wave->active;
}

static void skip_call(machine *vm, wavefront *wave, thread_mask callers)
{
    for (unsigned i = 0; i < IL_WAVEFRONT_SIZE; i++) {
        if (!mask_has(callers, i))
            continue;
        wave->threads[i].uncertain_address = false;
        memory_observe(
            &wave->threads[i],
            (interpret_access){.instruction = vm->instruction, .space = INTERPRET_SPACE_CALL_STACK},
            0);
    }
}

static void call(machine *vm, wavefront *wave, uint32_t number, thread_mask callers)
{
    const il_function *function = &vm->program->functions.items[number];
    bool deepens = number != 0 && !function->macro;
    if (deepens && current_block(wave)->call_depth == IL_MAX_CALL_DEPTH) {
        skip_call(vm, wave, callers);
        return;
    }
    open_block *block = open_new_block(vm, wave, BLOCK_FUNCTION, function->end);
    block->call_depth += deepens;
    suspend(wave, wave->active & ~callers, &block->left);
    wave->next = function->first;
}

static void discard(wavefront *wave, thread_mask threads)
{
    wave->active &= ~threads;
    wave->storing &= ~threads;
}

/* The first instruction at which a thread that waits in `block` can resume. */
static uint32_t resumption(const open_block *block)
{
    uint32_t first = block->end;
    for (unsigned i = 0; block->kind == BLOCK_SWITCH && i < IL_WAVEFRONT_SIZE; i++) {
        if (mask_has(block->pending, i))
            first = MIN(first, block->progress[i]);
    }
    return first;
}

void flow_start(machine *vm, wavefront *wave)
{
    wave->active = wave->storing;
    call(vm, wave, 0, wave->active);
}

const il_instruction *flow_fetch(machine *vm, wavefront *wave)
{
    while (wave->blocks.count) {
        const open_block *block = current_block(wave);
        if (!wave->active)
            wave->next = resumption(block);
        if (block->kind != BLOCK_FUNCTION || wave->next != block->end)
            return &vm->program->instructions.items[wave->next++];
        wave->next = block->opener + 1;
        close_block(wave);
    }
    return NULL;
}

void flow_execute(machine *vm, wavefront *wave)
{
    switch (vm->instruction->opcode) {
    case IL_OP_IF_LOGICALZ:
    case IL_OP_IF_LOGICALNZ:
    case IL_OP_IFNZ:
    case IL_OP_IFC: begin_if(vm, wave); break;
    case IL_OP_ELSE: begin_else(vm, wave); break;
    case IL_OP_WHILELOOP: open_new_block(vm, wave, BLOCK_LOOP, vm->instruction->target); break;
    case IL_OP_LOOP: begin_counted_loop(vm, wave); break;
    case IL_OP_ENDLOOP: end_iteration(vm, wave); break;
    case IL_OP_SWITCH: begin_switch(vm, wave); break;
    case IL_OP_CASE:
    case IL_OP_DEFAULT: pass_label(wave); break;
    case IL_OP_ENDIF:
    case IL_OP_ENDSWITCH: close_block(wave); break;
    case IL_OP_BREAK:
    case IL_OP_BREAK_LOGICALZ:
    case IL_OP_BREAK_LOGICALNZ:
    case IL_OP_BREAKC:
        suspend(wave, chosen_threads(vm, wave), &innermost(wave, BLOCK_LOOP | BLOCK_SWITCH)->left);
        break;
    case IL_OP_CONTINUE:
    case IL_OP_CONTINUE_LOGICALZ:
    case IL_OP_CONTINUE_LOGICALNZ:
    case IL_OP_CONTINUEC:
        suspend(wave, chosen_threads(vm, wave), &innermost(wave, BLOCK_LOOP)->pending);
        break;
    case IL_OP_CALL:
    case IL_OP_CALL_LOGICALZ:
    case IL_OP_CALL_LOGICALNZ:
    case IL_OP_CALLNZ: call(vm, wave, vm->instruction->target, chosen_threads(vm, wave)); break;
    case IL_OP_RET:
    case IL_OP_RET_DYN:
    case IL_OP_RET_LOGICALZ:
    case IL_OP_RET_LOGICALNZ:
        suspend(wave, chosen_threads(vm, wave), &innermost(wave, BLOCK_FUNCTION)->left);
        break;
    default: discard(wave, chosen_threads(vm, wave)); break; /* discard_* and kill */
    }
}
