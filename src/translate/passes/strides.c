/* Induction variables: the values of a chunkable loop that grow by a constant in each iteration,
 * from its counters to the indices of its loads.
 *
 * A float's sum may round, and a clamp may stop an index. So a stride is only a likely one, until
 * a test at the two ends of a chunk shows that it holds throughout. */
#include "translate/ir/offsets.h"
#include "translate/passes/chunks.h"

#include <math.h>

/* Multiples of 1/4 below 2^20 are called plain here. A sum of four of them is exact, and the steps
 * of two chunks make one more. */
enum {
    PLAIN_FRACTIONS = 4,
    PLAIN_LIMIT = 1 << 20,
    MAX_STEP = PLAIN_LIMIT / (2 * MAX_CHUNK),
    MAX_ADDITIONS = 16, /* to one counter in an iteration */
};

static const stride constant_stride = {.is_known = true}, unknown_stride = {0};

stride stride_of(const chunkable_loop *loop, ir_value value)
{
    return value > loop->start ? loop->strides[value - loop->start] : constant_stride;
}

static bool is_fixed(stride s)
{
    return s.is_known && s.step == 0;
}

static stride make_stride(double step, bool of_float)
{
    double parts = of_float ? step * PLAIN_FRACTIONS : step;
    return (stride){fabs(step) <= MAX_STEP && parts == floor(parts), of_float, step};
}

/* Follows the counter's next value back to it, through additions of constants. */
static stride counter_stride(const ir *b, ir_value phi, ir_value next)
{
    bool of_float = ir_type_of(b, ir_without_bitcast(b, next)) == IR_F32, moves = false;
    double sum = 0;
    for (unsigned i = 0; i < MAX_ADDITIONS && (next = ir_without_bitcast(b, next)) != phi; i++) {
        const ir_node *node = ir_node_at(b, next);
        if (of_float ? node->op != IR_FADD && node->op != IR_FSUB : node->op != IR_ADD)
            return unknown_stride;
        double term = ir_constant_number(b, node->arguments[1]);
        if (!make_stride(term, of_float).is_known)
            return unknown_stride;
        sum += node->op == IR_FSUB ? -term : term;
        moves |= term != 0;
        next = node->arguments[0];
    }
    return next == phi && moves == (sum != 0) ? make_stride(sum, of_float) : unknown_stride;
}

typedef enum operation_kind {
    NOT_LINEAR,
    CAST,
    SUM,
    DIFFERENCE,
    PRODUCT, /* of the first two arguments, plus any third */
    SHIFT,
    MASK,
    CLAMP,
    ROUNDING, /* or a conversion, or a shift to the right */
} operation_kind;

static operation_kind kind_of(const ir_node *node)
{
    switch (ir_is_long(node->type) ? IR_NONE : node->op) {
    case IR_BITCAST: return CAST;
    case IR_ADD:
    case IR_FADD: return SUM;
    case IR_SUB:
    case IR_FSUB: return DIFFERENCE;
    case IR_MUL:
    case IR_FMUL:
    case IR_LEGACY_MUL:
    case IR_FMA:
    case IR_FUSED:
    case IR_LEGACY_MAD: return PRODUCT;
    case IR_SHL: return SHIFT;
    case IR_AND: return MASK;
    case IR_UMIN:
    case IR_UMAX:
    case IR_SMIN:
    case IR_SMAX:
    case IR_FMIN:
    case IR_FMAX: return CLAMP;
    case IR_USHR:
    case IR_FLOOR:
    case IR_TRUNC:
    case IR_FTOS:
    case IR_FTOU:
    case IR_STOF:
    case IR_UTOF: return ROUNDING;
    default: return NOT_LINEAR;
    }
}

/* Whether a mask, as a signed number, clears only low bits. */
static bool is_alignment(double mask)
{
    int exponent;
    return frexp(mask, &exponent) == -0.5;
}

