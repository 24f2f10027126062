#include "translate/ir/offsets.h"

#include <float.h>
#include <math.h>

typedef struct range {
    double lowest, highest; /* both NaN if nothing is known, so that every comparison fails */
} range;

double ir_constant_number(const ir *b, ir_value value)
{
    ir_type type = ir_type_of(b, value);
    if (!ir_is_constant(b, value) || (type != IR_U32 && type != IR_F32))
        return NAN;
    uint32_t bits = (uint32_t)ir_constant_bits(b, value);
    return type == IR_F32 ? (double)float_from_bits(bits) : (double)(int32_t)bits;
}

/* NaN also for -0, which no sum here gives, and for a denormal, which a device may flush. */
static double foldable_number(const ir *b, ir_value value)
{
    double number = ir_constant_number(b, value);
    return fabs(number) >= FLT_MIN || ir_equals(b, value, 0) ? number : NAN;
}

static ir_offset split_constant(const ir *b, ir_value value)
{
    double halves = 2 * foldable_number(b, value);
    bool fits = fabs(halves) <= 2 * IR_LARGEST_TERM && halves == floor(halves);
    return (ir_offset){.is_known = fits, .halves = fits ? (int32_t)halves : 0};
}

static ir_offset split_float(const ir *b, const ir_node *node, unsigned terms)
{
    const ir_value *x = node->arguments;
    if (node->op == IR_CONSTANT)
        return split_constant(b, (ir_value)(node - b->nodes.items));
    if ((node->op == IR_UTOF || node->op == IR_STOF) && ir_type_of(b, x[0]) == IR_U32)
        return (ir_offset){true, node->op == IR_STOF, x[0], 0};
    ir_offset term = {.is_known = node->op == IR_FLOOR};
    if (node->op == IR_FADD || node->op == IR_FSUB)
        term = split_constant(b, x[1]);
    if (terms == IR_MAX_TERMS || !term.is_known)
        return (ir_offset){0};
    ir_offset found = split_float(b, ir_node_at(b, x[0]), terms + 1);
    found.halves += node->op == IR_FSUB ? -term.halves : term.halves;
    found.halves &= node->op == IR_FLOOR ? ~1 : ~0;
    return found;
}

ir_offset ir_split_float(const ir *b, ir_value value)
{
    return split_float(b, ir_node_at(b, value), 0);
}

ir_value ir_add_halves(ir *b, ir_value base, int32_t halves)
{
    ir_value whole = ir_u32(b, (uint32_t)((halves & ~1) / 2));
    return base ? ir_add(b, base, whole) : whole;
}

static bool is_small(const ir *b, ir_value base)
{
    return !base || ir_node_at(b, base)->largest <= IR_LARGEST_EXACT;
}

/* Moves the base's own constant to the offset. What is left must be small, and not negative. */
static ir_offset with_small_base(const ir *b, ir_offset found)
{
    if (!found.is_known || !found.base)
        return found;
    const ir_node *base = ir_node_at(b, found.base);
    ir_value rest = base->op == IR_ADD ? base->arguments[0] : 0;
    ir_offset term = split_constant(b, rest ? base->arguments[1] : found.base);
    if (term.is_known && is_small(b, rest) && (found.is_signed || term.halves >= 0)) {
        found.base = rest;
        found.halves += term.halves;
    }
    found.is_known = is_small(b, found.base);
    return found;
}

/* An integer counts as signed. */
static ir_offset split(const ir *b, ir_value value)
{
    switch (ir_type_of(b, value)) {
    case IR_U32: return with_small_base(b, (ir_offset){true, true, value, 0});
    case IR_F32: return with_small_base(b, ir_split_float(b, value));
    default: return (ir_offset){0};
    }
}

static range range_of(const ir *b, ir_value value, ir_offset found)
{
    const ir_node *node = ir_node_at(b, value);
    if (node->op == IR_CONSTANT)
        return (range){foldable_number(b, value), foldable_number(b, value)};
    double offset = found.halves / 2.0;
    if (found.is_known)
        return (range){offset, offset + (found.base ? ir_node_at(b, found.base)->largest : 0)};
    bool is_positive = node->type == IR_U32 && node->largest <= INT32_MAX;
    return is_positive ? (range){0, node->largest} : (range){NAN, NAN};
}

