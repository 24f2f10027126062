/* calInit and calShutdown. */
#include "base/clock.h"
#include "base/host_state.h"
#include "base/options.h"
#include "cal_api/entry.h"
#include "cal_api/objects.h"

#include <stdlib.h>

typedef enum phase {
    PHASE_FRESH,
    PHASE_RUNNING,
    PHASE_STOPPED,
    PHASE_ABANDONED, /* shut down in the middle of a call, so nothing could be freed */
    PHASE_EXITING,   /* exit() has come before calShutdown, and the driver may be gone */
    PHASE_FORKED,    /* this is a child of a process that had opened a device */
} phase;

static struct {
    mutex lock; /* for changes of phase */
    _Atomic phase phase;
    _Atomic uint32_t calls_in_progress;
    atomic_bool has_opened_device; /* since calInit */
} library;

static void note_exit(void)
{
    phase running = PHASE_RUNNING;
    atomic_compare_exchange_strong(&library.phase, &running, PHASE_EXITING);
}

/* Programs call CAL from destructors that run after the driver's own exit handlers, and NVIDIA's
 * driver then crashes. Handlers run last first, so one that is registered after the driver's marks
 * the point from which it must be left alone. */
void library_watch_exit(bool *watching)
{
    if (!*watching)
        *watching = atexit(note_exit) == 0;
}

/* The child has only the thread that forked, so what the others held stays held. */
static void note_fork(void)
{
    bool was_idle = mutex_try_lock(&library.lock);
    if (was_idle)
        mutex_unlock(&library.lock);
    if (!was_idle || library.calls_in_progress || library.has_opened_device)
        library.phase = PHASE_FORKED;
}

static void watch_process(void)
{
    call_around_fork(NULL, NULL, note_fork);
    gpu_on_exit_timeout(note_exit);
}

void library_note_device(void)
{
    library.has_opened_device = true;
}

bool library_is_forked(void)
{
    return library.phase == PHASE_FORKED;
}

bool library_pretends_done(const api_call *call)
{
    static atomic_bool has_failed;
    static _Thread_local uint64_t last_polled;
    bool polls = call->id == CALL_calCtxIsEventDone;
    if (polls && library_is_forked()) {
        uint64_t before = last_polled;
        last_polled = (uint64_t)call->values[0] << 32 | call->values[1];
        return before == last_polled;
    }
    return (polls || call->id == CALL_calCtxWaitForEvents) && library.phase == PHASE_EXITING &&
           atomic_exchange(&has_failed, true);
}

static CALresult refuse_outside(void)
{
    if (library_is_forked())
        return FAIL(NOT_INITIALIZED,
                    "this process was forked after calDeviceOpen, or during a call, and the Vulkan "
                    "driver does not survive that: fork before calInit, or exec after the fork");
    if (library.phase == PHASE_EXITING)
        return FAIL(NOT_INITIALIZED, "the process is exiting, and the Vulkan driver has gone: "
                                     "finish all work before main returns");
    return FAIL(NOT_INITIALIZED, library.phase == PHASE_FRESH
                                     ? "CAL is not initialised: call calInit, and check its result"
                                     : "calShutdown has already freed everything: call it last");
}

bool library_enter(void)
{
    library.calls_in_progress++;
    if (library.phase == PHASE_RUNNING)
        return true;
    library_leave();
    refuse_outside();
    return false;
}

void library_leave(void)
{
    library.calls_in_progress--;
}

bool library_has_stopped(void)
{
    return library.phase >= PHASE_STOPPED;
}

static CALresult start(void)
{
    if (library.phase == PHASE_RUNNING)
        return FAIL(ALREADY, "CAL is already initialised, and one calShutdown will end it");
    if (library.phase == PHASE_ABANDONED)
        return FAIL(ERROR, "calShutdown interrupted another call, so CAL cannot start again");
    if (library.phase == PHASE_EXITING)
        return refuse_outside();
    if (!options_reload())
        return CAL_RESULT_ERROR;
    if (!gpu_start()) {
        char cause[1024];
        snprintf(cause, sizeof cause, "%s", error_text());
        gpu_stop();
        return FAIL(ERROR, "%s", cause);
    }
    static bool watching;
    library_watch_exit(&watching);
    observe_start();
    library.phase = PHASE_RUNNING;
    return CAL_RESULT_OK;
}

CALresult library_start(void)
{
    if (entry_is_nested())
        return FAIL(BUSY, "this thread is already inside a CAL call");
    if (library_is_forked())
        return refuse_outside();
    static once_guard watching;
    run_once(&watching, watch_process);
    host_state host; /* options and the names of devices are compared in either case */
    host_state_save(&host);
    mutex_lock(&library.lock);
    CALresult result = start();
    mutex_unlock(&library.lock);
    host_state_restore(&host);
    return result;
}

static CALresult stop(void)
{
    if (library.phase == PHASE_EXITING)
        return CAL_RESULT_OK;
    if (library.phase != PHASE_RUNNING)
        return refuse_outside();
    library.phase = PHASE_STOPPED;
    while (library.calls_in_progress)
        clock_sleep(100000);
    observe_stop();
    handle_retire_all(HANDLE_CONTEXT);
    handle_retire_all(HANDLE_RESOURCE);
    handle_retire_all(HANDLE_DEVICE);
    library.has_opened_device = false;
    return api_result(gpu_stop());
}

CALresult library_stop(void)
{
    /* Everything here is the parent's. */
    if (library_is_forked())
        return CAL_RESULT_OK;
    /* A signal handler called exit(). Waiting for the call that it interrupted would never end. */
    if (entry_is_nested()) {
        library.phase = PHASE_ABANDONED;
        return CAL_RESULT_OK;
    }
    mutex_lock(&library.lock);
    CALresult result = stop();
    mutex_unlock(&library.lock);
    return result;
}

CALresult library_get_version(CALuint *major, CALuint *minor, CALuint *imp)
{
    const uint32_t *version = options_get()->cal_version;
    *major = version[0];
    *minor = version[1];
    *imp = version[2];
    return CAL_RESULT_OK;
}

void *library_allocate(size_t size)
{
    void *memory = calloc(1, size);
    if (!memory)
        error_set("out of host memory for %zu bytes", size);
    return memory;
}
