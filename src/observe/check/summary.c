#include "observe/check/summary.h"

#include "base/text.h"
#include "base/thread.h"
#include "observe/check/check.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_SHOWN = 100,
    MAX_KERNELS = 256,
};

typedef struct kernel_history {
    uint64_t hash, launches;
    bool abandoned;
} kernel_history;

typedef struct summary {
    bool due; /* CAL has been started since the last one */
    uint64_t launches, unchecked, findings;
    check_totals totals;
} summary;

typedef struct shown_findings {
    uint64_t keys[MAX_SHOWN];
    unsigned count;
} shown_findings;

static struct {
    mutex lock;
    once_guard exit_handler;
    uint64_t last_number; /* of a launch */
    summary next;
    /* Apart, so that many faults of kernels cannot hide one of calvk's. */
    shown_findings faults, differences;
    kernel_history kernels[MAX_KERNELS]; /* by hash; a newer one may take the place */
} process;

/* Says what the count of findings does not cover, so that 0 is not taken for a clean result. */
static void print_gaps(const summary *all)
{
    const check_totals *totals = &all->totals;
    char gaps[512] = "";
    if (all->unchecked)
        TEXT_APPEND(gaps, "; %" PRIu64 " of %" PRIu64 " launches were not checked", all->unchecked,
                    all->launches);
    if (!totals->compared)
        TEXT_APPEND(gaps, "; no result was compared");
    else if (totals->open)
        TEXT_APPEND(gaps, "; %" PRIu64 " of %" PRIu64 " results could not be compared",
                    totals->open, totals->open + totals->compared);
    if (totals->sampled)
        TEXT_APPEND(gaps, "; only %" PRIu64 " of %" PRIu64 " groups were run", totals->groups_run,
                    totals->groups);
    if (totals->untested_accesses)
        TEXT_APPEND(gaps, "; %" PRIu64 " accesses depend on uncertain values, and were not tested",
                    totals->untested_accesses);
    if (*gaps)
        fprintf(stderr, "calvk check: incomplete: %s.\n", gaps + strlen("; "));
}

static void print_summary(const summary *all)
{
    if (!all->totals.groups_run && !all->findings) {
        if (all->unchecked)
            fprintf(stderr,
                    "calvk check: nothing was checked: the interpreter finished no launch (%" PRIu64
                    " not checked).\n",
                    all->unchecked);
        else
            fputs("calvk check: nothing was checked: the program ran no kernel.\n", stderr);
        return;
    }
    print_gaps(all);
    fprintf(stderr,
            "calvk check: findings: %" PRIu64 ". Launches: %" PRIu64 " (%" PRIu64
            " sampled, %" PRIu64 " not checked). Values: %" PRIu64 " compared, %" PRIu64
            " left open.\n",
            all->findings, all->launches, all->totals.sampled, all->unchecked, all->totals.compared,
            all->totals.open);
}

void check_summarize(void)
{
    /* A signal handler may call exit() while this thread holds the lock. */
    if (!mutex_try_lock(&process.lock))
        return;
    if (process.next.due)
        print_summary(&process.next);
    process.next = (summary){0};
    mutex_unlock(&process.lock);
}

static void summarize_at_exit(void)
{
    atexit(check_summarize);
}

void check_start(void)
{
    run_once(&process.exit_handler, summarize_at_exit);
    mutex_lock(&process.lock);
    process.next.due = true;
    mutex_unlock(&process.lock);
}

/* The lock is held. */
static kernel_history *find_history(uint64_t kernel)
{
    kernel_history *past = &process.kernels[kernel % MAX_KERNELS];
    if (past->hash != kernel)
        *past = (kernel_history){.hash = kernel};
    return past;
}

bool summary_is_abandoned(uint64_t kernel)
{
    mutex_lock(&process.lock);
    bool abandoned = find_history(kernel)->abandoned;
    mutex_unlock(&process.lock);
    return abandoned;
}

launch_id summary_number_launch(uint64_t kernel)
{
    mutex_lock(&process.lock);
    launch_id id = {kernel, ++process.last_number, ++find_history(kernel)->launches};
    mutex_unlock(&process.lock);
    return id;
}

static bool was_shown(const shown_findings *shown, uint64_t key)
{
    for (unsigned i = 0; i < shown->count; i++) {
        if (shown->keys[i] == key)
            return true;
    }
    return false;
}

static void print(launch_id id, const char *kind, const char *text)
{
    fprintf(stderr, "calvk check: kernel %016" PRIx64 ", launch %" PRIu64 ": %s%s\n", id.kernel,
            id.number, kind, text);
}

void summary_add_finding(void *context, const finding *found)
{
    const launch_id *id = context;
    shown_findings *shown = found->is_difference ? &process.differences : &process.faults;
    mutex_lock(&process.lock);
    process.next.findings += !found->is_note;
    if (shown->count < MAX_SHOWN && !was_shown(shown, found->key ^ id->kernel)) {
        shown->keys[shown->count++] = found->key ^ id->kernel;
        print(*id, "", found->text);
        if (shown->count == MAX_SHOWN)
            fprintf(stderr, "calvk check: further %s are only counted\n",
                    found->is_difference ? "different results" : "faults of kernels");
    }
    mutex_unlock(&process.lock);
}

void summary_add_checked(const check_totals *launch)
{
    mutex_lock(&process.lock);
    check_totals *totals = &process.next.totals;
    process.next.launches++;
    totals->sampled += launch->sampled;
    totals->groups += launch->groups;
    totals->groups_run += launch->groups_run;
    totals->compared += launch->compared;
    totals->open += launch->open;
    totals->untested_accesses += launch->untested_accesses;
    mutex_unlock(&process.lock);
}

void summary_add_unchecked(launch_id id, const char *reason)
{
    mutex_lock(&process.lock);
    kernel_history *past = find_history(id.kernel);
    if (!past->abandoned)
        print(id, "not checked from here on: ", reason);
    past->abandoned = true;
    process.next.launches++;
    process.next.unchecked++;
    mutex_unlock(&process.lock);
}
