#include "interpret/arithmetic.h"

#include "base/maths.h"
#include "interpret/exact.h"

#include <float.h>
#include <math.h>

static il_vector from_double(double value)
{
    return vector_from_pair(isnan(value) ? EXACT_DOUBLE_NAN : double_bits(value));
}

static il_vector from_condition(bool condition)
{
    return vector_broadcast(all_ones_if(condition));
}

static il_vector reciprocal(const il_instruction *instruction, double a)
{
    return from_double(a == 0 ? exact_at_zero(instruction->zero_rule, DBL_MAX, 1 / a) : 1 / a);
}

static double fraction(double a)
{
    double rest = a - floor(a);
    return rest == 1 ? nextafter(1, 0) : rest;
}

static il_vector split_exponent(double a)
{
    int exponent = -1;
    il_vector result = from_double(isfinite(a) ? frexp(a, &exponent) : NAN);
    result.components[0] = 0;
    result.components[1] = (uint32_t)exponent;
    return result;
}

/* By magnitudes, since the lowest value divided by -1 overflows in C. */
static uint64_t divide_signed(uint64_t a, uint64_t b)
{
    bool a_negative = (int64_t)a < 0;
    bool b_negative = (int64_t)b < 0;
    uint64_t quotient = (a_negative ? 0 - a : a) / (b_negative ? 0 - b : b);
    return a_negative == b_negative ? quotient : 0 - quotient;
}

static il_vector compute_long(il_opcode opcode, uint64_t a, uint64_t b)
{
    int64_t x = (int64_t)a;
    int64_t y = (int64_t)b;
    switch (opcode) {
    case IL_OP_I64NEGATE: return vector_from_pair(0 - a);
    case IL_OP_I64ADD: return vector_from_pair(a + b);
    case IL_OP_I64SUB: return vector_from_pair(a - b);
    case IL_OP_I64MUL:
    case IL_OP_U64MUL: return vector_from_pair(a * b);
    case IL_OP_I64DIV: return vector_from_pair(b ? divide_signed(a, b) : UINT64_MAX);
    case IL_OP_U64DIV: return vector_from_pair(b ? a / b : UINT64_MAX);
    case IL_OP_I64MOD: return vector_from_pair(b ? a - b * divide_signed(a, b) : UINT64_MAX);
    case IL_OP_U64MOD: return vector_from_pair(b ? a % b : UINT64_MAX);
    case IL_OP_I64MIN: return vector_from_pair((uint64_t)MIN(x, y));
    case IL_OP_I64MAX: return vector_from_pair((uint64_t)MAX(x, y));
    case IL_OP_U64MIN: return vector_from_pair(MIN(a, b));
    case IL_OP_U64MAX: return vector_from_pair(MAX(a, b));
    case IL_OP_I64SHL: return vector_from_pair(a << (b & 63));
    case IL_OP_I64SHR: return vector_from_pair((uint64_t)(x >> (b & 63)));
    case IL_OP_U64SHR: return vector_from_pair(a >> (b & 63));
    case IL_OP_I64EQ: return from_condition(a == b);
    case IL_OP_I64NE: return from_condition(a != b);
    case IL_OP_I64LT: return from_condition(x < y);
    case IL_OP_I64GE: return from_condition(x >= y);
    case IL_OP_U64LT: return from_condition(a < b);
    default: return from_condition(a >= b); /* u64ge */
    }
}

il_vector arithmetic_pair(const il_instruction *instruction, const il_vector *in)
{
    double a = double_from_bits(vector_pair(in[0]));
    double b = double_from_bits(vector_pair(in[1]));
    switch (instruction->opcode) {
    case IL_OP_D2F: return vector_broadcast(exact_round(a));
    case IL_OP_F2D: return from_double(exact_value(in[0].components[0]));
    case IL_OP_DMOV: return vector_from_pair(vector_pair(in[0]));
    case IL_OP_DMOVC: return vector_from_pair(vector_pair(in[0].components[0] ? in[1] : in[2]));
    case IL_OP_DADD: return from_double(a + b);
    case IL_OP_DMUL: return from_double(a * b);
    case IL_OP_DMAD: return from_double(maths_fma(a, b, double_from_bits(vector_pair(in[2]))));
    case IL_OP_DDIV: return from_double(a / b);
    case IL_OP_DRCP: return reciprocal(instruction, a);
    case IL_OP_DRSQ: return reciprocal(instruction, sqrt(a));
    case IL_OP_DSQRT: return from_double(sqrt(a));
    case IL_OP_DMIN: return from_double(exact_min(a, b));
    case IL_OP_DMAX: return from_double(exact_max(a, b));
    case IL_OP_DFRAC: return from_double(fraction(a));
    case IL_OP_DLDEXP: return from_double(ldexp(a, (int32_t)in[1].components[0]));
    case IL_OP_DFREXP: return split_exponent(a);
    case IL_OP_DEQ: return from_condition(a == b);
    case IL_OP_DNE: return from_condition(a != b);
    case IL_OP_DLT: return from_condition(a < b);
    case IL_OP_DGE: return from_condition(a >= b);
    default: return compute_long(instruction->opcode, vector_pair(in[0]), vector_pair(in[1]));
    }
}
