/* Writes random kernels that end, and that have no races. The parts of the generator share these
 * registers:
 *
 *   r0 on      the values: integers, floats, doubles and inexact floats. All are stored at the end.
 *   r19        a hash of the path that the thread took; it joins r0 at the end
 *   r20, r21   scratch, within one statement
 *   r22        a texture coordinate that moves
 *   r23        x: the thread's number; y: its first element of g[]; z: the same in bytes;
 *              w: the first byte of its wavefront's LDS
 *   r24        a hash of the thread's number
 *   r25        a factor, in kernels with many products
 *   r26 on     the sums of heavy loops
 *   r39        what an append counter gave, which depends on the order of threads
 *   r40 on     one for each loop. x: its counter; y: its limit; z: its stride;
 *              w: a negative limit, for one that falls */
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
    SHARED_GDS_BYTES = 16, /* a word for each thread follows them */
    MAX_FUNCTIONS = 2,
    FIRST_SUM_REGISTER = 26,
    FIRST_LOOP_REGISTER = 40,
    FORMAT_UINT_4 = 37,
};

typedef enum value_class {
    CLASS_INTEGER,
    CLASS_FLOAT,
    CLASS_DOUBLE,
    CLASS_INEXACT, /* kept apart, so that their errors do not reach everything */
    CLASS_COUNT
} value_class;

typedef enum statement_kind {
    STATEMENT_MARK,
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
    STATEMENT_ALIAS,
    STATEMENT_GDS,
    STATEMENT_SHARED,
    STATEMENT_APPEND,
    STATEMENT_HANDOVER,
    STATEMENT_IF,
    STATEMENT_LOOP,
    STATEMENT_SWITCH,
    STATEMENT_JUMP,
    STATEMENT_STEP,
    STATEMENT_CALL,
    STATEMENT_COUNT
} statement_kind;

typedef enum lds_kind {
    LDS_NONE,
    LDS_RAW,
    LDS_OWNED, /* the R700's */
} lds_kind;

typedef enum counter_kind {
    COUNTER_UP,       /* to a small limit */
    COUNTER_RELATIVE, /* from any value to a little more */
    COUNTER_DOWN,
    COUNTER_SHIFT, /* right, until it is zero */
    COUNTER_FLOAT,
    COUNTER_EQUAL, /* must meet its limit exactly, so it takes one step and one test an iteration */
    COUNTER_HIDDEN, /* of the instruction `loop` */
    COUNTER_NONE,   /* the body ends with an exit */
    COUNTER_KIND_COUNT
} counter_kind;

typedef struct open_loop {
    counter_kind kind;
    unsigned counter;     /* its register */
    bool uniform;         /* the group's threads all take the same iterations */
    bool stepped, tested; /* on every path from the top of the body to the next statement */
} open_loop;

/* A barrier stays valid only while the group's threads jump together. */
typedef enum jump_rule {
    JUMP_NEVER,
    JUMP_TOGETHER,
    JUMP_FREELY,
} jump_rule;

/* Where the next statement stands. */
typedef struct scope {
    unsigned depth;
    unsigned loop_depth; /* with the loops that a caller may be in */
    unsigned function;   /* 0 for main */
    bool uniform;        /* every thread of the group that has not ended comes here */
    jump_rule breaks, continues, returns;
    open_loop *loop; /* the innermost of this function, or NULL */
} scope;

typedef struct generator {
    arena *memory;
    uint64_t state;
    test_case *test;

    /* Chosen once for a test, so that tests differ in kind. */
    unsigned components; /* of a value: 1, 2 or 4. A driver's compile time grows with them. */
    bool compute;
    bool grid_array;           /* of two kernels, whose values are all integers */
    bool has_global, has_uavs; /* with both, g[] and uav0 are one resource */
    bool reads_global;         /* if not, neighbouring threads may share their stores */
    bool has_textures, has_heavy_loops;
    lds_kind lds;
    unsigned weights[STATEMENT_COUNT];
    unsigned first[CLASS_COUNT], count[CLASS_COUNT]; /* the registers of each class, if any */
    unsigned special_percent;                        /* of values: infinities, NaNs and such */
    unsigned modifier_percent;
    unsigned group_threads, threads, outputs, functions;
    bool uniform_function[MAX_FUNCTIONS + 1]; /* is called by the whole group or not at all */
    const char *shared_atomic;                /* the one operation on words that threads share */
    const char *shared_update;                /* and on sr# that they share */

    /* Of the kernel being written. */
    line_list literals, lines;
    scope scope;
    int statements_left, products_left;
    unsigned loops;
    bool wrote_inexact;
    value_class moved; /* the class of $b and $B */
} generator;

