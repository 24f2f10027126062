/* Runs the IR that src/translate/emulate builds, and compares it with the host's arithmetic. The
 * stand-in device is as wrong as Vulkan allows: in quotients, roots and conversions to float. */
#include "translate/emulate/emulate.h"

#include "base/maths.h"
#include "interpret/exact.h"

#include "translate/emulate/multiword.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum {
    RANDOM_CASES = 20000
};

static uint64_t random_state = 1;

static uint64_t random_bits(void)
{
    uint64_t x = random_state += 0x9e3779b97f4a7c15U;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9U;
    x = (x ^ x >> 27) * 0x94d049bb133111ebU;
    return x ^ x >> 31;
}

static unsigned random_below(unsigned limit)
{
    return (unsigned)(random_bits() % limit);
}

static double real(ir_type type, uint64_t bits)
{
    return type == IR_F32 ? float_from_bits((uint32_t)bits) : double_from_bits(bits);
}

static uint64_t bits_of(ir_type type, double value)
{
    return type == IR_F32 ? float_bits((float)value) : double_bits(value);
}

/* The device flushes floats, after rounding them. */
static uint64_t result_of(ir_type type, double value)
{
    uint64_t bits = bits_of(type, value);
    return type == IR_F32 ? float_bits((float)exact_value((uint32_t)bits)) : bits;
}

/* One of the two floats that are farthest from `exact` within an error bound. */
static uint64_t worst_float(double exact, double ulps)
{
    if (fabs(exact) < FLT_MIN || !(fabs(exact) < 0x1p127))
        return float_bits((float)exact);
    double ulp = ldexp(1, ilogb(exact) - 23), error = (random_bits() & 1 ? ulps : -ulps) * ulp;
    float result = (float)(exact + error);
    return float_bits(fabs(result - exact) > fabs(error) ? nextafterf(result, (float)exact)
                                                         : result);
}

static uint64_t run_float_node(const ir *b, const ir_node *node, const uint64_t in[3])
{
    ir_type from = ir_type_of(b, node->arguments[0]), to = node->type;
    double x = real(from, in[0]), y = real(from, in[1]);
    switch (node->op) {
    case IR_FADD: return result_of(to, x + y);
    case IR_FSUB: return result_of(to, x - y);
    case IR_FMUL: return result_of(to, x * y);
    case IR_FMA: return bits_of(to, maths_fma(x, y, real(from, in[2])));
    case IR_FNEG: return bits_of(to, -x);
    case IR_FABS: return bits_of(to, fabs(x));
    case IR_FMIN: return bits_of(to, fmin(x, y));
    case IR_FMAX: return bits_of(to, fmax(x, y));
    case IR_FLOOR: return bits_of(to, floor(x));
    case IR_ROUND_EVEN: return bits_of(to, nearbyint(x));
    case IR_FRESIZE: return bits_of(to, x);
    case IR_IS_NAN: return x != x;
    case IR_FLT: return x < y;
    case IR_FGE: return x >= y;
    case IR_FDIV: return worst_float(x / y, 2.5);
    case IR_RSQ: return worst_float(1 / sqrt(x), 2);
    case IR_STOF: return worst_float((int32_t)in[0], 0.999);
    case IR_UTOF: return worst_float((uint32_t)in[0], 0.999);
    case IR_FTOS: assert_true(fabs(x) < 0x1p31); return (uint32_t)(int32_t)x;
    case IR_FTOU: assert_true(x >= 0 && x < 0x1p32); return (uint32_t)x;
    default: fail_msg("operation %d is not one that every device has", node->op); return 0;
    }
}

/* What one function built, on parameters. */
typedef struct circuit {
    ir_pool pool;
    ir *ir;
    ir_value in[3], result;
    LIST(ir_value) live;
    uint64_t *values;
} circuit;

static ir *start(circuit *c, ir_type type)
{
    static jmp_buf never_set;
    *c = (circuit){.pool.memory.out_of_memory = &never_set};
    c->ir = ir_create(&c->pool, 0);
    for (uint32_t i = 0; i < COUNT_OF(c->in); i++)
        c->in[i] = ir_leaf(c->ir, IR_PARAMETER, type, i);
    return c->ir;
}

