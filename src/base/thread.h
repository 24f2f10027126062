/* Locks and threads. */
#pragma once

#include "base/util.h"

/* On Windows each is one pointer, which spares every file the macros of <windows.h>. */
#ifdef _WIN32
#define NATIVE(posix_type) void *native
#else
#include <pthread.h>
#define NATIVE(posix_type) posix_type native
#endif

/* All zero is unlocked, and none needs to be destroyed. */
typedef struct mutex {
    NATIVE(pthread_mutex_t);
} mutex;

void mutex_lock(mutex *lock);
bool mutex_try_lock(mutex *lock);
void mutex_unlock(mutex *lock);

/* All zero has not run yet. */
typedef struct once_guard {
    NATIVE(pthread_once_t);
} once_guard;

void run_once(once_guard *guard, void (*function)(void));

void thread_yield(void);

/* Only the pages that are touched take memory, but 32 bits leave few addresses. */
enum {
    LARGE_STACK_BYTES = sizeof(void *) == 8 ? 256 << 20 : 16 << 20
};

typedef struct task {
    void (*function)(void *argument);
    void *argument;
} task;

/* Compilers recurse in proportion to a kernel's length, and the program's threads may have small
 * stacks. These two run work on a thread of calvk's own, which has a large one. */

/* Waits for the function, and passes on its result and its error. Fails if no thread can start. */
bool run_on_own_thread(bool (*function)(void *argument), void *argument);
/* Runs the second on a thread of its own, or after the first if none can be started. Returns when
 * both have. */
void run_together(task first, task second);

/* Such a thread, with no wait. Returns NULL if none can start. */
typedef struct own_thread own_thread;
own_thread *own_thread_start(task work);
void own_thread_join(own_thread *thread);

/* Runs the function on this thread. Threads that a driver starts meanwhile take none of the
 * program's signals, and get a stack of the usual size or more unless they choose one. Calls must
 * not overlap. */
bool run_driver_start(bool (*function)(void *argument), void *argument);

/* How many threads the machine can run at once. */
uint32_t processor_count(void);
/* Differs in a forked child, which has none of its parent's other threads. */
uint32_t process_id(void);

/* Has exit() call the function while other threads still run. A process has one such function, and
 * it may be called twice. If the main thread has asked, and is the one that exits, the call
 * precedes every library's exit handlers. */
void call_before_exit(void (*function)(void));

/* Has every fork() call these: before it, and then in each process. Any may be NULL. */
void call_around_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void));

/* The system's number for the calling thread. */
uint32_t thread_id(void);
