/* Runs the wavefronts of a group round-robin. Each gives way at the end of every loop iteration, so
 * one that spins on a flag lets the others set it. As on a Radeon, a barrier only counts arrivals:
 * it opens when every unfinished wavefront waits at some fence_threads. */
#include "base/error.h"
#include "base/hash.h"
#include "interpret/machine.h"

#include <inttypes.h>

enum {
    /* The group's state is saved at each power of two from this round on (Brent's algorithm), and
     * compared with that of the next few rounds. */
    FIRST_SAVED_ROUND = 1024,
    LONGEST_CYCLE = 64,
};

typedef struct cycle_detector {
    uint64_t round, saved_round, saved_state;
} cycle_detector;

static uint64_t hash_more(uint64_t hash, const void *bytes, size_t size)
{
    uint64_t both[] = {hash, hash_bytes(bytes, size)};
    return hash_bytes(both, sizeof both);
}

static uint64_t hash_wavefront(const machine *vm, const wavefront *wave, uint64_t hash)
{
    uint64_t position[] = {wave->active, wave->next, wave->at_barrier, wave->blocks.count};
    hash = hash_more(hash, position, sizeof position);
    for (uint32_t i = 0; i < wave->blocks.count; i++) {
        const open_block *block = &wave->blocks.items[i];
        uint64_t waiting[] = {block->opener, block->pending, block->left};
        hash = hash_more(hash, waiting, sizeof waiting);
        hash = hash_more(hash, block->progress, sizeof block->progress);
    }
    for (unsigned i = 0; i < IL_WAVEFRONT_SIZE; i++) {
        const thread_state *thread = &wave->threads[i];
        hash = hash_more(hash, thread->temps, vm->program->temp_count * sizeof(il_vector));
        hash = hash_more(hash, thread->arrays, vm->array_elements * sizeof(il_vector));
        for (uint32_t slot = 0; slot < vm->output_count; slot++)
            hash = hash_more(hash, &thread->outputs[slot].value, sizeof(il_vector));
    }
    return hash;
}

/* Whether the group is back in an earlier state, and so will never finish. */
static bool is_cycling(const machine *vm, cycle_detector *detector)
{
    uint64_t round = ++detector->round;
    bool saves = (round & (round - 1)) == 0;
    if (round < FIRST_SAVED_ROUND || (!saves && round - detector->saved_round > LONGEST_CYCLE))
        return false;
    uint64_t state = vm->shared_changes;
    for (uint32_t i = 0; i < vm->wavefront_count; i++)
        state = hash_wavefront(vm, &vm->wavefronts[i], state);
    if (!saves)
        return state == detector->saved_state;
    *detector = (cycle_detector){round, round, state};
    return false;
}

static bool is_runnable(const wavefront *wave)
{
    return wave->blocks.count && !wave->at_barrier;
}

/* Runs to the end of an iteration, to a barrier, or to the end of the kernel. */
static bool run_time_slice(machine *vm, wavefront *wave)
{
    while ((vm->instruction = flow_fetch(vm, wave))) {
        const il_instruction *instruction = vm->instruction;
        if (vm->steps++ == vm->options.step_limit) {
            const char *advice = vm->options.step_limit_advice;
            return error_set("line %" PRIu32 ": the interpreter stopped after %" PRIu64
                             " instructions%s",
                             instruction->line, vm->options.step_limit, advice ? advice : "");
        }
        if (vm->options.visits)
            vm->options.visits[instruction - vm->program->instructions.items] +=
                (uint64_t)__builtin_popcountll(wave->active);
        execute_instruction(vm, wave);
        if (instruction->opcode == IL_OP_FENCE) {
            wave->memory_fences += (instruction->flags & IL_FLAG_BEYOND_GROUP) != 0;
            wave->at_barrier = vm->program->compute && instruction->flags & IL_FLAG_THREADS;
        }
        if (wave->at_barrier || instruction->opcode == IL_OP_ENDLOOP)
            break;
    }
    return true;
}

bool schedule_group(machine *vm)
{
    cycle_detector detector = {0};
    vm->barriers = 0;
    do {
        bool runnable = false, waiting = false;
        for (uint32_t i = 0; i < vm->wavefront_count; i++) {
            wavefront *wave = &vm->wavefronts[i];
            if (is_runnable(wave) && !run_time_slice(vm, wave))
                return false;
            runnable |= is_runnable(wave);
            waiting |= wave->at_barrier;
        }
        if (!runnable && !waiting)
            return true;
        if (!runnable) {
            vm->barriers++;
            for (uint32_t i = 0; i < vm->wavefront_count; i++)
                vm->wavefronts[i].at_barrier = false;
        }
    } while (!is_cycling(vm, &detector));
    return error_set("line %" PRIu32 ": group %" PRIu64 " never leaves this loop, unless the host "
                     "or a later group changes what it reads",
                     vm->instruction->line, vm->group);
}
