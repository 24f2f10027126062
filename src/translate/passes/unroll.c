/* A short loop that loads waits for memory in each iteration, and then only the number of threads
 * hides that. Here several iterations become one, which makes all their loads first. */
#include "translate/passes/chunks.h"

enum {
    WORDS_IN_FLIGHT = 32,
    MAX_UNROLLED_NODES = 1024,
    LEAST_ITERATIONS = 4,
};

static uint32_t choose_iterations(const ir *b, const chunkable_loop *loop)
{
    uint32_t words = 0, iterations = WORDS_IN_FLIGHT;
    for (uint32_t i = 0; loop && i < loop->loads.count; i++)
        words += loaded_words(b, loop->loads.items[i]);
    while (loop &&
           (iterations * words > WORDS_IN_FLIGHT || iterations * loop->size > MAX_UNROLLED_NODES))
        iterations /= 2;
    return loop && iterations >= LEAST_ITERATIONS ? iterations : 0;
}

static void unroll_loop(ir_rewriter *r, loop_survey survey, uint32_t iterations)
{
    const chunkable_loop *loop = survey.loops[r->position];
    begin_if_long(*r, loop, 2 * iterations);
    ir_copy(r);
    break_unless_whole(*r, loop, iterations);
    ir_value *counters = read_counters(*r, loop);
    for (uint32_t i = 0; i < iterations; i++) {
        advance(*r, loop, counters);
        ir_rewriter ahead = *r;
        for (uint32_t k = 0; k < loop->loads.count; k++) {
            ir_seek(&ahead, loop->loads.items[k]);
            ir_copy(&ahead);
        }
    }
    /* The builder shares each of these iterations' loads with one made above. */
    for (uint32_t i = 0; i < iterations; i++)
        copy_iteration(*r, survey, loop, NULL);
    begin_remainder(r);
}

const ir *unroll_pass(const ir *from, pass_context *context)
{
    (void)context;
    loop_survey survey = survey_loops(from);
    bool any = false;
    for (ir_value value = 1; value < from->nodes.count; value++)
        any |= choose_iterations(from, survey.loops[value]) != 0;
    if (!any)
        return from;
    ir_rewriter r = ir_begin_rewrite(from);
    while (ir_next(&r)) {
        uint32_t iterations = choose_iterations(from, survey.loops[r.position]);
        if (iterations && may_grow(&r))
            unroll_loop(&r, survey, iterations);
        else
            ir_copy(&r);
    }
    return r.to;
}
