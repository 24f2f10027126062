/* Analyses of the IR. A set of nodes is an array with a flag for each. */
#pragma once

#include "translate/ir/ir.h"
#include "translate/passes/steps.h"

/* dependencies.c */

/* Decides whether membership of a set passes between a node and one that it depends on. */
typedef bool dependency_filter(const ir *b, ir_value user, ir_value source);

/* These grow `set` until it is closed. A NULL filter passes everything. */
void spread_to_sources(const ir *b, bool *set, dependency_filter *passes);
void spread_to_users(const ir *b, bool *set, dependency_filter *passes);

/* The nodes that the kernel's effects need, which leaves out every unused lane. */
bool *find_live_nodes(const ir *b);
/* The values that may differ within a group, and the IFs and LOOPs at which it may part. */
bool *find_divergent_nodes(const ir *b);

/* alignment.c */

/* Sets `aligned` where it can, and returns whether it did anywhere. */
bool find_aligned_steps(ir *b, step_list steps);

/* How a node is emitted, beyond what it says itself. */
enum {
    ROLE_FAST_PRODUCT = 1 << 0,  /* multiplies as IEEE does */
    ROLE_CHECKED = 1 << 1,       /* a NaN here makes the thread suspect */
    ROLE_GUARDED = 1 << 2,       /* a suspect thread skips this write, or leaves this loop */
    ROLE_FETCHED_AHEAD = 1 << 3, /* a load that is made just before each turn of its loop */
    ROLE_FEEDS_FETCH = 1 << 4,   /* part of such a load's address */
    ROLE_HOISTED = 1 << 5,       /* computed ahead of a loop around it */
};

/* Nodes from `count` on have none. */
typedef struct node_roles {
    uint8_t *roles;
    uint32_t count;
    bool needs_redo;
    /* NULL, or chains that lead from each LOOP through the nodes computed ahead of it. */
    ir_value *next_hoisted;
} node_roles;

/* products.c */

/* Asks for a redo only where the products that it makes fast outweigh a second dispatch. */
node_roles plan_fast_products(const ir *b, const bool *live, bool cooperates, bool may_redo);

/* bursts.c */

typedef struct global_store {
    uint32_t step, scope;
    ir_value index;
    bool may_pair; /* it writes a whole element, at most once, and nothing reads or orders it */
} global_store;

typedef LIST(global_store) global_store_list;

/* Sets `pairing` where it can, and returns whether it did anywhere. */
bool pair_global_stores(const ir *b, global_store_list stores, step_list steps);

/* prefetch.c */

void plan_prefetches(const ir *b, const bool *live, uint8_t *roles);

/* invariants.c */

void plan_hoisting(const ir *b, const bool *live, node_roles *roles);

/* nesting.c */

enum {
    /* Leaves room for the branches that a driver nests when it unrolls loops. */
    SOFTWARE_SAFE_NESTING = 40,
    SOFTWARE_MAX_NESTING = 72,
};

/* The most branches, or loops, that a software driver may find around one place. */
uint32_t measure_nesting(const ir *b);
/* Marks the steps so that lowering them again nests only loops. */
void flatten_steps(step_list steps);

/* lockstep.c */

typedef struct lds_use {
    uint32_t step;
    uint32_t region; /* the offset of the LDS part that it stays within */
    uint8_t bytes;
    bool writes;
    /* Atomics that return nothing may pass each other when this is the same and not NONE. */
    il_access commutes_as;
} lds_use;

typedef LIST(lds_use) lds_use_list;

/* Marks the steps so that lowering them again keeps wavefronts in lock step wherever LDS would
 * show a difference, and so that the whole group reaches every barrier. */
void plan_lock_step(const ir *b, const lds_use *uses, uint32_t group_threads, step_list steps);

/* lds_conflicts.c */

/* One LDS access, as far as it can be told from the thread's index. */
typedef struct lds_footprint lds_footprint;
typedef struct lds_analysis lds_analysis;

lds_analysis *lds_analysis_create(const ir *b, const bool *divergent, uint32_t group_threads);

/* A branch that a thread took to get somewhere. */
typedef struct branch_taken {
    ir_value condition;
    bool holds;
} branch_taken;

const lds_footprint *lds_describe(lds_analysis *analysis, const lds_use *use, ir_value address,
                                  const branch_taken *branches, uint32_t branch_count);
bool lds_writes(const lds_footprint *footprint);
/* Whether two threads of one wavefront may touch the same bytes, in an order that matters. Values
 * from `first_changed` on may have been computed anew between the two accesses. */
bool lds_may_conflict(lds_analysis *analysis, const lds_footprint *x, const lds_footprint *y,
                      ir_value first_changed);
