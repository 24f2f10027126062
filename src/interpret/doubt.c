/* The doubt that modifiers and instructions pass on or add. What has no rule here is in full doubt
 * unless its sources are certain. */
#include "interpret/arithmetic.h"
#include "interpret/doubt_float.h"
#include "interpret/exact.h"

#include <float.h>
#include <math.h>

static const estimate ZERO = {0};
static const estimate ONE = {.bits = EXACT_ONE};

static estimate step_with(il_opcode opcode, unsigned flags, estimate a, estimate b, estimate c,
                          bool exact)
{
    il_instruction step = {
        .opcode = opcode, .flags = (uint16_t)flags, .zero_rule = IL_ZERO_GIVES_INFINITY};
    return estimate_float(&step, (estimate[]){a, b, c}, exact);
}

estimate estimate_step(il_opcode opcode, estimate a, estimate b, estimate c, bool exact)
{
    return step_with(opcode, IL_FLAG_IEEE, a, b, c, exact);
}

static estimate apply_float_modifiers(unsigned modifiers, estimate a, bool exact)
{
    if (modifiers & IL_MODIFIER_INVERT)
        a = estimate_step(IL_OP_SUB, ONE, a, ZERO, exact);
    if (modifiers & IL_MODIFIER_BIAS)
        a = estimate_step(IL_OP_SUB, a, estimate_certain(EXACT_HALF), ZERO, exact);
    if (modifiers & IL_MODIFIER_X2)
        a = estimate_step(IL_OP_ADD, a, a, ZERO, exact);
    if (modifiers & IL_MODIFIER_SIGN)
        a = estimate_step(IL_OP_SGN, a, ZERO, ZERO, exact);
    return a;
}

void estimate_modifiers(const il_operand *source, bool as_float, estimate *lanes, bool exact)
{
    for (unsigned lane = 0; source->modifiers && lane < IL_LANES; lane++)
        lanes[lane] = apply_float_modifiers(source->modifiers, lanes[lane], exact);
    for (unsigned lane = 0; lane < IL_LANES; lane++) {
        estimate *a = &lanes[lane];
        if (source->modifiers & IL_MODIFIER_DIVCOMP && lane < source->divisor_lane)
            *a = estimate_step(IL_OP_DIV, *a, lanes[source->divisor_lane], ZERO, exact);
        if (!as_float) {
            if (doubt_spares_bits(a->doubt))
                a->doubt = NO_DOUBT;
            else if (source->negate || source->modifiers)
                a->doubt = FULL_DOUBT;
            continue;
        }
        if (source->modifiers & IL_MODIFIER_ABS)
            *a = estimate_magnitude(*a);
        if (source->negate >> lane & 1)
            *a = estimate_negated(*a);
        if (source->modifiers & IL_MODIFIER_CLAMP)
            *a = estimate_step(IL_OP_CLAMP, *a, ZERO, ONE, exact);
    }
}

static doubt certain_if(bool condition)
{
    return condition ? NO_DOUBT : FULL_DOUBT;
}

/* Whether the lanes from `first` up to `end` of every source leave a device no choice. */
static bool sources_are_steady(const il_instruction *instruction, const vector_estimate *in,
                               unsigned first, unsigned end, bool exact)
{
    for (unsigned i = 0; i < il_source_count(instruction->opcode); i++) {
        bool is_float = il_source_type(instruction->opcode, i) == IL_TYPE_FLOAT;
        for (unsigned lane = first; lane < end; lane++) {
            if (estimate_is_unsteady(in[i].lanes[lane], exact || !is_float))
                return false;
        }
    }
    return true;
}

static doubt doubt_of_modulo(estimate a, estimate b, bool exact)
{
    if (estimate_is_unsteady(b, exact) || exact_value(b.bits) == 0)
        return certain_if(exact && a.doubt.kind == DOUBT_NONE && b.doubt.kind == DOUBT_NONE);
    estimate quotient = estimate_step(IL_OP_DIV, a, b, ZERO, exact);
    estimate whole = estimate_step(IL_OP_TRC, quotient, ZERO, ZERO, exact);
    return estimate_step(IL_OP_MAD, estimate_negated(b), whole, a, exact).doubt;
}

static doubt doubt_of_lane(const il_instruction *instruction, const vector_estimate *in,
                           unsigned lane, uint32_t result, bool exact)
{
    estimate a = in[0].lanes[lane];
    estimate b = in[1].lanes[lane];
    estimate c = in[2].lanes[lane];
    switch (instruction->opcode) {
    case IL_OP_MOV:
    case IL_OP_INVARIANT_MOVE: return a.doubt;
    case IL_OP_CMOV: return b.doubt; /* its condition is judged as a branch's is */
    case IL_OP_CMOV_LOGICAL: return estimate_decides_truth(a) ? (a.bits ? b : c).doubt : FULL_DOUBT;
    case IL_OP_CMP:
        if (!estimate_decides_relation(instruction->relation, a,
                                       estimate_certain(instruction->value), exact))
            return FULL_DOUBT;
        return (exact_compare(instruction->relation, a.bits, instruction->value) ? b : c).doubt;
    case IL_OP_EQ:
    case IL_OP_NE: return certain_if(estimate_decides_relation(IL_RELATION_EQ, a, b, exact));
    case IL_OP_SET:
        return certain_if(estimate_decides_relation(instruction->relation, a, b, exact));
    case IL_OP_ABS: return estimate_magnitude(a).doubt;
    case IL_OP_MOD: return doubt_of_modulo(a, b, exact);
    case IL_OP_LRP:
    case IL_OP_PIREDUCE:
        return certain_if(exact && sources_are_steady(instruction, in, lane, lane + 1, exact));
    default: break;
    }
    if (il_source_type(instruction->opcode, 0) == IL_TYPE_FLOAT)
        return estimate_float(instruction, (estimate[]){a, b, c}, exact).doubt;
    if (!sources_are_steady(instruction, in, lane, lane + 1, exact))
        return FULL_DOUBT;
    bool makes_nan = instruction->opcode == IL_OP_F162F && result == EXACT_NAN;
    return makes_nan && !exact ? (doubt){.kind = DOUBT_NAN} : NO_DOUBT;
}

