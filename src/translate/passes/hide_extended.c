/* SwiftShader runs spirv-opt, whose constant propagation never settles a GLSL.std.450 instruction
 * that has only constant operands and that it cannot fold. A phi then takes its other value for the
 * only one. So each such instruction gets an operand that is surely no constant. */
#include "translate/passes/passes.h"

const ir *hide_extended_pass(const ir *from, pass_context *context)
{
    (void)context;
    ir_rewriter r = {.from = from};
    for (ir_walk at = {0}; ir_step(from, &at);)
        if (ir_ops[at.node->op].flags & IR_EXTENDED)
            hide_arguments(ir_advance(&r, at.value), 1U << 0);
    return ir_end_rewrite(&r);
}
