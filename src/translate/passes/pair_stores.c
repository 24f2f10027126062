/* Kernels write several elements of g[] in a row from each thread. Then each store fills half of a
 * GPU's 32-byte sector, at half its speed. If neighbouring threads trade elements first, two such
 * stores fill whole sectors. Since another thread then writes for this one, no two of a thread's
 * stores may ever meet at one address, and nothing may read or order them. */
#include "translate/passes/passes.h"

typedef struct offset_index {
    ir_value base;
    uint32_t offset;
} offset_index;

static offset_index split_index(const ir *b, ir_value index)
{
    const ir_node *node = ir_node_at(b, index);
    if (node->op != IR_ADD || !ir_is_constant(b, node->arguments[1]))
        return (offset_index){index, 0};
    return (offset_index){node->arguments[0], (uint32_t)ir_constant_bits(b, node->arguments[1])};
}

static bool stores_to_global(const il_program *program, const ir_node *node)
{
    return node->op == IR_STORE && ir_accesses_space(node, IR_SPACE_BINDING) &&
           program->bindings.items[ir_access_of(node).number].kind == IL_BINDING_GLOBAL;
}

/* The number of stores to g[], if they write whole elements one after another; else 0. */
static uint32_t measure_run(const ir *b, const pass_context *context)
{
    const ir_node *first = NULL;
    uint32_t count = 0;
    for (const ir_node *node = b->nodes.items; node < b->nodes.items + b->nodes.count; node++) {
        if (!stores_to_global(context->program, node))
            continue;
        first = first ? first : node;
        ir_access access = ir_access_of(node);
        offset_index start = split_index(b, first->arguments[0]);
        offset_index index = split_index(b, node->arguments[0]);
        if (access.components != IR_ALL_COMPONENTS || node->loop_depth ||
            node->scope != first->scope || index.base != start.base ||
            index.offset != start.offset + count++ ||
            context->program->bindings.items[access.number].read ||
            context->variant->bindings[access.number].aliased)
            return 0;
    }
    return count;
}

static ir_value swap(ir *b, ir_value word)
{
    return ir_apply(b, IR_SWAP, IR_U32, word, 0, 0);
}

/* Stores two elements from the place on: first those of each even thread, then those of each odd
 * one, with the neighbour taking one of the two. */
static void store_pair(ir *b, ir_place at, const ir_vector words[2])
{
    ir_value index = at.index;
    ir_if(b, ir_leaf(b, IR_SUBGROUP_IS_FULL, IR_BOOL, 0));
    ir_value parity = ir_and_k(b, ir_leaf(b, IR_SUBGROUP_LANE, IR_U32, 0), 1);
    ir_value even = ir_eq_k(b, parity, 0), other_index = swap(b, index);
    ir_vector traded[2];
    for (unsigned i = 0; i < IR_COMPONENTS; i++) {
        ir_value first = words[0].components[i], second = words[1].components[i];
        ir_value received = swap(b, ir_select(b, even, second, first));
        traded[0].components[i] = ir_select(b, even, first, received);
        traded[1].components[i] = ir_select(b, even, received, second);
    }
    for (unsigned i = 0; i < 2; i++) {
        ir_value start = ir_select(b, even, i ? other_index : index, i ? index : other_index);
        at.index = ir_add(b, start, parity);
        ir_store(b, at, traded[i]);
    }
    ir_else(b);
    for (unsigned i = 0; i < 2; i++) {
        at.index = ir_add_k(b, index, i);
        ir_store(b, at, words[i]);
    }
    ir_end_if(b);
}

const ir *pair_stores_pass(const ir *from, pass_context *context)
{
    /* A suspect thread must not write for its neighbour. */
    if (context->redo || threads_cooperate(from) || from->op_counts[IR_FENCE])
        return from;
    uint32_t remaining = measure_run(from, context) & ~1U;
    if (!remaining)
        return from;
    ir_rewriter r = ir_begin_rewrite(from);
    ir_place waiting = {0};
    ir_vector words[2];
    while (ir_next(&r)) {
        if (!remaining || !stores_to_global(context->program, &r.node)) {
            ir_copy(&r);
            continue;
        }
        words[remaining % 2] = ir_stored_words(r.to, &r.node);
        if (remaining-- % 2)
            store_pair(r.to, waiting, words);
        waiting = ir_place_of(&r.node);
    }
    return r.to;
}
