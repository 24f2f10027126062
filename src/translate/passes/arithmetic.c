/* Spells the arithmetic for which IL asks more than Vulkan promises, as cheaply as this device
 * allows. */
#include "translate/emulate/emulate.h"
#include "translate/emulate/multiword.h"
#include "translate/passes/passes.h"

typedef struct speller {
    const pass_context *context;
    const device_facts *facts;
    bool soft_doubles; /* a later pass computes them, and rounds each operation correctly */
} speller;

static ir_value widen(ir *b, ir_value value)
{
    return ir_fresize(b, IR_F64, value);
}

static ir_value expand_fused(ir *b, const speller *s, ir_value x, ir_value y, ir_value z)
{
    bool is_double = ir_type_of(b, x) == IR_F64;
    if (is_double ? s->facts->fuses64 || s->soft_doubles : s->facts->fuses32)
        return ir_fma(b, x, y, z);
    ir_note(b, NOTE_EMULATED_FMA);
    b->properties.emulates_dmad |= is_double;
    if (is_double)
        return emulate_double_fma(b, x, y, z);
    return s->soft_doubles ? soft_fma(b, x, y, z)
                           : ir_fresize(b, IR_F32, widened_float_fma(b, x, y, z));
}

/* The bits of a normalised channel, if x / y reads one; else 0. */
static unsigned normalized_bits(const ir *b, ir_value x, ir_value y)
{
    const ir_node *converted = ir_node_at(b, x);
    if (!ir_is_constant(b, y) || (converted->op != IR_UTOF && converted->op != IR_STOF))
        return 0;
    const ir_node *integer = ir_node_at(b, converted->arguments[0]);
    uint32_t largest = integer->largest;
    if (converted->op == IR_STOF && integer->op == IR_SSHR &&
        ir_is_constant(b, integer->arguments[1]))
        largest = SIGN_BIT >> ir_constant_bits(b, integer->arguments[1]);
    for (unsigned bits = 1; bits <= 16; bits++)
        if (largest <= 1U << bits && ir_equals(b, y, float_bits((float)((1U << bits) - 1))))
            return bits;
    return 0;
}

/* Vulkan allows a quotient an error of 2.5 ulp, and those are a float's ulps even for doubles. */
static ir_value expand_quotient(ir *b, const speller *s, ir_value x, ir_value y)
{
    if (ir_type_of(b, x) == IR_F64) {
        if (s->facts->rounds_doubles || s->soft_doubles)
            return ir_fdiv(b, x, y);
        ir_note(b, NOTE_EMULATED_QUOTIENT);
        return s->facts->fuses64 ? refined_double_div(b, x, y) : soft_div(b, x, y);
    }
    if (s->facts->rounds_quotients)
        return ir_fdiv(b, x, y);
    if (s->facts->fuses32)
        return fused_float_div(b, x, y);
    unsigned bits = normalized_bits(b, x, y);
    return bits ? normalized_quotient(b, x, bits) : unfused_float_div(b, x, y);
}

static ir_value expand_root(ir *b, const speller *s, ir_value x)
{
    if (s->facts->rounds_doubles || s->soft_doubles)
        return ir_sqrt(b, x);
    ir_note(b, NOTE_EMULATED_QUOTIENT);
    return s->facts->fuses64 ? refined_double_sqrt(b, x) : soft_sqrt(b, x);
}

/* A double has more than twice the bits, so rounding to one first does no harm. */
static ir_value exact_by_doubles(ir *b, ir_op op, ir_value x, ir_value y, ir_value z)
{
    if (op == IR_EXACT_FMA)
        return widened_float_fma(b, x, y, z);
    x = widen(b, x);
    switch (op) {
    case IR_EXACT_MUL: return ir_fmul(b, x, widen(b, y));
    case IR_EXACT_DIV: return ir_fdiv(b, x, widen(b, y));
    case IR_EXACT_SQRT: return ir_sqrt(b, x);
    default: return ir_fdiv(b, ir_float(b, IR_F64, 1), ir_sqrt(b, x));
    }
}

static ir_value expand_exact(ir *b, const speller *s, ir_op op, ir_value x, ir_value y, ir_value z)
{
    ir_note(b, NOTE_EXACT_MATH);
    if (!s->soft_doubles && (s->facts->rounds_doubles || op == IR_EXACT_FMA))
        return exact_narrowing(b, exact_by_doubles(b, op, x, y, z));
    switch (op) {
    case IR_EXACT_MUL: return exact_float_product(b, x, y);
    case IR_EXACT_FMA: return soft_fma(b, x, y, z);
    case IR_EXACT_SQRT: return soft_sqrt(b, x);
    case IR_EXACT_RSQ: return soft_float_rsq(b, x);
    default: {
        unsigned bits = normalized_bits(b, x, y);
        return bits ? normalized_quotient(b, x, bits) : soft_div(b, x, y);
    }
    }
}

