/* lavapipe keeps a mask for each open branch, in a stack of 80. It ignores the conditions of any
 * deeper ones, and likewise the exits of deeper loops. */
#include "translate/passes/passes.h"

uint32_t measure_nesting(const ir *b)
{
    LIST(uint32_t) outside_loops = {0};
    uint32_t branches = 0, deepest = 0;
    for (ir_value value = 1; value < b->nodes.count; value++) {
        switch (b->nodes.items[value].op) {
        case IR_IF:
        /* The driver may move the rest of the turn into an else. */
        case IR_BREAK:
        case IR_CONTINUE: branches++; break;
        case IR_END_IF: branches--; break;
        case IR_LOOP: LIST_APPEND(b->memory, outside_loops, branches); break;
        case IR_END_LOOP:
            branches = outside_loops.count ? outside_loops.items[--outside_loops.count] : 0;
            break;
        default: break;
        }
        deepest = MAX(deepest, MAX(branches, outside_loops.count));
    }
    return deepest;
}

void flatten_steps(step_list steps)
{
    for (uint32_t i = 0; i < steps.count; i++) {
        step *s = &steps.items[i];
        s->masked |= s->kind == STEP_IF || s->kind == STEP_BLOCK;
        s->masks_jumps = s->kind == STEP_LOOP;
    }
}
