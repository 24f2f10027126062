/* A pass reads one IR and builds another. The rewriter walks the live nodes of the first; for each,
 * the pass copies it, or builds something else and names that as its replacement:
 *
 *     ir_rewriter r = ir_begin_rewrite(from);
 *     while (ir_next(&r))
 *         is_wanted(&r.node) ? ir_replace(&r, build(r.to, &r.node)) : ir_copy(&r);
 *     return r.to;
 *
 * A pass that changes few nodes, or perhaps none, looks for them first and lets the rest be copied:
 *
 *     ir_rewriter r = {.from = from};
 *     for (ir_walk at = {0}; ir_step(from, &at);)
 *         if (is_wanted(at.node))
 *             rewrite(ir_advance(&r, at.value));
 *     return ir_end_rewrite(&r);
 */
#pragma once

#include "translate/ir/analysis.h"

typedef struct ir_rewriter {
    const ir *from;
    ir *to;
    ir_value position;      /* of the current node, in `from` */
    ir_node node;           /* the current node, with its arguments as values of `to` */
    ir_value *map;          /* for each value of `from` that has been passed, its equal in `to` */
    LIST(uint32_t) carried; /* see ir_new_carried_variable */
} ir_rewriter;

/* The new IR starts with the old one's variables and properties. */
ir_rewriter ir_begin_rewrite(const ir *from);
/* A variable of the pass's own, which every loop that is copied from now on carries. */
uint32_t ir_new_carried_variable(ir_rewriter *r, ir_type type, const char *name);
/* Moves to the next live node. Returns false after the last. */
bool ir_next(ir_rewriter *r);
/* Copies the nodes between the current one and a later one, which becomes current. Begins the
 * rewrite if need be. Returns `r`. */
ir_rewriter *ir_advance(ir_rewriter *r, ir_value position);
/* Copies the nodes after the current one. Returns the new IR, or `from` if none was begun. */
const ir *ir_end_rewrite(ir_rewriter *r);
/* Makes any node the current one, for a pass that moves or repeats code. */
void ir_seek(ir_rewriter *r, ir_value position);
/* Builds the current node, with any change that the pass has made to `r->node`. Returns the copy of
 * one that is neither structure nor a SET. */
ir_value ir_copy(ir_rewriter *r);

static inline void ir_replace(ir_rewriter *r, ir_value replacement)
{
    r->map[r->position] = replacement;
}

/* The current node as `from` has it. */
static inline const ir_node *ir_original(const ir_rewriter *r)
{
    return ir_node_at(r->from, r->position);
}

/* Gives `value` the bounds that are known of a node with the same value. */
void ir_inherit_facts(ir *b, ir_value value, const ir_node *equal);
