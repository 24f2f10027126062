/* Proves that two LDS accesses cannot meet, so that a kernel which fences properly gets no further
 * barrier. An address is split into a part that is computed here for every thread, and terms that
 * are unknown but the same for all. Addresses are taken not to wrap around. */
#include "translate/passes/passes.h"

enum {
    MAX_TERMS = 4,
    MAX_DEPTH = 24,      /* of an expression in the thread's index */
    MAX_SUM_DEPTH = 6,   /* of the sums in an address */
    MAX_BRANCHES = 8,    /* the innermost ones are looked at */
    MAX_TABLES = 8192,   /* beyond that much memory, everything conflicts */
    MAX_WORK = 1 << 26,  /* likewise, once comparisons have looked at this many threads */
    OWNER_SLOTS = 32768, /* farther addresses share slots, which errs towards a conflict */
    SEVERAL_THREADS = UINT16_MAX,
};

typedef struct term {
    ir_value value;
    uint32_t factor;
} term;

struct lds_footprint {
    lds_use use;
    uint32_t *offsets; /* for each thread; NULL if nothing is known */
    bool *idle;
    term terms[MAX_TERMS];
    uint32_t term_count;
    /* If `limit` is set, only threads with rank < limit get here. */
    const uint32_t *ranks;
    ir_value limit;
};

typedef struct owner {
    uint32_t round;
    uint16_t thread;
} owner;

struct lds_analysis {
    const ir *ir;
    const bool *divergent;
    uint32_t threads;
    uint8_t *depths;   /* non-zero for a node that only the thread's index decides */
    uint32_t **tables; /* such a node's value in each thread, once needed */
    uint32_t table_count;
    owner *owners;
    uint32_t round;
    uint32_t work;
};

static uint8_t expression_depth(const lds_analysis *a, const ir_node *node)
{
    uint64_t ones[3] = {1, 1, 1}, result;
    if (node->type != IR_U32 && node->type != IR_BOOL)
        return 0;
    if (node->op == IR_CONSTANT || node->op == IR_LOCAL_INDEX)
        return 1;
    if (!ir_evaluate(a->ir, node, ones, &result))
        return 0;
    uint8_t deepest = 0;
    for (unsigned i = 0; i < ir_ops[node->op].arguments; i++) {
        if (!a->depths[node->arguments[i]])
            return 0;
        deepest = MAX(deepest, a->depths[node->arguments[i]]);
    }
    return deepest < MAX_DEPTH ? (uint8_t)(deepest + 1) : 0;
}

lds_analysis *lds_analysis_create(const ir *b, const bool *divergent, uint32_t group_threads)
{
    lds_analysis *a = ARENA_NEW(b->memory, lds_analysis, 1);
    *a = (lds_analysis){.ir = b, .divergent = divergent, .threads = group_threads};
    a->depths = ARENA_NEW(b->memory, uint8_t, b->nodes.count);
    a->tables = ARENA_NEW(b->memory, uint32_t *, b->nodes.count);
    a->owners = ARENA_NEW(b->memory, owner, OWNER_SLOTS);
    for (ir_value value = 1; value < b->nodes.count; value++)
        a->depths[value] = expression_depth(a, &b->nodes.items[value]);
    return a;
}

static uint32_t *new_table(lds_analysis *a)
{
    a->table_count++;
    return ARENA_NEW(a->ir->memory, uint32_t, a->threads);
}

static const uint32_t *tabulate(lds_analysis *a, ir_value value)
{
    if (a->tables[value])
        return a->tables[value];
    const ir_node *node = &a->ir->nodes.items[value];
    const uint32_t *inputs[3] = {0};
    for (unsigned i = 0; i < ir_ops[node->op].arguments; i++)
        inputs[i] = tabulate(a, node->arguments[i]);

    uint32_t *table = a->tables[value] = new_table(a);
    for (uint32_t thread = 0; thread < a->threads; thread++) {
        uint64_t arguments[3] = {0}, result = node->op == IR_CONSTANT ? node->arguments[0] : thread;
        for (unsigned i = 0; i < 3 && inputs[i]; i++)
            arguments[i] = inputs[i][thread];
        if (inputs[0])
            ir_evaluate(a->ir, node, arguments, &result);
        table[thread] = (uint32_t)result;
    }
    return table;
}

static uint32_t factor_of(const lds_footprint *footprint, ir_value value)
{
    uint32_t factor = 0;
    for (uint32_t i = 0; i < footprint->term_count; i++)
        factor += footprint->terms[i].value == value ? footprint->terms[i].factor : 0;
    return factor;
}

static bool add_to_address(lds_analysis *a, lds_footprint *f, ir_value value, uint32_t factor,
                           unsigned depth)
{
    const ir_node *node = &a->ir->nodes.items[value];
    ir_value x = node->arguments[0], y = node->arguments[1];
    if (a->depths[value]) {
        const uint32_t *table = tabulate(a, value);
        for (uint32_t thread = 0; thread < a->threads; thread++)
            f->offsets[thread] += table[thread] * factor;
        return true;
    }
    if (depth < MAX_SUM_DEPTH && (node->op == IR_ADD || node->op == IR_SUB))
        return add_to_address(a, f, x, factor, depth + 1) &&
               add_to_address(a, f, y, node->op == IR_ADD ? factor : 0 - factor, depth + 1);
    if (depth < MAX_SUM_DEPTH && (node->op == IR_MUL || node->op == IR_SHL) &&
        ir_is_constant(a->ir, y)) {
        uint32_t k = (uint32_t)ir_constant_bits(a->ir, y);
        return add_to_address(a, f, x, node->op == IR_MUL ? factor * k : factor << k, depth + 1);
    }
    if (a->divergent[value] || f->term_count == MAX_TERMS)
        return false;
    f->terms[f->term_count++] = (term){value, factor};
    return true;
}