static void finish(circuit *c, ir_value result)
{
    const ir_node *nodes = c->ir->nodes.items;
    c->result = result;
    c->values = ARENA_NEW(c->ir->memory, uint64_t, c->ir->nodes.count);
    bool *needed = ARENA_NEW(c->ir->memory, bool, c->ir->nodes.count);
    needed[result] = true;
    for (ir_value value = result; value; value--) {
        if (nodes[value].op == IR_CONSTANT)
            c->values[value] = ir_constant_bits(c->ir, value);
        if (!needed[value] || !ir_ops[nodes[value].op].arguments)
            continue;
        LIST_APPEND(c->ir->memory, c->live, value);
        for (unsigned i = 0; i < 3; i++)
            needed[nodes[value].arguments[i]] = true;
    }
}

static uint64_t run(circuit *c, const uint64_t operands[3])
{
    for (unsigned i = 0; i < 3; i++)
        c->values[c->in[i]] = operands[i];
    for (uint32_t left = c->live.count; left-- > 0;) {
        const ir_node *node = &c->ir->nodes.items[c->live.items[left]];
        const ir_value *from = node->arguments;
        uint64_t in[3] = {c->values[from[0]], c->values[from[1]], c->values[from[2]]};
        uint64_t *out = &c->values[c->live.items[left]];
        if ((node->op == IR_SHL || node->op == IR_USHR || node->op == IR_SSHR) && in[1] > 31)
            fail_msg("a shift by %" PRIu64, in[1]);
        if (node->op == IR_JOIN)
            *out = in[1] << 32 | in[0];
        else if (!ir_evaluate(c->ir, node, in, out))
            *out = run_float_node(c->ir, node, in);
    }
    return c->values[c->result];
}

/* Runs of ones and zeros find the carries and ties that uniform bits miss. */
static uint64_t patterned_bits(void)
{
    uint64_t run_of_ones = UINT64_MAX << random_below(64);
    run_of_ones ^= UINT64_MAX << random_below(64);
    switch (random_below(5)) {
    case 0: return run_of_ones;
    case 1: return ~run_of_ones;
    case 2: return random_bits() << random_below(64);
    case 3: return random_bits() >> random_below(64);
    default: return random_bits();
    }
}

static uint64_t random_real(ir_type type)
{
    unsigned fraction_bits = type == IR_F32 ? 23 : 52, special = type == IR_F32 ? 0xff : 0x7ff;
    unsigned fields[] = {random_below(special + 1), random_below(3), special - random_below(3),
                         special / 2 - 2 + random_below(4), special / 2 - 60 + random_below(120)};
    uint64_t top = fields[random_below(COUNT_OF(fields))] + (special + 1) * random_below(2);
    return top << fraction_bits | (patterned_bits() & (((uint64_t)1 << fraction_bits) - 1));
}

static uint64_t nearby(ir_type type, double value)
{
    uint64_t bits = bits_of(type, value) + random_below(5) - 2;
    return type == IR_F32 ? (uint32_t)bits : bits;
}

/* Often related, so that results cancel, are nearly exact, or lie at an end of the range. */
static void random_operands(ir_type type, uint64_t in[3])
{
    for (unsigned i = 0; i < 3; i++)
        in[i] = ir_is_long(type) || type == IR_F32 ? random_real(type) : (uint32_t)patterned_bits();
    if (type == IR_U32)
        return;
    double x = real(type, in[0]), y = real(type, in[1]), z = real(type, in[2]);
    double least = type == IR_F32 ? FLT_MIN : DBL_MIN;
    switch (random_below(10)) {
    case 0: in[1] = nearby(type, random_below(2) ? x : -x); break;
    case 1: in[2] = nearby(type, -x * y); break;
    case 2: in[0] = nearby(type, y * z); break;
    case 3: in[0] = nearby(type, y * y); break;
    case 4: in[0] = nearby(type, least / y); break;
    case 5: in[2] = nearby(type, ldexp(x * y, (int)random_below(240) - 120)); break;
    case 6: in[0] = nearby(type, y * (random_below(64) + 0.5) * least * DBL_EPSILON); break;
    default: break;
    }
}

