/* Writes random kernels that end, and that have no races. The parts of the generator share these
 * registers:
 *
 *   r0 on      the values: integers, floats, doubles and inexact floats. All are stored at the end.
 *   r20, r21   scratch, within one statement
 *   r22        a texture coordinate that moves
 *   r23        x: the thread's number; y: its first element of g[]; z: the same in bytes;
 *              w: the first byte of its wavefront's LDS
 *   r24        a hash of the thread's number
 *   r25        a factor, in kernels with many products
 *   r26 on     the sums of heavy loops
 *   r40 on     one for each loop */
#pragma once

#include "lines.h"
#include "tool/test/kernel_test.h"

enum {
    RESULT_SLOTS = 16, /* elements of g[] or uav0 that a thread owns, for the values */
    SCRATCH_SLOTS = 8, /* those that follow, for statements to use */
    THREAD_SLOTS = RESULT_SLOTS + SCRATCH_SLOTS,
    TABLE_ELEMENTS = 8, /* in each cb#, icb and x0 */
    WAVEFRONT_LDS_BYTES = 1024,
    TEXTURE_COUNT = 3,
    FIRST_SUM_REGISTER = 26,
    FIRST_LOOP_REGISTER = 40,
};

typedef enum value_class {
    CLASS_INTEGER,
    CLASS_FLOAT,
    CLASS_DOUBLE,
    CLASS_INEXACT, /* kept apart, so that their doubt does not reach everything */
    CLASS_COUNT
} value_class;

typedef enum statement_kind {
    STATEMENT_INTEGER,
    STATEMENT_FLOAT,
    STATEMENT_PAIR,
    STATEMENT_ROTATE,
    STATEMENT_PRODUCTS,
    STATEMENT_TEXTURE,
    STATEMENT_ARRAY,
    STATEMENT_GLOBAL,
    STATEMENT_UAV,
    STATEMENT_LDS,
    STATEMENT_EXCHANGE,
    STATEMENT_OUTPUT,
    STATEMENT_IF,
    STATEMENT_LOOP,
    STATEMENT_SWITCH,
    STATEMENT_JUMP,
    STATEMENT_CALL,
    STATEMENT_COUNT
} statement_kind;

typedef enum storage_kind {
    STORAGE_OUTPUTS, /* o# alone */
    STORAGE_GLOBAL,
    STORAGE_UAV,
} storage_kind;

typedef enum lds_kind {
    LDS_NONE,
    LDS_RAW,
    LDS_OWNED, /* the R700's */
} lds_kind;

/* Where the next statement stands. */
typedef struct scope {
    unsigned depth;
    unsigned function;      /* 0 for main */
    bool uniform;           /* every thread of the group comes here */
    bool breaks, continues; /* are allowed */
    unsigned counter;       /* the register of the innermost loop that counts, or 0 */
    bool counts_in_floats;
} scope;

typedef struct generator {
    arena *memory;
    uint64_t state;
    test_case *test;
    line_list literals, lines;
    scope scope;

    /* Chosen once for a kernel, so that kernels differ in kind. */
    bool compute;
    bool reads_global; /* if not, neighbouring threads may share their stores */
    bool has_heavy_loops;
    storage_kind storage;
    lds_kind lds;
    unsigned weights[STATEMENT_COUNT];
    unsigned first[CLASS_COUNT], count[CLASS_COUNT]; /* the registers of each class */
    unsigned special_percent;                        /* of values: infinities, NaNs and such */
    unsigned modifier_percent;
    unsigned group_threads, outputs, functions;
    const char *shared_atomic; /* the one operation on words that threads share */

    int statements_left, products_left;
    unsigned loops;
    value_class moved; /* the class of $b and $B */
} generator;

/* pattern.c */

uint32_t random_word(generator *self);
unsigned random_below(generator *self, unsigned limit);
bool random_chance(generator *self, unsigned percent);
/* Appends the lines of a pattern, which after printf's conversions may hold:
 *   {a|b|c}  one of these            <2..7>  a number in this range
 *   #1.5     a literal with this word in each lane
 *   $i $f $d $l $b  a source: integer, float, double, 64-bit integer, or of the class `moved`
 *   $I $F $D $B $N  a destination with a mask; $N is an inexact one
 *   $m $s           a mask; a swizzle */
void emit(generator *self, const char *format, ...) PRINTF_LIKE(2, 3);

/* values.c */

/* Four words of a class. */
il_vector random_vector(generator *self, value_class type);
unsigned random_register(generator *self, value_class type);
/* What stands for $ and this letter. */
const char *random_operand(generator *self, char letter);
/* Declares a literal, or finds it, and returns its number. */
unsigned declare_literal(generator *self, const char *words);

/* arithmetic.c */

void emit_integer(generator *self);
void emit_float(generator *self);
void emit_pair(generator *self);
void emit_rotate(generator *self);
void emit_products(generator *self);

/* memory.c */

void emit_texture(generator *self);
/* Adds texels to `count` sums, as the inner loop of a matrix product does. */
void emit_texel_sums(generator *self, unsigned count);
void emit_array(generator *self);
void emit_global(generator *self);
void emit_uav(generator *self);
void emit_lds(generator *self);
void emit_exchange(generator *self);
void emit_output(generator *self);

/* flow.c */

/* At most `most` statements, of any kinds that the kernel uses. */
void emit_statements(generator *self, unsigned most);

/* resources.c: declares and fills them. */

void add_resources(generator *self);

/* kernel.c */

/* Even seeds give a test of exact math, and odd ones of fast math. It has no expected values. */
test_case generate_case(arena *memory, uint64_t seed);
