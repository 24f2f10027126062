#include "interpret/arithmetic.h"

#include "base/maths.h"
#include "interpret/exact.h"

#include <float.h>
#include <math.h>

#define BELOW_ONE 0x3f7fffffU

/* IL's `mul`. */
static uint32_t multiply(uint32_t a, uint32_t b, bool ieee)
{
    return !ieee && (exact_value(a) == 0 || exact_value(b) == 0) ? 0 : exact_mul(a, b);
}

/* `ieee`, unless `operand` is zero and the instruction's _zeroop says otherwise. */
static uint32_t guard_zero(const il_instruction *instruction, double operand, double largest,
                           double ieee)
{
    return exact_round(operand == 0 ? exact_at_zero(instruction->zero_rule, largest, ieee) : ieee);
}

static uint32_t modulo(uint32_t a, uint32_t b)
{
    if (exact_value(b) == 0)
        return exact_round(exact_value(a));
    return exact_sub(a, exact_mul(b, exact_round(trunc(exact_value(exact_div(a, b))))));
}

static uint32_t fraction(uint32_t a)
{
    uint32_t rest = exact_round(exact_value(a) - floor(exact_value(a)));
    return rest == EXACT_ONE ? BELOW_ONE : rest;
}

static double round_half_up(uint32_t a)
{
    return floor(exact_value(exact_add(a, EXACT_HALF)));
}

static uint32_t reduce_angle(uint32_t a)
{
    uint32_t turns = exact_add(exact_mul(a, exact_round(1 / (2 * M_PI))), EXACT_HALF);
    return exact_sub(exact_mul(fraction(turns), exact_round(2 * M_PI)), exact_round(M_PI));
}

static uint32_t to_signed(double value)
{
    return (uint32_t)exact_to_integer(value, INT32_MIN, INT32_MAX);
}

static uint32_t to_unsigned(double value)
{
    return (uint32_t)exact_to_integer(value, 0, UINT32_MAX);
}

static uint32_t power(double base, double exponent)
{
    double logarithm = log2(base);
    return exact_round(exponent == 0 || logarithm == 0 ? 1 : exp2(exponent * logarithm));
}