static inline bool is_large(const generator *self)
{
    return self->components == IL_COMPONENTS;
}

static inline bool is_first_kernel(const generator *self)
{
    return self->test->kernels.count == 0;
}

/* pattern.c */

uint32_t random_word(generator *self);
unsigned random_below(generator *self, unsigned limit);
bool random_chance(generator *self, unsigned percent);
/* A kind of statement, with a chance in proportion to its weight; `otherwise` if all weigh 0. */
statement_kind random_statement(generator *self,
                                unsigned (*weigh)(const generator *self, statement_kind kind),
                                statement_kind otherwise);
/* Appends the lines of a pattern, which after printf's conversions may hold:
 *   {a|b|c}  one of these            <2..7>  a number in this range
 *   #1.5     a literal with this word in each component
 *   $i $f $d $l $b  a source: integer, float, double, 64-bit integer, or of the class `moved`
 *   $I $F $D $B $N  a destination with a mask; $N is an inexact one
 *   $m $s           a mask; a swizzle */
void emit(generator *self, const char *format, ...) PRINTF_LIKE(2, 3);

/* values.c */

/* Four words of a class. */
il_vector random_vector(generator *self, value_class type);
unsigned random_register(generator *self, value_class type);
/* Sets the class of $b and $B to integers or, if the kernel has them, floats. */
void choose_moved(generator *self);
/* What stands for $ and this letter. */
const char *random_operand(generator *self, char letter);
/* Declares a literal, or finds it, and returns its number. */
unsigned declare_literal(generator *self, const char *words);

/* arithmetic.c */

/* A cheap statement that shows where a thread has been. */
void emit_mark(generator *self);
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
void emit_alias(generator *self);

/* state.c: what outlives a kernel of a grid array. */

void emit_gds(generator *self);
void emit_shared(generator *self);
void emit_append(generator *self);
void emit_handover(generator *self);

/* flow.c */

/* From `least` to `most` statements, of any kinds that the kernel uses. */
void emit_statements(generator *self, unsigned least, unsigned most);
/* Jumps if r20.x is nonzero, or with `on_zero` if it is zero. `jump` is break, continue or ret.
 * `uniform` says whether r20.x is the same for the whole group. */
void emit_jump_on(generator *self, const char *jump, bool on_zero, bool uniform);

/* loops.c */

void emit_loop(generator *self);
/* Moves the counter of the innermost loop towards its limit. */
void emit_step(generator *self);
/* Sets this component of r20 to all ones if the innermost loop has finished, and otherwise to
 * zero. `inverted` swaps the two. */
void emit_loop_test(generator *self, char component, bool inverted);
/* Whether the loop ends however often its counter is stepped and tested. */
bool counter_is_monotonic(const open_loop *loop);
/* The register of an integer counter in reach, or of the thread's number. */
unsigned counter_register(const generator *self);

/* sweeps.c */

/* Writes a whole test of another kind: a long loop over textures. */
void write_sweep(generator *self);
/* filters.c: likewise, short loops over the texels around a thread's own. */
void write_filter(generator *self);
/* idioms.c: likewise, many short chains of arithmetic. */
void write_idioms(generator *self);

/* kind.c: chooses the launches, the registers and the kinds of statement. */

void choose_kind(generator *self);

/* resources.c: declares and fills them. */

void add_resources(generator *self);
test_resource *add_resource(generator *self, const char *name, unsigned format, unsigned width,
                            unsigned height);

/* kernel.c */

/* Adds the kernel that has been written to the test. */
void finish_kernel(generator *self, line_list declarations);
/* Even seeds give a test of exact math, and odd ones of fast math. It has no expected values. */
test_case generate_case(arena *memory, uint64_t seed);
