/* The scalar IR between IL and SPIR-V: one array of nodes in program order, with structured
 * control flow. Building folds constants, shares equal pure nodes and forwards variables.
 *
 * Values are in SSA form, but a PHI keeps its variable in place of a value for each predecessor.
 * That stays linear where many jumps leave a loop that sets many registers. */
#pragma once

#include "base/arena.h"

typedef enum ir_op {
#define SPECIAL(id, ...) IR_##id,
#define CONVERT SPECIAL
#define UNARY SPECIAL
#define BINARY SPECIAL
#define FLOAT_BINARY SPECIAL
#define TERNARY SPECIAL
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
};

enum {
    /* SPIR-V promises no more ids than this. Adding a node beyond it takes the arena's jump, with
     * IR_JUMP_TOO_LARGE. */
    IR_MAX_NODES = 4194303,
    IR_JUMP_TOO_LARGE = 2,
};

typedef struct ir_op_info {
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
    IR_U64X2, /* only the emitter makes these */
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
    uint32_t detail;
    uint8_t op;   /* ir_op */
    uint8_t type; /* ir_type */
    /* What is known of the value. */
    uint8_t low_zeros;  /* of an IR_U32: this many low bits are 0 */
    bool flushed;       /* of an IR_F32: it is no denormal */
    uint8_t sign;       /* of an IR_F32: an ir_sign */
    uint8_t loop_depth; /* of the innermost loop whose turns may change it */
    uint32_t largest;   /* of an IR_U32 */
    uint32_t first_edge;
    uint32_t scope;
    ir_value first_user; /* a pure node whose newest argument this is */
} ir_node;

/* A dependency beyond a node's arguments. Edge 0 ends a chain. */
typedef struct ir_edge {
    ir_value source;
    uint32_t next;
} ir_edge;

typedef enum ir_space {
    IR_SPACE_DEVICE,    /* a 64-bit byte address */
    IR_SPACE_GROUP,     /* a dword's index in workgroup memory */
    IR_SPACE_ARRAY,     /* a dword's index in one x# */
    IR_SPACE_IMMEDIATE, /* a dword's index in the icb */
} ir_space;

typedef enum ir_atomic {
    IR_ATOMIC_ADD,
    IR_ATOMIC_SMIN,
    IR_ATOMIC_SMAX,
    IR_ATOMIC_UMIN,
    IR_ATOMIC_UMAX,
    IR_ATOMIC_AND,
    IR_ATOMIC_OR,
    IR_ATOMIC_XOR,
    IR_ATOMIC_EXCHANGE,
    IR_ATOMIC_COMPARE_EXCHANGE,
} ir_atomic;

/* What a BARRIER or FENCE orders: LDS alone, or all memory as the group or the device sees it. */
typedef enum ir_ordering {
    IR_ORDERS_LDS,
    IR_ORDERS_GROUP,
    IR_ORDERS_DEVICE,
} ir_ordering;

typedef union ir_access {
    struct {
        unsigned space : 2;    /* ir_space */
        unsigned bytes : 5;    /* 1, 2, 4, 8 or 16, and aligned to that */
        unsigned coherent : 1; /* other threads must see it across a fence */
        unsigned atomic : 4;   /* ir_atomic */
        unsigned array : 12;
        unsigned descriptor : 8; /* if not 0, the address is a unit's index in this buffer */
    };
    uint32_t packed;
} ir_access;

typedef struct ir {
    arena *memory;
    LIST(ir_node) nodes;
    LIST(ir_edge) edges;
    uint8_t loop_depth;
    bool unreachable; /* a jump has ended the current block */

    /* The builder's own state. */
    LIST(struct ir_variable) variables;
    LIST(bool) scope_is_open;
    LIST(struct ir_region) regions;
    LIST(struct ir_change) changes;
    LIST(ir_value) recent_definitions;
    uint32_t scope;
    ir_value *pure_nodes; /* a hash table */
    uint32_t pure_count, pure_capacity;
} ir;

/* nodes.c */
void ir_init(ir *b, arena *memory);
/* Appends a node, or for a pure one returns any value in scope that equals it. */
ir_value ir_add_node(ir *b, ir_node node);
void ir_add_edge(ir *b, ir_value user, ir_value source);
ir_value ir_constant(ir *b, ir_type type, uint64_t bits);
ir_value ir_float(ir *b, ir_type type, double value);

/* fold.c */
/* Returns a simpler value that equals `node`, or 0 after recording what is known of it. */
ir_value ir_fold(ir *b, ir_node *node);
/* Sets `largest` and `low_zeros` from those of the arguments. */
void ir_record_bounds(const ir *b, ir_node *node);
/* IR_FNEG or IR_FABS if an integer operation does that to a float, else IR_NONE. */
ir_op ir_sign_operation(const ir *b, const ir_node *node);
/* Computes an integer or boolean operation. Returns false for any other. */
bool ir_evaluate(const ir *b, const ir_node *node, const uint64_t arguments[3], uint64_t *result);

/* regions.c. Variables hold an IR_U32, start at zero and are numbered by the caller. A value may
 * be used until the region that made it ends. */
/* Makes a variable that is still unused hold an IR_U64. */
void ir_widen_variable(ir *b, uint32_t variable);
ir_value ir_get(ir *b, uint32_t variable);
void ir_set(ir *b, uint32_t variable, ir_value value);
void ir_if(ir *b, ir_value condition);
void ir_else(ir *b);
void ir_end_if(ir *b);
ir_value ir_loop(ir *b);
/* Must follow ir_loop at once, for each variable that the loop may set. */
void ir_loop_sets(ir *b, uint32_t variable);
void ir_end_loop(ir *b);
void ir_jump(ir *b, ir_op jump);
void ir_break_if(ir *b, ir_value condition);

static inline bool ir_is_long(ir_type type)
{
    return type == IR_U64 || type == IR_F64;
}

static inline ir_type ir_type_of(const ir *b, ir_value value)
{
    return (ir_type)b->nodes.items[value].type;
}

static inline bool ir_accesses_memory(const ir_node *node)
{
    return node->op >= IR_LOAD_FIXED && node->op <= IR_ATOMIC;
}

static inline ir_access ir_access_of(const ir_node *node)
{
    return (ir_access){.packed = node->detail};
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

static inline ir_value ir_u32(ir *b, uint32_t value)
{
    return ir_constant(b, IR_U32, value);
}

static inline ir_value ir_f32(ir *b, double value)
{
    return ir_float(b, IR_F32, value);
}

static inline ir_value ir_leaf(ir *b, ir_op op, ir_type type, uint32_t detail)
{
    return ir_add_node(b, (ir_node){.op = (uint8_t)op, .type = (uint8_t)type, .detail = detail});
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
