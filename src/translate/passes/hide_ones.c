/* NVIDIA's driver takes both 1.0 and all ones for "true", and either zero for "false". So it drops
 * a choice between the first two, and loses the sign of a zero that it chooses in place of 1.0 or
 * -1.0. Where a variable or a SELECT could hold one of those two, it is computed from a parameter.
 */
#include "translate/passes/passes.h"

static bool is_one(const ir *b, ir_value value)
{
    return !ir_is_long(ir_type_of(b, value)) &&
           (ir_equals(b, value, float_bits(1.0F)) || ir_equals(b, value, float_bits(-1.0F)));
}

static void hide(ir_rewriter *r)
{
    ir_value opaque = ir_parameter(r->to, PARAMETER_OPAQUE, 0, 0), *in = r->node.arguments;
    for (unsigned i = 0; i < ir_ops[r->node.op].arguments; i++) {
        if (!is_one(r->to, in[i]))
            continue;
        ir_value word =
            ir_mul_k(r->to, opaque, ir_constant_bits(r->to, in[i]) / PARAMETER_OPAQUE_VALUE);
        in[i] = ir_bitcast(r->to, ir_type_of(r->to, in[i]), word);
    }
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
