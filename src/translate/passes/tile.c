/* Gives a pixel kernel's groups a fixed shape, and in a large domain has each thread compute
 * several pixels. Three kinds of kernel gain:
 *
 * - One whose threads share loads in a loop. It can now be staged, and its instances share loads in
 *   registers.
 * - A short one with narrow elements, of which a thread has too few in flight to keep memory busy.
 * - A filter, or any other whose instances share much of their work: counters, coordinates, weights
 *   and taps. */
#include "translate/passes/instances.h"

#include <math.h>

enum {
    STAGED_WIDTH_SHIFT = 4,
    WIDEST_FILTER_SHIFT = 5,
    /* In nodes. A longer kernel has enough to do while it waits for memory. */
    LONGEST_STREAMING_KERNEL = 250,
    /* The floats, or doubles, that a thread's instances may hold through a loop together. */
    MAX_HELD_VALUES = 64,
    MAX_MERGED_NODES = 16000,
    /* For a filter. */
    MAX_FILTER_SHIFT = 3,
    MAX_FILTER_NODES = 8000,
    MAX_LIVE_WORDS = 150, /* where there is no loop, the driver reorders, and needs fewer */
    MAX_LOOPING_WORDS = 100,
    LEAST_SAVED_PERCENT = 12, /* of the work for a pixel, when the instances double */
};

static bool is_double(const ir_node *node)
{
    return node->type == IR_F64;
}

/* For each node, the words that an instance holds there for later use, and shares with no other. */
static const uint32_t *count_held_words(const tiling *t)
{
    uint32_t count = t->ir->nodes.count, *held = ARENA_NEW(t->ir->memory, uint32_t, count);
    bool *is_used_later = ir_new_set(t->ir);
    for (uint32_t value = count - 1, words = 0; value > 0; value--) {
        const ir_node *node = ir_node_at(t->ir, value);
        words -= is_used_later[value] ? loaded_words(t->ir, value) : 0;
        for (unsigned i = 0; t->ir->live[value] && i < ir_value_arguments(node); i++) {
            ir_value used = node->arguments[i];
            if (t->axes[used] == ALONG_BOTH && !is_used_later[used])
                words += loaded_words(t->ir, used), is_used_later[used] = true;
        }
        held[value] = words;
    }
    return held;
}

/* What a kernel's loops ask of one instance. The arrays are by the axes of a node. */
typedef struct demand {
    uint32_t held_words;
    uint32_t loaded_words[1 + ALONG_BOTH], nodes[1 + ALONG_BOTH];
} demand;

static demand find_demand(const tiling *t)
{
    const uint32_t *held = count_held_words(t);
    demand most = {.held_words = 1};
    for (ir_value start = 1; start < t->ir->nodes.count; start++) {
        if (ir_node_at(t->ir, start)->op != IR_LOOP)
            continue;
        uint32_t words = held[start], nodes[1 + ALONG_BOTH] = {0};
        for (ir_value phi = start + 1; ir_node_at(t->ir, phi)->op == IR_PHI; phi++)
            words += t->axes[phi] != ALONG_BOTH ? 0 : ir_is_long(ir_type_of(t->ir, phi)) ? 2 : 1;
        most.held_words = MAX(most.held_words, words);
        const chunkable_loop *loop = t->analysis.survey.loops[start];
        for (uint32_t i = 0; loop && i < loop->loads.count; i++)
            most.loaded_words[t->axes[loop->loads.items[i]]] +=
                loaded_words(t->ir, loop->loads.items[i]);
        for (ir_value value = start; loop && value < loop->end; value++) {
            unsigned axes = t->axes[value];
            nodes[axes] += t->ir->live[value];
            most.nodes[axes] = MAX(most.nodes[axes], nodes[axes]);
        }
    }
    return most;
}

/* As many instances as registers, staging and the domain allow. They go first along the axis on
 * which that adds fewer loads. */
static const ir *tile_for_staging(const tiling *t, unsigned largest_shift)
{
    unsigned shifts[2] = {0};
    demand each = find_demand(t);
    const uint32_t *loaded = each.loaded_words, *nodes = each.nodes;
    uint32_t most_words = MAX_HELD_VALUES * (ir_has_node(t->ir, is_double) ? 2 : 1);
    /* What the whole group shares is worth reading once for two pixels. */
    if (!loaded[ALONG_X] || !loaded[ALONG_Y])
        largest_shift = MIN(largest_shift, loaded[0] ? 1 : 0);
    for (unsigned shift = 1; shift <= largest_shift && each.held_words << shift <= most_words &&
                             t->ir->live_count << shift <= MAX_MERGED_NODES;
         shift++) {
        bool taller = loaded[ALONG_Y] << shifts[1] < loaded[ALONG_X] << shifts[0];
        unsigned axis = shifts[taller] < (largest_shift + 1) / 2 ? taller : !taller;
        shifts[axis]++;
        if (nodes[0] + (nodes[ALONG_X] << shifts[0]) + (nodes[ALONG_Y] << shifts[1]) +
                (nodes[ALONG_BOTH] << shift) >
            MAX_LOOP_NODES) {
            shifts[axis]--;
            break;
        }
    }
    return build_instances(t, shifts);
}

