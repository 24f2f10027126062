/* Which threads of a group make a load alike: those that agree in the bits of their index on which
 * its address depends. The size of the group must be a power of two. */
#pragma once

#include "translate/passes/chunks.h"

typedef struct sharing_analysis {
    const ir *ir;
    loop_survey survey;
    ir_value ignored_if;  /* taken as if all threads entered it; or 0 */
    uint16_t *index_bits; /* for each node */
    uint32_t all_bits;
} sharing_analysis;

/* Returns false if it cannot tell. */
bool analyse_sharing(sharing_analysis *s, const ir *b, ir_value ignored_if);
/* Whether all threads of a group enter a construct together, and leave it together. */
bool is_reached_by_all(const sharing_analysis *s, ir_value construct);
/* A load's bits, widened to all those below the highest or all those above the lowest. */
uint32_t sharing_mask(const sharing_analysis *s, ir_value load);
uint32_t count_sharers(const sharing_analysis *s, uint32_t mask);
bool is_widely_shared(const sharing_analysis *s, ir_value load);
/* Whether the node starts a loop that all threads run together, with mostly shared loads. */
bool is_worth_staging(const sharing_analysis *s, ir_value start);
