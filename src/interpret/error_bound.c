/* The error bounds that modifiers and instructions pass on or add. A result that has no rule here
 * is certain if its sources are, and otherwise unbounded. */
#include "base/maths.h"
#include "interpret/arithmetic.h"
#include "interpret/exact.h"
#include "interpret/interval.h"

#include <float.h>
#include <math.h>

static const estimate ZERO = {0};
static const estimate ONE = {.bits = EXACT_ONE};

static estimate estimate_with_flags(il_opcode opcode, unsigned flags, estimate a, estimate b,
                                    estimate c, bool exact)
{
    il_instruction instruction = {
        .opcode = opcode, .flags = (uint16_t)flags, .zero_rule = IL_ZERO_GIVES_INFINITY};
    return estimate_float(&instruction, (estimate[]){a, b, c}, exact);
}

estimate estimate_operation(il_opcode opcode, estimate a, estimate b, estimate c, bool exact)
{
    return estimate_with_flags(opcode, IL_FLAG_IEEE, a, b, c, exact);
}

static estimate apply_float_modifiers(unsigned modifiers, estimate a, bool exact)
{
    if (modifiers & IL_MODIFIER_INVERT)
        a = estimate_operation(IL_OP_SUB, ONE, a, ZERO, exact);
    if (modifiers & IL_MODIFIER_BIAS)
        a = estimate_operation(IL_OP_SUB, a, estimate_certain(EXACT_HALF), ZERO, exact);
    if (modifiers & IL_MODIFIER_X2)
        a = estimate_operation(IL_OP_ADD, a, a, ZERO, exact);
    if (modifiers & IL_MODIFIER_SIGN)
        a = estimate_operation(IL_OP_SGN, a, ZERO, ZERO, exact);
    return a;
}

void estimate_modifiers(const il_operand *source, bool as_float, estimate *components, bool exact)
{
    for (unsigned component = 0; source->modifiers && component < IL_COMPONENTS; component++)
        components[component] =
            apply_float_modifiers(source->modifiers, components[component], exact);
    for (unsigned component = 0; component < IL_COMPONENTS; component++) {
        estimate *a = &components[component];
        if (source->modifiers & IL_MODIFIER_DIVCOMP && component < source->divisor_component)
            *a = estimate_operation(IL_OP_DIV, *a, components[source->divisor_component], ZERO,
                                    exact);
        if (!as_float) {
            if (bound_fixes_bits(a->bound))
                a->bound = CERTAIN;
            else if (source->negate || source->modifiers)
                a->bound = UNBOUNDED;
            continue;
        }
        if (source->modifiers & IL_MODIFIER_ABS)
            *a = estimate_magnitude(*a);
        if (source->negate >> component & 1)
            *a = estimate_negated(*a);
        if (source->modifiers & IL_MODIFIER_CLAMP)
            *a = estimate_operation(IL_OP_CLAMP, *a, ZERO, ONE, exact);
    }
}

static error_bound certain_if(bool condition)
{
    return condition ? CERTAIN : UNBOUNDED;
}

/* Whether the components from `first` up to `end` of every source leave a device no choice. */
static bool sources_are_certain(const il_instruction *instruction, const vector_estimate *in,
                                unsigned first, unsigned end, bool exact)
{
    for (unsigned i = 0; i < il_source_count(instruction->opcode); i++) {
        bool is_float = il_source_type(instruction->opcode, i) == IL_TYPE_FLOAT;
        for (unsigned component = first; component < end; component++) {
            if (estimate_may_vary(in[i].components[component], exact || !is_float))
                return false;
        }
    }
    return true;
}

static error_bound bound_of_modulo(estimate a, estimate b, bool exact)
{
    if (estimate_may_vary(b, exact) || exact_value(b.bits) == 0)
        return certain_if(exact && a.bound.kind == BOUND_CERTAIN && b.bound.kind == BOUND_CERTAIN);
    estimate quotient = estimate_operation(IL_OP_DIV, a, b, ZERO, exact);
    estimate whole = estimate_operation(IL_OP_TRC, quotient, ZERO, ZERO, exact);
    return estimate_operation(IL_OP_MAD, estimate_negated(b), whole, a, exact).bound;
}

