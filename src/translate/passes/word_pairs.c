/* Computes 64-bit integers, addresses among them, as pairs of words on a device that lacks them.
 * Each becomes a vector of two, which is built only where an access or a double needs the whole. */
#include "translate/emulate/multiword.h"
#include "translate/passes/passes.h"

static multiword words_of(ir *b, ir_value value)
{
    return value && ir_type_of(b, value) != IR_BOOL ? multiword_of(b, value) : (multiword){0};
}

static multiword extreme(ir *b, ir_op op, multiword x, multiword y)
{
    ir_value is_less = multiword_less(b, x, y, op == IR_SMIN || op == IR_SMAX);
    return op == IR_UMIN || op == IR_SMIN ? multiword_select(b, is_less, x, y)
                                          : multiword_select(b, is_less, y, x);
}

/* Gives one word for a result that is not 64 bits wide, and none for an operation that only moves
 * bits. Division is gone by now. */
static multiword compute(ir *b, const ir_node *node)
{
    const ir_value *arguments = node->arguments;
    if (node->op == IR_CONSTANT)
        return multiword_constant(b, 2, (uint64_t)arguments[1] << 32 | arguments[0]);
    multiword x = words_of(b, arguments[0]), y = words_of(b, arguments[1]);
    switch (node->op) {
    case IR_SELECT: return multiword_select(b, arguments[0], y, words_of(b, arguments[2]));
    case IR_JOIN: return (multiword){2, {arguments[0], arguments[1]}};
    case IR_BITCAST: return x;
    case IR_RESIZE: return multiword_resize(b, x, ir_is_long(node->type) ? 2 : 1);
    case IR_SIGN_EXTEND: return multiword_sign_extend(b, x, 2);
    case IR_ADD: return multiword_add(b, x, y);
    case IR_SUB: return multiword_sub(b, x, y);
    case IR_MUL: return multiword_mul(b, x, y);
    case IR_AND:
    case IR_OR:
    case IR_XOR: return multiword_bitwise(b, node->op, x, y);
    case IR_SHL: return multiword_shl(b, x, y.words[0]);
    case IR_USHR:
    case IR_SSHR: return multiword_shr(b, x, y.words[0], node->op == IR_SSHR);
    case IR_UMIN:
    case IR_UMAX:
    case IR_SMIN:
    case IR_SMAX: return extreme(b, node->op, x, y);
    case IR_EQ: return (multiword){1, {multiword_equal(b, x, y)}};
    case IR_ULT:
    case IR_SLT: return (multiword){1, {multiword_less(b, x, y, node->op == IR_SLT)}};
    default: return (multiword){0};
    }
}

/* A variable keeps the low word, and another takes the high one. */
static uint32_t *split_variables(ir *b)
{
    uint32_t count = b->variables.count, *high = ARENA_NEW(b->memory, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        if (b->variables.items[i].type == IR_U64) {
            b->variables.items[i].type = IR_U32;
            high[i] = ir_new_variable(b, IR_U32, b->variables.items[i].name);
        }
    }
    return high;
}

static void rewrite_long(ir_rewriter *r, const uint32_t *high)
{
    ir *b = r->to;
    const ir_node *node = &r->node;
    if (node->op == IR_SET) {
        multiword words = multiword_of(b, node->arguments[0]);
        ir_set(b, node->detail, words.words[0]);
        ir_set(b, high[node->detail], words.words[1]);
        return;
    }
    multiword result = {0};
    if (node->op == IR_PHI)
        result = (multiword){2, {ir_get(b, node->detail), ir_get(b, high[node->detail])}};
    else if (!ir_accesses_memory(node))
        result = compute(b, node);
    if (!result.count)
        ir_copy(r);
    else if (result.count == 1)
        ir_replace(r, result.words[0]);
    else
        ir_replace(r, multiword_value(b, node->type == IR_F64 ? IR_F64 : IR_U32X2, result));
}

const ir *word_pairs_pass(const ir *from, pass_context *context)
{
    (void)context;
    ir_rewriter r = ir_begin_rewrite(from);
    const uint32_t *high = split_variables(r.to);
    while (ir_next(&r)) {
        const ir_node *node = ir_original(&r);
        if (node->type == IR_U64 ||
            (ir_value_arguments(node) && ir_type_of(from, node->arguments[0]) == IR_U64)) {
            rewrite_long(&r, high);
            continue;
        }
        ir_copy(&r);
        for (const ir_node *phi = node + 1; node->op == IR_LOOP && phi->op == IR_PHI; phi++)
            if (phi->type == IR_U64)
                ir_loop_carries(r.to, high[phi->detail]);
    }
    return r.to;
}
