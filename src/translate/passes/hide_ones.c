/* NVIDIA's driver takes both 1.0 and all ones for "true", and drops a choice between the two. So
 * where a variable or a SELECT could hold that constant, it is computed from a parameter. */
#include "translate/passes/passes.h"

static bool is_one(const ir *b, ir_value value)
{
    return ir_type_of(b, value) == IR_U32 && ir_equals(b, value, float_bits(1.0F));
}

static void hide(ir_rewriter *r)
{
    ir_value one = ir_mul_k(r->to, ir_parameter(r->to, PARAMETER_OPAQUE, 0, 0),
                            float_bits(1.0F) / PARAMETER_OPAQUE_VALUE);
    for (unsigned i = 0; i < ir_ops[r->node.op].arguments; i++)
        r->node.arguments[i] = is_one(r->to, r->node.arguments[i]) ? one : r->node.arguments[i];
    ir_copy(r);
}

const ir *hide_ones_pass(const ir *from, pass_context *context)
{
    (void)context;
    ir_rewriter r = {.from = from};
    for (ir_walk at = {0}; ir_step(from, &at);) {
        const ir_value *in = at.node->arguments;
        if ((at.node->op == IR_SET && is_one(from, in[0])) ||
            (at.node->op == IR_SELECT && (is_one(from, in[1]) || is_one(from, in[2]))))
            hide(ir_advance(&r, at.value));
    }
    return ir_end_rewrite(&r);
}
