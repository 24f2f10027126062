/* ANV keeps a sum's register for the whole of a loop, so a sum that is added to twice in an
 * iteration takes a second one, and a matrix product spills. But values that may leave a loop in
 * the same variable share a register. So each round of additions is followed by an exit that is
 * never taken. */
#include "translate/passes/passes.h"

enum {
    /* Twice this many fill most of the registers of a thread with 16 lanes. */
    LEAST_SUMS = 24,
};

typedef struct sums {
    ir_value *heads;        /* for each partial sum, the PHI of a loop that it grew from */
    ir_value *newest;       /* for each such PHI, its partial sum since the last exit, or 0 */
    LIST(ir_value) pending; /* the PHIs that have one */
    uint32_t exits;
} sums;

static ir_value head_of(const ir *b, const sums *s, ir_value value)
{
    const ir_node *node = ir_node_at(b, value);
    switch (node->op) {
    case IR_PHI: return ir_is_loop_head(b, node) ? value : 0;
    case IR_BITCAST: return s->heads[node->arguments[0]];
    case IR_FMA: return node->type == IR_F32 ? s->heads[node->arguments[2]] : 0;
    case IR_SELECT: /* as a literal product ends */
        return ir_node_at(b, node->arguments[2])->op == IR_FMA ? s->heads[node->arguments[2]] : 0;
    default: return 0;
    }
}

static void add_exit(ir_rewriter *r, sums *s)
{
    ir *b = r->to;
    ir_if(b, ir_opaque_false(b, ++s->exits));
    for (uint32_t i = 0; i < s->pending.count; i++) {
        const ir_node *head = ir_node_at(r->from, s->pending.items[i]);
        ir_value sum = r->map[s->newest[s->pending.items[i]]];
        ir_set(b, head->detail, ir_bitcast(b, head->type, sum));
    }
    ir_jump(b, IR_BREAK);
    ir_end_if(b);
}

static void forget_pending(sums *s)
{
    while (s->pending.count)
        s->newest[s->pending.items[--s->pending.count]] = 0;
}

const ir *pin_sums_pass(const ir *from, pass_context *context)
{
    (void)context;
    sums s = {.heads = ARENA_NEW(from->memory, ir_value, from->nodes.count),
              .newest = ARENA_NEW(from->memory, ir_value, from->nodes.count)};
    const ir_value *loops = ir_find_structure(from).loops;
    ir_rewriter r = ir_begin_rewrite(from);
    while (ir_next(&r)) {
        ir_value head = s.heads[r.position] = head_of(from, &s, r.position);
        if (ir_ops[r.node.op].flags & IR_STRUCTURE)
            forget_pending(&s);
        if (head && r.node.op == IR_FMA &&
            loops[r.position] == ir_node_at(from, head)->arguments[0]) {
            if (s.newest[head] && s.pending.count >= LEAST_SUMS) {
                add_exit(&r, &s);
                forget_pending(&s);
            }
            if (!s.newest[head])
                LIST_APPEND(from->memory, s.pending, head);
            s.newest[head] = r.position;
        }
        if (head && r.node.op == IR_SELECT && s.newest[head] == ir_original(&r)->arguments[2])
            s.newest[head] = r.position;
        ir_copy(&r);
    }
    return s.exits ? r.to : from;
}
