#include "base/thread.h"

#include "base/system.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    DRIVER_STACK_BYTES = 8 << 20 /* Linux's usual default, with which drivers are tested */
};

void mutex_lock(mutex *lock)
{
    pthread_mutex_lock(&lock->native);
}

bool mutex_try_lock(mutex *lock)
{
    return pthread_mutex_trylock(&lock->native) == 0;
}

void mutex_unlock(mutex *lock)
{
    pthread_mutex_unlock(&lock->native);
}

void run_once(once_guard *guard, void (*function)(void))
{
    pthread_once(&guard->native, function);
}

void thread_yield(void)
{
    sched_yield();
}

typedef struct started_thread {
    pthread_t handle;
    task work;
} started_thread;

static void *run_thread(void *argument)
{
    const started_thread *self = argument;
    self->work.function(self->work.argument);
    return NULL;
}

/* A new thread inherits the mask. A fault that is blocked would bypass the program's handler. */
static sigset_t block_signals(void)
{
    static const int faults[] = {SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP};
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    return before;
}

void *system_start_thread(void (*function)(void *argument), void *argument, size_t stack_bytes)
{
    started_thread *thread = malloc(sizeof *thread);
    if (!thread)
        return NULL;
    thread->work = (task){function, argument};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    sigset_t before = block_signals();
    int reason = pthread_create(&thread->handle, &attributes, run_thread, thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    if (!reason)
        return thread;
    free(thread);
    errno = reason;
    return NULL;
}

/* The thread uses the caller's stack, so the caller must not be cancelled. */
void system_join_thread(void *thread)
{
    int cancellable;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellable);
    pthread_join(((started_thread *)thread)->handle, NULL);
    pthread_setcancelstate(cancellable, NULL);
    free(thread);
}

/* lavapipe compiles on a thread that it starts with the process's default attributes, which the
 * program or `ulimit -s` may have made small. */
bool run_driver_start(bool (*function)(void *argument), void *argument)
{
    pthread_attr_t defaults;
    size_t usual = 0;
    if (pthread_getattr_default_np(&defaults) != 0)
        return function(argument);
    pthread_attr_getstacksize(&defaults, &usual);
    pthread_attr_setstacksize(&defaults, MAX(usual, DRIVER_STACK_BYTES));
    pthread_setattr_default_np(&defaults);
    sigset_t before = block_signals();
    bool succeeded = function(argument);
    pthread_attr_setstacksize(&defaults, usual);
    pthread_setattr_default_np(&defaults);
    pthread_attr_destroy(&defaults);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return succeeded;
}

uint32_t processor_count(void)
{
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return (uint32_t)MAX(count, 1);
}

uint32_t process_id(void)
{
    return (uint32_t)getpid();
}

/* glibc's hook for thread-local destructors, which exit() runs before any handler. */
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *library);

static void (*_Atomic before_exit)(void);

static void end_main_thread(void *unused)
{
    (void)unused;
    before_exit();
}

void call_before_exit(void (*function)(void))
{
    static bool main_has_asked;
    if (!atomic_exchange(&before_exit, function))
        atexit(function);
    if (gettid() == getpid() && !main_has_asked)
        main_has_asked = __cxa_thread_atexit_impl(end_main_thread, NULL, &main_has_asked) == 0;
}

void call_around_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void))
{
    pthread_atfork(before, in_parent, in_child);
}

uint32_t thread_id(void)
{
    return (uint32_t)gettid();
}
