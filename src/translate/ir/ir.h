/* The scalar IR between IL and SPIR-V: one array of nodes in program order, with structured
 * control flow. Building folds constants, shares equal pure nodes and forwards variables.
 *
 * Values are in SSA form, but a PHI names a variable in place of a value for each predecessor.
 * That stays linear where many jumps leave a loop that sets many registers. */
#pragma once

#include "base/arena.h"
#include "translate/notes.h"

#include <stdio.h>

#define SIGN_BIT 0x80000000U

typedef enum ir_op {
#define SPECIAL(id, ...) IR_##id,
#include "translate/ir/ops.def"
    IR_OP_COUNT
} ir_op;

enum {
    IR_PURE = 1 << 0,
    IR_COMMUTES = 1 << 1,
    IR_COMPARES = 1 << 2,
    IR_VARIES = 1 << 3, /* may differ between threads whatever its arguments */
    IR_STRUCTURE = 1 << 4,
    IR_WRITES = 1 << 5,
    IR_PASSES_NAN = 1 << 6, /* a NaN argument gives NaN, on every driver */
    IR_EXTENDED = 1 << 7,   /* an instruction of GLSL.std.450 */
};

enum {
    /* SPIR-V promises no more ids than this. Adding a node beyond it takes the arena's jump, with
     * IR_JUMP_TOO_LARGE. */
    IR_MAX_NODES = 4194303,
    IR_JUMP_TOO_LARGE = 2,
};

/* Values of a node's detail. */
enum {
    IR_LOOP_IS_COLD = 1,           /* it runs few iterations, and is not worth optimising */
    IR_LOOP_IS_CHUNKED = 2,        /* a pass has already placed its loads */
    IR_QUOTIENT_IS_RECIPROCAL = 1, /* of drcp or drsq, which may be off by an ulp */
};

typedef struct ir_op_info {
    const char *name;
    uint8_t arguments;
    uint8_t flags;
} ir_op_info;

extern const ir_op_info ir_ops[IR_OP_COUNT];

typedef enum ir_type {
    IR_VOID,
    IR_BOOL,
    IR_U32,
    IR_U64,
    IR_F32,
    IR_F64,
    IR_U32X2,
    IR_U32X4,
    IR_U64X2,
    IR_TYPE_COUNT
} ir_type;

/* A node's index. 0 is no node; as a variable's definition it is the initial zero. */
typedef uint32_t ir_value;

/* What a float is unless it is NaN. */
typedef enum ir_sign {
    IR_ANY_SIGN,
    IR_NOT_NEGATIVE,
    IR_POSITIVE, /* and no denormal */
} ir_sign;

typedef struct ir_node {
    ir_value arguments[4]; /* unused ones are 0 */
    uint32_t detail;       /* ops.def says what it means for each operation */
    uint8_t op;            /* ir_op */
    uint8_t type;          /* ir_type */
    /* What is known of the value. */
    uint8_t low_zeros;   /* of an IR_U32: this many low bits are 0 */
    bool flushed;        /* of an IR_F32: it is no denormal */
    uint8_t sign;        /* of an IR_F32: an ir_sign */
    uint8_t loop_depth;  /* of the innermost loop in which it may change */
    uint32_t largest;    /* of an IR_U32 */
    uint32_t line;       /* of the IL that it came from, or 0 */
    uint32_t first_edge; /* into `edges` */
    uint32_t scope;      /* the arm or loop body that made it */
    ir_value first_user; /* a pure node whose newest argument this is */
} ir_node;

/* A dependency beyond a node's arguments. Edge 0 ends a chain. */
typedef struct ir_edge {
    ir_value source;
    uint32_t next;
} ir_edge;

/* What a FENCE, BARRIER or RENDEZVOUS orders: LDS alone, or all memory as the group or the device
 * sees it. */
typedef enum ir_ordering {
    IR_ORDERS_LDS,
    IR_ORDERS_GROUP,
    IR_ORDERS_DEVICE,
} ir_ordering;

typedef struct ir_variable {
    const char *name; /* may be NULL */
    ir_type type;
    /* The builder's own state. */
    ir_value definition; /* the SET or PHI that holds here */
    ir_value pending;    /* a value that gets its SET at the end of the block */
    ir_value loop_phi;   /* at the head of the innermost loop that carries it */
} ir_variable;

