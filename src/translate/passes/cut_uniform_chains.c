/* lavapipe asks of each address whether it is made only of constants and parameters, and visits a
 * shared operand once for each path to it. A few rounds of a hash then take for ever. The search
 * ends at the first value that fails the test, so one that is opaque cuts a long chain short. */
#include "translate/passes/passes.h"

enum {
    MAX_VISITS = 200
};

/* The driver may turn a branch into a selection, and unroll a loop. A variable that a loop carries
 * counts so much that an expression which uses it twice is cut. */
static uint32_t count_phi_visits(const ir *b, const uint32_t *visits, const ir_node *phi)
{
    bool of_loop = ir_node_at(b, phi->arguments[0])->op == IR_LOOP;
    uint32_t count = of_loop ? 1 : visits[phi->arguments[0]];
    for (uint32_t edge = phi->first_edge; edge && count; edge = b->edges.items[edge].next) {
        ir_value source = b->edges.items[edge].source;
        if (source && ir_node_at(b, source) < phi)
            count = visits[source] ? count + visits[source] : 0;
    }
    return count && of_loop ? MAX_VISITS / 2 + 1 : count;
}

/* The nodes that the search visits for a value that passes the test, or 0 for one that fails. */
static uint32_t count_visits(const ir *b, const uint32_t *visits, const ir_node *node)
{
    uint32_t count = 0;
    if (node->op == IR_PHI)
        return count_phi_visits(b, visits, node);
    if (node->op == IR_IF || node->op == IR_SET)
        return visits[node->arguments[0]];
    if (!(ir_ops[node->op].flags & IR_PURE) || node->op == IR_LOCAL_INDEX ||
        node->op == IR_GROUP_ID || node->op == IR_LOAD_FIXED)
        return 0;
    for (unsigned i = 0; i < ir_ops[node->op].arguments && node->arguments[i]; i++) {
        if (!visits[node->arguments[i]])
            return 0;
        count += visits[node->arguments[i]];
    }
    return count + 1;
}

const ir *cut_uniform_chains_pass(const ir *from, pass_context *context)
{
    (void)context;
    uint32_t *visits = ARENA_NEW(from->memory, uint32_t, from->nodes.count);
    ir_rewriter r = {.from = from};
    for (ir_walk at = {0}; ir_step(from, &at);) {
        uint32_t count = count_visits(from, visits, at.node);
        if (count > MAX_VISITS && ir_is_number(at.node->type)) {
            ir_value chain = ir_copy(ir_advance(&r, at.value));
            ir_replace(&r, ir_opaque(r.to, chain));
        } else {
            visits[at.value] = MIN(count, 16U * MAX_VISITS);
        }
    }
    return ir_end_rewrite(&r);
}
