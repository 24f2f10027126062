#include "base/thread.h"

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

static DWORD WINAPI run_task(void *argument)
{
    const task *given = argument;
    given->function(given->argument);
    return 0;
}

void run_together(task first, task second)
{
    HANDLE thread = CreateThread(NULL, 0, run_task, &second, 0, NULL);
    run_task(&first);
    if (thread) {
        WaitForSingleObject(thread, INFINITE);
        CloseHandle(thread);
    } else {
        run_task(&second);
    }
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

uint32_t thread_id(void)
{
    return GetCurrentThreadId();
}
