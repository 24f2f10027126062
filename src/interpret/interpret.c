/* Sets up a launch, and runs its groups one after another. */
#include "base/error.h"
#include "interpret/machine.h"

#include <fenv.h>

#define DEFAULT_STEP_LIMIT ((uint64_t)1 << 32)

static void count_groups(const il_program *program, const kernel_launch *launch, uint32_t counts[3])
{
    for (unsigned axis = 0; axis < 3; axis++) {
        if (program->compute)
            counts[axis] = launch->group_count[axis];
        else
            counts[axis] =
                axis < 2 ? (uint32_t)divide_up(launch->extent[axis], KERNEL_TILE_SIDE) : 1;
    }
}

static void unflatten(uint64_t flat, const uint32_t sizes[3], uint32_t id[3])
{
    for (unsigned axis = 0; axis < 3; axis++) {
        id[axis] = (uint32_t)(flat % sizes[axis]);
        flat /= sizes[axis];
    }
}

bool interpret_locate_thread(const il_program *program, const kernel_launch *launch, uint64_t group,
                             uint32_t thread_in_group, uint32_t id[3])
{
    uint32_t counts[3];
    uint32_t group_id[3];
    count_groups(program, launch, counts);
    unflatten(group, counts, group_id);
    if (program->compute) {
        const uint32_t *size = launch->group_size;
        unflatten(thread_in_group, size, id);
        for (unsigned axis = 0; axis < 3; axis++)
            id[axis] += group_id[axis] * size[axis];
        return thread_in_group < size[0] * size[1] * size[2];
    }
    id[2] = 0;
    for (unsigned axis = 0; axis < 2; axis++) {
        uint32_t inside =
            group_id[axis] * KERNEL_TILE_SIDE + z_order_coordinate(thread_in_group >> axis);
        if (inside >= launch->extent[axis])
            return false;
        id[axis] = launch->origin[axis] + inside;
    }
    return true;
}

static void start_wavefront(machine *vm, wavefront *wave)
{
    wave->storing = 0;
    wave->memory_fences = 0;
    for (unsigned i = 0; i < IL_WAVEFRONT_SIZE; i++) {
        thread_state *thread = &wave->threads[i];
        if (!interpret_locate_thread(vm->program, vm->launch, vm->group, thread->flat_id,
                                     thread->id))
            continue;
        if (vm->options.only_thread && vm->options.only_thread != thread->flat_id + 1)
            continue;
        wave->storing |= (thread_mask)1 << i;
        memset(thread->temps, 0, vm->program->temp_count * sizeof *thread->temps);
        memset(thread->arrays, 0, vm->array_elements * sizeof *thread->arrays);
        memset(thread->outputs, 0, vm->output_count * sizeof *thread->outputs);
        thread->uncertain_path = false;
        if (!is_tracked(thread))
            continue;
        memset(thread->temp_bounds, 0, vm->program->temp_count * sizeof(vector_bound));
        memset(thread->array_bounds, 0, vm->array_elements * sizeof(vector_bound));
    }
    flow_start(vm, wave);
}

static bool run_wavefronts(machine *vm)
{
    for (uint32_t i = 0; i < vm->wavefront_count; i++)
        start_wavefront(vm, &vm->wavefronts[i]);
    if (!schedule_group(vm))
        return false;
    for (uint32_t i = 0; i < vm->wavefront_count; i++)
        execute_store_outputs(&vm->wavefronts[i]);
    return true;
}

static bool run_group(machine *vm)
{
    uint32_t counts[3];
    count_groups(vm->program, vm->launch, counts);
    unflatten(vm->group, counts, vm->group_id);

    memset(vm->lds, 0, vm->program->lds_bytes);
    uint32_t kept_bytes = MIN(vm->program->lds_bytes, vm->launch->kept_lds_stride);
    if (!kept_bytes)
        return run_wavefronts(vm);
    uint8_t *kept = (uint8_t *)vm->launch->kept_lds.host + vm->group * vm->launch->kept_lds_stride;
    memcpy(vm->lds, kept, kept_bytes);
    bool finished = run_wavefronts(vm);
    memcpy(kept, vm->lds, kept_bytes);
    return finished;
}

