/* A checked IL kernel: what the parser produces, and the interpreter and the lowering consume.
 * Declarations are resolved into tables, macros have become functions, and every number that
 * indexes a table is in range. */
#pragma once

#include "base/arena.h"
#include "translate/il/opcodes.h"

enum {
    IL_COMPONENTS = 4,
    IL_MAX_SOURCES = 4,
    IL_WAVEFRONT_SIZE = 64,
    IL_MAX_GROUP_THREADS = 1024,
    IL_MAX_BINDINGS = 256,
    IL_MAX_INTERPOLANTS = 8,
    IL_MAX_SHARED_REGISTERS = 128,
    IL_MAX_LDS_BYTES = 32 * 1024,
    IL_MAX_GDS_BYTES = 64 * 1024,
    IL_MAX_CONSTANTS = 4096,      /* elements of a cb# or the icb */
    IL_MAX_ARRAY_ELEMENTS = 4096, /* of all x# together */
    IL_MAX_SOURCE_BYTES = 32 << 20,
    IL_MAX_TEMPS = 1 << 18,
    IL_UNNAMED_TEMP = INT32_MAX, /* one that the parser has added */
    IL_MAX_CALL_DEPTH = 32,
    /* These two count a function once for each call. */
    IL_MAX_NESTING = 200,
    IL_MAX_INLINED_INSTRUCTIONS = 500000,
};

/* A register file, and what an operand's `number` means in it. */
typedef enum il_file {
    IL_FILE_NONE,
    IL_FILE_TEMP,        /* r#, renumbered densely: below temp_count */
    IL_FILE_LITERAL,     /* l#, and what def and defb define: into literals */
    IL_FILE_CONSTANT,    /* cb#[]: into bindings */
    IL_FILE_IMMEDIATE,   /* icb[]: the index selects among immediates */
    IL_FILE_ARRAY,       /* x#[]: into arrays */
    IL_FILE_GLOBAL,      /* g[]: into bindings */
    IL_FILE_OUTPUT,      /* o#: into bindings */
    IL_FILE_SHARED,      /* sr#: below shared_register_count */
    IL_FILE_MASK,        /* mem: only the mask counts */
    IL_FILE_POSITION,    /* (x + 0.5, y + 0.5, 0.0, 1.0) */
    IL_FILE_INTERPOLANT, /* another v#: the position, unless the launch gives corner values */
    IL_FILE_OBJECT_INDEX,
    IL_FILE_THREAD_IN_GROUP, /* the three-dimensional ids have 0 in w */
    IL_FILE_GROUP,
    IL_FILE_THREAD,
    IL_FILE_THREAD_IN_GROUP_FLAT,
    IL_FILE_GROUP_FLAT,
    IL_FILE_THREAD_FLAT,
    IL_FILE_TIMER, /* (low, high, 0, 0) */
} il_file;

/* What one component of a source reads, or of a destination receives. A destination's component
 * selects itself, a constant or nothing. */
typedef enum il_select {
    IL_SELECT_X,
    IL_SELECT_Y,
    IL_SELECT_Z,
    IL_SELECT_W,
    IL_SELECT_ZERO,
    IL_SELECT_ONE, /* 1.0f */
    IL_SELECT_NOTHING,
} il_select;

/* Source modifiers, in the order they apply; negation comes between ABS and CLAMP. All but
 * negation treat the components as floats, except that ABS on a double touches only component y. */
enum {
    IL_MODIFIER_INVERT = 1 << 0,
    IL_MODIFIER_BIAS = 1 << 1,
    IL_MODIFIER_X2 = 1 << 2,
    IL_MODIFIER_SIGN = 1 << 3,
    IL_MODIFIER_DIVCOMP = 1 << 4, /* as div_zeroop(infinity) */
    IL_MODIFIER_ABS = 1 << 5,
    IL_MODIFIER_CLAMP = 1 << 6,
};

/* An element number: `offset`, plus one component of a register unless `file` is IL_FILE_NONE.
 * The register is never itself indexed, and the sum wraps at 32 bits. */
