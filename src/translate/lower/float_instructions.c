/* The instructions that read floats, as opcodes.def defines them. */
#include "translate/lower/families.h"

#include <float.h>
#include <math.h>

static bool is_ieee(const lowering *l)
{
    return l->instruction->flags & IL_FLAG_IEEE;
}

static ir_value multiply(lowering *l, ir_value x, ir_value y)
{
    return is_ieee(l) ? float_mul(l, x, y) : float_legacy_mul(l, x, y);
}

static ir_value divide(lowering *l, ir_value x, ir_value y)
{
    ir *b = l->ir;
    ir_value quotient = float_div(l, x, y);
    ir_value largest = ir_select(b, ir_flt_k(b, x, 0), ir_f32(b, -FLT_MAX), ir_f32(b, FLT_MAX));
    return apply_zero_rule(l, y, quotient, largest);
}

static ir_value modulo(lowering *l, ir_value x, ir_value y)
{
    ir *b = l->ir;
    ir_value rest = float_sub(l, x, float_mul(l, y, ir_trunc(b, float_div(l, x, y))));
    return float_result(l, ir_select(b, ir_feq_k(b, y, 0), x, rest));
}

static ir_value round_half_up(lowering *l, ir_value x)
{
    return ir_floor(l->ir, float_add(l, x, ir_f32(l->ir, 0.5)));
}

static ir_value wrap_angle(lowering *l, ir_value x)
{
    ir *b = l->ir;
    ir_value cycles = float_add(l, float_mul(l, x, ir_f32(b, 0.5 * M_1_PI)), ir_f32(b, 0.5));
    ir_value angle = float_mul(l, float_fraction(l, cycles), ir_f32(b, 2 * M_PI));
    return float_sub(l, angle, ir_f32(b, M_PI));
}

static ir_value logarithm(lowering *l, ir_value x, double factor)
{
    ir_value value = float_log2(l, x);
    value = factor == 1 ? value : float_mul(l, value, ir_f32(l->ir, factor));
    return apply_zero_rule(l, x, value, ir_f32(l->ir, -FLT_MAX));
}

static ir_value reciprocal_root(lowering *l, ir_value x)
{
    return apply_zero_rule(l, x, float_rsq(l, x), ir_f32(l->ir, FLT_MAX));
}

/* The other side of a right triangle with hypotenuse 1. */
static ir_value other_side(lowering *l, ir_value x)
{
    ir *b = l->ir;
    ir_value below = ir_fsub(b, ir_f32(b, 1), x);
    return ir_sqrt(b, ir_fmul(b, below, ir_fadd_k(b, x, 1)));
}