static stride node_stride(const ir *b, const chunkable_loop *loop, const ir_node *node)
{
    stride of[3] = {constant_stride, constant_stride, constant_stride};
    bool fixed = true, linear = true;
    for (unsigned i = 0; i < ir_value_arguments(node); i++) {
        stride each = stride_of(loop, node->arguments[i]);
        fixed &= is_fixed(each);
        linear &= is_fixed(each) ||
                  (each.is_known && each.of_float == (ir_type_of(b, node->arguments[i]) == IR_F32));
        of[MIN(i, 2U)] = each;
    }
    operation_kind kind = kind_of(node);
    if (fixed || kind == CAST)
        return fixed ? constant_stride : of[0];
    double step = NAN, second = ir_constant_number(b, node->arguments[1]);
    switch (linear ? kind : NOT_LINEAR) {
    case SUM: step = of[0].step + of[1].step; break;
    case DIFFERENCE: step = of[0].step - of[1].step; break;
    case PRODUCT: step = second == floor(second) ? of[0].step * second + of[2].step : NAN; break;
    case SHIFT: step = of[0].step * exp2(second); break;
    case CLAMP: step = is_fixed(of[0]) || is_fixed(of[1]) ? of[0].step + of[1].step : NAN; break;
    case MASK:
        step = is_alignment(second) && fmod(of[0].step, second) == 0 ? of[0].step : NAN;
        break;
    case ROUNDING:
        step = node->op == IR_USHR ? of[0].step / exp2(second) : of[0].step;
        step = step == floor(step) ? step : NAN;
        break;
    default: break;
    }
    /* Terms that cancel are left unknown, so that a step of 0 needs no test. */
    return step == 0 ? unknown_stride : make_stride(step, node->type == IR_F32);
}

void find_strides(const ir *b, chunkable_loop *loop, const uint16_t *unshared)
{
    loop->strides = ARENA_NEW(b->memory, stride, loop->end - loop->start);
    for (uint32_t k = 0; k < loop->counters.count; k++) {
        ir_value phi = loop->counters.items[k];
        stride found = counter_stride(b, phi, loop->next_values[k]);
        if (!found.of_float || is_fixed(found) || !unshared || !unshared[phi])
            loop->strides[phi - loop->start] = found;
    }
    for (uint32_t i = 0; i < loop->slice.count; i++) {
        const ir_node *node = ir_node_at(b, loop->slice.items[i]);
        if (node->op != IR_SET)
            loop->strides[loop->slice.items[i] - loop->start] = node_stride(b, loop, node);
    }
}

const double *find_thread_strides(const ir *b)
{
    double *of = ARENA_NEW(b->memory, double, b->nodes.count);
    for (ir_value value = 1; value < b->nodes.count; value++) {
        const ir_node *node = ir_node_at(b, value);
        const ir_value *x = node->arguments;
        double step = node->op == IR_LOCAL_INDEX;
        if (node->op == IR_PHI && ir_node_at(b, x[0])->op == IR_LOOP)
            step = of[starting_value(b, value)];
        switch (kind_of(node)) {
        case NOT_LINEAR: break;
        case DIFFERENCE: step = of[x[0]] - of[x[1]]; break;
        case PRODUCT: step = of[x[0]] * ir_constant_number(b, x[1]); break;
        case SHIFT: step = of[x[0]] * exp2(ir_constant_number(b, x[1])); break;
        case ROUNDING:
            step = of[x[0]] / (node->op == IR_USHR ? exp2(ir_constant_number(b, x[1])) : 1);
            break;
        default: step = of[x[0]] + of[x[1]]; break;
        }
        of[value] = (isfinite(step) ? step : 0) + (kind_of(node) == PRODUCT ? of[x[2]] : 0);
    }
    return of;
}

ir_value after_steps(ir *b, ir_value value, stride s, uint32_t count)
{
    if (!s.of_float)
        return ir_add_k(b, value, (uint32_t)(int32_t)(s.step * count));
    return ir_bitcast(b, ir_type_of(b, value), ir_fadd_k(b, ir_as_float(b, value), s.step * count));
}