static void edge_operands(ir_type type, unsigned index, uint64_t in[3])
{
    bool narrow = type == IR_F32;
    const double edges[] = {0,
                            1,
                            49,
                            0.5,
                            INFINITY,
                            NAN,
                            narrow ? FLT_MAX : DBL_MAX,
                            narrow ? FLT_MIN : DBL_MIN,
                            narrow ? FLT_TRUE_MIN : DBL_TRUE_MIN,
                            narrow ? 1e38 : 1e308};
    for (unsigned i = 0; i < 3; i++, index /= 20)
        in[i] = bits_of(type, index % 2 ? -edges[index % 20 / 2] : edges[index % 20 / 2]);
}

static bool is_nan_of(ir_type type, uint64_t bits)
{
    return type != IR_U32 && type != IR_BOOL && isnan(real(type, bits));
}

static void expect(circuit *c, const uint64_t in[3], uint64_t expected)
{
    ir_type type = ir_type_of(c->ir, c->result);
    uint64_t found = run(c, in);
    if (found != expected && !(is_nan_of(type, found) && is_nan_of(type, expected)))
        fail_msg("%" PRIx64 ", %" PRIx64 ", %" PRIx64 " gave %" PRIx64 ", not %" PRIx64, in[0],
                 in[1], in[2], found, expected);
}

typedef uint64_t reference(const uint64_t in[3]);

static void check(circuit *c, ir_value result, uint32_t most_operations, reference *answer)
{
    finish(c, result);
    ir_type type = ir_type_of(c->ir, c->in[0]);
    uint64_t in[3];
    for (unsigned i = 0; type != IR_U32 && i < 20 * 20 * 20; i++) {
        edge_operands(type, i, in);
        expect(c, in, answer(in));
    }
    for (unsigned i = 0; i < RANDOM_CASES; i++) {
        random_operands(type, in);
        expect(c, in, answer(in));
    }
    assert_in_range(c->live.count, 1, most_operations);
    ir_pool_free(&c->pool);
}

#define X double_from_bits(in[0])
#define Y double_from_bits(in[1])
#define Z double_from_bits(in[2])
#define WORD(i) ((uint32_t)in[i])

/* Soft doubles are given as IR_U64, as on a device without the type. The number is a ceiling on
 * the operations, since drivers compile every copy.
 * CASE(name, operand type, what is built, operations, answer) */
