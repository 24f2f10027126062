/* Error bounds: how far a device's result may lie from the interpreter's and still be right. IL
 * leaves transcendentals inexact, and fast math may fuse, keep denormals and choose its NaNs.
 * The error propagates to everything that is computed from such a value. */
#pragma once

#include "translate/il/program.h"

typedef enum bound_kind {
    BOUND_CERTAIN, /* only the interpreter's bits */
    /* A product that may be +0 or -0 as a float, but has the interpreter's bits as an integer. */
    BOUND_ZERO_SIGN,
    BOUND_RANGE, /* any float from low to high, where -0 < +0 */
    BOUND_NAN,   /* any NaN */
    BOUND_ANY,   /* any bits */
} bound_kind;

/* The right values of one word. All zero means that it is certain. */
typedef struct error_bound {
    bound_kind kind;
    uint32_t low, high;
} error_bound;

typedef struct vector_bound {
    error_bound components[IL_COMPONENTS];
} vector_bound;

/* The interpreter's value of a word, and its error bound. */
typedef struct estimate {
    uint32_t bits;
    error_bound bound;
} estimate;

typedef struct vector_estimate {
    estimate components[IL_COMPONENTS];
} vector_estimate;

static const error_bound CERTAIN = {.kind = BOUND_CERTAIN};
static const error_bound UNBOUNDED = {.kind = BOUND_ANY};

static inline bool bound_fixes_bits(error_bound word)
{
    return word.kind <= BOUND_ZERO_SIGN;
}

static inline vector_bound bound_broadcast(error_bound word)
{
    return (vector_bound){{word, word, word, word}};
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

/* One float instruction, component by component, with _ieee and _zeroop(infinity). */
estimate estimate_operation(il_opcode opcode, estimate a, estimate b, estimate c, bool exact);
/* Applies a source's modifiers to its swizzled components. Only a float's bits come out right. */
void estimate_modifiers(const il_operand *source, bool as_float, estimate *components, bool exact);
/* For the families COMPONENTWISE, SCALAR, VECTOR and PAIR, whose unscaled result is `result`. */
vector_bound estimate_arithmetic(const il_instruction *instruction, const vector_estimate *in,
                                 il_vector result, bool exact);
/* Whether flushing denormal doubles could change the result of an instruction. */
bool estimate_meets_tiny_double(il_opcode opcode, const il_vector *in, il_vector result);
/* The error bound of a component of the result after its scale and _sat. */
error_bound estimate_scaled(const il_instruction *instruction, estimate result, bool exact);
