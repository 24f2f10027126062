/* One instruction, for the active threads of one wavefront. */
#include "interpret/arithmetic.h"
#include "interpret/machine.h"

/* Returns the counter's value at its lower side: before an increase, or after a decrease. */
static uint32_t move_counter(machine *vm, bool increase)
{
    vm->shared_changes++;
    uint32_t *counter = vm->launch->views[vm->instruction->target].counter.host;
    return increase ? (*counter)++ : --*counter;
}

static il_vector execute_other(thread_state *thread)
{
    machine *vm = thread->machine;
    switch (vm->instruction->opcode) {
    case IL_OP_LDS_READ_VEC: return memory_read_owned_lds(thread);
    case IL_OP_APPEND_BUF_ALLOC: return vector_broadcast(move_counter(vm, true));
    case IL_OP_APPEND_BUF_CONSUME: return vector_broadcast(move_counter(vm, false));
    case IL_OP_LDS_WRITE_VEC: memory_write_owned_lds(thread); break;
    case IL_OP_INIT_SHARED_REGISTERS: operand_init_shared_registers(thread); break;
    default: break; /* fence and nop: memory is always in order here */
    }
    return vector_broadcast(0);
}

static void compute_result(thread_state *thread)
{
    const machine *vm = thread->machine;
    switch (il_opcodes[vm->instruction->opcode].family) {
    case IL_FAMILY_TEXTURE: thread->result = texture_execute(thread); break;
    case IL_FAMILY_UAV:
    case IL_FAMILY_LDS:
    case IL_FAMILY_GDS: thread->result = memory_execute(thread); break;
    case IL_FAMILY_OTHER: thread->result = execute_other(thread); break;
    default: thread->result = arithmetic_compute(vm->instruction, thread->in); break;
    }
    if (is_tracked(thread))
        track_result(thread);
}

static void prepare_operation(thread_state *thread)
{
    operand_read_sources(thread);
    if (is_tracked(thread))
        track_operation(thread);
}

/* Transposes the results of each four threads. An inactive thread gives zeros. */
static void exchange_results(wavefront *wave)
{
    for (unsigned first = 0; first < IL_WAVEFRONT_SIZE; first += IL_COMPONENTS) {
        il_vector given[IL_COMPONENTS] = {{{0}}};
        vector_bound bounds[IL_COMPONENTS] = {0};
        for (unsigned i = 0; i < IL_COMPONENTS; i++) {
            if (!mask_has(wave->active, first + i))
                continue;
            given[i] = wave->threads[first + i].result;
            bounds[i] = wave->threads[first + i].carried;
        }
        for (unsigned i = 0; i < IL_COMPONENTS; i++) {
            for (unsigned component = 0; component < IL_COMPONENTS; component++) {
                wave->threads[first + i].result.components[component] =
                    given[component].components[i];
                wave->threads[first + i].carried.components[component] =
                    bounds[component].components[i];
            }
        }
    }
}

static void for_active_threads(wavefront *wave, void (*action)(thread_state *))
{
    for (unsigned i = 0; i < IL_WAVEFRONT_SIZE; i++) {
        if (mask_has(wave->active, i))
            action(&wave->threads[i]);
    }
}

/* Every thread reads its sources before any writes its destination. */
void execute_instruction(machine *vm, wavefront *wave)
{
    const il_instruction *instruction = vm->instruction;
    for_active_threads(wave, prepare_operation);
    if (il_opcodes[instruction->opcode].family == IL_FAMILY_FLOW) {
        flow_execute(vm, wave);
        return;
    }
    for_active_threads(wave, compute_result);
    if (instruction->flags & IL_FLAG_EXCHANGE)
        exchange_results(wave);
    il_type type = il_result_type(instruction->opcode);
    if (type != IL_TYPE_NONE && type != IL_TYPE_MASK)
        for_active_threads(wave, operand_write_result);
}

static void store_outputs(thread_state *thread)
{
    const machine *vm = thread->machine;
    for (uint32_t number = 0; number < vm->program->bindings.count; number++) {
        const il_binding *binding = &vm->program->bindings.items[number];
        if (binding->kind == IL_BINDING_OUTPUT && binding->written)
            memory_store_output(thread, number, &thread->outputs[vm->output_slots[number]]);
    }
}

void execute_store_outputs(wavefront *wave)
{
    wave->active = wave->storing;
    for_active_threads(wave, store_outputs);
}
