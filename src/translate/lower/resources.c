/* Bindings as memory, and the fences that order it. */
#include "translate/lower/resources.h"

typedef struct fence_usage {
    /* For each binding: a fence must order its accesses, as it is both read and written, or written
     * on both sides of a fence on memory. */
    bool ordered[IL_MAX_BINDINGS];
    bool orders_any; /* or the kernel has GDS */
    bool may_poll;   /* it loops and fences memory, so it may wait for the host to write */
} fence_usage;

/* Returns IL_MAX_BINDINGS if the instruction stores to neither g[] nor a UAV. */
static uint32_t stored_binding(const il_instruction *instruction)
{
    const il_opcode_info *info = &il_opcodes[instruction->opcode];
    if (info->family == IL_FAMILY_UAV &&
        (info->access == IL_ACCESS_STORE || info->access == IL_ACCESS_STORE_VECTOR))
        return instruction->target;
    return instruction->destination.file == IL_FILE_GLOBAL ? instruction->destination.number
                                                           : IL_MAX_BINDINGS;
}

/* Finds the bindings that are stored to both before and after a fence on memory. The statements of
 * a loop may run in any order, so each outermost loop is taken as one. */
static void find_overwritten(statement_list statements, bool *overwritten)
{
    /* For each binding: 0, or 1 plus the fences before its first store. */
    uint32_t first_stores[IL_MAX_BINDINGS] = {0}, fences = 0;
    for (uint32_t first = 0, end; first < statements.count; first = end) {
        const statement *s = &statements.items[first];
        end = s->kind == STATEMENT_LOOP ? s->next : first + 1;
        uint32_t fences_before = fences;
        for (s = &statements.items[first]; s < statements.items + end; s++)
            fences += s->instruction && s->instruction->flags & IL_FLAG_BEYOND_GROUP;
        for (s = &statements.items[first]; s < statements.items + end; s++) {
            uint32_t binding = s->instruction ? stored_binding(s->instruction) : IL_MAX_BINDINGS;
            if (binding == IL_MAX_BINDINGS)
                continue;
            if (!first_stores[binding])
                first_stores[binding] = 1 + fences_before;
            overwritten[binding] |= fences >= first_stores[binding];
        }
    }
}

const fence_usage *find_fence_usage(const il_program *program, const kernel_variant *variant,
                                    statement_list statements, arena *memory)
{
    fence_usage *found = ARENA_NEW(memory, fence_usage, 1);
    bool fences = false;
    for (uint32_t i = 0; i < program->instructions.count; i++) {
        const il_instruction *instruction = &program->instructions.items[i];
        fences |= instruction->opcode == IL_OP_FENCE;
        found->may_poll |= program->loops && instruction->flags & IL_FLAG_BEYOND_GROUP;
    }
    if (!fences)
        return found;
    find_overwritten(statements, found->ordered);
    found->orders_any = program->gds_bytes;
    for (uint32_t binding = 0; binding < program->bindings.count; binding++) {
        const il_binding *used = &program->bindings.items[binding];
        found->ordered[binding] |=
            variant->bindings[binding].aliased || (used->read && used->written);
        found->orders_any |= found->ordered[binding];
    }
    return found;
}

/* In lock step, a fence on memory orders the accesses of a wavefront's threads, so here it must
 * wait for them. */
void lower_fence(lowering *l)
{
    unsigned flags = l->instruction->flags;
    bool waits = flags & IL_FLAG_BEYOND_GROUP && l->fences->orders_any &&
                 il_fences_order_wavefront(l->program, l->ir->properties.threads);
    ir_op op = flags & IL_FLAG_THREADS ? IR_RENDEZVOUS : waits ? IR_BARRIER : IR_FENCE;
    ir_leaf(l->ir, op, IR_VOID, flags & IL_FLAG_BEYOND_GROUP ? IR_ORDERS_DEVICE : IR_ORDERS_GROUP);
}

ir_place binding_place(lowering *l, uint32_t binding, ir_value index, unsigned unit)
{
    const il_binding *used = &l->program->bindings.items[binding];
    /* A Radeon cached textures and constants, whatever the fences. */
    bool polled = l->fences->may_poll && used->read &&
                  (used->kind == IL_BINDING_GLOBAL || used->kind == IL_BINDING_UAV);
    ir_place at = ir_unit_place(IR_SPACE_BINDING, binding, unit, index);
    at.fixed = !used->written && !l->variant->bindings[binding].aliased && !polled;
    at.access.checked = true;
    at.access.coherent = polled || l->fences->ordered[binding];
    return at;
}

void store_masked(lowering *l, ir_place at, result masked)
{
    unsigned always = 0;
    for (unsigned i = 0; i < IL_COMPONENTS; i++) {
        ir_place single = at;
        single.access.components = (1U << i) & 15;
        ir_restrict(l->ir, &single, masked.conditions.components[i]);
        if (masked.words.components[i] && masked.conditions.components[i])
            ir_store(l->ir, single, masked.words);
        else if (masked.words.components[i])
            always |= 1U << i;
    }
    at.access.components = always & 15;
    if (always)
        ir_store(l->ir, at, masked.words);
}
