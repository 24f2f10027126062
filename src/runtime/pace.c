/* Divides launches among submissions, by their estimated time. */
#include "runtime/pace.h"

#include "base/clock.h"
#include "runtime/context.h"
#include "runtime/vector.h"

enum {
    CORE_THREADS = 256, /* keep a core busy */
    /* Later groups may be slower than earlier ones, so a part is at most this many times as large
     * as any that has been timed. */
    GROWTH = 8,
    /* Short launches are timed only once in so many, since timing them costs a little. */
    SHORT_NANOSECONDS = 100000,
    SHORT_LAUNCHES = 16,
    /* A kernel may be waiting for the program, which cannot answer until the launch returns. */
    PATIENCE_NANOSECONDS = 500000000,
    SCANNED_WORDS = 256,
};

/* The next part of a launch. */
typedef struct allowance {
    uint64_t rounds;
    uint64_t round_nanoseconds;
    bool is_trial; /* its time must be known before a larger part can follow */
    bool is_timed;
} allowance;

static uint32_t bit_length(uint32_t value)
{
    return value ? 32 - (uint32_t)__builtin_clz(value) : 0;
}

/* The bits of a word that might count iterations: a modest integer, or a float that is one. */
static uint32_t count_bits(uint32_t word)
{
    uint32_t exponent = (word >> 23 & 0xff) - 127;
    if (exponent < 23)
        return word << (9 + exponent) ? 0 : exponent + 1;
    uint32_t bits = bit_length(MIN(word, -word));
    return bits <= 26 ? bits : 0;
}

/* Constants often set the length of a kernel's loops. For each bit that they gain, it may take
 * twice as long. */
static uint32_t magnitude_of(const launch_draft *draft, const il_program *program)
{
    uint32_t bits = 0;
    for (uint32_t i = 0; program->loops && i < program->bindings.count; i++) {
        const uint32_t *words = draft->views[i].memory.host;
        uint64_t count = MIN(draft->views[i].size / 4, 4 * program->bindings.items[i].extent);
        for (uint32_t j = 0; words && j < MIN(count, SCANNED_WORDS); j++)
            bits += count_bits(words[j]);
    }
    return bits;
}

/* The estimate rises at once and falls slowly, since groups may differ. It forgets smaller
 * constants that made no difference, such as an offset's. */
void pace_record(const pace_sample *sample, uint64_t nanoseconds)
{
    kernel_pace *pace = sample->pace;
    uint64_t measured = nanoseconds / sample->rounds + 1;
    mutex_lock(&pace->lock);
    if (sample->magnitude > pace->magnitude + 2)
        pace->most_rounds = 0;
    bool sped_up = sample->magnitude < pace->magnitude && measured < pace->round_nanoseconds / 2;
    if (sped_up || sample->magnitude > pace->magnitude)
        pace->magnitude = sample->magnitude;
    pace->round_nanoseconds = sped_up ? measured : MAX(measured, pace->round_nanoseconds / 4 * 3);
    pace->most_rounds = MAX(pace->most_rounds, sample->rounds);
    mutex_unlock(&pace->lock);
}

static allowance allow(kernel_pace *pace, uint32_t magnitude, uint64_t rounds_left)
{
    mutex_lock(&pace->lock);
    uint32_t gained = magnitude - MIN(magnitude, pace->magnitude);
    uint64_t each = MIN(pace->round_nanoseconds, BATCH_NANOSECONDS) << MIN(gained, 32);
    uint64_t trusted = GROWTH * pace->most_rounds;
    bool is_due = pace->launch_count++ % SHORT_LAUNCHES == 0;
    mutex_unlock(&pace->lock);
    uint64_t affordable = each ? MAX(BATCH_NANOSECONDS / each, 1) : 1;
    if (!each || (gained > 2 && affordable < rounds_left))
        return (allowance){1, BATCH_NANOSECONDS, true, true};
    uint64_t rounds = MIN(affordable, rounds_left);
    return (allowance){MIN(rounds, trusted), each, trusted < rounds,
                       is_due || gained || trusted < rounds * GROWTH ||
                           rounds * each >= SHORT_NANOSECONDS};
}

/* Sets the draft to the largest box that starts after `done` groups, counted along x first, and has
 * at most `most`. Returns how many it has. */
