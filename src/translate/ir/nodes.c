/* Appending nodes, and sharing the pure ones. */
#include "translate/ir/ir.h"

#define CUSTOM 0
#define ABSTRACT 0
#define CORE(name) 0
#define GLSL(name) IR_EXTENDED

const ir_op_info ir_ops[IR_OP_COUNT] = {
#define SPECIAL(id, name, arguments, flags, code) {#name, arguments, (flags) | (code)},
#include "translate/ir/ops.def"
};

ir *ir_create(ir_pool *pool, uint32_t expected_nodes)
{
    ir *b = ARENA_NEW(&pool->memory, ir, 1);
    b->pool = pool;
    b->memory = ARENA_NEW(&pool->memory, arena, 1);
    b->memory->out_of_memory = pool->memory.out_of_memory;
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers
    LIST_APPEND(&pool->memory, pool->members, b);
    while (b->nodes.capacity < expected_nodes)
        b->nodes.items = arena_grow(b->memory, b->nodes.items, &b->nodes.capacity, sizeof(ir_node));
    LIST_APPEND(b->memory, b->nodes, (ir_node){0});
    LIST_APPEND(b->memory, b->edges, (ir_edge){0});
    LIST_APPEND(b->memory, b->scope_is_open, true);
    return b;
}

void ir_pool_free(ir_pool *pool)
{
    for (uint32_t i = 0; i < pool->members.count; i++)
        arena_free(pool->members.items[i]->memory);
    arena_free(&pool->memory);
}

static bool same_operation(const ir_node *x, const ir_node *y)
{
    return x->op == y->op && x->type == y->type && x->detail == y->detail &&
           !memcmp(x->arguments, y->arguments, sizeof x->arguments);
}

static ir_value *find_pure_node(const ir *b, const ir_node *node)
{
    uint64_t hash = (uint64_t)node->detail << 16 | (uint64_t)node->op << 8 | node->type;
    for (size_t i = 0; i < COUNT_OF(node->arguments); i++)
        hash = ((hash ^ hash >> 29) + node->arguments[i]) * 0x9e3779b97f4a7c15U;
    uint32_t mask = b->pure_capacity - 1, slot = (uint32_t)(hash >> 32) & mask;
    while (b->pure_nodes[slot] && !same_operation(&b->nodes.items[b->pure_nodes[slot]], node))
        slot = (slot + 1) & mask;
    return &b->pure_nodes[slot];
}

static void grow_pure_nodes(ir *b)
{
    const ir_value *old = b->pure_nodes;
    uint32_t old_capacity = b->pure_capacity;
    b->pure_capacity = MAX(old_capacity * 4, 1024U);
    b->pure_nodes = ARENA_NEW(b->memory, ir_value, b->pure_capacity);
    for (uint32_t i = 0; i < old_capacity; i++)
        if (ir_in_scope(b, old[i]))
            *find_pure_node(b, &b->nodes.items[old[i]]) = old[i];
}

/* Most nodes are the first to use their newest argument, and are remembered there. That node was
 * just written, so this saves the cache miss of a look into the table. */
static ir_value *place_of_pure_node(ir *b, const ir_node *node)
{
    ir_value newest = 0;
    for (unsigned i = 0; i < ir_ops[node->op].arguments; i++)
        newest = MAX(newest, node->arguments[i]);
    ir_value *first = &b->nodes.items[newest].first_user;
    if (newest && (!*first || same_operation(&b->nodes.items[*first], node)))
        return first;
    if (b->pure_count >= b->pure_capacity / 2)
        grow_pure_nodes(b);
    ir_value *slot = find_pure_node(b, node);
    b->pure_count += !*slot;
    return slot;
}

ir_value ir_add_node(ir *b, ir_node node)
{
    node.largest = UINT32_MAX;
    node.first_user = 0;
    node.line = b->line;
    node.scope = node.op == IR_CONSTANT ? 0 : b->scope;
    node.loop_depth = b->loop_depth;
    if (ir_ops[node.op].flags & IR_PURE) {
        node.loop_depth = 0;
        for (unsigned i = 0; i < ir_ops[node.op].arguments; i++)
            node.loop_depth = MAX(node.loop_depth, b->nodes.items[node.arguments[i]].loop_depth);
        ir_value simpler = ir_fold(b, &node);
        if (simpler)
            return simpler;
        ir_value *slot = place_of_pure_node(b, &node);
        if (ir_in_scope(b, *slot))
            return *slot;
        *slot = b->nodes.count;
    }
    if (b->nodes.count == IR_MAX_NODES)
        longjmp(*b->memory->out_of_memory, IR_JUMP_TOO_LARGE);
    LIST_APPEND(b->memory, b->nodes, node);
    return b->nodes.count - 1;
}

void ir_add_edge(ir *b, ir_value user, ir_value source)
{
    LIST_APPEND(b->memory, b->edges, (ir_edge){source, b->nodes.items[user].first_edge});
    b->nodes.items[user].first_edge = b->edges.count - 1;
}

ir_value ir_constant(ir *b, ir_type type, uint64_t bits)
{
    bool wide = ir_is_long(type);
    ir_node node = {.op = IR_CONSTANT,
                    .type = (uint8_t)type,
                    .arguments = {(uint32_t)bits, wide ? (uint32_t)(bits >> 32) : 0}};
    return ir_add_node(b, node);
}

ir_value ir_float(ir *b, ir_type type, double value)
{
    return ir_constant(b, type, type == IR_F64 ? double_bits(value) : float_bits((float)value));
}