typedef struct il_index {
    uint8_t file; /* il_file */
    uint8_t component;
    uint32_t number;
    uint32_t offset;
} il_index;

typedef struct il_operand {
    uint8_t file;                  /* il_file */
    uint8_t select[IL_COMPONENTS]; /* il_select: the swizzle or the mask */
    uint8_t modifiers;
    uint8_t negate;            /* a bit for each component, after the swizzle */
    uint8_t divisor_component; /* of IL_MODIFIER_DIVCOMP */
    uint32_t number;
    il_index index;
} il_operand;

typedef enum il_relation {
    IL_RELATION_EQ,
    IL_RELATION_NE,
    IL_RELATION_LT,
    IL_RELATION_LE,
    IL_RELATION_GT,
    IL_RELATION_GE,
} il_relation;

typedef enum il_zero_rule {
    IL_ZERO_GIVES_FLTMAX,
    IL_ZERO_GIVES_ZERO,
    IL_ZERO_GIVES_INFINITY,
} il_zero_rule;

/* How a UAV, LDS or GDS instruction turns its first source into an address. An access of 2 or 4
 * bytes ignores the address bits below its size. */
typedef enum il_addressing {
    IL_ADDRESS_BYTES,      /* x */
    IL_ADDRESS_STRUCTURED, /* x * stride + y, out of range if that passes 32 bits */
    IL_ADDRESS_TYPED_1D,   /* element (x, 0) */
    IL_ADDRESS_TYPED_2D,   /* element (x, y) */
} il_addressing;

enum {
    IL_FLAG_SATURATE = 1 << 0,
    IL_FLAG_IEEE = 1 << 1,
    IL_FLAG_UINT = 1 << 2,         /* resinfo_uint */
    IL_FLAG_NRM4 = 1 << 3,         /* nrm_nrm4 */
    IL_FLAG_NORMALIZE = 1 << 4,    /* reflect_normalize */
    IL_FLAG_NORMALIZED = 1 << 5,   /* coordinates span 0 to 1, by declaration or _coordtype */
    IL_FLAG_THREADS = 1 << 6,      /* fence_threads */
    IL_FLAG_EXCHANGE = 1 << 7,     /* lds_read_vec_neighborExch */
    IL_FLAG_ABSOLUTE = 1 << 8,     /* wavefronts overlay one LDS, by declaration or _sharingMode */
    IL_FLAG_BEYOND_GROUP = 1 << 9, /* a fence names memory that other groups can see */
};

typedef struct il_instruction {
    il_opcode opcode;
    uint32_t line, column;
    uint16_t flags;
    int8_t scale;      /* the result is multiplied by 2 to this power */
    uint8_t relation;  /* il_relation */
    uint8_t zero_rule; /* il_zero_rule */
    uint8_t component; /* of fetch4 */
    int8_t offset[2];  /* in half texels */
    /* cmp: the bits of _cmpval. case: its value. lds_write_vec: _lOffset. */
    uint32_t value;
    /* Calls: into functions. if, else, loops and switch: the else or end that closes them.
     * Texture and UAV instructions: into bindings. LDS and GDS instructions: into regions. */
    uint32_t target;
    uint32_t sampler;   /* into bindings */
    uint8_t addressing; /* il_addressing */
    uint8_t size;       /* bytes in each word that is moved: 1, 2 or 4 */
    uint32_t stride;
    il_operand destination;
    il_operand sources[IL_MAX_SOURCES];
} il_instruction;

/* The instructions from `first` up to `end`, without func, the closing ret, endfunc or endmain. */
typedef struct il_function {
    uint32_t label;
    uint32_t first, end;
    /* 0 unless it is recursive. Functions that reach each other have the index of one of them. */
    uint32_t cycle;
    bool macro; /* its calls are never skipped, and do not count towards skipping others */
} il_function;

