/* The instructions that depend on nothing but their sources, `in`. */
#pragma once

#include "translate/il/program.h"

/* For the families COMPONENTWISE, SCALAR, VECTOR and PAIR. The result is not yet scaled or masked.
 */
il_vector arithmetic_compute(const il_instruction *instruction, const il_vector *in);
/* One component of an instruction of the family COMPONENTWISE or SCALAR. */
uint32_t arithmetic_component(const il_instruction *instruction, const il_vector *in,
                              unsigned component);

/* One component of an instruction that reads and gives only integers. */
uint32_t arithmetic_integer(il_opcode opcode, uint32_t a, uint32_t b, uint32_t c, uint32_t d);
/* An instruction on doubles or 64-bit integers. */
il_vector arithmetic_pair(const il_instruction *instruction, const il_vector *in);

static inline il_vector vector_broadcast(uint32_t word)
{
    return (il_vector){{word, word, word, word}};
}

static inline uint64_t vector_pair(il_vector vector)
{
    return (uint64_t)vector.components[1] << 32 | vector.components[0];
}

static inline il_vector vector_from_pair(uint64_t pair)
{
    uint32_t low = (uint32_t)pair;
    uint32_t high = (uint32_t)(pair >> 32);
    return (il_vector){{low, high, low, high}};
}
