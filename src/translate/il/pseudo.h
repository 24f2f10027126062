/* Pseudo-instructions: statements that the parser expands into other instructions, so that neither
 * the interpreter nor the translator has to know them. */
#pragma once

#include "translate/il/opcodes.h"

typedef struct il_pseudo {
    const char *mnemonic;
    const char *signature; /* as in il_opcode_info */
    const char *meaning;
    il_generation generation;
    uint16_t token;
    /* IL in lower case, with no comments. It finds its sources in r8 to r10, and leaves its result
     * in r0. NULL for `transpose`, whose operands are runs of registers. */
    const char *body;
} il_pseudo;

enum {
    IL_PSEUDO_COUNT = 9
};

extern const il_pseudo il_pseudos[IL_PSEUDO_COUNT];