static error_bound bound_of_component(const il_instruction *instruction, const vector_estimate *in,
                                      unsigned component, uint32_t result, bool exact)
{
    estimate a = in[0].components[component];
    estimate b = in[1].components[component];
    estimate c = in[2].components[component];
    switch (instruction->opcode) {
    case IL_OP_MOV:
    case IL_OP_INVARIANT_MOVE: return a.bound;
    case IL_OP_CMOV: return b.bound; /* its condition is tracked like a branch's */
    case IL_OP_CMOV_LOGICAL: return estimate_decides_truth(a) ? (a.bits ? b : c).bound : UNBOUNDED;
    case IL_OP_CMP:
        if (!estimate_decides_relation(instruction->relation, a,
                                       estimate_certain(instruction->value), exact))
            return UNBOUNDED;
        return (exact_compare(instruction->relation, a.bits, instruction->value) ? b : c).bound;
    case IL_OP_EQ:
    case IL_OP_NE: return certain_if(estimate_decides_relation(IL_RELATION_EQ, a, b, exact));
    case IL_OP_SET:
        return certain_if(estimate_decides_relation(instruction->relation, a, b, exact));
    case IL_OP_ABS: return estimate_magnitude(a).bound;
    case IL_OP_MOD: return bound_of_modulo(a, b, exact);
    case IL_OP_LRP:
    case IL_OP_PIREDUCE:
        return certain_if(exact &&
                          sources_are_certain(instruction, in, component, component + 1, exact));
    default: break;
    }
    if (il_source_type(instruction->opcode, 0) == IL_TYPE_FLOAT)
        return estimate_float(instruction, (estimate[]){a, b, c}, exact).bound;
    if (!sources_are_certain(instruction, in, component, component + 1, exact))
        return UNBOUNDED;
    bool makes_nan = instruction->opcode == IL_OP_F162F && result == EXACT_NAN;
    return makes_nan && !exact ? (error_bound){.kind = BOUND_NAN} : CERTAIN;
}

static estimate dot(const vector_estimate *a, const vector_estimate *b, unsigned components,
                    unsigned flags, bool exact)
{
    estimate sum =
        estimate_with_flags(IL_OP_MUL, flags, a->components[0], b->components[0], ZERO, exact);
    for (unsigned component = 1; component < components; component++)
        sum = estimate_with_flags(IL_OP_MAD, flags, a->components[component],
                                  b->components[component], sum, exact);
    return sum;
}

static vector_bound bound_across_components(const il_instruction *instruction,
                                            const vector_estimate *in, bool exact)
{
    unsigned flags = instruction->flags;
    estimate w = in[0].components[3];
    estimate result;
    switch (instruction->opcode) {
    case IL_OP_SINCOS:
        return (vector_bound){{estimate_operation(IL_OP_COS, w, ZERO, ZERO, exact).bound,
                               estimate_operation(IL_OP_SIN, w, ZERO, ZERO, exact).bound}};
    case IL_OP_DP2: result = dot(&in[0], &in[1], 2, flags, exact); break;
    case IL_OP_DP3: result = dot(&in[0], &in[1], 3, flags, exact); break;
    case IL_OP_DP4: result = dot(&in[0], &in[1], 4, flags, exact); break;
    case IL_OP_DP2ADD:
        result = dot(&in[0], &in[1], 2, flags, exact);
        result = estimate_operation(IL_OP_ADD, result, in[2].components[2], ZERO, exact);
        break;
    case IL_OP_LEN:
        result = estimate_operation(IL_OP_SQRT, dot(in, in, 3, 0, exact), ZERO, ZERO, exact);
        break;
    case IL_OP_EXPP:
    case IL_OP_LOGP: return bound_broadcast(UNBOUNDED);
    default:
        result.bound = certain_if((exact || il_result_type(instruction->opcode) != IL_TYPE_FLOAT) &&
                                  sources_are_certain(instruction, in, 0, IL_COMPONENTS, exact));
        break;
    }
    return bound_broadcast(result.bound);
}

