/* Most instructions, rounding included, are monotonic in each source. Their extremes are then
 * among their results at the corners of the sources' ranges. */
#include "interpret/interval.h"

#include "interpret/arithmetic.h"
#include "interpret/exact.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

#define SMALLEST_NORMAL 0x00800000U

/* Vulkan's bound for a quotient or a root, and those of AMD's guide for the rest. */
#define QUOTIENT_ERROR 0x3p-23
#define POWER_ERROR 0x1p-21
#define ANGLE_ERROR 0.002
#define VECTOR_ANGLE_ERROR 0.0008

enum {
    FLOAT_SOURCES = 3
};

typedef struct interval {
    double low, high;
} interval;

typedef struct corners {
    interval span;
    unsigned numbers, nans;
    bool vary; /* their bits are not all the interpreter's */
} corners;

static bool is_denormal(uint32_t bits)
{
    return (bits & ~EXACT_SIGN) - 1 < SMALLEST_NORMAL - 1;
}

bool estimate_may_vary(estimate a, bool exact)
{
    return a.bound.kind != BOUND_CERTAIN || (!exact && is_denormal(a.bits));
}

/* The lowest and the highest float that arithmetic may take the word for. */
static void find_ends(estimate a, bool exact, uint32_t ends[2])
{
    ends[0] = ends[1] = a.bits;
    if (a.bound.kind == BOUND_RANGE || a.bound.kind == BOUND_ZERO_SIGN) {
        ends[0] = a.bound.low;
        ends[1] = a.bound.high;
    } else if (!exact && is_denormal(a.bits)) {
        ends[a.bits & EXACT_SIGN ? 0 : 1] = (a.bits & EXACT_SIGN) | SMALLEST_NORMAL;
    }
}

static interval interval_of(estimate a, bool exact)
{
    uint32_t ends[2];
    find_ends(a, exact, ends);
    return (interval){exact_value(ends[0]), exact_value(ends[1])};
}

static error_bound bound_between(interval span)
{
    if (isnan(span.low) || isnan(span.high) || (span.low == -INFINITY && span.high == INFINITY))
        return UNBOUNDED;
    error_bound range = {BOUND_RANGE, float_bits((float)span.low), float_bits((float)span.high)};
    if (is_denormal(range.low))
        range.low = span.low < 0 ? EXACT_SIGN | SMALLEST_NORMAL : 0;
    if (is_denormal(range.high))
        range.high = span.high < 0 ? EXACT_SIGN : SMALLEST_NORMAL;
    return range.low == range.high ? CERTAIN : range;
}

bool estimate_admits(estimate word, uint32_t found)
{
    double value = float_from_bits(found);
    switch (word.bound.kind) {
    case BOUND_CERTAIN: return found == word.bits;
    case BOUND_NAN: return isnan(value);
    case BOUND_ANY: return true;
    default:
        return value >= float_from_bits(word.bound.low) &&
               value <= float_from_bits(word.bound.high);
    }
}

bool estimate_decides_truth(estimate a)
{
    return bound_fixes_bits(a.bound) || !estimate_admits(a, 0);
}

bool estimate_decides_relation(il_relation relation, estimate a, estimate b, bool exact)
{
    if (a.bound.kind == BOUND_ANY || b.bound.kind == BOUND_ANY)
        return false;
    interval x = interval_of(a, exact);
    interval y = interval_of(b, exact);
    if (!(x.low <= y.high && y.low <= x.high) || (x.low == x.high && y.low == y.high))
        return true;
    if (relation == IL_RELATION_LT || relation == IL_RELATION_GE)
        return x.low == y.high;
    return (relation == IL_RELATION_LE || relation == IL_RELATION_GT) && x.high == y.low;
}

estimate estimate_negated(estimate a)
{
    return (estimate){a.bits ^ EXACT_SIGN,
                      {a.bound.kind, a.bound.high ^ EXACT_SIGN, a.bound.low ^ EXACT_SIGN}};
}

estimate estimate_magnitude(estimate a)
{
    a.bits &= ~EXACT_SIGN;
    if (a.bound.kind != BOUND_RANGE && a.bound.kind != BOUND_ZERO_SIGN)
        return a;
    interval x = interval_of(a, true);
    a.bound = bound_between(
        (interval){exact_max(exact_max(x.low, -x.high), 0), exact_max(fabs(x.low), fabs(x.high))});
    return a;
}

