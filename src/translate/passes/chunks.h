/* Running a loop in chunks of several iterations, for the passes that move its loads.
 *
 * A loop can be chunked if it has no loop or barrier inside, and an exit that depends on no
 * load from a moving address. Then its counters can be computed ahead, and so can the addresses
 * that follow from them. The chunked loop runs while a whole chunk is left, and the original one
 * does the rest. */
#pragma once

#include "translate/passes/passes.h"

enum {
    MAX_CHUNK = 128, /* in iterations */
    MAX_LOOP_NODES = 4000,
    MAX_EXITS = 4,
};

typedef LIST(ir_value) value_list;

/* What a value grows by in each iteration. */
typedef struct stride {
    bool is_known;
    bool of_float; /* the step is added to it as a float, whatever its type */
    double step;
} stride;

/* A way out of a loop that can be foreseen. */
typedef struct loop_exit {
    ir_value branch; /* the IF that holds its BREAK */
    ir_value condition;
    bool leaves_if; /* the condition's value that leaves */
} loop_exit;

typedef struct chunkable_loop {
    ir_value start, end; /* its LOOP and END_LOOP */
    loop_exit exits[MAX_EXITS];
    uint32_t exit_count;
    ir_value comparison;      /* the first of their conditions that tests a counter */
    bool may_leave_early;     /* by an exit that cannot be foreseen */
    bool has_effects, writes; /* on any memory; on that of the device */
    uint32_t size;            /* in live nodes */
    value_list counters;   /* the PHIs that depend on no load, and that the exit or a load needs */
    ir_value *next_values; /* of each counter, at the end of the iteration */
    value_list slice;      /* what is computed from those on every path, and their SETs */
    value_list loads;      /* that may go early, made on every path, at addresses in the slice */
    stride *strides;       /* for each node from its start on; see find_strides */
} chunkable_loop;

typedef struct loop_survey {
    ir_structure structure;
    const bool *leaving;    /* for each node: it lies in an arm that ends in a BREAK */
    chunkable_loop **loops; /* for each node: NULL, or the loop that it starts */
} loop_survey;

/* The slice's values in the first and the last iteration of a chunk. */
typedef struct chunk_ends {
    const chunkable_loop *loop;
    uint32_t iterations;
    const ir_value *first; /* for each node from the loop's start on */
    ir_rewriter last;      /* its map has the others, until it is next used */
} chunk_ends;

static inline ir_value first_value(const chunk_ends *ends, ir_value value)
{
    return value > ends->loop->start ? ends->first[value - ends->loop->start]
                                     : ends->last.map[value];
}

/* Whether a loop that holds this node cannot run in chunks. */
static inline bool prevents_chunks(const ir_node *node)
{
    return node->op == IR_LOOP || node->op == IR_CONTINUE || node->op == IR_BARRIER ||
           node->op == IR_FENCE;
}

/* Whether it is a load that an earlier iteration could make. Without a fence, nothing says that it
 * should see what other threads write meanwhile. */
bool may_load_early(const ir_node *node, bool loop_writes);
/* Finds the loops that can be chunked, and that have such loads. */
loop_survey survey_loops(const ir *b);
uint32_t loaded_words(const ir *b, ir_value load);
/* What a loop's PHI is in the first iteration; 0 for a variable that is still zero. */
ir_value starting_value(const ir *b, ir_value phi);
/* About how many nodes each iteration of a chunk keeps, once strides have been found and these
 * loads are made elsewhere. */
uint32_t repeated_size(const ir *b, const chunkable_loop *loop, value_list moved);

/* The functions below work on a copy of the rewriter, which stands at the loop's start. */

/* Whether the loops before this one have left room for it in what a pass may add to a kernel. */
bool may_grow(const ir_rewriter *r);
/* The values that the counters have now. */
ir_value *read_counters(ir_rewriter r, const chunkable_loop *loop);
/* Computes one iteration's slice, and advances `counters`. Returns whether that iteration exits. */
ir_value advance(ir_rewriter r, const chunkable_loop *loop, ir_value *counters);
/* Advances `counters` by several iterations of a chunk that break_unless_whole has let pass. */
void skip_iterations(ir_rewriter r, const chunkable_loop *loop, ir_value *counters, uint32_t count);
void write_counters(ir_rewriter r, const chunkable_loop *loop, const ir_value *counters);
/* Opens an IF that is taken if the loop seems long enough for chunks to pay. */
void begin_if_long(ir_rewriter r, const chunkable_loop *loop, uint32_t iterations);
/* Opens the chunked loop. */
void begin_chunks(ir_rewriter r);
/* Leaves the chunked loop unless that many more iterations run to their ends. */
chunk_ends break_unless_whole(ir_rewriter r, const chunkable_loop *loop, uint32_t iterations);
/* Copies one iteration, less its foreseen exits and the nodes in `replaced`, which the map already
 * has. The arm of any other exit only sets the variable `leaves`. */
void copy_iteration(ir_rewriter r, loop_survey survey, const chunkable_loop *loop,
                    const bool *replaced, uint32_t leaves);
/* Opens the original loop, for the iterations that are left. */
void begin_remainder(ir_rewriter *r);

/* unroll_fully.c. Whether that pass would take the loop, if it could count few iterations. */
bool may_unroll_fully(const chunkable_loop *loop);
/* specialize.c. Takes an IR that has just been lowered. */
kernel_loop_bounds find_loop_bounds(const ir *lowered);

/* strides.c */
/* A float counter with a flag in `unshared`, which may be NULL, is left without a stride, so that
 * it plays no part in break_unless_whole. */
void find_strides(const ir *b, chunkable_loop *loop, const uint16_t *unshared);
/* For each value, what it seems to grow by from one thread to the next; 0 if nothing is known. */
const double *find_thread_strides(const ir *b);
stride stride_of(const chunkable_loop *loop, ir_value value);
ir_value after_steps(ir *b, ir_value value, stride s, uint32_t count);
/* Whether the counters that have strides keep them for the next two chunks. */
ir_value counters_add_exactly(ir *b, const chunkable_loop *loop, const ir_value *counters);
/* Whether these values, which have strides, keep them throughout a chunk whose counters do. */
ir_value keep_strides(const chunk_ends *ends, value_list values);
/* Whether an integer that keeps its stride stays on one side of the place where it overflows. */
ir_value never_wraps(ir *b, const chunk_ends *ends, ir_value value, bool is_signed);