static ir_value is_plain(ir *b, ir_value x)
{
    if (ir_is_constant(b, x)) {
        double number = ir_constant_number(b, x), parts = number * PLAIN_FRACTIONS;
        return ir_bool(b, fabs(number) < PLAIN_LIMIT && parts == floor(parts));
    }
    ir_value parts = ir_fmul_k(b, x, PLAIN_FRACTIONS);
    return ir_both(b, ir_flt_k(b, ir_fabs(b, x), PLAIN_LIMIT),
                   ir_feq(b, ir_floor(b, parts), parts));
}

ir_value counters_add_exactly(ir *b, const chunkable_loop *loop, const ir_value *counters)
{
    ir_value exact = ir_bool(b, true);
    for (uint32_t k = 0; k < loop->counters.count; k++) {
        stride s = stride_of(loop, loop->counters.items[k]);
        if (s.is_known && s.of_float && !is_fixed(s))
            exact = ir_both(b, exact, is_plain(b, ir_as_float(b, counters[k])));
    }
    return exact;
}

ir_value never_wraps(ir *b, const chunk_ends *ends, ir_value value, bool is_signed)
{
    double step = stride_of(ends->loop, value).step;
    if (step == 0)
        return ir_bool(b, true);
    ir_value first = first_value(ends, value), last = ends->last.map[value];
    return ir_apply(b, is_signed ? IR_SLT : IR_ULT, IR_BOOL, step > 0 ? first : last,
                    step > 0 ? last : first, 0);
}

/* Given that its operands keep their strides. Clamping and rounding never lengthen a step, so
 * they have shortened none if the whole distance is right. */
static ir_value node_keeps_stride(const chunk_ends *ends, ir_value value)
{
    ir_rewriter r = ends->last;
    ir *b = r.to;
    ir_seek(&r, value);
    stride s = stride_of(ends->loop, value);
    operation_kind kind = kind_of(&r.node);
    ir_value first = first_value(ends, value), last = r.map[value], holds = ir_bool(b, true);
    if (r.node.op == IR_PHI && is_fixed(s) && s.of_float)
        return ir_eq(b, ir_as_word(b, first), ir_as_word(b, last)); /* adding 0 changes -0 */
    if (is_fixed(s) || r.node.op == IR_PHI || kind == CAST)
        return holds;
    if (kind == CLAMP || kind == ROUNDING) {
        ir_value expected = after_steps(b, first, s, ends->iterations - 1);
        holds = s.of_float ? ir_feq(b, expected, last) : ir_eq(b, expected, last);
    }
    if (s.of_float && r.node.op != IR_FLOOR && r.node.op != IR_TRUNC)
        holds = ir_both(b, holds, is_plain(b, first));
    for (unsigned i = 0; i < ir_value_arguments(&r.node); i++) {
        ir_value operand = ir_original(&r)->arguments[i];
        if (ir_type_of(r.from, operand) == IR_F32 && kind < CLAMP)
            holds = ir_both(b, holds, is_plain(b, r.node.arguments[i]));
        else if (kind == CLAMP && !s.of_float)
            holds = ir_both(
                b, holds,
                never_wraps(b, ends, operand, r.node.op == IR_SMIN || r.node.op == IR_SMAX));
    }
    if (kind == CLAMP && s.of_float)
        holds = ir_both(b, holds, is_plain(b, last));
    return holds;
}

ir_value keep_strides(const chunk_ends *ends, value_list values)
{
    const chunkable_loop *loop = ends->loop;
    const ir *from = ends->last.from;
    ir *b = ends->last.to;
    bool *needed = ARENA_NEW(from->memory, bool, loop->end - loop->start);
    for (uint32_t i = 0; i < values.count; i++)
        if (values.items[i] > loop->start)
            needed[values.items[i] - loop->start] = true;
    ir_value holds = ir_bool(b, true);
    for (ir_value value = loop->end - 1; value > loop->start; value--) {
        const ir_node *node = ir_node_at(from, value);
        if (!needed[value - loop->start])
            continue;
        holds = ir_both(b, holds, node_keeps_stride(ends, value));
        for (unsigned i = 0; i < ir_value_arguments(node); i++)
            if (node->arguments[i] > loop->start)
                needed[node->arguments[i] - loop->start] = true;
    }
    return holds;
}
