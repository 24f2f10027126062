/* Kernels write several neighbouring elements from each thread. Then each store fills half of a
 * GPU's 32-byte sector, at half its speed. If two or four neighbouring threads trade elements
 * first, each store fills whole sectors. Since another thread then writes for this one, no two of a
 * thread's stores may ever meet at one address, and nothing may read or order them. */
#include "translate/passes/passes.h"

#include <stdlib.h>

enum {
    WIDEST_TRADE = 4 /* threads; a subgroup with shuffles has at least as many */
};

/* (base >> shift) + offset, in the low 32 - shift bits. */
typedef struct offset_index {
    ir_value base;
    uint32_t shift, offset;
} offset_index;

typedef struct store {
    ir_value position;
    ir_value guard; /* the IF that holds nothing else, as a redo's does, or 0 */
    uint32_t binding, scope;
    offset_index index;
    uint32_t width; /* in the first store of a trade, how many take part */
} store;

typedef LIST(store) store_list;

static offset_index split_index(const ir *b, ir_value index, unsigned depth)
{
    const ir_node *node = ir_node_at(b, index);
    offset_index whole = {index, 0, 0};
    if (!depth || (node->op != IR_ADD && node->op != IR_OR && node->op != IR_USHR) ||
        !ir_is_constant(b, node->arguments[1]))
        return whole;
    uint32_t k = (uint32_t)ir_constant_bits(b, node->arguments[1]);
    offset_index inner = split_index(b, node->arguments[0], depth - 1);
    if (node->op == IR_USHR)
        return k + inner.shift >= 32 || inner.offset % (1U << k)
                   ? whole
                   : (offset_index){inner.base, inner.shift + k, inner.offset >> k};
    if (node->op == IR_OR && (uint64_t)k >> ir_node_at(b, node->arguments[0])->low_zeros)
        return whole;
    inner.offset = (inner.offset + k) & UINT32_MAX >> inner.shift;
    return inner;
}

static store describe_store(const ir *b, ir_value position)
{
    enum {
        DEEPEST_INDEX = 8
    };
    const ir_node *node = ir_node_at(b, position);
    bool guarded = node[-1].op == IR_IF && node[1].op == IR_ELSE && node[2].op == IR_END_IF;
    return (store){.position = position,
                   .guard = guarded ? position - 1 : 0,
                   .binding = ir_access_of(node).number,
                   .scope = node[guarded ? -1 : 0].scope,
                   .index = split_index(b, node->arguments[0], DEEPEST_INDEX)};
}

/* With the sign of its highest bit that counts. */
static int32_t signed_offset(const store *s)
{
    return (int32_t)(s->index.offset << s->index.shift);
}

static int compare_stores(const void *first, const void *second)
{
    const store *x = first, *y = second;
    if (x->binding != y->binding)
        return x->binding < y->binding ? -1 : 1;
    return (signed_offset(x) > signed_offset(y)) - (signed_offset(x) < signed_offset(y));
}

/* The stores to bindings, by binding and offset. Sets `barred` for a binding that is reached in any
 * other way, or before a fence. */
static store_list find_stores(const ir *b, const pass_context *context, bool *barred)
{
    store_list found = {0};
    bool is_fenced = false;
    for (ir_value value = b->nodes.count; --value;) {
        const ir_node *node = ir_node_at(b, value);
        is_fenced |= node->op == IR_FENCE || node->op == IR_BARRIER;
        if (!b->live[value] || !(ir_accesses_space(node, IR_SPACE_BINDING) ||
                                 ir_accesses_space(node, IR_SPACE_ELEMENT)))
            continue;
        ir_access access = ir_access_of(node);
        if (node->op != IR_STORE || access.space != IR_SPACE_BINDING || access.unit != 16 ||
            !access.checked || node->loop_depth || is_fenced ||
            context->variant->bindings[access.number].aliased)
            barred[access.number] = true;
        else
            LIST_APPEND(b->memory, found, describe_store(b, value));
    }
    if (found.count)
        qsort(found.items, found.count, sizeof *found.items, compare_stores);
    return found;
}

static void bar_stores_that_may_meet(store_list stores, bool *barred)
{
    for (uint32_t i = 1; i < stores.count; i++) {
        const store *s = &stores.items[i];
        if (s->binding == s[-1].binding &&
            (s->index.base != s[-1].index.base || s->index.shift != s[-1].index.shift ||
             s->index.offset == s[-1].index.offset))
            barred[s->binding] = true;
    }
}