static ir_value decide(ir *b, bool surely, bool surely_not)
{
    return surely || surely_not ? ir_bool(b, surely) : 0;
}

/* Operations that the difference of their arguments may settle. */
static ir_value fold_order(ir *b, const ir_node *node)
{
    ir_value x = node->arguments[0], y = node->arguments[1];
    ir_offset left = split(b, x);
    range of_x = range_of(b, x, left);
    if (isnan(of_x.lowest))
        return 0;
    ir_offset right = split(b, y);
    range of_y = range_of(b, y, right);
    range gap = {of_x.lowest - of_y.highest, of_x.highest - of_y.lowest};
    if (left.is_known && right.is_known && left.base == right.base)
        gap.lowest = gap.highest = (left.halves - right.halves) / 2.0;
    bool less = gap.highest < 0, at_least = gap.lowest >= 0, at_most = gap.highest <= 0;
    bool not_negative = of_x.lowest >= 0 && of_y.lowest >= 0;
    switch (node->op) {
    case IR_ULT: return not_negative ? decide(b, less, at_least) : 0;
    case IR_SLT:
    case IR_FLT: return decide(b, less, at_least);
    case IR_FGE: return decide(b, at_least, less);
    case IR_EQ:
    case IR_FEQ: return decide(b, at_least && at_most, less || gap.lowest > 0);
    case IR_SMAX:
    case IR_FMAX: return at_least ? x : at_most ? y : 0;
    /* One spelling of a clamp, so that neighbouring pixels find each other's loads. */
    case IR_SMIN: return at_most ? x : at_least ? y : not_negative ? ir_umin(b, x, y) : 0;
    default: return at_most ? x : at_least ? y : 0;
    }
}

static ir_value fold_conversion(ir *b, const ir_node *node)
{
    ir_offset found = split(b, node->arguments[0]);
    bool rounds_down = found.halves >= 0 || (node->op == IR_FTOS && !(found.halves & 1));
    return found.is_known && rounds_down ? ir_add_halves(b, found.base, found.halves) : 0;
}

/* Not where a factor is zero and the other negative: only IL's own product is +0 there. */
static ir_value fold_product(ir *b, const ir_node *node)
{
    ir_offset x = split_constant(b, node->arguments[0]), y = split_constant(b, node->arguments[1]);
    double product = x.halves / 2.0 * y.halves / 2.0;
    if (!x.is_known || !y.is_known || fabs(product) > IR_LARGEST_TERM ||
        (product == 0 && signbit(product)))
        return 0;
    return ir_f32(b, product);
}

static ir_value fold_sum(ir *b, const ir_node *node)
{
    ir_offset found = with_small_base(b, split_float(b, node, 0));
    return found.is_known && !found.base ? ir_f32(b, found.halves / 2.0) : 0;
}

ir_value ir_fold_offsets(ir *b, const ir_node *node)
{
    bool of_constant = ir_is_constant(b, node->arguments[0]);
    switch (ir_is_long(node->type) ? IR_NONE : node->op) {
    case IR_EQ:
    case IR_ULT:
    case IR_SLT:
    case IR_SMIN:
    case IR_SMAX:
    case IR_FEQ:
    case IR_FLT:
    case IR_FGE:
    case IR_FMIN:
    case IR_FMAX: return fold_order(b, node);
    case IR_IS_NAN: return decide(b, false, split(b, node->arguments[0]).is_known);
    case IR_FTOS:
    case IR_FTOU: return fold_conversion(b, node);
    case IR_FMUL:
    case IR_LEGACY_MUL: return of_constant ? fold_product(b, node) : 0;
    case IR_UTOF:
    case IR_STOF:
    case IR_FADD:
    case IR_FSUB:
    case IR_FLOOR: return of_constant ? fold_sum(b, node) : 0;
    default: return 0;
    }
}
