/* Performance counters. Idle time is what the GPU's timestamps leave between two marks. */
#include "cal_api/objects.h"

#include <stdlib.h>

static const gpu_event not_yet = UINT64_MAX;

struct api_counter {
    CALcounter handle;
    api_context *context;
    bool measures; /* whether the device can measure what it counts */
    /* The rest is guarded by the context's timing_lock, and changed under its lock too. */
    /* In the context's list from its beginning until the span of its end arrives. */
    api_counter *next, **link; /* what points to it, or NULL */
    gpu_event begin_mark, end_mark;
    uint64_t start, end, busy;
    uint64_t busy_until; /* launches that overlap count once */
};

static void unlink_counter(api_counter *counter)
{
    if (!counter->link)
        return;
    *counter->link = counter->next;
    if (counter->next)
        counter->next->link = counter->link;
    counter->link = NULL;
}

static void link_counter(api_counter *counter)
{
    counter->link = &counter->context->counters;
    counter->next = *counter->link;
    if (counter->next)
        counter->next->link = &counter->next;
    *counter->link = counter;
}

static bool is_running(const api_counter *counter)
{
    return counter->measures && counter->begin_mark != not_yet && counter->end_mark == not_yet;
}

static void set_marks(api_counter *counter, gpu_event begin, gpu_event end)
{
    api_context *context = counter->context;
    mutex_lock(&context->timing_lock);
    context->running_counters -= is_running(counter);
    if (begin != counter->begin_mark)
        counter->start = counter->end = counter->busy = counter->busy_until = 0;
    counter->begin_mark = begin;
    counter->end_mark = end;
    context->running_counters += is_running(counter);
    unlink_counter(counter);
    if (counter->measures && begin != not_yet)
        link_counter(counter);
    mutex_unlock(&context->timing_lock);
}

static void count_span(api_counter *counter, const gpu_span *span)
{
    if (span->event == counter->begin_mark) {
        counter->start = counter->busy_until = span->end;
    } else if (span->event == counter->end_mark) {
        counter->end = span->end;
        unlink_counter(counter);
    } else if (span->event > counter->begin_mark && span->event < counter->end_mark &&
               span->stream == 0 && span->end > counter->busy_until) {
        counter->busy += span->end - MAX(span->start, counter->busy_until);
        counter->busy_until = span->end;
    }
}

static void receive_span(void *user, const gpu_span *span)
{
    api_context *context = user;
    mutex_lock(&context->timing_lock);
    for (api_counter *counter = context->counters; counter; counter = counter->next)
        count_span(counter, span);
    mutex_unlock(&context->timing_lock);
    observe_span(&context->observed, span);
}

bool counter_update_timing(api_context *context)
{
    bool needed = context->always_timed || context->running_counters;
    if (needed != context->timed &&
        !gpu_context_time(context->gpu, needed ? receive_span : NULL, context))
        return false;
    context->timed = needed;
    return true;
}

static void destroy_counter(void *object)
{
    set_marks(object, not_yet, not_yet);
    free(object);
}

CALresult counter_create(CALcounter *handle, api_context *context, CALcountertype type)
{
    if (type != CAL_COUNTER_IDLE && type != CAL_COUNTER_INPUT_CACHE_HIT_RATE)
        return FAIL(INVALID_PARAMETER,
                    "%u is not a CALcountertype: pass CAL_COUNTER_IDLE or "
                    "CAL_COUNTER_INPUT_CACHE_HIT_RATE",
                    (unsigned)type);
    api_counter *counter = library_allocate(sizeof *counter);
    if (!counter)
        return CAL_RESULT_ERROR;
    counter->context = context;
    counter->measures = type == CAL_COUNTER_IDLE && context->device->adapter->has_timestamps;
    counter->begin_mark = counter->end_mark = not_yet;
    return api_result(handle_create(HANDLE_COUNTER, context->handle, counter, destroy_counter,
                                    &counter->handle, handle));
}

CALresult counter_destroy(api_context *context, api_counter *counter)
{
    handle_retire(counter->handle);
    return api_result(counter_update_timing(context));
}

/* Issues the mark whose number the counter already has: its span may arrive before this returns. */
static bool issue_mark(api_counter *counter)
{
    gpu_context *gpu = counter->context->gpu;
    gpu_event mark;
    if (!counter->measures || (gpu_context_mark(gpu, &mark) && gpu_context_flush(gpu)))
        return true;
    set_marks(counter, not_yet, not_yet);
    return false;
}

CALresult counter_begin(api_context *context, api_counter *counter)
{
    set_marks(counter, gpu_context_last_event(context->gpu) + 1, not_yet);
    return api_result(counter_update_timing(context) && issue_mark(counter));
}

CALresult counter_end(api_context *context, api_counter *counter)
{
    if (counter->begin_mark == not_yet || counter->end_mark != not_yet)
        return FAIL(ERROR, "the counter is not running: call calCtxBeginCounter first");
    set_marks(counter, counter->begin_mark, gpu_context_last_event(context->gpu) + 1);
    return api_result(issue_mark(counter) && counter_update_timing(context));
}

CALresult counter_get(CALfloat *value, api_context *context, api_counter *counter)
{
    if (!counter->measures) {
        *value = CALVK_COUNTER_UNMEASURED;
        return CAL_RESULT_OK;
    }
    if (counter->end_mark == not_yet)
        return FAIL(ERROR, "the counter has no value yet: call calCtxBeginCounter and "
                           "calCtxEndCounter first");
    if (gpu_context_wait(context->gpu, counter->end_mark) != GPU_DONE)
        return CAL_RESULT_ERROR;
    mutex_lock(&context->timing_lock);
    uint64_t period = counter->end > counter->start ? counter->end - counter->start : 0;
    uint64_t idle = period - MIN(counter->busy, period);
    mutex_unlock(&context->timing_lock);
    *value = period ? (CALfloat)((double)idle / (double)period) : 1.0f;
    return CAL_RESULT_OK;
}
