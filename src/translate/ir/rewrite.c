#include "translate/ir/rewrite.h"

ir_rewriter ir_begin_rewrite(const ir *from)
{
    ir *to = ir_create(from->pool, from->live_count);
    to->properties = from->properties;
    for (uint32_t i = 0; i < from->variables.count; i++)
        ir_new_variable(to, from->variables.items[i].type, from->variables.items[i].name);
    return (ir_rewriter){
        .from = from, .to = to, .map = ARENA_NEW(from->memory, ir_value, from->nodes.count)};
}

uint32_t ir_new_carried_variable(ir_rewriter *r, ir_type type, const char *name)
{
    LIST_APPEND(r->to->memory, r->carried, ir_new_variable(r->to, type, name));
    return r->carried.items[r->carried.count - 1];
}

void ir_inherit_facts(ir *b, ir_value value, const ir_node *equal)
{
    ir_node *node = &b->nodes.items[value];
    node->largest = MIN(node->largest, equal->largest);
    node->low_zeros = MAX(node->low_zeros, equal->low_zeros);
    node->flushed |= equal->flushed;
}

static ir_value copy_value(ir *to, const ir_node *node)
{
    ir_value value =
        node->op == IR_PHI ? ir_get(to, node->detail) : ir_add_node(to, ir_without_facts(node));
    if (ir_node_at(to, value)->op == node->op)
        ir_inherit_facts(to, value, node);
    return value;
}

void ir_seek(ir_rewriter *r, ir_value position)
{
    r->position = position;
    r->node = *ir_original(r);
    r->to->line = r->node.line;
    for (unsigned i = 0; i < ir_value_arguments(&r->node); i++) {
        ir_value old = r->node.arguments[i];
        /* A pass may have put a branch around the place where an input was first read. */
        if (old && !ir_in_scope(r->to, r->map[old]) && ir_is_leaf(ir_node_at(r->from, old)))
            r->map[old] = copy_value(r->to, ir_node_at(r->from, old));
        r->node.arguments[i] = r->map[old];
    }
}

bool ir_next(ir_rewriter *r)
{
    ir_walk at = {.value = r->position};
    if (!ir_step(r->from, &at)) {
        r->to->line = 0;
        return false;
    }
    ir_seek(r, at.value);
    return true;
}

static void copy_loop(ir_rewriter *r)
{
    ir_loop(r->to);
    r->to->nodes.items[r->to->nodes.count - 1].detail = r->node.detail;
    for (ir_value phi = r->position + 1; ir_node_at(r->from, phi)->op == IR_PHI; phi++)
        if (r->from->live[phi])
            ir_loop_carries(r->to, ir_node_at(r->from, phi)->detail);
    for (uint32_t i = 0; i < r->carried.count; i++)
        ir_loop_carries(r->to, r->carried.items[i]);
}

ir_value ir_copy(ir_rewriter *r)
{
    const ir_node *node = &r->node;
    switch (node->op) {
    case IR_IF: ir_if(r->to, node->arguments[0]); break;
    case IR_ELSE: ir_else(r->to); break;
    case IR_END_IF: ir_end_if(r->to); break;
    case IR_LOOP: copy_loop(r); break;
    case IR_END_LOOP: ir_end_loop(r->to); break;
    case IR_BREAK:
    case IR_CONTINUE: ir_jump(r->to, node->op); break;
    case IR_SET: ir_set(r->to, node->detail, node->arguments[0]); break;
    default: ir_replace(r, copy_value(r->to, node)); break;
    }
    return r->map[r->position];
}

ir_rewriter *ir_advance(ir_rewriter *r, ir_value position)
{
    if (!r->to)
        *r = ir_begin_rewrite(r->from);
    while (ir_next(r) && r->position < position)
        ir_copy(r);
    return r;
}

const ir *ir_end_rewrite(ir_rewriter *r)
{
    return r->to ? ir_advance(r, r->from->nodes.count)->to : r->from;
}
