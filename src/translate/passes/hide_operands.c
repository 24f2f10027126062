/* Some drivers fold floats by rules that lose NaNs and the signs of zeros, or go wrong on an
 * operand that was computed in a certain way. They get operands of which they can know nothing. */
#include "translate/passes/passes.h"

typedef struct hiding {
    const device_quirks *quirks;
    const uint8_t *constness;
} hiding;

/* An fma may give its zero either sign, so its loops are not slowed down. */
static bool may_fold_wrongly(const ir *b, const hiding *h, const ir_node *node, unsigned argument)
{
    ir_value value = node->arguments[argument];
    ir_constness known = h->constness[value];
    /* A constant -0 may be taken for +0 here. */
    if (node->op == IR_FMIN || node->op == IR_FMAX)
        return ir_equals(b, value, SIGN_BIT);
    if (!ir_rounds(node->op))
        return false;
    if (ir_is_constant(b, value))
        return ir_equals(b, value, 0);
    /* The driver finds more zeros than this can, such as that of x != x. So hide all factors of
     * floats, and all operands in exact math, which are flushed. */
    const ir_node *operand = ir_node_at(b, value);
    if (operand->flushed ||
        (node->op == IR_FMUL && (node->type == IR_F32 || operand->op == IR_FRESIZE)))
        return true;
    return known == IR_ALWAYS_CONSTANT || node->op == IR_FDIV || (known && node->op != IR_FMA);
}

static bool must_hide(const ir *b, const hiding *h, const ir_node *node, unsigned argument)
{
    ir_value value = node->arguments[argument];
    if (node->op == IR_ATOMIC)
        return h->quirks->mistypes_atomic_operands && ir_accesses_space(node, IR_SPACE_ADDRESS) &&
               argument >= 2 && value && !ir_is_constant(b, value);
    if (h->quirks->folds_doubles_on_x87 && ir_type_of(b, value) == IR_F64 && h->constness[value] &&
        (ir_rounds(node->op) || node->op == IR_SQRT))
        return true;
    if (h->quirks->splits_constant_fma && node->op == IR_FMA && !argument &&
        MIN(h->constness[value], h->constness[node->arguments[1]]) == IR_ALWAYS_CONSTANT)
        return true;
    return h->quirks->folds_zeros && may_fold_wrongly(b, h, node, argument);
}

void hide_arguments(ir_rewriter *r, unsigned chosen)
{
    for (unsigned i = 0; chosen >> i; i++)
        if (chosen >> i & 1)
            r->node.arguments[i] = ir_opaque(r->to, r->node.arguments[i]);
    ir_copy(r);
}

const ir *hide_operands_pass(const ir *from, pass_context *context)
{
    hiding h = {&context->device->quirks, ir_find_constness(from)};
    ir_rewriter r = {.from = from};
    for (ir_walk at = {0}; ir_step(from, &at);) {
        bool matters = at.node->op == IR_ATOMIC || at.node->op >= IR_FADD;
        unsigned chosen = 0;
        for (unsigned i = 0; matters && i < ir_ops[at.node->op].arguments; i++)
            chosen |= (unsigned)must_hide(from, &h, at.node, i) << i;
        if (chosen)
            hide_arguments(ir_advance(&r, at.value), chosen);
    }
    return ir_end_rewrite(&r);
}