/* The shape of a pixel kernel's groups, in logarithms to the base 2. All zero leaves it open. */
typedef struct pixel_tile {
    uint8_t width_shift;
    uint8_t merge_shifts[2]; /* of the pixels that a thread computes along each axis */
} pixel_tile;

/* What a shader is and needs, beyond its nodes. */
typedef struct ir_properties {
    uint32_t threads;          /* in a group */
    uint32_t workgroup_dwords; /* LDS, and what passes add to it */
    uint32_t scratch_elements; /* of device memory, for each thread */
    uint32_t table_bias;       /* added to each word of the icb in the shader */
    pixel_tile tile;
    bool is_redo, is_scheduled, serializes_groups, reports_loop_cut;
    bool emulates_doubles, emulates_dmad;
    kernel_notes notes;
} ir_properties;

typedef struct ir {
    arena *memory; /* freed with the IR, so analyses may use it too */
    struct ir_pool *pool;
    ir_properties properties;
    LIST(ir_node) nodes;
    LIST(ir_edge) edges;
    LIST(ir_variable) variables;

    /* Set by ir_finish. */
    const bool *live; /* for each node: whether an effect needs it */
    uint32_t live_count, op_counts[IR_OP_COUNT];

    /* The builder's own state. */
    uint32_t line; /* for the nodes to come */
    uint8_t loop_depth;
    ir_value loop_boundary; /* the latest LOOP or END_LOOP */
    bool unreachable;       /* a jump has ended the current block */
    LIST(bool) scope_is_open;
    LIST(struct ir_region) regions;
    LIST(struct ir_change) changes;
    LIST(uint32_t) pending_variables;
    LIST(ir_value) recent_definitions;
    uint32_t scope;
    ir_value *pure_nodes; /* a hash table */
    uint32_t pure_count, pure_capacity;
} ir;

/* Owns the IRs of one translation. All zero is empty, but `memory` needs its jump. */
typedef struct ir_pool {
    arena memory;
    LIST(ir *) members;
} ir_pool;

/* nodes.c */
ir *ir_create(ir_pool *pool, uint32_t expected_nodes);
void ir_pool_free(ir_pool *pool);
/* Appends a node, or for a pure one returns any value in scope that equals it. */
ir_value ir_add_node(ir *b, ir_node node);
void ir_add_edge(ir *b, ir_value user, ir_value source);
ir_value ir_constant(ir *b, ir_type type, uint64_t bits);
ir_value ir_float(ir *b, ir_type type, double value);

/* print.c and validate.c. Both take a finished IR. */
void ir_print(const ir *b, FILE *stream);
/* Sets the error at the first node that breaks a rule of this header or ops.def. */
bool ir_validate(const ir *b);

/* fold.c */
/* Returns a simpler value that equals `node`, or 0 after recording what is known of it. */
ir_value ir_fold(ir *b, ir_node *node);
/* Sets `largest` and `low_zeros` from those of the arguments. */
void ir_record_bounds(const ir *b, ir_node *node);
/* IR_FNEG or IR_FABS if an integer operation does that to a float, else IR_NONE. */
ir_op ir_sign_operation(const ir *b, const ir_node *node);
/* Computes an integer or boolean operation. Returns false for any other. */
bool ir_evaluate(const ir *b, const ir_node *node, const uint64_t arguments[3], uint64_t *result);

/* regions.c. A value may be used until the branch or loop that made it ends; variables, which start
 * at zero, carry values further. */
uint32_t ir_new_variable(ir *b, ir_type type, const char *name);
ir_value ir_get(ir *b, uint32_t variable);
void ir_set(ir *b, uint32_t variable, ir_value value);
void ir_if(ir *b, ir_value condition);
void ir_else(ir *b);
void ir_end_if(ir *b);
void ir_loop(ir *b);
/* Must follow ir_loop at once, for each variable that the loop sets and that a later iteration or
 * the code after the loop reads. */