#define CASES(CASE)                                                                                \
    CASE(double_add, IR_U64, soft_add(b, x, y), 180, double_bits(X + Y))                           \
    CASE(double_mul, IR_U64, soft_mul(b, x, y), 160, double_bits(X *Y))                            \
    CASE(double_fma, IR_U64, soft_fma(b, x, y, c.in[2]), 320, double_bits(maths_fma(X, Y, Z)))     \
    CASE(double_div, IR_U64, soft_div(b, x, y), 260, double_bits(X / Y))                           \
    CASE(double_sqrt, IR_U64, soft_sqrt(b, x), 220, double_bits(sqrt(X)))                          \
    CASE(refined_div, IR_F64, refined_double_div(b, x, y), 100, double_bits(X / Y))                \
    CASE(refined_sqrt, IR_F64, refined_double_sqrt(b, x), 60, double_bits(sqrt(X)))                \
    CASE(double_is_nan, IR_U64, soft_is_nan(b, x), 10, X != X)                                     \
    CASE(double_eq, IR_U64, soft_compare(b, IR_FEQ, x, y), 30, X == Y)                             \
    CASE(double_differ, IR_U64, soft_compare(b, IR_FDIFFER, x, y), 30, X<Y || X> Y)                \
    CASE(double_lt, IR_U64, soft_compare(b, IR_FLT, x, y), 40, X < Y)                              \
    CASE(double_ge, IR_U64, soft_compare(b, IR_FGE, x, y), 40, X >= Y)                             \
    CASE(double_min, IR_U64, soft_extreme(b, IR_FMIN, x, y), 40, double_bits(exact_min(X, Y)))     \
    CASE(double_max, IR_U64, soft_extreme(b, IR_FMAX, x, y), 40, double_bits(exact_max(X, Y)))     \
    CASE(double_neg, IR_U64, soft_sign(b, IR_FNEG, x), 10, double_bits(-X))                        \
    CASE(double_abs, IR_U64, soft_sign(b, IR_FABS, x), 10, double_bits(fabs(X)))                   \
    CASE(double_floor, IR_U64, soft_round(b, IR_FLOOR, x), 50, double_bits(floor(X)))              \
    CASE(double_ceil, IR_U64, soft_round(b, IR_CEIL, x), 50, double_bits(ceil(X)))                 \
    CASE(double_trunc, IR_U64, soft_round(b, IR_TRUNC, x), 30, double_bits(trunc(X)))              \
    CASE(double_nearest, IR_U64, soft_round(b, IR_ROUND_EVEN, x), 70, double_bits(nearbyint(X)))   \
    CASE(double_to_float, IR_U64, soft_resize(b, IR_F32, x), 70, float_bits((float)X))             \
    CASE(double_from_float, IR_F32, soft_resize(b, IR_U64, x), 80,                                 \
         double_bits(real(IR_F32, in[0])))                                                         \
    CASE(double_from_signed, IR_U32, soft_from_integer(b, IR_U64, x, true), 70,                    \
         double_bits((int32_t)in[0]))                                                              \
    CASE(double_from_unsigned, IR_U32, soft_from_integer(b, IR_U64, x, false), 60,                 \
         double_bits(WORD(0)))                                                                     \
    CASE(float_fma, IR_F32, soft_fma(b, x, y, c.in[2]), 190, exact_fma(WORD(0), WORD(1), WORD(2))) \
    CASE(float_div, IR_F32, soft_div(b, x, y), 110, exact_div(WORD(0), WORD(1)))                   \
    CASE(float_sqrt, IR_F32, soft_sqrt(b, x), 100, exact_round(sqrt(exact_value(WORD(0)))))        \
    CASE(float_rsq, IR_F32, soft_float_rsq(b, x), 110,                                             \
         exact_round(1 / sqrt(exact_value(WORD(0)))))                                              \
    CASE(float_mul, IR_F32, flush_and_multiply(b, x, y), 30, exact_mul(WORD(0), WORD(1)))

static ir_value flush(ir *b, ir_value x)
{
    ir_value word = ir_bitcast(b, IR_U32, x), tiny = ir_eq_k(b, ir_and_k(b, word, 0x7f800000), 0);
    return ir_bitcast(b, IR_F32, ir_select(b, tiny, ir_and_k(b, word, 0x80000000), word));
}

static ir_value flush_and_multiply(ir *b, ir_value x, ir_value y)
{
    return exact_float_product(b, flush(b, x), flush(b, y));
}

