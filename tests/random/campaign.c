#include "campaign.h"

#include "base/error.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* In memory that the children share. */
typedef struct progress {
    uint64_t done;
    campaign_result result;
} progress;

/* A test_runner has no context. */
static const campaign *current;

static _Noreturn void give_up(const char *what)
{
    perror(what);
    exit(EXIT_FAILURE);
}

/* One kind of math after the other, since changing it reopens the device. */
static uint64_t seed_at(uint64_t position)
{
    uint64_t half = (current->count + 1) / 2;
    return current->first + (position < half ? 2 * position : 2 * (position - half) + 1);
}

static test_verdict run_with_timeout(const test_case *test)
{
    alarm(current->timeout);
    test_verdict verdict = current->run(test);
    alarm(0);
    return verdict;
}

static pid_t start_child(void)
{
    fflush(NULL);
    pid_t child = fork();
    if (child < 0)
        give_up("fork");
    return child;
}

static int wait_for(pid_t child)
{
    int status;
    if (waitpid(child, &status, 0) < 0)
        give_up("waitpid");
    return status;
}

static bool timed_out(int status)
{
    return WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM;
}

/* TEST_BROKEN if the test ends its process, whatever its values. */
static test_verdict run_for_crash(const test_case *test)
{
    pid_t child = start_child();
    if (!child) {
        close(STDERR_FILENO);
        run_with_timeout(test);
        _exit(EXIT_SUCCESS);
    }
    int status = wait_for(child);
    return status && !timed_out(status) ? TEST_BROKEN : TEST_PASSED;
}

static void print_comment(const char *label, const char *name)
{
    fprintf(current->report, "# %s %s: ", label, name);
    for (const char *next = error_text(); *next; next++)
        fprintf(current->report, *next == '\n' ? "%c#" : "%c", *next);
    fputc('\n', current->report);
    fflush(current->report);
}

static bool check_seed(arena *memory, uint64_t seed, campaign_result *result)
{
    test_case test = current->make(memory, seed);
    bool predicted = expect_prediction(memory, &test, &result->words);
    /* Such a kernel has no result to compare. It is one in tens of thousands. */
    bool unpredictable = !predicted && strstr(error_text(), "order of threads");
    test_verdict verdict = unpredictable  ? TEST_EXCUSED
                           : !predicted   ? TEST_BROKEN
                           : current->run ? run_with_timeout(&test)
                                          : TEST_PASSED;
    if (verdict == TEST_EXCUSED) {
        result->excused++;
        return true;
    }
    if (verdict != TEST_PASSED)
        print_comment("FAILED", test.name);
    if (predicted && verdict != TEST_PASSED && current->shrinks) {
        test = shrink(memory, test, run_with_timeout, verdict);
        error_set("it passes when run again");
        run_with_timeout(&test);
        print_comment("Shrunk from", test.name);
    }
    if (!current->run || (verdict != TEST_PASSED && current->shrinks))
        test_write(&test, current->report);
    fflush(current->report);
    return verdict == TEST_PASSED;
}

static _Noreturn void check_remaining_seeds(arena *memory, progress *shared)
{
    if (current->open)
        current->open(memory);
    for (; shared->done < current->count; shared->done++) {
        uint64_t seed = seed_at(shared->done);
        if (current->verbose)
            fprintf(stderr, "seed %" PRIu64 "\n", seed);
        if (!check_seed(memory, seed, &shared->result))
            shared->result.failures++;
        arena_free(memory);
    }
    if (current->close && !current->close()) {
        print_comment("FAILED", "on closing the device");
        shared->result.failures++;
    }
    exit(EXIT_SUCCESS);
}

/* A hang is not shrunk, since each trial would take the whole timeout. */
static void report_lost_child(arena *memory, uint64_t position, int status)
{
    if (timed_out(status))
        error_set("it did not finish in %u s", current->timeout);
    else if (WIFSIGNALED(status))
        error_set("the process ended with signal %d", WTERMSIG(status));
    else
        error_set("the process ended with status %d", WEXITSTATUS(status));
    if (position == current->count) {
        print_comment("FAILED", "after the last seed");
        return;
    }
    test_case test = current->make(memory, seed_at(position));
    print_comment("FAILED", test.name);
    if (!current->shrinks || !current->run || !expect_prediction(memory, &test, NULL))
        return;
    if (!timed_out(status) && run_for_crash(&test) == TEST_BROKEN)
        test = shrink(memory, test, run_for_crash, TEST_BROKEN);
    test_write(&test, current->report);
}

campaign_result run_campaign(const campaign *plan)
{
    current = plan;
    progress *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        give_up("mmap");
    jmp_buf out_of_memory;
    if (setjmp(out_of_memory))
        give_up("malloc");
    while (shared->done < plan->count) {
        arena memory = {.out_of_memory = &out_of_memory};
        pid_t child = start_child();
        if (!child)
            check_remaining_seeds(&memory, shared);
        int status = wait_for(child);
        if (!status && shared->done == plan->count)
            break;
        report_lost_child(&memory, shared->done++, status);
        shared->result.failures++;
        arena_free(&memory);
    }
    campaign_result result = shared->result;
    munmap(shared, sizeof *shared);
    return result;
}
