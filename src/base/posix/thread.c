#include "base/thread.h"

#include <sched.h>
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

uint32_t processor_count(void)
{
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return (uint32_t)MAX(count, 1);
}

uint32_t process_id(void)
{
    return (uint32_t)getpid();
}
