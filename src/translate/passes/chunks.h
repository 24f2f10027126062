/* Running a loop in chunks of several iterations, for the passes that move its loads.
 *
 * A loop can be chunked if it has no loop or barrier inside, and one exit, which depends on no
 * load. Then its counters can be computed ahead, and so can the addresses that follow from them.
 * The chunked loop runs while a whole chunk is left, and the original one does the rest. */
#pragma once

#include "translate/passes/passes.h"

typedef LIST(ir_value) value_list;

typedef struct chunkable_loop {
    ir_value start, end; /* its LOOP and END_LOOP */
    ir_value exit;       /* the IF that holds its BREAK */
    ir_value comparison; /* that decides it */
    bool exits_if;       /* the comparison's result that leaves */
    uint32_t size;       /* in live nodes */
    value_list counters; /* the PHIs that depend on no load, and that the exit or a load needs */
    value_list slice;    /* what is computed from those on every path, and their SETs */
    value_list loads;    /* of fixed device memory, made on every path, at addresses in the slice */
} chunkable_loop;

typedef struct loop_survey {
    ir_structure structure;
    chunkable_loop **loops; /* for each node: NULL, or the loop that it starts */
} loop_survey;

/* Finds the loops that can be chunked, and that have such loads. */
loop_survey survey_loops(const ir *b);
uint32_t loaded_words(const ir *b, ir_value load);

/* The functions below work on a copy of the rewriter, which stands at the loop's start. */

/* Whether the loops before this one have left room for it in what a pass may add to a kernel. */
bool may_grow(const ir_rewriter *r);
/* The values that the counters have now. */
ir_value *read_counters(ir_rewriter r, const chunkable_loop *loop);
/* Computes one iteration's slice, and advances `counters`. Returns whether that iteration exits. */
ir_value advance(ir_rewriter r, const chunkable_loop *loop, ir_value *counters);
/* Opens an IF that is taken if the loop seems long enough for chunks to pay. */
void begin_if_long(ir_rewriter r, const chunkable_loop *loop, uint32_t iterations);
/* Leaves the chunked loop unless that many more iterations run to their ends. */
void break_unless_whole(ir_rewriter r, const chunkable_loop *loop, uint32_t iterations);
/* Copies one iteration, less its exit and the nodes in `replaced`, which the map already has. */
void copy_iteration(ir_rewriter r, loop_survey survey, const chunkable_loop *loop,
                    const bool *replaced);
/* Closes the chunked loop and the IF, and opens the original loop. */
void begin_remainder(ir_rewriter *r);
