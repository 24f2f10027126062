/* Loads 16 bytes as two 64-bit values, and not as four words. NVIDIA's driver would copy words
 * about to pair them into doubles. lavapipe loads each part of a vector by itself, so there two
 * parts always cost less than four, unless a kernel loads only once. */
#include "translate/passes/passes.h"

static bool is_vector_load(const ir_node *node)
{
    return ir_accesses_memory(node) && node->type == IR_U32X4;
}

/* The load whose first or second half a JOIN puts together again, or 0. */
static ir_value load_behind_join(const ir *b, const ir_node *node)
{
    if (node->op != IR_JOIN || !ir_is_long(node->type))
        return 0;
    const ir_node *low = ir_node_at(b, node->arguments[0]),
                  *high = ir_node_at(b, node->arguments[1]);
    if (low->op != IR_PART || high->op != IR_PART || low->arguments[0] != high->arguments[0] ||
        low->detail % 2 || high->detail != low->detail + 1)
        return 0;
    return is_vector_load(ir_node_at(b, low->arguments[0])) ? low->arguments[0] : 0;
}

static void load_halves(ir_rewriter *r)
{
    ir *b = r->to;
    r->node.type = IR_U64X2;
    ir_value halves = ir_copy(r);
    ir_vector words;
    for (unsigned i = 0; i < IR_COMPONENTS; i++) {
        ir_node half = {.op = IR_PART, .type = IR_U64, .arguments = {halves}, .detail = i / 2};
        words.components[i] = ir_part(b, ir_add_node(b, half), i % 2);
    }
    ir_replace(r, ir_pack_words(b, IR_U32X4, words));
}

const ir *long_loads_pass(const ir *from, pass_context *context)
{
    bool *chosen = ir_new_set(from), all = context->device->tuning.loads_wide;
    uint32_t count = 0;
    for (ir_walk at = {0}; ir_step(from, &at);) {
        ir_value load =
            all ? (is_vector_load(at.node) ? at.value : 0) : load_behind_join(from, at.node);
        chosen[load] = true;
        count += load != 0;
    }
    if (all && count < 2 && !context->program->loops)
        return from;
    ir_rewriter r = {.from = from};
    for (ir_walk at = {0}; ir_step(from, &at);)
        if (chosen[at.value])
            load_halves(ir_advance(&r, at.value));
    return ir_end_rewrite(&r);
}
