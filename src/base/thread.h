/* Locks and threads. */
#pragma once

#include "base/util.h"

#include <pthread.h>
#include <sched.h>

/* All zero is unlocked, and none needs to be destroyed. */
typedef struct mutex {
    pthread_mutex_t native;
} mutex;

static inline void mutex_lock(mutex *lock)
{
    pthread_mutex_lock(&lock->native);
}

static inline bool mutex_try_lock(mutex *lock)
{
    return pthread_mutex_trylock(&lock->native) == 0;
}

static inline void mutex_unlock(mutex *lock)
{
    pthread_mutex_unlock(&lock->native);
}

/* All zero has not run yet. */
typedef struct once_guard {
    pthread_once_t native;
} once_guard;

static inline void run_once(once_guard *guard, void (*function)(void))
{
    pthread_once(&guard->native, function);
}

static inline void thread_yield(void)
{
    sched_yield();
}
