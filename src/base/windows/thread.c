#include "base/thread.h"

#include "base/system.h"

#include <errno.h>
#include <stdlib.h>
#include <windows.h>

_Static_assert(sizeof(SRWLOCK) == sizeof(mutex), "a mutex holds a slim lock");
_Static_assert(sizeof(INIT_ONCE) == sizeof(once_guard), "a guard holds an INIT_ONCE");

void mutex_lock(mutex *lock)
{
    AcquireSRWLockExclusive((SRWLOCK *)lock);
}

bool mutex_try_lock(mutex *lock)
{
    return TryAcquireSRWLockExclusive((SRWLOCK *)lock);
}

void mutex_unlock(mutex *lock)
{
    ReleaseSRWLockExclusive((SRWLOCK *)lock);
}

void run_once(once_guard *guard, void (*function)(void))
{
    BOOL is_first;
    if (InitOnceBeginInitialize((INIT_ONCE *)guard, 0, &is_first, NULL) && is_first) {
        function();
        InitOnceComplete((INIT_ONCE *)guard, 0, NULL);
    }
}

void thread_yield(void)
{
    SwitchToThread();
}

typedef struct started_thread {
    HANDLE handle;
    task work;
} started_thread;

static DWORD WINAPI run_thread(void *argument)
{
    const started_thread *self = argument;
    self->work.function(self->work.argument);
    return 0;
}

void *system_start_thread(void (*function)(void *argument), void *argument, size_t stack_bytes)
{
    started_thread *thread = malloc(sizeof *thread);
    if (!thread)
        return NULL;
    thread->work = (task){function, argument};
    thread->handle = CreateThread(NULL, stack_bytes, run_thread, thread,
                                  STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    if (thread->handle)
        return thread;
    free(thread);
    errno = ENOMEM;
    return NULL;
}

void system_join_thread(void *thread)
{
    HANDLE handle = ((started_thread *)thread)->handle;
    WaitForSingleObject(handle, INFINITE);
    CloseHandle(handle);
    free(thread);
}

/* There are no signals, and the program's header fixes the default stack. */
bool run_driver_start(bool (*function)(void *argument), void *argument)
{
    return function(argument);
}

uint32_t processor_count(void)
{
    SYSTEM_INFO info;
    GetSystemInfo(&info);
    return info.dwNumberOfProcessors;
}

uint32_t process_id(void)
{
    return GetCurrentProcessId();
}

/* Windows ends the other threads before it tells a library. */
void call_before_exit(void (*function)(void))
{
    (void)function;
}

void call_around_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void))
{
    (void)before, (void)in_parent, (void)in_child;
}

uint32_t thread_id(void)
{
    return GetCurrentThreadId();
}