/* How many whole elements one block stores side by side, from the first on. */
static uint32_t measure_run(const ir *b, const store *first, uint32_t most)
{
    uint32_t count = 0;
    for (const store *s = first; count < most; s++, count++)
        if (s->binding != first->binding || s->scope != first->scope ||
            (s->index.offset - first->index.offset - count) << s->index.shift ||
            ir_access_of(ir_node_at(b, s->position)).components != IR_ALL_COMPONENTS)
            break;
    return count;
}

/* A store's index, and then its words. */
typedef struct element {
    ir_value words[1 + IR_COMPONENTS];
} element;

/* A store that its guard skips gets an index that is never in range. */
static element read_element(ir_rewriter *r, const store *s)
{
    ir *b = r->to;
    ir_seek(r, s->position);
    element read = {{r->node.arguments[0]}};
    memcpy(read.words + 1, ir_stored_words(b, &r->node).components, sizeof(ir_vector));
    if (s->guard) {
        ir_seek(r, s->guard);
        read.words[0] = ir_select(b, r->node.arguments[0], read.words[0], ir_u32(b, UINT32_MAX));
    }
    return read;
}

/* Thread i gets element i of each thread in its set of `width`. */
static void transpose(ir *b, element *elements, uint32_t width)
{
    ir_value lane = ir_leaf(b, IR_SUBGROUP_LANE, IR_U32, 0);
    for (uint32_t bit = 1; bit < width; bit *= 2) {
        ir_value is_lower = ir_eq_k(b, ir_and_k(b, lane, bit), 0);
        for (uint32_t i = 0; i < width; i++) {
            for (unsigned word = 0; !(i & bit) && word < COUNT_OF(elements->words); word++) {
                ir_value *first = &elements[i].words[word],
                         *second = &elements[i | bit].words[word];
                ir_value sent = ir_select(b, is_lower, *second, *first);
                ir_value received = ir_add_node(
                    b,
                    (ir_node){.op = IR_SWAP, .type = IR_U32, .arguments = {sent}, .detail = bit});
                *first = ir_select(b, is_lower, *first, received);
                *second = ir_select(b, is_lower, received, *second);
            }
        }
    }
}

static void store_elements(ir *b, ir_place at, const element *elements, uint32_t count)
{
    for (const element *e = elements; e < elements + count; e++) {
        ir_vector words;
        memcpy(words.components, e->words + 1, sizeof words);
        at.index = e->words[0];
        ir_store(b, at, words);
    }
}

static void trade(ir_rewriter *r, const store *first)
{
    ir *b = r->to;
    ir_value position = r->position;
    ir_place at = ir_place_of(ir_original(r));
    element elements[WIDEST_TRADE];
    for (uint32_t i = 0; i < first->width; i++)
        elements[i] = read_element(r, first + i);
    ir_seek(r, position);
    ir_if(b, ir_not(b, ir_leaf(b, IR_SUBGROUP_IS_FULL, IR_BOOL, 0)));
    store_elements(b, at, elements, first->width);
    ir_else(b);
    transpose(b, elements, first->width);
    store_elements(b, at, elements, first->width);
    ir_end_if(b);
}

/* Marks the nodes that a trade replaces, and returns its last store, where it takes place. */
static ir_value mark_trade(const store *first, bool *replaced)
{
    ir_value last = 0;
    for (const store *s = first; s < first + first->width; s++) {
        replaced[s->position] = true;
        if (s->guard)
            replaced[s->guard] = replaced[s->position + 1] = replaced[s->position + 2] = true;
        last = MAX(last, s->position);
    }
    return last;
}

const ir *pair_stores_pass(const ir *from, pass_context *context)
{
    bool barred[IL_MAX_BINDINGS] = {0}, *replaced = ir_new_set(from), any = false;
    store_list stores = find_stores(from, context, barred);
    bar_stores_that_may_meet(stores, barred);
    uint32_t *trades =
        ARENA_NEW(from->memory, uint32_t, from->nodes.count); /* a store's index + 1 */
    for (uint32_t i = 0; i < stores.count; i += MAX(stores.items[i].width, 1)) {
        store *s = &stores.items[i];
        if (!barred[s->binding])
            s->width = measure_run(from, s, MIN(stores.count - i, WIDEST_TRADE)) & ~1U;
        if (s->width)
            trades[mark_trade(s, replaced)] = i + 1;
        any |= s->width > 0;
    }
    if (!any)
        return from;
    ir_rewriter r = ir_begin_rewrite(from);
    while (ir_next(&r)) {
        if (trades[r.position])
            trade(&r, &stores.items[trades[r.position] - 1]);
        else if (!replaced[r.position])
            ir_copy(&r);
    }
    return r.to;
}
