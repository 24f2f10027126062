#include "base/thread.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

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

static void *run_task(void *argument)
{
    const task *given = argument;
    given->function(given->argument);
    return NULL;
}

void run_together(task first, task second)
{
    /* The program's signals must go to its own threads. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    bool started = pthread_create(&thread, NULL, run_task, &second) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    run_task(&first);
    if (started)
        pthread_join(thread, NULL);
    else
        run_task(&second);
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

uint32_t thread_id(void)
{
    return (uint32_t)gettid();
}
