/* GLSL.std.450 promises less than IEEE 754. Roots and logarithms are undefined from zero down, and
 * SignedZeroInfNanPreserve covers none of its instructions. Where the probe shows a driver to use
 * either freedom, core instructions supply the special values. */
#include "translate/emulate/multiword.h"
#include "translate/passes/passes.h"

#include <math.h>

static bool needs_guard(const ir *from, const ir_node *node, const device_facts *facts)
{
    bool loses_specials =
        !facts->keeps_specials && (node->type == IR_F64 ? facts->keeps_nan64 : facts->keeps_nan32);
    switch (node->op) {
    case IR_SQRT:
    case IR_RSQ:
    case IR_LOG2:
        return loses_specials || (!facts->defines_domains &&
                                  ir_node_at(from, node->arguments[0])->sign != IR_POSITIVE);
    case IR_LEGACY_MAD:
    case IR_FMA: return loses_specials && !(node->type == IR_F64 ? facts->fuses64 : facts->fuses32);
    case IR_FABS:
    case IR_FMIN:
    case IR_FMAX:
    case IR_FLOOR:
    case IR_CEIL:
    case IR_TRUNC:
    case IR_ROUND_EVEN: return loses_specials;
    default: return false;
    }
}

/* By shifts, which the builder does not turn back into an FABS. */
static ir_value magnitude_of(ir *b, ir_value x)
{
    multiword bits = multiword_of(b, x);
    bits.words[bits.count - 1] = ir_ushr_k(b, ir_shl_k(b, multiword_top(bits), 1), 1);
    return multiword_value(b, ir_type_of(b, x), bits);
}

static ir_value with_sign_of(ir *b, ir_value value, ir_value x)
{
    ir_value sign = ir_and_k(b, multiword_top(multiword_of(b, x)), SIGN_BIT);
    multiword bits = multiword_of(b, value);
    bits.words[bits.count - 1] = ir_or(b, multiword_top(bits), sign);
    return multiword_value(b, ir_type_of(b, x), bits);
}

static ir_value guard_domain(ir *b, ir_value own, ir_value x, ir_value at_zero)
{
    ir_type type = ir_type_of(b, x);
    ir_value outside = ir_select(b, ir_feq_k(b, x, 0), at_zero, ir_float(b, type, NAN));
    return ir_select(b, ir_flt(b, ir_float(b, type, 0), x), own, outside);
}

static ir_value guarded(ir *b, const ir_node *node, ir_value own)
{
    ir_value x = node->arguments[0], y = node->arguments[1];
    switch (node->op) {
    case IR_SQRT: return guard_domain(b, own, x, x);
    case IR_RSQ: return guard_domain(b, own, x, with_sign_of(b, ir_f32(b, INFINITY), x));
    case IR_LOG2: return guard_domain(b, own, x, ir_f32(b, -INFINITY));
    case IR_FMA: return ir_fadd(b, ir_fmul(b, x, y), node->arguments[2]);
    case IR_LEGACY_MAD: return ir_fadd(b, ir_legacy_mul(b, x, y), node->arguments[2]);
    case IR_FABS: return magnitude_of(b, x);
    case IR_FMIN:
    case IR_FMAX: {
        ir_value x_wins = node->op == IR_FMIN ? ir_flt(b, x, y) : ir_flt(b, y, x);
        return ir_select(b, ir_either(b, x_wins, ir_is_nan(b, y)), x, y);
    }
    default: {
        ir_value whole = with_sign_of(b, own, x);
        return ir_select(b, ir_is_nan(b, x), x, whole);
    }
    }
}

const ir *guard_functions_pass(const ir *from, pass_context *context)
{
    ir_rewriter r = {.from = from};
    for (ir_walk at = {0}; ir_step(from, &at);) {
        if (!needs_guard(from, at.node, &context->device->facts))
            continue;
        ir_value own = ir_copy(ir_advance(&r, at.value));
        ir_replace(&r, guarded(r.to, &r.node, own));
    }
    return ir_end_rewrite(&r);
}