typedef struct estimate {
    double work;         /* about the instructions that a thread runs */
    uint32_t live_words; /* about its registers */
} estimate;

/* Caches and conversions take a quarter of a warp in the time of an instruction. */
static uint32_t instructions_for(const ir *b, ir_value value)
{
    const ir_node *node = ir_node_at(b, value);
    switch (node->op) {
    case IR_BITCAST:
    case IR_PART:
    case IR_JOIN:
    case IR_SET:
    case IR_PHI: return 0;
    case IR_FLOOR:
    case IR_FTOS:
    case IR_FTOU: return 4;
    default: return ir_accesses_device(node) ? 4 * loaded_words(b, value) : !ir_is_leaf(node);
    }
}

static uint32_t words_for(const ir *b, ir_value value)
{
    const ir_node *node = ir_node_at(b, ir_without_bitcast(b, value));
    if (!value || ir_is_leaf(node) || node->type == IR_BOOL)
        return 0;
    return ir_is_long(node->type) ? 2 : loaded_words(b, value);
}

/* Takes each loop for eight iterations, and expects the driver to hoist what does not change. */
static estimate estimate_thread(const ir *b)
{
    estimate found = {0};
    bool *is_used_later = ir_new_set(b), *is_invariant = ir_new_set(b);
    uint32_t words = 0, invariant_words = 0;
    for (ir_value value = b->nodes.count - 1; value > 0; value--) {
        const ir_node *node = ir_node_at(b, value);
        if (!b->live[value])
            continue;
        found.work += ldexp(instructions_for(b, value), 3 * node->loop_depth);
        words -= is_used_later[value] ? words_for(b, value) : 0;
        for (unsigned i = 0; i < ir_value_arguments(node); i++) {
            ir_value used = node->arguments[i];
            if (is_used_later[used] || is_invariant[used])
                continue;
            is_invariant[used] = ir_node_at(b, used)->loop_depth < node->loop_depth;
            is_used_later[used] = !is_invariant[used];
            *(is_invariant[used] ? &invariant_words : &words) += words_for(b, used);
        }
        found.live_words = MAX(found.live_words, words);
    }
    found.live_words += invariant_words;
    return found;
}

/* Doubles the instances along the better axis for as long as that pays. Returns NULL if it never
 * does. */
static const ir *tile_filter(const tiling *t, unsigned largest_shift)
{
    const ir *best = NULL;
    unsigned shifts[2] = {0}, shift = 0;
    double work = estimate_thread(t->ir).work;
    while (shift++ < MIN(largest_shift, MAX_FILTER_SHIFT) &&
           (best ? best : t->ir)->live_count <= MAX_FILTER_NODES / 2) {
        unsigned chosen = 2;
        work *= 2 * (1 - LEAST_SAVED_PERCENT / 100.0);
        /* A group is no wider than the least domain that has this level. */
        bool may_widen = t->width_shift + shifts[0] < STAGED_WIDTH_SHIFT + (largest_shift + 1) / 2;
        for (unsigned axis = !may_widen; axis < 2; axis++) {
            ir *tried = build_instances(t, (unsigned[]){shifts[0] + !axis, shifts[1] + axis});
            ir_finish(tried);
            estimate cost = estimate_thread(tried);
            if (cost.work <= work &&
                cost.live_words <= (tried->op_counts[IR_LOOP] ? MAX_LOOPING_WORDS : MAX_LIVE_WORDS))
                best = tried, chosen = axis, work = cost.work;
        }
        if (chosen == 2)
            break;
        shifts[chosen]++;
    }
    return best;
}

static bool may_be_staged(const tiling *t)
{
    bool stages = false;
    for (ir_value value = 1; value < t->ir->nodes.count; value++)
        stages |= has_shared_loads(&t->analysis, value);
    return stages;
}

const ir *tile_pass(const ir *from, pass_context *context)
{
    const il_program *program = context->program;
    /* Instances would share a thread's arrays. */
    unsigned largest_shift = program->arrays.count ? 0 : context->variant->tile_level - 1U;
    tiling t;
    if (from->op_counts[IR_LOOP]) {
        if (!begin_tiling(&t, from, STAGED_WIDTH_SHIFT, false))
            return from;
        if (may_be_staged(&t))
            return tile_for_staging(&t, largest_shift);
    }
    bool streams = !program->loops && from->live_count <= LONGEST_STREAMING_KERNEL;
    unsigned width_shift =
        choose_pixel_group(program, context->device, context->variant).usual_shift;
    if (!largest_shift || program->shared_register_count ||
        from->live_count > MAX_FILTER_NODES / 2 ||
        !begin_tiling(&t, from, streams ? width_shift : MIN(width_shift, WIDEST_FILTER_SHIFT),
                      true))
        return from;
    const ir *tiled = streams ? build_instances(&t, (unsigned[]){0, largest_shift})
                              : tile_filter(&t, largest_shift);
    return tiled ? tiled : from;
}