ir_value lower_float_component(lowering *l, unsigned component)
{
    ir *b = l->ir;
    ir_value in[3] = {0};
    for (unsigned i = 0; i < il_source_count(l->instruction->opcode); i++)
        in[i] = source_float(l, i, component);
    ir_value x = in[0], y = in[1], z = in[2];
    switch (l->instruction->opcode) {
    case IL_OP_ADD: return float_add(l, x, y);
    case IL_OP_SUB: return float_sub(l, x, y);
    case IL_OP_MUL: return multiply(l, x, y);
    case IL_OP_MAD: return float_mad(l, x, y, z, is_ieee(l));
    case IL_OP_FMA: return float_fma(l, x, y, z);
    case IL_OP_DIV: return divide(l, x, y);
    case IL_OP_MOD: return modulo(l, x, y);
    case IL_OP_MIN: return float_extreme(l, x, y, false);
    case IL_OP_MAX: return float_extreme(l, x, y, true);
    case IL_OP_CLAMP: return float_extreme(l, float_extreme(l, x, y, true), z, false);
    case IL_OP_LRP: {
        ir_value share = multiply(l, x, y);
        return float_add(l, share, multiply(l, float_sub(l, ir_f32(b, 1), x), z));
    }
    case IL_OP_FRC: return float_fraction(l, x);
    case IL_OP_SGN: return float_sign(l, x);
    case IL_OP_PIREDUCE: return wrap_angle(l, x);
    case IL_OP_EQ: return float_compare(l, IL_RELATION_EQ, x, y);
    case IL_OP_NE: return float_compare(l, IL_RELATION_NE, x, y);
    case IL_OP_LT: return float_compare(l, IL_RELATION_LT, x, y);
    case IL_OP_GE: return float_compare(l, IL_RELATION_GE, x, y);
    case IL_OP_SET:
        return ir_or_zero(b, float_compare(l, l->instruction->relation, x, y),
                          ir_u32(b, float_bits(1.0F)));

    case IL_OP_FLR:
    case IL_OP_ROUND_NEGINF: return float_result(l, ir_floor(b, x));
    case IL_OP_CLG:
    case IL_OP_ROUND_PLUSINF:
    case IL_OP_ROUND_POSINF: return float_result(l, ir_ceil(b, x));
    case IL_OP_TRC:
    case IL_OP_ROUND_Z: return float_result(l, ir_trunc(b, x));
    case IL_OP_ROUND_NEAREST: return float_result(l, ir_round_even(b, x));
    case IL_OP_RND: return float_result(l, round_half_up(l, x));
    case IL_OP_FTOI: return float_to_integer(l, x, true);
    case IL_OP_FTOU: return float_to_integer(l, x, false);
    case IL_OP_FTOI_FLR: return float_to_integer(l, ir_floor(b, x), true);
    case IL_OP_FTOI_RPI: return float_to_integer(l, round_half_up(l, x), true);

    case IL_OP_RCP_VEC: return float_rcp(l, x);
    case IL_OP_RCP: return apply_zero_rule(l, x, float_rcp(l, x), ir_f32(b, FLT_MAX));
    case IL_OP_RSQ_VEC: return float_rsq(l, x);
    case IL_OP_RSQ: return reciprocal_root(l, x);
    case IL_OP_SQRT_VEC:
    case IL_OP_SQRT: return float_sqrt(l, x);
    case IL_OP_EXP_VEC:
    case IL_OP_EXP: return float_exp2(l, x);
    case IL_OP_EXN: return float_exp(l, x);
    case IL_OP_LOG_VEC: return float_log2(l, x);
    case IL_OP_LOG: return logarithm(l, x, 1);
    case IL_OP_LN: return logarithm(l, x, M_LN2);
    case IL_OP_POW: return float_exp2(l, float_legacy_mul(l, y, float_log2(l, x)));
    case IL_OP_SIN_VEC:
    case IL_OP_SIN: return float_sin(l, x);
    case IL_OP_COS_VEC:
    case IL_OP_COS: return float_cos(l, x);
    case IL_OP_TAN_VEC:
    case IL_OP_TAN: {
        ir_value sine = float_sin(l, x);
        return float_result(l, ir_fdiv(b, sine, float_cos(l, x)));
    }
    case IL_OP_ASIN: return float_atan2(l, x, other_side(l, x));
    case IL_OP_ACOS: return float_atan2(l, other_side(l, x), x);
    case IL_OP_ATAN: return float_atan2(l, x, ir_f32(b, 1));

    /* These work on the bits, which must not pass through a float. */
    case IL_OP_ABS: return ir_and_k(b, source_word(l, 0, component), ~SIGN_BIT);
    case IL_OP_F2F16: return half_from_float(b, source_word(l, 0, component), ROUND_TO_ZERO);
    case IL_OP_F2F16_NEAR:
        return half_from_float(b, source_word(l, 0, component), ROUND_TO_NEAREST);
    case IL_OP_F2F16_NEG_INF: return half_from_float(b, source_word(l, 0, component), ROUND_DOWN);
    case IL_OP_F2F16_PLUS_INF: return half_from_float(b, source_word(l, 0, component), ROUND_UP);
    default: return 0;
    }
}

static ir_value dot(lowering *l, const ir_vector *x, const ir_vector *y, unsigned components,
                    bool ieee)
{
    ir_value sum = (ieee ? float_mul : float_legacy_mul)(l, x->components[0], y->components[0]);
    for (unsigned component = 1; component < components; component++)
        sum = float_mad(l, x->components[component], y->components[component], sum, ieee);
    return sum;
}

