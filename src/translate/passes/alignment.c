/* Finds the low zero bits of values that loops carry, which building the IR in one go cannot know.
 * An address that steps by 16 may then move four dwords at once. */
#include "translate/passes/passes.h"

enum {
    MAX_ROUNDS = 8
};

static bool is_variable(const ir_node *node)
{
    return node->op == IR_SET || node->op == IR_PHI;
}

static uint8_t variable_zeros(const ir *b, const ir_node *node)
{
    uint8_t zeros = node->op == IR_SET ? b->nodes.items[node->arguments[0]].low_zeros : 32;
    for (uint32_t edge = node->first_edge; edge; edge = b->edges.items[edge].next)
        if (b->edges.items[edge].source)
            zeros = MIN(zeros, b->nodes.items[b->edges.items[edge].source].low_zeros);
    return zeros;
}

/* Starts from the hope that every variable is zero, and gives it up until nothing changes. */
static bool settle_low_zeros(ir *b)
{
    for (ir_value value = 1; value < b->nodes.count; value++)
        if (is_variable(&b->nodes.items[value]))
            b->nodes.items[value].low_zeros = 32;
    bool changed = true;
    for (unsigned round = 0; changed && round < MAX_ROUNDS; round++) {
        changed = false;
        for (ir_value value = 1; value < b->nodes.count; value++) {
            ir_node *node = &b->nodes.items[value];
            uint8_t before = node->low_zeros;
            if (is_variable(node))
                node->low_zeros = variable_zeros(b, node);
            else if (node->type == IR_U32 && ir_ops[node->op].arguments > 1)
                ir_record_bounds(b, node);
            changed |= node->low_zeros != before;
        }
    }
    return !changed;
}

bool find_aligned_steps(ir *b, step_list steps)
{
    bool any = false;
    for (uint32_t i = 0; i < steps.count; i++)
        any |= steps.items[i].unaligned_address != 0;
    if (!any || !settle_low_zeros(b))
        return false;
    any = false;
    for (uint32_t i = 0; i < steps.count; i++) {
        step *s = &steps.items[i];
        s->aligned = b->nodes.items[s->unaligned_address].low_zeros >= 4;
        any |= s->aligned;
    }
    return any;
}
