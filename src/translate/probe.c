#include "translate/probe.h"

#include "translate/passes/passes.h"

#include <math.h>

enum {
    ITERATIONS = 70000, /* more than 16 bits can count */
    MULTIPLIER = 1664525,
    INCREMENT = 1013904223,
};

/* A fact holds if all its questions get the right answer. Operands come from memory, so that the
 * driver can fold nothing. */
typedef struct question {
    size_t fact;
    ir_op op;
    ir_type type;
    double operands[3], answer;
} question;

#define FACT(name) offsetof(device_facts, name)

static const question questions[] = {
    {FACT(fuses32), IR_FMA, IR_F32, {1 + 0x1p-12, 1 + 0x1p-12, -1 - 0x1p-11}, 0x1p-24},
    {FACT(fuses32), IR_FMA, IR_F32, {0, INFINITY, 1}, NAN},
    {FACT(fuses32), IR_FMA, IR_F32, {-0.0, 1, -0.0}, -0.0},
    {FACT(fuses64), IR_FMA, IR_F64, {1 + 0x1p-28, 1 + 0x1p-28, -1 - 0x1p-27}, 0x1p-56},
    {FACT(fuses64), IR_FMA, IR_F64, {0, INFINITY, 1}, NAN},
    {FACT(fuses64), IR_FMA, IR_F64, {-0.0, 1, -0.0}, -0.0},
    {FACT(keeps_denormals64), IR_FMUL, IR_F64, {0x1p-1070, 2}, 0x1p-1069},
    {FACT(keeps_denormals64), IR_FADD, IR_F64, {0x1p-1070, 0x1p-1070}, 0x1p-1069},
    {FACT(keeps_denormals64), IR_FMA, IR_F64, {0x1p-1070, 3, 0x1p-1070}, 0x1p-1068},
    {FACT(keeps_denormals64), IR_FLOOR, IR_F64, {-0x1p-1070}, -1},
    {FACT(keeps_specials), IR_FMA, IR_F32, {0, INFINITY, 1}, NAN},
    {FACT(keeps_specials), IR_FMA, IR_F32, {NAN, 0, 1}, NAN},
    {FACT(keeps_specials), IR_FMA, IR_F32, {-0.0, 1, -0.0}, -0.0},
    {FACT(keeps_specials), IR_FABS, IR_F32, {NAN}, NAN},
    {FACT(keeps_specials), IR_FMIN, IR_F32, {NAN, -0.0}, -0.0},
    {FACT(keeps_specials), IR_FMAX, IR_F32, {NAN, NAN}, NAN},
    {FACT(keeps_specials), IR_FLOOR, IR_F32, {NAN}, NAN},
    {FACT(keeps_specials), IR_CEIL, IR_F32, {-0.5}, -0.0},
    {FACT(keeps_specials), IR_SQRT, IR_F32, {-0.0}, -0.0},
    {FACT(keeps_specials), IR_RSQ, IR_F32, {NAN}, NAN},
    {FACT(defines_domains), IR_SQRT, IR_F32, {-1}, NAN},
    {FACT(defines_domains), IR_RSQ, IR_F32, {-1}, NAN},
    {FACT(defines_domains), IR_RSQ, IR_F32, {0}, INFINITY},
    {FACT(defines_domains), IR_RSQ, IR_F32, {-0.0}, -INFINITY},
    {FACT(defines_domains), IR_LOG2, IR_F32, {0}, -INFINITY},
    {FACT(defines_domains), IR_LOG2, IR_F32, {-0.0}, -INFINITY},
    /* No sample can show that every result is right, so these only check the table of drivers. */
    {FACT(rounds_quotients), IR_FDIV, IR_F32, {41, 41}, 1},
    {FACT(rounds_doubles), IR_FDIV, IR_F64, {49, 49}, 1},
    {FACT(rounds_doubles), IR_SQRT, IR_F64, {2}, 0x1.6a09e667f3bcdp0},
};

_Static_assert(COUNT_OF(questions) <= PROBE_MAX_QUESTIONS, "each question needs its memory");