static void add_corner(corners *found, uint32_t bits, uint32_t usual)
{
    double value = exact_value(bits);
    found->vary |= bits != usual;
    if (isnan(value)) {
        found->nans++;
        return;
    }
    found->numbers++;
    found->span.low = exact_min(found->span.low, value);
    found->span.high = exact_max(found->span.high, value);
}

static uint32_t compute(const il_instruction *instruction, const uint32_t *sources)
{
    il_vector in[IL_MAX_SOURCES] = {{{sources[0]}}, {{sources[1]}}, {{sources[2]}}};
    return arithmetic_component(instruction, in, 0);
}

/* Fast math may fuse, and may give a zero product, alone or with a zero added, the sign that
 * IEEE gives it. */
static void add_fast_products(corners *found, const il_instruction *instruction, const uint32_t *at,
                              uint32_t usual)
{
    uint32_t other =
        instruction->opcode == IL_OP_MUL ? exact_mul(at[0], at[1]) : exact_fma(at[0], at[1], at[2]);
    if (other != EXACT_NAN)
        add_corner(found, other, usual);
    if (exact_value(at[2]) == 0 && exact_mul(at[0], at[1]) == EXACT_SIGN)
        add_corner(found, EXACT_SIGN, usual);
}

static corners visit_corners(const il_instruction *instruction, const estimate *in, uint32_t usual,
                             bool exact)
{
    uint32_t ends[FLOAT_SOURCES][2];
    unsigned ranged = 0;
    for (unsigned i = 0; i < FLOAT_SOURCES; i++) {
        find_ends(in[i], exact, ends[i]);
        ranged |= (unsigned)(ends[i][0] != ends[i][1]) << i;
    }
    corners found = {.span = {INFINITY, -INFINITY}};
    for (unsigned corner = 0; corner <= ranged; corner++) {
        if (corner & ~ranged)
            continue;
        uint32_t at[] = {ends[0][corner & 1], ends[1][corner >> 1 & 1], ends[2][corner >> 2]};
        add_corner(&found, ranged ? compute(instruction, at) : usual, usual);
        if (!exact && (instruction->opcode == IL_OP_MUL || instruction->opcode == IL_OP_MAD))
            add_fast_products(&found, instruction, at, usual);
    }
    return found;
}

static bool is_around_zero(interval x)
{
    return x.low <= 0 && x.high >= 0 && x.low != x.high;
}

/* Whether a range holds a pole, a jump, or a zero that would absorb a NaN. Waves are left to
 * error_of. */
static bool hides_extreme(il_opcode opcode, interval a, interval b)
{
    switch (opcode) {
    case IL_OP_MUL:
    case IL_OP_MAD:
        return (is_around_zero(a) && isnan(b.low)) || (isnan(a.low) && is_around_zero(b));
    case IL_OP_POW:
        return is_around_zero(a) || (a.low < a.high && isnan(b.low)) ||
               (!(a.low >= 0) && b.low < b.high);
    case IL_OP_DIV: return is_around_zero(b) || (is_around_zero(a) && b.low == 0);
    case IL_OP_RCP:
    case IL_OP_RCP_VEC:
    case IL_OP_RSQ:
    case IL_OP_RSQ_VEC:
    case IL_OP_LOG:
    case IL_OP_LOG_VEC:
    case IL_OP_LN: return is_around_zero(a);
    case IL_OP_FRC: return a.low < a.high && floor(a.low) != floor(a.high);
    case IL_OP_TAN:
    case IL_OP_TAN_VEC: return a.low < a.high;
    default: return false;
    }
}

static double largest_of(interval x)
{
    return fmax(fabs(x.low), fabs(x.high));
}

