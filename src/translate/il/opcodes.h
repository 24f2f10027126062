/* The instructions of IL, as listed in opcodes.def. */
#pragma once

#include "base/util.h"

typedef enum il_opcode {
#define OP(id, ...) IL_OP_##id,
#include "translate/il/opcodes.def"
    IL_OP_COUNT
} il_opcode;

/* Instructions of one family are executed by one routine. */
typedef enum il_family {
    IL_FAMILY_FLOW,
    IL_FAMILY_COMPONENTWISE, /* each component of the result depends on that component of the
                                sources */
    IL_FAMILY_SCALAR,        /* reads component w; the result goes to all components */
    IL_FAMILY_VECTOR,        /* reads across components */
    IL_FAMILY_PAIR, /* reads components x and y; gives (low, high, low, high), or one word in all */
    IL_FAMILY_TEXTURE,
    IL_FAMILY_UAV,
    IL_FAMILY_LDS,
    IL_FAMILY_GDS,
    IL_FAMILY_OTHER,
} il_family;

/* What a UAV, LDS or GDS instruction does at its address. With `old` the word there, and b and c
 * the first components of the second and third sources, the atomic ones store: */
typedef enum il_access {
    IL_ACCESS_NONE,
    IL_ACCESS_LOAD,        /* one word, zero-extended, into all components */
    IL_ACCESS_LOAD_SIGNED, /* the same, sign-extended */
    IL_ACCESS_LOAD_VECTOR, /* four dwords, or one typed element */
    IL_ACCESS_STORE,       /* component x of the last source */
    IL_ACCESS_STORE_VECTOR,
    IL_ACCESS_ADD,  /* old + b */
    IL_ACCESS_SUB,  /* old - b */
    IL_ACCESS_RSUB, /* b - old */
    IL_ACCESS_MIN,
    IL_ACCESS_MAX,
    IL_ACCESS_UMIN,
    IL_ACCESS_UMAX,
    IL_ACCESS_AND,
    IL_ACCESS_OR,
    IL_ACCESS_XOR,
    IL_ACCESS_INC,        /* old >= b ? 0 : old + 1 */
    IL_ACCESS_DEC,        /* old == 0 || old > b ? b : old - 1 */
    IL_ACCESS_XCHG,       /* b */
    IL_ACCESS_MSKOR,      /* (old & ~b) | c */
    IL_ACCESS_CMP_B_XCHG, /* old == b ? c : old */
    IL_ACCESS_CMP_C_XCHG, /* old == c ? b : old */
} il_access;

/* The letters of a signature. A source's type decides what its negation does. */
typedef enum il_type {
    IL_TYPE_NONE = '-',
    IL_TYPE_FLOAT = 'f',
    IL_TYPE_BITS = 'b', /* moved untouched; negation flips bit 31 */
    IL_TYPE_INTEGER = 'i',
    IL_TYPE_DOUBLE = 'd', /* negation flips bit 31 of component y only */
    IL_TYPE_LONG = 'l',   /* negating component y negates all 64 bits */
    IL_TYPE_MASK = 'm',   /* the destination is `mem` */
} il_type;

/* The oldest Radeons that have a feature. */
typedef enum il_generation {
    IL_GENERATION_R600,
    IL_GENERATION_R700,
    IL_GENERATION_EVERGREEN,
} il_generation;

typedef enum il_suffix_set {
#define SET(id, ...) IL_SUFFIXES_##id,
#include "translate/il/suffix_sets.def"
} il_suffix_set;

typedef struct il_opcode_info {
    const char *mnemonic;
    il_family family;
    il_access access;
    const char *signature; /* the destination's il_type, a colon, and each source's */
    const char *meaning;
    il_suffix_set suffixes;
    il_generation generation;
    uint16_t token; /* the opcode in binary IL; 0 where none is known */
} il_opcode_info;

extern const il_opcode_info il_opcodes[IL_OP_COUNT];

static inline il_type il_result_type(il_opcode opcode)
{
    return (il_type)il_opcodes[opcode].signature[0];
}

static inline unsigned il_source_count(il_opcode opcode)
{
    return (unsigned)strlen(il_opcodes[opcode].signature + 2);
}

static inline il_type il_source_type(il_opcode opcode, unsigned source)
{
    return (il_type)il_opcodes[opcode].signature[2 + source];
}

static inline bool il_is_call(il_opcode opcode)
{
    return opcode == IL_OP_CALL || opcode == IL_OP_CALL_LOGICALZ ||
           opcode == IL_OP_CALL_LOGICALNZ || opcode == IL_OP_CALLNZ;
}

static inline bool il_is_return(il_opcode opcode)
{
    return opcode >= IL_OP_RET && opcode <= IL_OP_RET_LOGICALNZ;
}

static inline bool il_opens_block(il_opcode opcode)
{
    return opcode == IL_OP_IF_LOGICALZ || opcode == IL_OP_IF_LOGICALNZ || opcode == IL_OP_IFNZ ||
           opcode == IL_OP_IFC || opcode == IL_OP_WHILELOOP || opcode == IL_OP_LOOP ||
           opcode == IL_OP_SWITCH;
}

static inline bool il_uses_sampler(il_opcode opcode)
{
    il_suffix_set set = il_opcodes[opcode].suffixes;
    return set == IL_SUFFIXES_SAMPLE || set == IL_SUFFIXES_FETCH4;
}

/* Whether programs change the instruction's machine code into BFI_INT. See image/code.c. */
static inline bool il_is_patchable(il_opcode opcode)
{
    return opcode == IL_OP_BYTEALIGN || opcode == IL_OP_IBIT_EXTRACT ||
           opcode == IL_OP_UBIT_EXTRACT;
}