/* Never NULL, even for no items. */
static void *allocate(machine *vm, size_t count, size_t size)
{
    return arena_alloc(&vm->memory, MAX(count, 1), size);
}

static void lay_out_registers(machine *vm)
{
    const il_program *program = vm->program;
    vm->array_starts = allocate(vm, program->arrays.count, sizeof *vm->array_starts);
    for (uint32_t i = 0; i < program->arrays.count; i++) {
        vm->array_starts[i] = vm->array_elements;
        vm->array_elements += program->arrays.items[i];
    }
    vm->output_slots = allocate(vm, program->bindings.count, sizeof *vm->output_slots);
    for (uint32_t i = 0; i < program->bindings.count; i++) {
        if (program->bindings.items[i].kind == IL_BINDING_OUTPUT)
            vm->output_slots[i] = vm->output_count++;
    }
}

static void allocate_group(machine *vm)
{
    const uint32_t *size = vm->launch->group_size;
    vm->group_threads = vm->program->compute ? size[0] * size[1] * size[2] : IL_WAVEFRONT_SIZE;
    vm->wavefront_count = (uint32_t)divide_up(vm->group_threads, IL_WAVEFRONT_SIZE);
    vm->wavefronts = allocate(vm, vm->wavefront_count, sizeof *vm->wavefronts);
    vm->lds = allocate(vm, vm->program->lds_bytes, 1);
    for (uint32_t wave = 0; wave < vm->wavefront_count; wave++) {
        thread_state *threads = allocate(vm, IL_WAVEFRONT_SIZE, sizeof *threads);
        vm->wavefronts[wave].threads = threads;
        for (uint32_t i = 0; i < IL_WAVEFRONT_SIZE; i++) {
            threads[i].machine = vm;
            threads[i].flat_id = wave * IL_WAVEFRONT_SIZE + i;
            threads[i].temps = allocate(vm, vm->program->temp_count, sizeof(il_vector));
            threads[i].arrays = allocate(vm, vm->array_elements, sizeof(il_vector));
            threads[i].outputs = allocate(vm, vm->output_count, sizeof(output_register));
            if (!vm->options.observer)
                continue;
            threads[i].temp_bounds = allocate(vm, vm->program->temp_count, sizeof(vector_bound));
            threads[i].array_bounds = allocate(vm, vm->array_elements, sizeof(vector_bound));
        }
    }
}

static bool run_groups(machine *vm)
{
    lay_out_registers(vm);
    allocate_group(vm);
    uint64_t count = interpret_group_count(vm->program, vm->launch);
    count = vm->options.end_group ? vm->options.end_group : count;
    vm->group = vm->options.first_group;
    const interpret_observer *observer = vm->options.observer;
    while (vm->group < count) {
        if (!run_group(vm))
            return false;
        vm->group = observer ? observer->next_group(vm->options.context, vm->group, vm->steps)
                             : vm->group + 1;
    }
    return true;
}

static bool run_within_memory(machine *vm, jmp_buf *out_of_memory)
{
    vm->memory.out_of_memory = out_of_memory;
    if (setjmp(*out_of_memory))
        return error_set("the interpreter ran out of memory");
    return run_groups(vm);
}

uint64_t interpret_group_count(const il_program *program, const kernel_launch *launch)
{
    uint32_t counts[3];
    count_groups(program, launch, counts);
    return (uint64_t)counts[0] * counts[1] * counts[2];
}

bool interpret_run(const il_program *program, const kernel_launch *launch,
                   const interpret_options *options)
{
    machine vm = {.program = program, .launch = launch};
    if (options)
        vm.options = *options;
    if (!vm.options.step_limit)
        vm.options.step_limit = DEFAULT_STEP_LIMIT;

    /* The host program may have chosen traps, flushing or another rounding. */
    fenv_t host_environment;
    fegetenv(&host_environment);
    fesetenv(FE_DFL_ENV);
    jmp_buf out_of_memory;
    bool finished = run_within_memory(&vm, &out_of_memory);
    fesetenv(&host_environment);
    arena_free(&vm.memory);
    return finished;
}