static void apply_branch(lds_analysis *a, lds_footprint *f, branch_taken branch)
{
    const ir_node *node = &a->ir->nodes.items[branch.condition];
    if (node->op == IR_NOT) {
        apply_branch(a, f, (branch_taken){node->arguments[0], !branch.holds});
    } else if (a->depths[branch.condition]) {
        const uint32_t *table = tabulate(a, branch.condition);
        for (uint32_t thread = 0; thread < a->threads; thread++)
            f->idle[thread] |= table[thread] != branch.holds;
    } else if (branch.holds && (node->op == IR_ULT || node->op == IR_SLT) &&
               a->depths[node->arguments[0]] && !a->divergent[node->arguments[1]]) {
        f->ranks = tabulate(a, node->arguments[0]);
        f->limit = node->arguments[1];
    }
}

static uint32_t word_size(const lds_footprint *footprint)
{
    return MIN(footprint->use.bytes, 4U);
}

const lds_footprint *lds_describe(lds_analysis *a, const lds_use *use, ir_value address,
                                  const branch_taken *branches, uint32_t branch_count)
{
    lds_footprint *f = ARENA_NEW(a->ir->memory, lds_footprint, 1);
    f->use = *use;
    if (a->table_count > MAX_TABLES)
        return f;
    f->offsets = new_table(a);
    f->idle = ARENA_NEW(a->ir->memory, bool, a->threads);
    bool known = add_to_address(a, f, address, 1, 0);
    /* An access ignores its address's low bits, which unknown terms could carry into. */
    for (uint32_t thread = 0; thread < a->threads; thread++) {
        known &= !f->term_count || f->offsets[thread] % word_size(f) == 0;
        f->offsets[thread] -= f->offsets[thread] % word_size(f);
    }
    f->offsets = known ? f->offsets : NULL;
    for (uint32_t i = branch_count - MIN(branch_count, MAX_BRANCHES); i < branch_count; i++)
        apply_branch(a, f, branches[i]);
    return f;
}

bool lds_writes(const lds_footprint *footprint)
{
    return footprint->use.writes;
}

/* Whether every term of x but `except` stands in y too, with the value it had then. */
static bool has_terms_of(const lds_footprint *y, const lds_footprint *x, ir_value except,
                         ir_value first_changed)
{
    for (uint32_t i = 0; i < x->term_count; i++) {
        ir_value value = x->terms[i].value;
        if (value >= first_changed ||
            (value != except && factor_of(x, value) != factor_of(y, value)))
            return false;
    }
    return true;
}

static bool share_terms(const lds_footprint *x, const lds_footprint *y, ir_value except,
                        ir_value first_changed)
{
    return has_terms_of(x, y, except, first_changed) && has_terms_of(y, x, except, first_changed);
}

static bool wavefront_overlaps(lds_analysis *a, const lds_footprint *x, const lds_footprint *y,
                               uint32_t first, uint32_t end)
{
    uint32_t unit = MIN(word_size(x), word_size(y));
    a->round++;
    for (uint32_t thread = first; thread < end; thread++)
        for (uint32_t byte = 0; byte < x->use.bytes && !x->idle[thread]; byte += unit) {
            owner *slot = &a->owners[(x->offsets[thread] + byte) % OWNER_SLOTS];
            *slot = (owner){a->round, slot->round == a->round ? SEVERAL_THREADS : (uint16_t)thread};
        }
    for (uint32_t thread = first; thread < end; thread++)
        for (uint32_t byte = 0; byte < y->use.bytes && !y->idle[thread]; byte += unit) {
            const owner *slot = &a->owners[(y->offsets[thread] + byte) % OWNER_SLOTS];
            if (slot->round == a->round && slot->thread != thread)
                return true;
        }
    return false;
}

/* The step of a tree reduction: threads below a limit write their own element, and read the one
 * that many further on. */
static bool lies_below(const lds_analysis *a, const lds_footprint *low, const lds_footprint *high,
                       ir_value first_changed)
{
    if (!low->limit || !share_terms(low, high, low->limit, first_changed) ||
        low->limit >= first_changed)
        return false;
    int64_t stride = (int32_t)(factor_of(high, low->limit) - factor_of(low, low->limit));
    int64_t high_start = INT32_MAX;
    for (uint32_t thread = 0; thread < a->threads; thread++)
        high_start = MIN(high_start, (int32_t)high->offsets[thread]);
    for (uint32_t thread = 0; thread < a->threads; thread++) {
        int64_t rank = (int32_t)low->ranks[thread], start = (int32_t)low->offsets[thread];
        if (rank < 0 || start + low->use.bytes > high_start + stride * (rank + 1))
            return false;
    }
    return stride > 0 && stride % word_size(low) == 0;
}

bool lds_may_conflict(lds_analysis *a, const lds_footprint *x, const lds_footprint *y,
                      ir_value first_changed)
{
    if (x->use.region != y->use.region || (!x->use.writes && !y->use.writes) ||
        (x->use.commutes_as && x->use.commutes_as == y->use.commutes_as))
        return false;
    if (!x->offsets || !y->offsets || a->work > MAX_WORK ||
        (x->term_count + y->term_count && word_size(x) != word_size(y)))
        return true;
    a->work += a->threads;
    if (!share_terms(x, y, 0, first_changed))
        return !lies_below(a, x, y, first_changed) && !lies_below(a, y, x, first_changed);
    for (uint32_t first = 0; first < a->threads; first += IL_WAVEFRONT_SIZE)
        if (wavefront_overlaps(a, x, y, first, MIN(first + IL_WAVEFRONT_SIZE, a->threads)))
            return true;
    return false;
}