static ir_vector scaled(lowering *l, ir_vector x, ir_value factor)
{
    for (unsigned component = 0; component < IL_COMPONENTS; component++)
        x.components[component] = float_mul(l, x.components[component], factor);
    return x;
}

static ir_vector difference(lowering *l, ir_vector x, ir_vector y)
{
    for (unsigned component = 0; component < IL_COMPONENTS; component++)
        x.components[component] = float_sub(l, x.components[component], y.components[component]);
    return x;
}

static ir_vector length(lowering *l, ir_vector x)
{
    return broadcast(float_sqrt(l, dot(l, &x, &x, 3, false)));
}

static ir_vector cross(lowering *l, const ir_vector *x, const ir_vector *y)
{
    ir_vector product = {0};
    for (unsigned component = 0; component < 3; component++) {
        unsigned next = (component + 1) % 3, last = (component + 2) % 3;
        ir_value forward = float_mul(l, x->components[next], y->components[last]);
        product.components[component] =
            float_sub(l, forward, float_mul(l, x->components[last], y->components[next]));
    }
    return product;
}

static ir_vector reflect(lowering *l, ir_vector x, const ir_vector *normal)
{
    ir_value along = dot(l, &x, normal, IL_COMPONENTS, true);
    if (l->instruction->flags & IL_FLAG_NORMALIZE)
        x = scaled(l, x, dot(l, normal, normal, IL_COMPONENTS, false));
    return difference(l, x, scaled(l, *normal, float_add(l, along, along)));
}

static ir_vector lower_partial_function(lowering *l, ir_value x)
{
    ir *b = l->ir;
    if (l->instruction->opcode == IL_OP_SINCOS) {
        ir_value cosine = float_cos(l, x);
        return (ir_vector){{cosine, float_sin(l, x)}};
    }
    bool exponential = l->instruction->opcode == IL_OP_EXPP;
    ir_value exponent = exponential ? x : logarithm(l, x, 1);
    ir_value whole = float_result(l, ir_floor(b, exponent)), power = float_exp2(l, whole);
    ir_value rest = exponential ? float_sub(l, x, whole) : float_div(l, x, power);
    return exponential ? (ir_vector){{power, rest, float_exp2(l, x), ir_f32(b, 1)}}
                       : (ir_vector){{whole, rest, exponent, ir_f32(b, 1)}};
}

ir_vector lower_float_vector(lowering *l)
{
    ir_vector in[3] = {0};
    for (unsigned i = 0; i < il_source_count(l->instruction->opcode); i++)
        for (unsigned component = 0; component < IL_COMPONENTS; component++)
            in[i].components[component] = source_float(l, i, component);
    const ir_vector *x = &in[0], *y = &in[1], *z = &in[2];

    switch (l->instruction->opcode) {
    case IL_OP_DP2: return broadcast(dot(l, x, y, 2, is_ieee(l)));
    case IL_OP_DP3: return broadcast(dot(l, x, y, 3, is_ieee(l)));
    case IL_OP_DP4: return broadcast(dot(l, x, y, 4, is_ieee(l)));
    case IL_OP_DP2ADD:
        return broadcast(float_add(l, dot(l, x, y, 2, is_ieee(l)), z->components[2]));
    case IL_OP_CRS: return cross(l, x, y);
    case IL_OP_LEN: return length(l, *x);
    case IL_OP_DIST: return length(l, difference(l, *x, *y));
    case IL_OP_NRM: {
        unsigned components = l->instruction->flags & IL_FLAG_NRM4 ? 4 : 3;
        return scaled(l, *x, reciprocal_root(l, dot(l, x, x, components, false)));
    }
    case IL_OP_REFLECT: return reflect(l, *x, y);
    case IL_OP_FACEFORWARD: return scaled(l, *z, float_sign(l, dot(l, x, y, 3, true)));
    default: return lower_partial_function(l, x->components[IL_SELECT_W]);
    }
}