static ir_place place_at(ir *b, size_t offset, unsigned bytes)
{
    ir_value base = ir_address_parameter(b, PARAMETER_ADDRESS, 0);
    return ir_unit_place(IR_SPACE_ADDRESS, 0, bytes, ir_add_k(b, base, offset));
}

static void ask(ir *b, const question *asked, size_t offset)
{
    bool is_double = asked->type == IR_F64;
    unsigned bytes = is_double ? 8 : 4;
    ir_value in[3] = {0};
    for (unsigned i = 0; i < ir_ops[asked->op].arguments; i++) {
        ir_vector words = ir_load(b, place_at(b, offset + 8 * i, bytes));
        in[i] = is_double ? ir_pack_words(b, IR_F64, words) : ir_as_float(b, words.components[0]);
    }
    ir_value result = ir_apply(b, asked->op, asked->type, in[0], in[1], in[2]);
    ir_vector words = {{is_double ? ir_part(b, result, 0) : ir_as_word(b, result)}};
    words.components[1] = is_double ? ir_part(b, result, 1) : 0;
    ir_store(b, place_at(b, offset + 8 * 3, bytes), words);
}

static void add_long_loop(ir *b)
{
    ir_value end = ir_load(b, place_at(b, offsetof(probe_memory, iterations), 4)).components[0];
    uint32_t count = ir_new_variable(b, IR_U32, NULL), state = ir_new_variable(b, IR_U32, NULL);
    ir_loop(b);
    ir_loop_carries(b, count);
    ir_loop_carries(b, state);
    ir_break_if(b, ir_eq(b, ir_get(b, count), end));
    ir_set(b, count, ir_add_k(b, ir_get(b, count), 1));
    ir_set(b, state, ir_add_k(b, ir_mul_k(b, ir_get(b, state), MULTIPLIER), INCREMENT));
    ir_end_loop(b);
    ir_store_word(b, place_at(b, offsetof(probe_memory, state), 4), ir_get(b, state));
}

const ir *probe_build(ir_pool *pool, const device_profile *device)
{
    ir *b = ir_create(pool, 0);
    b->properties.threads = 1;
    for (size_t i = 0; i < COUNT_OF(questions); i++)
        if (questions[i].type != IR_F64 || device->facts.float64)
            ask(b, &questions[i], offsetof(probe_memory, values) + i * sizeof(uint64_t[4]));
    add_long_loop(b);
    ir_finish(b);
    if (!device->facts.int64) {
        b = (ir *)word_pairs_pass(b, &(pass_context){.device = device});
        ir_finish(b);
    }
    return b;
}

static uint64_t bits_of(ir_type type, double value)
{
    return type == IR_F64 ? double_bits(value) : float_bits((float)value);
}

void probe_prepare(probe_memory *memory)
{
    *memory = (probe_memory){.iterations = ITERATIONS};
    for (size_t i = 0; i < COUNT_OF(questions); i++)
        for (unsigned j = 0; j < 3; j++)
            memory->values[i][j] = bits_of(questions[i].type, questions[i].operands[j]);
}

/* By its bits, as the host program may have this thread flush denormals. */
static bool is_right(const question *asked, uint64_t found)
{
    if (!isnan(asked->answer))
        return found == bits_of(asked->type, asked->answer);
    return asked->type == IR_F64 ? isnan(double_from_bits(found))
                                 : isnan(float_from_bits((uint32_t)found));
}

void probe_conclude(const probe_memory *memory, device_profile *device)
{
    /* Over a stand-in for the kernel's driver nothing runs, and the table is all that is known. */
    if (!memory->state)
        return;
    device_facts *facts = &device->facts;
    facts->fuses32 = facts->fuses64 = facts->keeps_denormals64 = true;
    facts->keeps_specials = facts->defines_domains = true;
    for (size_t i = 0; i < COUNT_OF(questions); i++)
        if (!is_right(&questions[i], memory->values[i][3]))
            *(bool *)((char *)facts + questions[i].fact) = false;
    uint32_t state = 0;
    for (uint32_t i = 0; i < ITERATIONS; i++)
        state = state * MULTIPLIER + INCREMENT;
    device->quirks.cuts_loops = memory->state != state;
}