static estimate dot(const vector_estimate *a, const vector_estimate *b, unsigned lanes,
                    unsigned flags, bool exact)
{
    estimate sum = step_with(IL_OP_MUL, flags, a->lanes[0], b->lanes[0], ZERO, exact);
    for (unsigned lane = 1; lane < lanes; lane++)
        sum = step_with(IL_OP_MAD, flags, a->lanes[lane], b->lanes[lane], sum, exact);
    return sum;
}

static vector_doubt doubt_across_lanes(const il_instruction *instruction, const vector_estimate *in,
                                       bool exact)
{
    unsigned flags = instruction->flags;
    estimate w = in[0].lanes[3];
    estimate result;
    switch (instruction->opcode) {
    case IL_OP_SINCOS:
        return (vector_doubt){{estimate_step(IL_OP_COS, w, ZERO, ZERO, exact).doubt,
                               estimate_step(IL_OP_SIN, w, ZERO, ZERO, exact).doubt}};
    case IL_OP_DP2: result = dot(&in[0], &in[1], 2, flags, exact); break;
    case IL_OP_DP3: result = dot(&in[0], &in[1], 3, flags, exact); break;
    case IL_OP_DP4: result = dot(&in[0], &in[1], 4, flags, exact); break;
    case IL_OP_DP2ADD:
        result = dot(&in[0], &in[1], 2, flags, exact);
        result = estimate_step(IL_OP_ADD, result, in[2].lanes[2], ZERO, exact);
        break;
    case IL_OP_LEN:
        result = estimate_step(IL_OP_SQRT, dot(in, in, 3, 0, exact), ZERO, ZERO, exact);
        break;
    case IL_OP_EXPP:
    case IL_OP_LOGP: return doubt_broadcast(FULL_DOUBT);
    default:
        result.doubt = certain_if((exact || il_result_type(instruction->opcode) != IL_TYPE_FLOAT) &&
                                  sources_are_steady(instruction, in, 0, IL_LANES, exact));
        break;
    }
    return doubt_broadcast(result.doubt);
}

static doubt doubt_of_pair(const il_instruction *instruction, const vector_estimate *in,
                           il_vector result, bool exact)
{
    if (!sources_are_steady(instruction, in, 0, instruction->opcode == IL_OP_F2D ? 1 : 2, exact))
        return FULL_DOUBT;
    if (exact)
        return NO_DOUBT;
    double a = double_from_bits((uint64_t)in[0].lanes[1].bits << 32 | in[0].lanes[0].bits);
    if (instruction->opcode == IL_OP_D2F)
        return isnan(a) ? (doubt){.kind = DOUBT_NAN} : certain_if(a == 0 || fabs(a) >= FLT_MIN);
    if (instruction->opcode == IL_OP_DFREXP)
        return certain_if(isfinite(a));
    return certain_if(il_result_type(instruction->opcode) != IL_TYPE_DOUBLE ||
                      !isnan(double_from_bits(vector_pair(result))));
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

vector_doubt estimate_arithmetic(const il_instruction *instruction, const vector_estimate *in,
                                 il_vector result, bool exact)
{
    switch (il_opcodes[instruction->opcode].family) {
    case IL_FAMILY_SCALAR:
        return doubt_broadcast(doubt_of_lane(instruction, in, 3, result.lanes[3], exact));
    case IL_FAMILY_VECTOR: return doubt_across_lanes(instruction, in, exact);
    case IL_FAMILY_PAIR: return doubt_broadcast(doubt_of_pair(instruction, in, result, exact));
    default: break;
    }
    vector_doubt doubts = {0};
    for (unsigned lane = 0; lane < IL_LANES; lane++) {
        if (instruction->destination.select[lane] == lane)
            doubts.lanes[lane] = doubt_of_lane(instruction, in, lane, result.lanes[lane], exact);
    }
    return doubts;
}

doubt estimate_scaled(const il_instruction *instruction, estimate result, bool exact)
{
    if (il_result_type(instruction->opcode) == IL_TYPE_DOUBLE)
        return result.doubt;
    if (instruction->scale) {
        estimate factor = estimate_certain(float_bits(ldexpf(1, instruction->scale)));
        result = estimate_step(IL_OP_MUL, result, factor, ZERO, exact);
    }
    if (instruction->flags & IL_FLAG_SATURATE)
        result = estimate_step(IL_OP_CLAMP, result, ZERO, ONE, exact);
    return result.doubt;
}