uint32_t arithmetic_component(const il_instruction *instruction, const il_vector *in,
                              unsigned component)
{
    uint32_t a = in[0].components[component];
    uint32_t b = in[1].components[component];
    uint32_t c = in[2].components[component];
    double x = exact_value(a);
    double y = exact_value(b);
    bool ieee = instruction->flags & IL_FLAG_IEEE;

    switch (instruction->opcode) {
    case IL_OP_MOV:
    case IL_OP_INVARIANT_MOVE: return a;
    case IL_OP_CMOV: return b;
    case IL_OP_CMOV_LOGICAL: return a ? b : c;
    case IL_OP_CMP: return exact_compare(instruction->relation, a, instruction->value) ? b : c;

    case IL_OP_ABS: return a & ~EXACT_SIGN;
    case IL_OP_ADD: return exact_add(a, b);
    case IL_OP_SUB: return exact_sub(a, b);
    case IL_OP_MUL: return multiply(a, b, ieee);
    case IL_OP_MAD: return exact_add(multiply(a, b, ieee), c);
    case IL_OP_FMA: return exact_fma(a, b, c);
    case IL_OP_DIV: return guard_zero(instruction, y, x < 0 ? -FLT_MAX : FLT_MAX, x / y);
    case IL_OP_MOD: return modulo(a, b);
    case IL_OP_MIN: return exact_round(exact_min(x, y));
    case IL_OP_MAX: return exact_round(exact_max(x, y));
    case IL_OP_CLAMP: return exact_round(exact_min(exact_max(x, y), exact_value(c)));
    case IL_OP_LRP:
        return exact_add(multiply(a, b, ieee), multiply(exact_sub(EXACT_ONE, a), c, ieee));
    case IL_OP_FLR:
    case IL_OP_ROUND_NEGINF: return exact_round(floor(x));
    case IL_OP_CLG:
    case IL_OP_ROUND_PLUSINF:
    case IL_OP_ROUND_POSINF: return exact_round(ceil(x));
    case IL_OP_TRC:
    case IL_OP_ROUND_Z: return exact_round(trunc(x));
    case IL_OP_ROUND_NEAREST: return exact_round(nearbyint(x));
    case IL_OP_RND: return exact_round(round_half_up(a));
    case IL_OP_FRC: return fraction(a);
    case IL_OP_SGN: return exact_sign(a);
    case IL_OP_PIREDUCE: return reduce_angle(a);
    case IL_OP_EQ: return all_ones_if(x == y);
    case IL_OP_NE: return all_ones_if(x != y);
    case IL_OP_LT: return all_ones_if(x < y);
    case IL_OP_GE: return all_ones_if(x >= y);
    case IL_OP_SET: return exact_compare(instruction->relation, a, b) ? EXACT_ONE : 0;

    case IL_OP_RCP: return guard_zero(instruction, x, FLT_MAX, 1 / x);
    case IL_OP_RCP_VEC: return exact_round(1 / x);
    case IL_OP_RSQ: return guard_zero(instruction, x, FLT_MAX, 1 / sqrt(x));
    case IL_OP_RSQ_VEC: return exact_round(1 / sqrt(x));
    case IL_OP_SQRT:
    case IL_OP_SQRT_VEC: return exact_round(sqrt(x));
    case IL_OP_EXP:
    case IL_OP_EXP_VEC: return exact_round(exp2(x));
    case IL_OP_EXN: return exact_round(exp(x));
    case IL_OP_LOG: return guard_zero(instruction, x, -FLT_MAX, log2(x));
    case IL_OP_LOG_VEC: return exact_round(log2(x));
    case IL_OP_LN: return guard_zero(instruction, x, -FLT_MAX, log(x));
    case IL_OP_POW: return power(x, y);
    case IL_OP_SIN:
    case IL_OP_SIN_VEC: return exact_round(sin(maths_angle((float)x)));
    case IL_OP_COS:
    case IL_OP_COS_VEC: return exact_round(cos(maths_angle((float)x)));
    case IL_OP_TAN:
    case IL_OP_TAN_VEC: return exact_round(tan(maths_angle((float)x)));
    case IL_OP_ASIN: return exact_round(asin(x));
    case IL_OP_ACOS: return exact_round(acos(x));
    case IL_OP_ATAN: return exact_round(atan(x));

    case IL_OP_UNPACK0: return exact_round(a & 255);
    case IL_OP_UNPACK1: return exact_round(a >> 8 & 255);
    case IL_OP_UNPACK2: return exact_round(a >> 16 & 255);
    case IL_OP_UNPACK3: return exact_round(a >> 24);
    case IL_OP_FTOI: return to_signed(x);
    case IL_OP_FTOU: return to_unsigned(x);
    case IL_OP_FTOI_FLR: return to_signed(floor(x));
    case IL_OP_FTOI_RPI: return to_signed(round_half_up(a));
    case IL_OP_ITOF: return exact_round((int32_t)a);
    case IL_OP_UTOF: return exact_round(a);
    case IL_OP_F2F16: return exact_to_half(a, EXACT_TOWARD_ZERO);
    case IL_OP_F2F16_NEAR: return exact_to_half(a, EXACT_TO_NEAREST);
    case IL_OP_F2F16_NEG_INF: return exact_to_half(a, EXACT_DOWN);
    case IL_OP_F2F16_PLUS_INF: return exact_to_half(a, EXACT_UP);
    case IL_OP_F162F: return exact_round(exact_value(exact_from_half(a)));

    default: return arithmetic_integer(instruction->opcode, a, b, c, in[3].components[component]);
    }
}

static uint32_t dot(il_vector a, il_vector b, unsigned components, bool ieee)
{
    uint32_t sum = multiply(a.components[0], b.components[0], ieee);
    for (unsigned component = 1; component < components; component++)
        sum = exact_add(sum, multiply(a.components[component], b.components[component], ieee));
    return sum;
}

static il_vector scaled(il_vector a, uint32_t factor)
{
    for (unsigned component = 0; component < IL_COMPONENTS; component++)
        a.components[component] = exact_mul(a.components[component], factor);
    return a;
}

static il_vector difference(il_vector a, il_vector b)
{
    for (unsigned component = 0; component < IL_COMPONENTS; component++)
        a.components[component] = exact_sub(a.components[component], b.components[component]);
    return a;
}

static il_vector length(il_vector a)
{
    return vector_broadcast(exact_round(sqrt(exact_value(dot(a, a, 3, false)))));
}

