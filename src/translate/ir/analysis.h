/* Analyses that several passes need. A set of nodes is an array with a flag for each. Results live
 * as long as the IR. */
#pragma once

#include "translate/ir/ir.h"

/* Ends the building of an IR: finds its live nodes, and counts them by operation. */
void ir_finish(ir *b);

/* Visits the live nodes in order: for (ir_walk at = {0}; ir_step(b, &at);) */
typedef struct ir_walk {
    ir_value value;
    const ir_node *node;
} ir_walk;

static inline bool ir_step(const ir *b, ir_walk *at)
{
    do
        at->node = ir_node_at(b, ++at->value);
    while (at->value < b->nodes.count && !b->live[at->value]);
    return at->value < b->nodes.count;
}

static inline bool *ir_new_set(const ir *b)
{
    return ARENA_NEW(b->memory, bool, b->nodes.count);
}

typedef bool ir_node_test(const ir_node *node);

/* Both look only at live nodes. */
bool ir_has_node(const ir *b, ir_node_test *test);
bool *ir_find_nodes(const ir *b, ir_node_test *test);

/* Decides whether membership of a set passes between a node and one that it depends on. */
typedef bool dependency_filter(const ir *b, ir_value user, ir_value source);

/* These grow `set` until it is closed. A NULL filter passes everything. */
void ir_spread_to_sources(const ir *b, bool *set, dependency_filter *passes);
void ir_spread_to_users(const ir *b, bool *set, dependency_filter *passes);

/* The values that may differ within a group, and the constructs at which its threads may part. */
bool *ir_find_divergent(const ir *b);

/* The nesting of constructs, which are IFs and LOOPs. Each array has an entry for each node. */
typedef struct ir_structure {
    /* The innermost construct around a node, or 0. That of an ELSE or END is its own. */
    const ir_value *parents;
    const ir_value *loops; /* the innermost LOOP among a node's ancestors, or 0 */
    const ir_value *ends;  /* of a construct: its END_IF or END_LOOP */
} ir_structure;

ir_structure ir_find_structure(const ir *b);
/* Adds to `set` each construct that holds one of its nodes. */
void ir_spread_to_parents(const ir *b, ir_structure structure, bool *set);
/* The live nodes that pass the test, and the constructs that hold one. */
bool *ir_find_holders(const ir *b, ir_structure structure, ir_node_test *test);

/* Whether no live node lies between an ELSE and its END_IF. */
bool ir_is_empty_arm(const ir *b, ir_value start);

typedef enum ir_constness {
    IR_NEVER_CONSTANT,
    IR_CONSTANT_ON_SOME_PATH, /* as in the first iteration of a loop that the driver unrolls */
    IR_ALWAYS_CONSTANT,
} ir_constness;

/* How far a driver's constant folding, which includes floats, may know each value. */
const uint8_t *ir_find_constness(const ir *b);
