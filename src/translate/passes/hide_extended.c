/* SwiftShader runs spirv-opt, whose constant propagation never settles a GLSL.std.450 instruction
 * that has only constant operands and that it cannot fold. A phi then takes its other value for the
 * only one. So each such instruction gets an operand that is surely no constant. */
#include "translate/passes/passes.h"

static bool is_extended(const ir *from, const ir_node *node, const void *context)
{
    (void)from, (void)context;
    return ir_ops[node->op].flags & IR_EXTENDED;
}

static void hide(ir_rewriter *r, const void *context)
{
    (void)context;
    r->node.arguments[0] = ir_opaque(r->to, r->node.arguments[0]);
    ir_copy(r);
}

const ir *hide_extended_pass(const ir *from, pass_context *context)
{
    return ir_rewrite_matches(from, is_extended, hide, context);
}