/* Fast math may miss these by a little more than half an ulp. So a result is certain only if it
 * would still be the nearest double with its true error enlarged. */
static bool may_round_otherwise(il_opcode opcode, double a, double result)
{
    if (a == 0 || !isfinite(a) || !isfinite(result))
        return false;
    double product = a * result, error, margin = 0x1p-20; /* the error is relative */
    switch (opcode) {
    case IL_OP_DSQRT: error = maths_fma(-result, result, a) / a / 2; break;
    case IL_OP_DRSQ:
        error = (maths_fma(-product, result, 1) - maths_fma(a, result, -product) * result) / 2;
        margin = 0.25;
        break;
    default: return false;
    }
    return maths_fma(result, error * (1 + margin), result) != result;
}

static error_bound bound_of_pair(const il_instruction *instruction, const vector_estimate *in,
                                 il_vector result, bool exact)
{
    if (!sources_are_certain(instruction, in, 0, instruction->opcode == IL_OP_F2D ? 1 : 2, exact))
        return UNBOUNDED;
    if (exact)
        return CERTAIN;
    double a =
        double_from_bits((uint64_t)in[0].components[1].bits << 32 | in[0].components[0].bits);
    if (instruction->opcode == IL_OP_D2F)
        return isnan(a) ? (error_bound){.kind = BOUND_NAN}
                        : certain_if(a == 0 || fabs(a) >= FLT_MIN);
    if (instruction->opcode == IL_OP_DFREXP)
        return certain_if(isfinite(a));
    double value = double_from_bits(vector_pair(result));
    return certain_if(il_result_type(instruction->opcode) != IL_TYPE_DOUBLE ||
                      (!isnan(value) && !may_round_otherwise(instruction->opcode, a, value)));
}

/* With room for the error terms of an emulated dmad. */
static bool is_tiny_double(il_type type, il_vector pair)
{
    double size = fabs(double_from_bits(vector_pair(pair)));
    return type == IL_TYPE_DOUBLE && size > 0 && size < ldexp(DBL_MIN, 2 * DBL_MANT_DIG);
}

bool estimate_meets_tiny_double(il_opcode opcode, const il_vector *in, il_vector result)
{
    bool tiny = is_tiny_double(il_result_type(opcode), result);
    for (unsigned i = 0; i < il_source_count(opcode); i++)
        tiny |= is_tiny_double(il_source_type(opcode, i), in[i]);
    return tiny;
}

vector_bound estimate_arithmetic(const il_instruction *instruction, const vector_estimate *in,
                                 il_vector result, bool exact)
{
    switch (il_opcodes[instruction->opcode].family) {
    case IL_FAMILY_SCALAR:
        return bound_broadcast(bound_of_component(instruction, in, 3, result.components[3], exact));
    case IL_FAMILY_VECTOR: return bound_across_components(instruction, in, exact);
    case IL_FAMILY_PAIR: return bound_broadcast(bound_of_pair(instruction, in, result, exact));
    default: break;
    }
    vector_bound bounds = {0};
    for (unsigned component = 0; component < IL_COMPONENTS; component++) {
        if (instruction->destination.select[component] == component)
            bounds.components[component] =
                bound_of_component(instruction, in, component, result.components[component], exact);
    }
    return bounds;
}

error_bound estimate_scaled(const il_instruction *instruction, estimate result, bool exact)
{
    if (il_result_type(instruction->opcode) == IL_TYPE_DOUBLE)
        return result.bound;
    if (instruction->scale) {
        estimate factor = estimate_certain(float_bits(ldexpf(1, instruction->scale)));
        result = estimate_operation(IL_OP_MUL, result, factor, ZERO, exact);
    }
    if (instruction->flags & IL_FLAG_SATURATE)
        result = estimate_operation(IL_OP_CLAMP, result, ZERO, ONE, exact);
    return result.bound;
}