static ir_value expand_extreme(ir *b, bool orders_zeros, bool larger, ir_value x, ir_value y)
{
    ir_value value = larger ? ir_fmax(b, x, y) : ir_fmin(b, x, y);
    if (orders_zeros)
        return value;
    ir_type type = ir_type_of(b, x), integer = type == IR_F64 ? IR_U64 : IR_U32;
    ir_value first = ir_bitcast(b, integer, x), second = ir_bitcast(b, integer, y);
    /* Where a device flushes them to compare, a denormal ties with zero, and is not the smaller. */
    bool may_be_denormal =
        type == IR_F32 && !(ir_node_at(b, x)->flushed && ir_node_at(b, y)->flushed);
    ir_value tie = larger            ? ir_and(b, first, second)
                   : may_be_denormal ? ir_smin(b, first, second)
                                     : ir_or(b, first, second);
    return ir_bitcast(b, type, ir_select(b, ir_feq(b, x, y), tie, ir_bitcast(b, integer, value)));
}

static ir_value expand_funnel_shift(ir *b, bool wide, ir_value high, ir_value low, ir_value shift)
{
    if (wide && !ir_is_constant(b, shift)) {
        ir_value pair = ir_join(b, IR_U64, low, high);
        return ir_part(b, ir_ushr(b, pair, ir_resize(b, IR_U64, shift)), 0);
    }
    ir_value kept = ir_ushr(b, low, shift);
    if (ir_equals(b, shift, 0))
        return kept;
    if (high == low || ir_is_constant(b, shift))
        return ir_or(b, kept, ir_shl(b, high, ir_and_k(b, ir_sub(b, ir_u32(b, 0), shift), 31)));
    ir_value doubled = ir_shl_k(b, high, 1);
    return ir_or(b, kept, ir_shl(b, doubled, ir_xor_k(b, shift, 31)));
}

static ir_value log2_of_scaled(ir *b, ir_value x)
{
    ir_value tiny = ir_flt_k(b, x, 0x1p-126);
    ir_value scaled = ir_log2(b, ir_select(b, tiny, ir_fmul_k(b, x, 0x1p32), x));
    return ir_select(b, tiny, ir_fsub_k(b, scaled, 32), scaled);
}

/* Both halves convert exactly, so only their sum rounds. */
static ir_value convert_by_halves(ir *b, ir_value word)
{
    ir_value high = ir_fmul_k(b, ir_stof(b, IR_F32, ir_ushr_k(b, word, 16)), 0x1p16);
    return ir_fadd(b, high, ir_stof(b, IR_F32, ir_and_k(b, word, 0xffff)));
}

static ir_value divide_in_words(ir *b, ir_op op, ir_value x, ir_value y)
{
    ir_note(b, NOTE_LONG_DIVISION);
    multiword dividend = multiword_of(b, x), remainder;
    multiword quotient = multiword_divide(b, dividend, multiword_of(b, y), &remainder);
    return multiword_value(b, IR_U64, op == IR_UDIV ? quotient : remainder);
}

static bool needs_spelling(const ir *from, const ir_node *node, const device_profile *device)
{
    switch (node->op) {
    case IR_FUSED:
    case IR_QUOTIENT:
    case IR_ROOT:
    case IR_MINIMUM:
    case IR_MAXIMUM:
    case IR_FUNNEL_SHIFT: return true;
    case IR_UTOF:
        return device->quirks.rounds_large_integers_twice &&
               ir_node_at(from, node->arguments[0])->largest > INT32_MAX;
    case IR_LOG2: return device->quirks.misreads_denormals_in_log2;
    case IR_UDIV:
    case IR_UMOD:
        return node->type == IR_U64 &&
               (!device->facts.int64 || device->quirks.crashes_on_long_division);
    default: return node->op >= IR_EXACT_MUL && node->op <= IR_EXACT_RSQ;
    }
}

static ir_value spelling(ir *b, const speller *s, const ir_node *node)
{
    ir_value x = node->arguments[0], y = node->arguments[1], z = node->arguments[2];
    switch (node->op) {
    case IR_FUSED: return expand_fused(b, s, x, y, z);
    case IR_QUOTIENT: return expand_quotient(b, s, x, y);
    case IR_ROOT: return expand_root(b, s, x);
    case IR_MINIMUM:
    case IR_MAXIMUM: {
        bool orders_zeros = (node->type == IR_F64 && s->soft_doubles) ||
                            (s->facts->orders_zeros && !s->context->variant->exact);
        return expand_extreme(b, orders_zeros, node->op == IR_MAXIMUM, x, y);
    }
    case IR_FUNNEL_SHIFT:
        return expand_funnel_shift(b, s->context->device->tuning.wide_funnel_shift, x, y, z);
    case IR_UTOF: return convert_by_halves(b, x);
    case IR_LOG2: return log2_of_scaled(b, x);
    case IR_UDIV:
    case IR_UMOD: return divide_in_words(b, node->op, x, y);
    default: return ir_mark_flushed(b, expand_exact(b, s, node->op, x, y, z));
    }
}

const ir *arithmetic_pass(const ir *from, pass_context *context)
{
    device_facts facts = context->device->facts;
    if (context->variant->native)
        facts.fuses32 = facts.fuses64 = facts.rounds_quotients = facts.rounds_doubles = true;
    speller s = {context, &facts, needs_soft_doubles(&facts, context->variant->exact)};
    ir_rewriter r = {.from = from};
    for (ir_walk at = {0}; ir_step(from, &at);) {
        if (!needs_spelling(from, at.node, context->device))
            continue;
        ir_advance(&r, at.value);
        ir_replace(&r, spelling(r.to, &s, &r.node));
    }
    return ir_end_rewrite(&r);
}