typedef enum il_binding_kind {
    IL_BINDING_INPUT, /* i#: textures and SRVs */
    IL_BINDING_OUTPUT,
    IL_BINDING_CONSTANT,
    IL_BINDING_GLOBAL,
    IL_BINDING_UAV,
    IL_BINDING_SAMPLER,
    IL_BINDING_SCRATCH, /* x#[]: may be bound, to no effect */
} il_binding_kind;

/* A name the host can ask for. The flags describe the code that main can reach; a binding with
 * none of them need not be bound. */
typedef struct il_binding {
    char name[16];
    il_binding_kind kind;
    uint32_t number;
    bool read; /* or measured, by resinfo and bufinfo */
    bool written;
    bool counted;         /* by append_buf_alloc or append_buf_consume */
    bool formatted;       /* some access converts elements by the resource's format */
    bool one_dimensional; /* declared 1d or buffer: y is taken as 0 */
    bool indexed;         /* a cb# with an index known only at run time */
    uint32_t extent;      /* cb#: one more than the highest constant index */
    uint32_t stride;      /* of a structured declaration, else 0 */
} il_binding;

/* One id's part of LDS or GDS, in bytes. Parts lie in order of id, after the threads' own LDS. */
typedef struct il_region {
    uint32_t offset, size;
} il_region;

typedef struct il_vector {
    uint32_t components[IL_COMPONENTS];
} il_vector;

/* A statement of the text whose opcode il_is_patchable. */
typedef struct il_patchable {
    uint32_t mnemonic_end; /* in bytes from the start of the text */
    il_opcode opcode;
    uint8_t components; /* a bit for each that it computes */
    uint8_t patched;    /* those that its _bfi suffix names */
} il_patchable;

typedef struct il_program {
    arena memory; /* holds the program itself too */
    bool compute;
    bool loops;            /* or recurses */
    bool recurses;         /* only then can a call pass IL_MAX_CALL_DEPTH, and be skipped */
    bool discards;         /* a thread may end with no output */
    uint32_t inlined_size; /* in instructions */
    LIST(il_instruction) instructions; /* no declarations among them */
    LIST(il_function) functions;       /* main first */
    LIST(il_binding) bindings;
    LIST(il_vector) literals;
    LIST(il_vector) immediates;
    LIST(uint32_t) arrays; /* the elements in each */
    LIST(il_region) regions;
    LIST(il_patchable) patchable;
    LIST(char *) warnings;       /* located, like errors */
    LIST(uint32_t) temp_numbers; /* of each r# as it was written, or IL_UNNAMED_TEMP */
    uint32_t temp_count;
    uint32_t shared_register_count;
    bool writes_shared_pairs;   /* a double or a 64-bit integer goes to an sr# */
    uint32_t group_size[3];     /* all 0 when the launch chooses */
    uint32_t max_group_threads; /* the most that a launch may choose */
    uint32_t lds_thread_dwords; /* of dcl_lds_size_per_thread */
    uint32_t lds_thread_bytes;  /* what that comes to for the largest group, in whole wavefronts */
    uint32_t lds_bytes;         /* with the regions */
    uint32_t gds_bytes;
} il_program;

/* Parses and checks IL text. On failure returns NULL and sets the error, with its location. */
il_program *il_parse(const char *text, size_t size, il_generation generation);
void il_free(il_program *program);

/* Whether the instruction, in a function of this cycle, calls into the same one. */
bool il_is_recursive_call(const il_program *program, uint32_t cycle,
                          const il_instruction *instruction);
/* A bit for each component that a destination takes from the result. */
unsigned il_result_components(const il_operand *destination);
/* A bit for each component of its swizzled sources that an instruction may look at. */
unsigned il_components_used(const il_instruction *instruction);

/* Whether fence_memory lets the threads of a wavefront pass data through g[], a UAV or GDS. That
 * takes a barrier, at which the whole group waits. So it does not where the kernel loops and a
 * group has several wavefronts, since one might be spinning on another. */
static inline bool il_fences_order_wavefront(const il_program *program, uint32_t group_threads)
{
    return program->compute && (!program->loops || group_threads <= IL_WAVEFRONT_SIZE);
}
