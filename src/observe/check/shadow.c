#include "observe/check/shadow.h"

static const actor NOBODY = {0};

actor actor_of(const interpret_access *access)
{
    return (actor){.group = access->group,
                   .line = access->instruction ? access->instruction->line : 0,
                   .barriers = access->barriers,
                   .thread_in_group = (uint16_t)access->thread_in_group,
                   .action = (uint8_t)access->action,
                   .present = true};
}

static bool between_same_barriers(actor a, actor b)
{
    return a.present && a.group == b.group && a.barriers == b.barriers;
}

static bool in_same_wavefront(actor a, actor b)
{
    return a.group == b.group &&
           a.thread_in_group / IL_WAVEFRONT_SIZE == b.thread_in_group / IL_WAVEFRONT_SIZE;
}

/* Lock step orders a wavefront's threads only in LDS. */
static bool comes_before(actor earlier, actor self, bool lock_step)
{
    return earlier.present && earlier.group == self.group &&
           (earlier.barriers != self.barriers || earlier.thread_in_group == self.thread_in_group ||
            (lock_step && in_same_wavefront(earlier, self)));
}

static actor find_rival(const history *past, actor self, bool lock_step)
{
    if (past->first.present && past->first.group != self.group)
        return past->first;
    actor recent = past->first_since_barrier;
    bool rivals = !comes_before(recent, self, lock_step) || (past->several && !lock_step);
    return between_same_barriers(recent, self) && rivals ? recent : NOBODY;
}

static void remember(history *past, actor self)
{
    if (!past->first.present)
        past->first = self;
    if (between_same_barriers(past->first_since_barrier, self)) {
        past->several |= past->first_since_barrier.thread_in_group != self.thread_in_group;
    } else {
        past->first_since_barrier = self;
        past->several = false;
    }
}

static void learn(cell *word, cell_lesson lesson, cell_outcome *outcome)
{
    outcome->misled |= !(word->lessons & lesson) &&
                       (word->state.reads.first.present || word->state.atomics.first.present);
    word->lessons |= (uint8_t)lesson;
}

/* A rival makes the word's value open. It is a fault only if `blamed`. */
static void meet(cell *word, const history *past, actor self, bool blamed, cell_outcome *outcome)
{
    actor rival = find_rival(past, self, word->space == INTERPRET_SPACE_LDS);
    if (!rival.present)
        return;
    learn(word, CELL_RACED, outcome);
    if (blamed && !in_same_wavefront(rival, self) && !outcome->rival.present)
        outcome->rival = rival;
}

/* A write of the value that the word holds can be undone only by a change. */
static void meet_idle_writes(cell *word, actor self, cell_outcome *outcome)
{
    actor rival = find_rival(&word->state.reads, self, word->space == INTERPRET_SPACE_LDS);
    meet(word, &word->state.reads, self, rival.action == INTERPRET_WRITE, outcome);
}

static void note_read(cell *word, actor self, cell_outcome *outcome)
{
    cell_state *state = &word->state;
    /* Wavefronts may each store the same value, and then read it. */
    if (!comes_before(state->writer, self, word->space == INTERPRET_SPACE_LDS))
        meet(word, &state->changes, self, !in_same_wavefront(state->writer, self), outcome);
    meet(word, &state->atomics, self, false, outcome);
    remember(&state->reads, self);
}

static bool is_same_bound(error_bound a, error_bound b)
{
    return a.kind == b.kind && (a.kind != BOUND_RANGE || (a.low == b.low && a.high == b.high));
}

static void note_write(cell *word, const interpret_access *access, uint32_t bits,
                       cell_outcome *outcome)
{
    cell_state *state = &word->state;
    actor self = actor_of(access);
    error_bound stored = access->value.bound;
    if (stored.kind == BOUND_ZERO_SIGN)
        stored.kind = BOUND_RANGE;
    if (stored.kind != BOUND_CERTAIN && word->size < 4)
        stored = UNBOUNDED;

    bool changes = state->undefined || memcmp(word->bytes, &bits, word->size) != 0;
    bool idle = !changes && is_same_bound(stored, state->bound);
    meet(word, &state->atomics, self, true, outcome);
    if (!idle) {
        meet(word, &state->changes, self, changes, outcome);
        meet(word, &state->reads, self, changes, outcome);
    }
    remember(idle ? &state->reads : &state->changes, self);
    bool collides = state->writer.present && state->written_step == access->step &&
                    state->writer.thread_in_group != self.thread_in_group;
    state->bound = collides && !idle ? UNBOUNDED : stored;
    state->operations = 0;
}

static bool operations_commute(uint32_t operations)
{
    static const il_access alone[] = {IL_ACCESS_MIN, IL_ACCESS_MAX, IL_ACCESS_UMIN, IL_ACCESS_UMAX,
                                      IL_ACCESS_AND, IL_ACCESS_OR,  IL_ACCESS_XOR};
    for (size_t i = 0; i < COUNT_OF(alone); i++) {
        if (operations == 1U << alone[i])
            return true;
    }
    return !(operations & ~(1U << IL_ACCESS_ADD | 1U << IL_ACCESS_SUB));
}

static void note_atomic(cell *word, const interpret_access *access, cell_outcome *outcome)
{
    cell_state *state = &word->state;
    actor self = actor_of(access);
    meet(word, &state->changes, self, true, outcome);
    meet_idle_writes(word, self, outcome);
    if (find_rival(&state->atomics, self, false).present)
        learn(word, CELL_CONTENDED, outcome);
    remember(&state->atomics, self);

    bool contended = word->lessons & CELL_CONTENDED;
    state->operations |= 1U << il_opcodes[access->instruction->opcode].access;
    if (contended)
        outcome->found = UNBOUNDED;
    outcome->trusted = !contended && il_result_type(access->instruction->opcode) != IL_TYPE_NONE;
    if (state->bound.kind != BOUND_CERTAIN || access->value.bound.kind != BOUND_CERTAIN ||
        (contended && !operations_commute(state->operations)))
        state->bound = UNBOUNDED;
}

cell_outcome cell_access(cell *word, const interpret_access *access, uint32_t bits)
{
    cell_state *state = &word->state;
    cell_outcome outcome = {.found = state->bound};
    if (access->uncertain_address)
        state->bound = access->action == INTERPRET_READ ? state->bound : UNBOUNDED;
    else if (access->action == INTERPRET_READ)
        note_read(word, actor_of(access), &outcome);
    else if (access->action == INTERPRET_WRITE)
        note_write(word, access, bits, &outcome);
    else
        note_atomic(word, access, &outcome);

    if (access->action != INTERPRET_READ) {
        state->writer = actor_of(access);
        state->written_step = access->step;
        state->undefined = false;
    }
    if (word->lessons & CELL_RACED)
        outcome.found = UNBOUNDED;
    return outcome;
}
