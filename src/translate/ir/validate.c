/* Checks that a pass has left well-formed IR. Only live nodes count. */
#include "base/error.h"
#include "translate/ir/analysis.h"
#include "translate/ir/memory.h"

typedef struct validator {
    const ir *ir;
    /* The IF, ELSE or LOOP that starts each node's block, or 0; and which blocks are open. */
    ir_value *blocks;
    bool *open;
    ir_value block;
    uint32_t loops;
    ir_op previous;
} validator;

static bool is_integer(ir_type type)
{
    return type == IR_U32 || type == IR_U64;
}

static bool has_valid_access(const ir *b, const ir_node *node)
{
    ir_access access = ir_access_of(node);
    ir_type index = ir_type_of(b, node->arguments[0]);
    bool is_address = index == IR_U64 || index == IR_U32X2;
    unsigned dwords = access.unit == 4 ? IR_COMPONENTS : MAX(access.unit / 4U, 1U);
    return (access.space == IR_SPACE_ADDRESS ? is_address : index == IR_U32) && access.components &&
           access.components < 1U << dwords && __builtin_popcount(access.unit) == 1 &&
           !node->arguments[1] == (access.space != IR_SPACE_ELEMENT) &&
           !node->arguments[2] == !(ir_ops[node->op].flags & IR_WRITES);
}

static bool has_valid_types(const ir *b, const ir_node *node)
{
    ir_type x = ir_type_of(b, ir_value_arguments(node) ? node->arguments[0] : 0);
    if (ir_accesses_memory(node) || node->op == IR_IN_RANGE)
        return has_valid_access(b, node);
    switch (node->op) {
    case IR_IF: return x == IR_BOOL;
    case IR_SET: return x == b->variables.items[node->detail].type;
    case IR_PHI: return node->type == b->variables.items[node->detail].type;
    case IR_JOIN: return x == IR_U32 && ir_type_of(b, node->arguments[1]) == IR_U32;
    case IR_PART: return ir_is_long(x) || x >= IR_U32X2;
    case IR_SELECT:
        return x == IR_BOOL && ir_type_of(b, node->arguments[1]) == node->type &&
               ir_type_of(b, node->arguments[2]) == node->type;
    case IR_BITCAST: return x != IR_BOOL && ir_is_long(x) == ir_is_long(node->type);
    case IR_RESIZE:
    case IR_SIGN_EXTEND: return is_integer(x) && is_integer(node->type) && x != node->type;
    case IR_FRESIZE: return ir_is_float(x) && ir_is_float(node->type) && x != node->type;
    case IR_FTOS:
    case IR_FTOU: return ir_is_float(x) && is_integer(node->type);
    case IR_STOF:
    case IR_UTOF: return is_integer(x) && ir_is_float(node->type);
    default: break;
    }
    if (node->op < IR_NOT)
        return true;
    for (unsigned i = 1; i < ir_ops[node->op].arguments; i++)
        if (ir_type_of(b, node->arguments[i]) != x)
            return false;
    return node->type == (ir_ops[node->op].flags & IR_COMPARES ? IR_BOOL : x) &&
           (node->op >= IR_FADD  ? ir_is_float(x)
            : node->op >= IR_ADD ? is_integer(x)
                                 : x == IR_BOOL);
}

static const char *check_structure(validator *v, ir_value value)
{
    ir_op op = ir_node_at(v->ir, value)->op, start = ir_node_at(v->ir, v->block)->op;
    bool closes = ir_closes_block(op);
    if (!closes && ir_is_jump(v->previous))
        return "follows a jump";
    if (ir_is_jump(op) && !v->loops)
        return "is outside every loop";
    if (op == IR_PHI && v->previous != IR_PHI && v->previous != IR_LOOP &&
        v->previous != IR_END_IF && v->previous != IR_END_LOOP)
        return "is not where paths meet";
    if (closes) {
        if (start != (op == IR_ELSE ? IR_IF : op == IR_END_IF ? IR_ELSE : IR_LOOP))
            return "closes another kind of block";
        v->open[v->block] = false;
        v->block = v->blocks[v->block];
    }
    v->blocks[value] = v->block;
    if (op == IR_IF || op == IR_ELSE || op == IR_LOOP)
        v->open[v->block = value] = true;
    v->loops += (uint32_t)((op == IR_LOOP) - (op == IR_END_LOOP));
    v->previous = op;
    return NULL;
}

/* After a loop that sets a variable without carrying it, its value is undefined. */
static bool is_uncarried(const ir *b, const ir_node *node)
{
    return ir_is_loop_exit(b, node) &&
           b->edges.items[node->first_edge].source <= node->arguments[0];
}

static const char *check_node(validator *v, ir_value value)
{
    const ir_node *node = ir_node_at(v->ir, value);
    if (node->op == IR_CONSTANT)
        return NULL;
    for (unsigned i = 0; i < ir_value_arguments(node); i++) {
        ir_value argument = node->arguments[i];
        if (argument >= value || !v->open[v->blocks[argument]])
            return "uses a value that is not in scope";
        if (is_uncarried(v->ir, ir_node_at(v->ir, argument)))
            return "reads a variable after a loop that does not carry it";
    }
    return has_valid_types(v->ir, node) ? check_structure(v, value) : "has the wrong types";
}

bool ir_validate(const ir *b)
{
    validator v = {b, ARENA_NEW(b->memory, ir_value, b->nodes.count), ir_new_set(b), 0, 0, IR_NONE};
    v.open[0] = true;
    for (ir_walk at = {0}; ir_step(b, &at);) {
        const char *fault = check_node(&v, at.value);
        if (fault)
            return error_set("%%%u (%s, from line %u) %s", at.value, ir_ops[at.node->op].name,
                             at.node->line, fault);
    }
    return !v.block || error_set("the block at %%%u is never closed", v.block);
}
