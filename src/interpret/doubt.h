/* How far a right result may lie from the interpreter's. IL leaves transcendentals inexact, and
 * fast math may fuse, keep denormals and choose its NaNs; what is computed from such a value
 * inherits the doubt. */
#pragma once

#include "translate/il/program.h"

typedef enum doubt_kind {
    DOUBT_NONE,
    /* A product that is +0 or -0 as a float. Where its bits are used, they are the interpreter's.
     */
    DOUBT_ZERO_SIGN,
    DOUBT_RANGE, /* any float from low to high, where -0 < +0 */
    DOUBT_NAN,   /* any NaN */
    DOUBT_ALL,
} doubt_kind;

/* Of one word. All zero is none. */
typedef struct doubt {
    doubt_kind kind;
    uint32_t low, high;
} doubt;

typedef struct vector_doubt {
    doubt lanes[IL_LANES];
} vector_doubt;

/* The interpreter's value of a word, and its doubt. */
typedef struct estimate {
    uint32_t bits;
    doubt doubt;
} estimate;

typedef struct vector_estimate {
    estimate lanes[IL_LANES];
} vector_estimate;

static const doubt NO_DOUBT = {.kind = DOUBT_NONE};
static const doubt FULL_DOUBT = {.kind = DOUBT_ALL};

static inline bool doubt_spares_bits(doubt word)
{
    return word.kind <= DOUBT_ZERO_SIGN;
}

static inline vector_doubt doubt_broadcast(doubt word)
{
    return (vector_doubt){{word, word, word, word}};
}

static inline estimate estimate_certain(uint32_t bits)
{
    return (estimate){.bits = bits};
}

/* Whether `found` is a right value for the word. */
bool estimate_admits(estimate word, uint32_t found);
/* Whether all right values agree on having a bit set; on `a relation b`. */
bool estimate_decides_truth(estimate a);
bool estimate_decides_relation(il_relation relation, estimate a, estimate b, bool exact);

/* One float instruction, lane by lane, with _ieee and _zeroop(infinity). */
estimate estimate_step(il_opcode opcode, estimate a, estimate b, estimate c, bool exact);
/* Applies a source's modifiers to its swizzled lanes. Only a float's bits come out right. */
void estimate_modifiers(const il_operand *source, bool as_float, estimate *lanes, bool exact);
/* For the families LANE, SCALAR, VECTOR and PAIR, whose unscaled result is `result`. */
vector_doubt estimate_arithmetic(const il_instruction *instruction, const vector_estimate *in,
                                 il_vector result, bool exact);
/* Whether flushing denormal doubles could change the result of an instruction. */
bool estimate_meets_tiny_double(il_opcode opcode, const il_vector *in, il_vector result);
/* The doubt of a lane of the result after its scale and _sat. */
doubt estimate_scaled(const il_instruction *instruction, estimate result, bool exact);
