#include "tool/port/lock_step.h"

#include "tool/compile/offline.h"
#include "translate/lower/lower.h"
#include "translate/passes/passes.h"

static const ir *finished(const ir *built)
{
    if (!built->live)
        ir_finish((ir *)built);
    return built;
}

static void run_passes(arena *memory, ir_pool *pool, const il_program *program,
                       const kernel_launch *launch, lock_step_needs *needs)
{
    device_profile device = offline_profile(OFFLINE_CAPABLE);
    kernel_variant variant;
    kernel_choose_variant(program, &device, launch, &variant);
    pass_context context = {.program = program, .variant = &variant, .device = &device};
    const ir *b = finished(lower_kernel(pool, program, &variant, false));
    b = finished(bounds_pass(b, &context));
    if (b->properties.workgroup_dwords)
        b = finished(lock_step_pass(b, &context));
    for (ir_value value = 1; value < b->nodes.count; value++) {
        const ir_node *node = ir_node_at(b, value);
        if (node->op == IR_BARRIER || node->op == IR_RENDEZVOUS)
            hash_map_set(&needs->barrier_lines, memory, node->line, 1);
    }
    needs->is_scheduled =
        b->properties.threads > IL_WAVEFRONT_SIZE && schedule_pass(b, &context) != b;
}

bool port_find_lock_step(arena *memory, const il_program *program, const kernel_launch *launch,
                         lock_step_needs *needs)
{
    ir_pool *pool = ARENA_NEW(memory, ir_pool, 1);
    jmp_buf too_large;
    pool->memory.out_of_memory = &too_large;
    if (setjmp(too_large)) {
        ir_pool_free(pool);
        return false;
    }
    run_passes(memory, pool, program, launch, needs);
    ir_pool_free(pool);
    return true;
}