static il_vector cross(il_vector a, il_vector b)
{
    il_vector result = {{0}};
    for (unsigned component = 0; component < 3; component++) {
        unsigned next = (component + 1) % 3;
        unsigned last = (component + 2) % 3;
        result.components[component] = exact_sub(exact_mul(a.components[next], b.components[last]),
                                                 exact_mul(a.components[last], b.components[next]));
    }
    return result;
}

static il_vector normalize(const il_instruction *instruction, il_vector a)
{
    double square = exact_value(dot(a, a, instruction->flags & IL_FLAG_NRM4 ? 4 : 3, false));
    return scaled(a, guard_zero(instruction, square, FLT_MAX, 1 / sqrt(square)));
}

static il_vector reflect(const il_instruction *instruction, il_vector a, il_vector b)
{
    uint32_t factor = exact_round(2 * exact_value(dot(a, b, 4, true)));
    if (instruction->flags & IL_FLAG_NORMALIZE)
        a = scaled(a, dot(b, b, 4, false));
    return difference(a, scaled(b, factor));
}

static il_vector exponential_parts(double w)
{
    return (il_vector){
        {exact_round(exp2(floor(w))), exact_round(w - floor(w)), exact_round(exp2(w)), EXACT_ONE}};
}

static il_vector logarithm_parts(const il_instruction *instruction, double w)
{
    uint32_t logarithm = guard_zero(instruction, w, -FLT_MAX, log2(w));
    double whole = floor(exact_value(logarithm));
    return (il_vector){{exact_round(whole), exact_round(w / exp2(whole)), logarithm, EXACT_ONE}};
}

static uint32_t sum_differences(const il_vector *in)
{
    uint32_t sum = in[2].components[0];
    for (unsigned component = 0; component < IL_COMPONENTS; component++)
        sum = arithmetic_integer(IL_OP_SAD, in[0].components[component],
                                 in[1].components[component], sum, 0);
    return sum;
}

static uint32_t pack_bytes(il_vector a)
{
    uint32_t word = 0;
    for (unsigned component = 0; component < IL_COMPONENTS; component++)
        word |= (to_unsigned(exact_value(a.components[component])) & 255) << 8 * component;
    return word;
}

static il_vector compute_across_components(const il_instruction *instruction, const il_vector *in)
{
    bool ieee = instruction->flags & IL_FLAG_IEEE;
    double w = exact_value(in[0].components[3]);
    switch (instruction->opcode) {
    case IL_OP_SINCOS:
        return (il_vector){
            {exact_round(cos(maths_angle((float)w))), exact_round(sin(maths_angle((float)w)))}};
    case IL_OP_EXPP: return exponential_parts(w);
    case IL_OP_LOGP: return logarithm_parts(instruction, w);
    case IL_OP_DP2: return vector_broadcast(dot(in[0], in[1], 2, ieee));
    case IL_OP_DP3: return vector_broadcast(dot(in[0], in[1], 3, ieee));
    case IL_OP_DP4: return vector_broadcast(dot(in[0], in[1], 4, ieee));
    case IL_OP_DP2ADD:
        return vector_broadcast(exact_add(dot(in[0], in[1], 2, ieee), in[2].components[2]));
    case IL_OP_CRS: return cross(in[0], in[1]);
    case IL_OP_LEN: return length(in[0]);
    case IL_OP_DIST: return length(difference(in[0], in[1]));
    case IL_OP_NRM: return normalize(instruction, in[0]);
    case IL_OP_REFLECT: return reflect(instruction, in[0], in[1]);
    case IL_OP_FACEFORWARD: return scaled(in[2], exact_sign(dot(in[0], in[1], 3, true)));
    case IL_OP_SAD4: return vector_broadcast(sum_differences(in));
    default: return vector_broadcast(pack_bytes(in[0])); /* f_2_u4 */
    }
}

il_vector arithmetic_compute(const il_instruction *instruction, const il_vector *in)
{
    switch (il_opcodes[instruction->opcode].family) {
    case IL_FAMILY_SCALAR: return vector_broadcast(arithmetic_component(instruction, in, 3));
    case IL_FAMILY_VECTOR: return compute_across_components(instruction, in);
    case IL_FAMILY_PAIR: return arithmetic_pair(instruction, in);
    default: break;
    }
    il_vector result = {{0}};
    for (unsigned component = 0; component < IL_COMPONENTS; component++) {
        if (instruction->destination.select[component] == component)
            result.components[component] = arithmetic_component(instruction, in, component);
    }
    return result;
}