void ir_loop_carries(ir *b, uint32_t variable);
void ir_end_loop(ir *b);
void ir_jump(ir *b, ir_op jump);
void ir_break_if(ir *b, ir_value condition);
/* Opens a loop whose counter runs from `first` in steps of `stride` while it is below `end`, and
 * returns the counter. It carries no other variable, and ir_end_loop closes it. */
ir_value ir_counted_loop(ir *b, ir_value first, ir_value end, uint32_t stride);

/* Records that the nodes to come are a slow form. */
static inline void ir_note(ir *b, note_kind kind)
{
    notes_add(&b->properties.notes, kind, b->line, b->loop_depth);
}

/* Valid until the next node is added. */
static inline const ir_node *ir_node_at(const ir *b, ir_value value)
{
    return &b->nodes.items[value];
}

static inline bool ir_in_scope(const ir *b, ir_value value)
{
    return value && b->scope_is_open.items[b->nodes.items[value].scope];
}

/* How many of a node's arguments are values. Those of a PHI or IF that follow are constructs. */
static inline unsigned ir_value_arguments(const ir_node *node)
{
    return node->op == IR_PHI ? 0 : node->op == IR_IF ? 1 : ir_ops[node->op].arguments;
}

/* Whether a node is a PHI at the head of a loop, or one after its end. */
static inline bool ir_is_loop_head(const ir *b, const ir_node *node)
{
    return node->op == IR_PHI && node->loop_depth > ir_node_at(b, node->arguments[0])->loop_depth;
}

static inline bool ir_is_loop_exit(const ir *b, const ir_node *node)
{
    return node->op == IR_PHI && ir_node_at(b, node->arguments[0])->op == IR_LOOP &&
           !ir_is_loop_head(b, node);
}

/* The operation alone, ready to be added again. */
static inline ir_node ir_without_facts(const ir_node *node)
{
    ir_node fresh = {.op = node->op, .type = node->type, .detail = node->detail};
    memcpy(fresh.arguments, node->arguments, sizeof fresh.arguments);
    return fresh;
}

/* A constant or an input, which can be made again anywhere. */
static inline bool ir_is_leaf(const ir_node *node)
{
    return ir_ops[node->op].flags & IR_PURE && !ir_ops[node->op].arguments;
}

static inline ir_value ir_mark_flushed(ir *b, ir_value value)
{
    b->nodes.items[value].flushed = true;
    return value;
}

/* IL rounds each of these, so a driver must neither fuse nor reorder them. */
static inline bool ir_rounds(ir_op op)
{
    return op == IR_FADD || op == IR_FSUB || op == IR_FMUL || op == IR_FDIV || op == IR_FMA ||
           op == IR_FMA_NSZ;
}

static inline bool ir_is_long(ir_type type)
{
    return type == IR_U64 || type == IR_F64;
}

static inline bool ir_is_float(ir_type type)
{
    return type == IR_F32 || type == IR_F64;
}

/* An integer or a float, of either width. */
static inline bool ir_is_number(ir_type type)
{
    return type >= IR_U32 && type <= IR_F64;
}

static inline bool ir_is_construct(ir_op op)
{
    return op == IR_IF || op == IR_LOOP;
}

static inline bool ir_closes_block(ir_op op)
{
    return op == IR_ELSE || op == IR_END_IF || op == IR_END_LOOP;
}

static inline bool ir_is_jump(ir_op op)
{
    return op == IR_BREAK || op == IR_CONTINUE;
}

static inline ir_type ir_type_of(const ir *b, ir_value value)
{
    return (ir_type)b->nodes.items[value].type;
}

static inline bool ir_is_constant(const ir *b, ir_value value)
{
    return b->nodes.items[value].op == IR_CONSTANT;
}

static inline uint64_t ir_constant_bits(const ir *b, ir_value value)
{
    const ir_value *words = b->nodes.items[value].arguments;
    return (uint64_t)words[1] << 32 | words[0];
}

static inline bool ir_equals(const ir *b, ir_value value, uint64_t bits)
{
    return ir_is_constant(b, value) && ir_constant_bits(b, value) == bits;
}

static inline ir_value ir_without_bitcast(const ir *b, ir_value value)
{
    return b->nodes.items[value].op == IR_BITCAST ? b->nodes.items[value].arguments[0] : value;
}

