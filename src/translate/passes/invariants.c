/* lavapipe computes in every turn whatever a loop holds, loads of constants included. Here what is
 * the same in each turn moves ahead of the loop. Nothing leaves an IF, which may be what makes it
 * safe or rare. */
#include "translate/passes/passes.h"

typedef struct hoister {
    const ir *ir;
    node_roles *roles;
    uint32_t *depths;     /* for each node, the loops around where it is computed */
    ir_value *chain_ends; /* for each open loop, the last node of its chain, or itself */
    uint32_t *if_depths;  /* 0, and then for each open IF the loops around it */
    uint32_t loops, ifs;  /* that are open */
} hoister;

static uint32_t least_depth(const hoister *h, const ir_node *node)
{
    if (!(ir_ops[node->op].flags & IR_PURE))
        return h->loops;
    uint32_t depth = node->op == IR_CONSTANT ? 0 : h->if_depths[h->ifs];
    for (unsigned i = 0; i < ir_ops[node->op].arguments; i++)
        depth = MAX(depth, h->depths[node->arguments[i]]);
    return MIN(depth, h->loops);
}

static void place_node(const hoister *h, ir_value value)
{
    uint32_t depth = h->depths[value] = least_depth(h, &h->ir->nodes.items[value]);
    if (depth == h->loops)
        return;
    h->roles->roles[value] |= ROLE_HOISTED;
    h->roles->next_hoisted[h->chain_ends[depth]] = value;
    h->chain_ends[depth] = value;
}

void plan_hoisting(const ir *b, const bool *live, node_roles *roles)
{
    roles->next_hoisted = ARENA_NEW(b->memory, ir_value, b->nodes.count);
    hoister h = {.ir = b,
                 .roles = roles,
                 .depths = ARENA_NEW(b->memory, uint32_t, b->nodes.count),
                 .chain_ends = ARENA_NEW(b->memory, ir_value, b->nodes.count),
                 .if_depths = ARENA_NEW(b->memory, uint32_t, b->nodes.count)};
    for (ir_value value = 1; value < b->nodes.count; value++) {
        switch (b->nodes.items[value].op) {
        case IR_LOOP: h.chain_ends[h.loops++] = value; break;
        case IR_END_LOOP: h.loops--; break;
        case IR_IF: h.if_depths[++h.ifs] = h.loops; break;
        case IR_END_IF: h.ifs--; break;
        default:
            if (live[value])
                place_node(&h, value);
            break;
        }
    }
}