static uint64_t choose_part(launch_draft *draft, const uint32_t all[3], uint64_t done,
                            uint64_t most)
{
    uint64_t count = 1;
    bool whole = true; /* along each axis so far */
    for (int axis = 0; axis < 3; done /= all[axis++]) {
        draft->first_group[axis] = (uint32_t)(done % all[axis]);
        uint32_t rest = all[axis] - draft->first_group[axis];
        draft->groups[axis] = whole ? (uint32_t)MIN(rest, most / count) : 1;
        whole &= draft->groups[axis] == all[axis];
        count *= draft->groups[axis];
    }
    return count;
}

/* Waits for the stream's work for as long as it keeps finishing. Without timestamps, the wait for
 * the last batch stands for the sample's time. */
static bool await_trial(stream *self, const pace_sample *sample)
{
    stream_flush(self, UINT64_MAX);
    uint64_t start = clock_now();
    for (uint64_t next = self->retired + 1, last = self->submitted; next <= last; next++) {
        start = clock_now();
        if (!stream_sleep(self, next, PATIENCE_NANOSECONDS))
            return false;
    }
    if (!self->device->adapter->facts.has_timestamps)
        pace_record(sample, clock_now() - start);
    stream_retire(self);
    return true;
}

/* Every part must see the constants as they were at the launch, even if it writes them. */
static bool keep_constants(launch_draft *draft, const il_program *program, uint8_t **kept)
{
    size_t total = 0;
    for (uint32_t i = 0; i < program->bindings.count; i++) {
        kernel_view *view = &draft->views[i];
        if (view->memory.host && view->aliased) {
            view->size = MIN(view->size, RING_MAX_PIECE);
            total += (size_t)view->size;
        }
    }
    uint8_t *next = *kept = total ? heap_allocate(total) : NULL;
    for (uint32_t i = 0; next && i < program->bindings.count; i++) {
        kernel_view *view = &draft->views[i];
        if (view->memory.host && view->aliased) {
            view->memory.host = memcpy(next, view->memory.host, (size_t)view->size);
            next += view->size;
        }
    }
    return *kept || !total;
}

static bool queue_parts(stream *self, launch_draft *draft, pipeline *kernel, operation part)
{
    const adapter *physical = self->device->adapter;
    const uint32_t all[3] = {draft->groups[0], draft->groups[1], draft->groups[2]};
    const uint64_t total = (uint64_t)all[0] * all[1] * all[2];
    const uint64_t round = (uint64_t)MAX(physical->facts.core_count, draft->launch.simd_count) *
                           MAX(CORE_THREADS / kernel->shader.threads, 1);
    pace_sample sample = {&kernel->pace, 0, magnitude_of(draft, part.module->program)};
    bool patient = true;
    for (uint64_t done = 0; done < total;) {
        allowance next = allow(sample.pace, sample.magnitude, divide_up(total - done, round));
        uint64_t count = choose_part(draft, all, done, next.rounds * round);
        sample.rounds = divide_up(count, round);
        part.ticket.cost = sample.rounds * next.round_nanoseconds;
        part.ticket.sample =
            next.is_timed && physical->facts.has_timestamps ? sample : (pace_sample){0};
        part.ticket.continued = done + count < total;
        if (!redo_dispatch(self, draft, kernel, part)) {
            if (done)
                dispatch_spoil_outputs(self, draft);
            return false;
        }
        done += count;
        part.compiles = false;
        /* A later part must not make sound what an earlier one has spoilt. */
        for (uint32_t i = 0; i < draft->access_count; i++)
            draft->accesses[i].flags &= ~(uint32_t)ACCESS_REPLACE;
        if (done < total && next.is_trial && patient)
            patient = await_trial(self, &sample);
        else if (done < total)
            stream_throttle(self);
    }
    return true;
}

bool pace_launch(stream *self, launch_draft *draft, pipeline *kernel, const operation *recorded)
{
    memset(draft->first_group, 0, sizeof draft->first_group);
    if (self->device->adapter->system.watchdog == WATCHDOG_NONE)
        return redo_dispatch(self, draft, kernel, *recorded);
    uint8_t *constants;
    bool queued = keep_constants(draft, recorded->module->program, &constants) &&
                  queue_parts(self, draft, kernel, *recorded);
    free(constants);
    return queued;
}