/* How far a device's result may lie from `y`, for sources within a and b. */
static double error_of(il_opcode opcode, double y, interval a, interval b, bool exact)
{
    switch (opcode) {
    case IL_OP_DIV:
    case IL_OP_RCP:
    case IL_OP_RCP_VEC:
    case IL_OP_SQRT:
    case IL_OP_SQRT_VEC:
    case IL_OP_RSQ:
    case IL_OP_RSQ_VEC: return exact ? 0 : QUOTIENT_ERROR * y;
    case IL_OP_EXP:
    case IL_OP_EXP_VEC:
    case IL_OP_EXN: return POWER_ERROR * y * (1 + fmin(largest_of(a), FLT_MAX_EXP));
    case IL_OP_LOG:
    case IL_OP_LOG_VEC:
    case IL_OP_LN: return POWER_ERROR * (1 + y);
    case IL_OP_POW: return y == 0 ? 0 : 2 * POWER_ERROR * y * (1 + largest_of(b) + fabs(log2(y)));
    case IL_OP_SIN:
    case IL_OP_COS: return ANGLE_ERROR + (a.high - a.low);
    case IL_OP_SIN_VEC:
    case IL_OP_COS_VEC: return VECTOR_ANGLE_ERROR + (a.high - a.low);
    case IL_OP_TAN:
    case IL_OP_TAN_VEC: return y < 0.5 / ANGLE_ERROR ? 4 * ANGLE_ERROR * (1 + y * y) : INFINITY;
    case IL_OP_ASIN:
    case IL_OP_ACOS:
    case IL_OP_ATAN: return ANGLE_ERROR;
    default: return 0;
    }
}

/* The far end of what may stand for `end`, on the side of `direction`. */
static double widen(il_opcode opcode, double end, double direction, interval a, interval b,
                    bool exact)
{
    double finite = fmin(fabs(end), FLT_MAX);
    double error = error_of(opcode, finite, a, b, exact);
    /* A whole quotient never comes out low. */
    bool whole = opcode == IL_OP_DIV && a.low == a.high && b.low == b.high && end == floor(end) &&
                 end * b.low == a.low;
    if (error == 0 || (whole && end * direction < 0))
        return end;
    return copysign(finite, end) + direction * error;
}

/* A device that keeps denormals carries a little more than the zero that stands for them. */
static interval allow_denormals(interval span)
{
    return (interval){nextafterf((float)(span.low - FLT_MIN), -INFINITY),
                      nextafterf((float)(span.high + FLT_MIN), INFINITY)};
}

static bool is_tiny(interval x)
{
    return largest_of(x) > 0 && largest_of(x) < 2 * FLT_MIN;
}

/* A device that compares a denormal as zero may still pass on its bits. */
static bool may_pick_denormal(il_opcode opcode, interval a, interval b, interval result)
{
    bool picks = opcode == IL_OP_MIN || opcode == IL_OP_MAX || opcode == IL_OP_CLAMP;
    return picks && (is_tiny(a) || is_tiny(b)) && largest_of(result) < 2 * FLT_MIN;
}

static error_bound find_bound(const il_instruction *instruction, const estimate *in, uint32_t usual,
                              bool exact)
{
    il_opcode opcode = instruction->opcode;
    bool gives_float = il_result_type(opcode) == IL_TYPE_FLOAT;
    bool bits_known = true;
    for (unsigned i = 0; i < FLOAT_SOURCES; i++) {
        if (in[i].bound.kind == BOUND_ANY)
            return UNBOUNDED;
        bits_known &= bound_fixes_bits(in[i].bound) && (exact || !is_denormal(in[i].bits));
    }
    interval a = interval_of(in[0], exact);
    interval b = interval_of(in[1], exact);
    if (hides_extreme(opcode, a, b))
        return UNBOUNDED;

    corners found = visit_corners(instruction, in, usual, exact);
    if (!gives_float) {
        bool shows_nan_sign = opcode >= IL_OP_F2F16 && opcode <= IL_OP_F2F16_PLUS_INF;
        return found.vary || (shows_nan_sign && in[0].bound.kind == BOUND_NAN) ? UNBOUNDED
                                                                               : CERTAIN;
    }
    if (found.nans)
        return found.numbers ? UNBOUNDED : exact ? CERTAIN : (error_bound){.kind = BOUND_NAN};

    interval span = {widen(opcode, found.span.low, -1, a, b, exact),
                     widen(opcode, found.span.high, 1, a, b, exact)};
    if (((!exact || span.low < span.high) && fetestexcept(FE_UNDERFLOW)) ||
        (!exact && may_pick_denormal(opcode, a, b, span)))
        span = allow_denormals(span);
    error_bound range = bound_between(span);
    if (bits_known && range.low == EXACT_SIGN && range.high == 0)
        range.kind = BOUND_ZERO_SIGN;
    return range;
}

estimate estimate_float(const il_instruction *instruction, const estimate *in, bool exact)
{
    if (fetestexcept(FE_UNDERFLOW))
        feclearexcept(FE_UNDERFLOW);
    uint32_t usual = compute(instruction, (uint32_t[]){in[0].bits, in[1].bits, in[2].bits});
    return (estimate){usual, find_bound(instruction, in, usual, exact)};
}
