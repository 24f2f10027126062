/* Flushing, polling and waiting. A CALevent is the runtime's event number, wrapped so as to skip 0,
 * so events take no memory and old ones stay done. */
#include "cal_api/objects.h"

CALevent event_handle(gpu_event event)
{
    return event ? (CALevent)((event - 1) % UINT32_MAX + 1) : CAL_EVENT_INVALID;
}

/* The latest event with this handle. */
static bool find_event(const api_context *context, CALevent handle, gpu_event *event)
{
    gpu_event last = gpu_context_last_event(context->gpu);
    *event = call_event_number(handle, last);
    if (handle > last)
        return error_set("the context has not issued event %u: ask the context that gave it",
                         handle);
    return true;
}

static CALresult result_of(gpu_progress progress)
{
    return progress == GPU_PENDING ? CAL_RESULT_PENDING : api_result(progress == GPU_DONE);
}

CALresult event_flush(api_context *context)
{
    return api_result(gpu_context_flush(context->gpu));
}

CALresult event_poll(api_context *context, CALevent event)
{
    gpu_event issued;
    if (!find_event(context, event, &issued))
        return CAL_RESULT_BAD_HANDLE;
    return result_of(gpu_context_poll(context->gpu, issued));
}

CALresult event_wait(api_context *context, const CALevent *events, CALuint count, CALuint flags)
{
    (void)flags;
    gpu_event latest = 0;
    for (CALuint i = 0; i < count; i++) {
        gpu_event issued;
        if (!find_event(context, events[i], &issued))
            return CAL_RESULT_BAD_HANDLE;
        latest = MAX(latest, issued);
    }
    return result_of(gpu_context_wait(context->gpu, latest));
}
