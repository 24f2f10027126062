/* Kernels write several elements of g[] in a row from each thread. Then each store fills half of a
 * GPU's 32-byte sector, at half its speed. If neighbouring threads trade elements first, two such
 * stores fill whole sectors. Since another thread then writes for this one, no two of a thread's
 * stores may ever meet at one address. */
#include "translate/passes/passes.h"

typedef struct offset_index {
    ir_value base;
    uint32_t offset;
} offset_index;

static offset_index split_index(const ir *b, ir_value index)
{
    const ir_node *node = &b->nodes.items[index];
    if (node->op != IR_ADD || !ir_is_constant(b, node->arguments[1]))
        return (offset_index){index, 0};
    return (offset_index){node->arguments[0], (uint32_t)ir_constant_bits(b, node->arguments[1])};
}

static bool form_one_run(const ir *b, global_store_list stores)
{
    offset_index first = split_index(b, stores.items[0].index);
    for (uint32_t i = 0; i < stores.count; i++) {
        const global_store *store = &stores.items[i];
        offset_index index = split_index(b, store->index);
        if (!store->may_pair || store->scope != stores.items[0].scope || index.base != first.base ||
            index.offset != first.offset + i)
            return false;
    }
    return true;
}

bool pair_global_stores(const ir *b, global_store_list stores, step_list steps)
{
    if (stores.count < 2 || !form_one_run(b, stores))
        return false;
    for (uint32_t i = 0; i + 1 < stores.count; i += 2) {
        steps.items[stores.items[i].step].pairing = STORE_WAITS;
        steps.items[stores.items[i + 1].step].pairing = STORE_COMPLETES;
    }
    return true;
}
