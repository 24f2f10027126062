#include "base/thread.h"

#include "base/error.h"
#include "base/host_state.h"
#include "base/system.h"

#include <errno.h>
#include <stdlib.h>

typedef struct outcome {
    bool (*function)(void *argument);
    void *argument;
    bool succeeded;
    char error[ERROR_SIZE];
} outcome;

static void run_task(void *argument)
{
    const task *given = argument;
    host_state inherited;
    host_state_save(&inherited);
    given->function(given->argument);
    host_state_restore(&inherited);
}

static void keep_outcome(void *argument)
{
    outcome *kept = argument;
    kept->succeeded = kept->function(kept->argument);
    snprintf(kept->error, sizeof kept->error, "%s", error_text());
}

bool run_on_own_thread(bool (*function)(void *argument), void *argument)
{
    outcome kept = {.function = function, .argument = argument};
    task work = {keep_outcome, &kept};
    void *thread = system_start_thread(run_task, &work, LARGE_STACK_BYTES);
    if (!thread)
        return error_set("cannot start a thread with a stack of %d MiB: %s. Free some memory, or "
                         "raise the limit on threads or addresses (ulimit -u, -v)",
                         LARGE_STACK_BYTES >> 20, strerror(errno));
    system_join_thread(thread);
    return kept.succeeded || error_set("%s", kept.error);
}

void run_together(task first, task second)
{
    void *thread = system_start_thread(run_task, &second, LARGE_STACK_BYTES);
    first.function(first.argument);
    if (thread)
        system_join_thread(thread);
    else
        second.function(second.argument);
}

struct own_thread {
    task work;
    void *handle;
};

own_thread *own_thread_start(task work)
{
    own_thread *thread = malloc(sizeof *thread);
    if (!thread)
        return NULL;
    thread->work = work;
    thread->handle = system_start_thread(run_task, &thread->work, LARGE_STACK_BYTES);
    if (thread->handle)
        return thread;
    free(thread);
    return NULL;
}

void own_thread_join(own_thread *thread)
{
    system_join_thread(thread->handle);
    free(thread);
}