#define DEFINE(name, type, built, operations, answer)   \
    static uint64_t name##_answer(const uint64_t in[3]) \
    {                                                   \
        return answer;                                  \
    }                                                   \
    static void name(void **state)                      \
    {                                                   \
        circuit c;                                      \
        ir *b = start(&c, type);                        \
        ir_value x = c.in[0], y = c.in[1];              \
        (void)state, (void)y;                           \
        check(&c, built, operations, name##_answer);    \
    }
CASES(DEFINE)

static void double_to_integer(void **state)
{
    (void)state;
    circuit c;
    ir *b = start(&c, IR_U64);
    finish(&c, soft_to_integer(b, c.in[0]));
    for (unsigned i = 0; i < RANDOM_CASES; i++) {
        uint64_t in[3] = {random_real(IR_U64)};
        if (X >= -0x1p31 && X < 0x1p32)
            expect(&c, in, (uint32_t)(int64_t)X);
    }
    ir_pool_free(&c.pool);
}

static void every_normalized_channel(void **state)
{
    (void)state;
    for (unsigned bits = 1; bits <= 16; bits++) {
        circuit c;
        ir *b = start(&c, IR_F32);
        finish(&c, normalized_quotient(b, c.in[0], bits));
        for (int32_t value = -(1 << bits); value <= 1 << bits; value++)
            expect(&c, (uint64_t[3]){float_bits((float)value)},
                   float_bits((float)((double)value / ((1 << bits) - 1))));
        ir_pool_free(&c.pool);
    }
}

static void whole_float_quotients_are_exact(void **state)
{
    (void)state;
    circuit c;
    ir *b = start(&c, IR_F32);
    finish(&c, unfused_float_div(b, c.in[0], c.in[1]));
    for (unsigned i = 0; i < 5 * RANDOM_CASES; i++) {
        uint64_t in[3] = {random_real(IR_F32), random_real(IR_F32)};
        double y = real(IR_F32, in[1]);
        if (i % 2)
            in[0] = float_bits((float)(y * (double)(random_bits() >> (40 + random_below(24)))));
        double x = real(IR_F32, in[0]), exact = x / y;
        if (!isnormal((float)x) || !isnormal((float)y) || !isnormal((float)exact))
            continue;
        if (exact == floor(exact) && (float)exact * y == x)
            expect(&c, in, float_bits((float)exact));
        else
            assert_true(fabs(real(IR_F32, run(&c, in)) - exact) <= ldexp(2.5, ilogb(exact) - 23));
    }
    ir_pool_free(&c.pool);
}

/* Returns the host's answer. */
static uint64_t build_long(circuit *c, unsigned which, const uint64_t in[3], multiword *built)
{
    ir *b = c->ir;
    multiword x = multiword_of(b, c->in[0]), y = multiword_of(b, c->in[1]), rest;
    ir_value count = ir_and_k(b, y.words[0], 63);
    switch (which) {
    case 0: *built = multiword_add(b, x, y); return in[0] + in[1];
    case 1: *built = multiword_sub(b, x, y); return in[0] - in[1];
    case 2: *built = multiword_mul(b, x, y); return in[0] * in[1];
    case 3: *built = multiword_divide(b, x, y, &rest); return in[0] / in[1];
    case 4: multiword_divide(b, x, y, built); return in[0] % in[1];
    case 5: *built = multiword_shl(b, x, count); return in[0] << in[1] % 64;
    case 6: *built = multiword_shr(b, x, count, false); return in[0] >> in[1] % 64;
    case 7:
        *built = multiword_shr(b, x, count, true);
        return (uint64_t)((int64_t)in[0] >> in[1] % 64);
    case 8:
        *built = multiword_select(b, multiword_less(b, x, y, false), x, y);
        return MIN(in[0], in[1]);
    default:
        *built = multiword_select(b, multiword_less(b, x, y, true), x, y);
        return (uint64_t)MIN((int64_t)in[0], (int64_t)in[1]);
    }
}

static void long_integers(void **state)
{
    (void)state;
    for (unsigned which = 0; which < 10; which++) {
        circuit c;
        ir *b = start(&c, IR_U64);
        multiword built;
        for (unsigned i = 0; i < RANDOM_CASES; i++) {
            uint64_t in[3] = {patterned_bits(), patterned_bits()};
            in[1] += !in[1];
            in[0] = i % 4 ? in[0] : in[0] / in[1] * in[1] - i / 4 % 2;
            /* Building again finds the same nodes. */
            uint64_t answer = build_long(&c, which, in, &built);
            if (!i)
                finish(&c, multiword_value(b, IR_U64, built));
            expect(&c, in, answer);
        }
        ir_pool_free(&c.pool);
    }
}

#define LIST_TEST(name, ...) cmocka_unit_test(name),

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(double_to_integer), cmocka_unit_test(long_integers),
        cmocka_unit_test(whole_float_quotients_are_exact),
        cmocka_unit_test(every_normalized_channel), CASES(LIST_TEST)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
