/* What may follow a mnemonic. */
#pragma once

#include "translate/il/opcodes.h"

/* The spellings of one suffix, such as _x2 and _d4, differ in their value. */
typedef enum il_suffix {
    SUFFIX_SCALE,
    SUFFIX_SATURATE,
    SUFFIX_PRECISE,
    SUFFIX_IEEE,
    SUFFIX_RELOP,
    SUFFIX_CMPVAL,
    SUFFIX_ZEROOP,
    SUFFIX_NRM4,
    SUFFIX_NORMALIZE,
    SUFFIX_REPEAT,
    SUFFIX_ID,
    SUFFIX_SAMPLER,
    SUFFIX_OFFSET, /* half texels, x in the low byte and y in the next */
    SUFFIX_COORDTYPE,
    SUFFIX_COMPSELECT,
    SUFFIX_UINT,
    SUFFIX_UAV,
    SUFFIX_EXTENDED,
    SUFFIX_SIZE,
    SUFFIX_ARENA,
    SUFFIX_CACHING,
    SUFFIX_THREADS,
    SUFFIX_FENCE,
    SUFFIX_WIDE_FENCE,
    SUFFIX_EXCHANGE,
    SUFFIX_ABSOLUTE,
    SUFFIX_LOFFSET,
    SUFFIX_TYPE,
    SUFFIX_FORMAT,
    SUFFIX_STRIDE,
    SUFFIX_LENGTH,
    SUFFIX_PRIVATE,
    SUFFIX_POSITION,
    SUFFIX_INTERP,
    SUFFIX_OUT,
    SUFFIX_IN,
    SUFFIX_OUTLINE,
    SUFFIX_BFI, /* a bit for each component */
    SUFFIX_COUNT
} il_suffix;

/* The bits of SUFFIX_TYPE's value. */
enum {
    TYPE_1D = 1,
    TYPE_UNNORMALIZED = 2,
    TYPE_3D = 4,
};

/* The values of SUFFIX_COORDTYPE. */
enum {
    COORDINATES_AS_DECLARED,
    COORDINATES_NORMALIZED,
    COORDINATES_UNNORMALIZED,
};

typedef struct il_suffixes {
    uint64_t present;              /* a bit for each il_suffix */
    uint32_t values[SUFFIX_COUNT]; /* 0 where absent; 1 for a plain flag */
} il_suffixes;

static inline bool il_has_suffix(const il_suffixes *suffixes, il_suffix suffix)
{
    return suffixes->present >> suffix & 1;
}

/* A set's suffixes as the manual and error messages show them; optional ones are in brackets. */
const char *il_suffix_synopsis(il_suffix_set set);