static inline ir_value ir_u32(ir *b, uint32_t value)
{
    return ir_constant(b, IR_U32, value);
}

static inline ir_value ir_bool(ir *b, bool value)
{
    return ir_constant(b, IR_BOOL, value);
}

static inline ir_value ir_f32(ir *b, double value)
{
    return ir_float(b, IR_F32, value);
}

static inline ir_value ir_leaf(ir *b, ir_op op, ir_type type, uint32_t detail)
{
    return ir_add_node(b, (ir_node){.op = (uint8_t)op, .type = (uint8_t)type, .detail = detail});
}

static inline void ir_barrier(ir *b, ir_ordering ordering)
{
    ir_leaf(b, IR_BARRIER, IR_VOID, ordering);
}

static inline ir_value ir_apply(ir *b, ir_op op, ir_type type, ir_value x, ir_value y, ir_value z)
{
    type = ir_ops[op].flags & IR_COMPARES ? IR_BOOL : type;
    return ir_add_node(b,
                       (ir_node){.op = (uint8_t)op, .type = (uint8_t)type, .arguments = {x, y, z}});
}

static inline ir_value ir_select(ir *b, ir_value condition, ir_value yes, ir_value no)
{
    return ir_apply(b, IR_SELECT, ir_type_of(b, yes), condition, yes, no);
}

/* `value` where the condition holds, and elsewhere 0. */
static inline ir_value ir_or_zero(ir *b, ir_value condition, ir_value value)
{
    return ir_select(b, condition, value, ir_constant(b, ir_type_of(b, value), 0));
}

static inline ir_value ir_as_float(ir *b, ir_value word)
{
    return ir_apply(b, IR_BITCAST, IR_F32, word, 0, 0);
}

static inline ir_value ir_as_word(ir *b, ir_value value)
{
    return ir_apply(b, IR_BITCAST, IR_U32, value, 0, 0);
}

static inline ir_value ir_join(ir *b, ir_type type, ir_value low, ir_value high)
{
    return ir_apply(b, IR_JOIN, type, low, high, 0);
}

static inline ir_value ir_part(ir *b, ir_value whole, uint32_t part)
{
    return ir_add_node(
        b, (ir_node){.op = IR_PART, .type = IR_U32, .arguments = {whole}, .detail = part});
}

/* ir_<name>_k takes its second argument as a constant of the first one's type. */
#define SPECIAL(...)
#define CONVERT(id, name, code)                                       \
    static inline ir_value ir_##name(ir *b, ir_type type, ir_value x) \
    {                                                                 \
        return ir_apply(b, IR_##id, type, x, 0, 0);                   \
    }
#define UNARY(id, name, flags, code)                            \
    static inline ir_value ir_##name(ir *b, ir_value x)         \
    {                                                           \
        return ir_apply(b, IR_##id, ir_type_of(b, x), x, 0, 0); \
    }
#define IR_BINARY_BUILDERS(op, name, constant_type, make_constant)      \
    static inline ir_value name(ir *b, ir_value x, ir_value y)          \
    {                                                                   \
        return ir_apply(b, op, ir_type_of(b, x), x, y, 0);              \
    }                                                                   \
    static inline ir_value name##_k(ir *b, ir_value x, constant_type y) \
    {                                                                   \
        return name(b, x, make_constant(b, ir_type_of(b, x), y));       \
    }
#define BINARY(id, name, flags, code) IR_BINARY_BUILDERS(IR_##id, ir_##name, uint64_t, ir_constant)
#define FLOAT_BINARY(id, name, flags, code) IR_BINARY_BUILDERS(IR_##id, ir_##name, double, ir_float)
#define TERNARY(id, name, flags, code)                                          \
    static inline ir_value ir_##name(ir *b, ir_value x, ir_value y, ir_value z) \
    {                                                                           \
        return ir_apply(b, IR_##id, ir_type_of(b, x), x, y, z);                 \
    }
#include "translate/ir/ops.def"

static inline ir_value ir_nonzero(ir *b, ir_value x)
{
    return ir_not(b, ir_eq_k(b, x, 0));
}
