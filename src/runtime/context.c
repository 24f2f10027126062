#include "runtime/context.h"

#include "runtime/vector.h"

/* A program that spins on a poll would take a core from a software driver. */
static const uint64_t software_poll_nanoseconds = 200000;

gpu_context *gpu_context_create(gpu_device *device)
{
    gpu_context *context = device_is_usable(device) ? heap_allocate(sizeof *context) : NULL;
    if (!context)
        return NULL;
    device_retain(device);
    context->device = device;
    uint32_t wanted = device->adapter->facts.transfer_queues ? STREAM_ROLES : 1;
    for (; context->stream_count < wanted; context->stream_count++) {
        context->streams[context->stream_count] = stream_acquire(device, context->stream_count);
        if (!context->streams[context->stream_count]) {
            gpu_context_destroy(context);
            return NULL;
        }
    }
    return context;
}

void gpu_context_destroy(gpu_context *context)
{
    for (uint32_t i = 0; i < context->stream_count; i++)
        stream_release(context->streams[i]);
    if (context->relay)
        gpu_resource_free(context->relay);
    for (int i = 0; i < CHIP_MEMORIES; i++) {
        if (context->chip[i])
            resource_release(context->chip[i]);
    }
    device_release(context->device);
    free(context);
}

ticket context_begin(gpu_context *context)
{
    mutex_lock(&context->lock);
    return (ticket){
        .event = context->last_event + 1, .handler = context->handler, .user = context->user};
}

bool context_end(gpu_context *context, bool issued, gpu_event *event)
{
    gpu_event number = context->last_event + 1;
    atomic_store_explicit(&context->last_event, number, memory_order_release);
    mutex_unlock(&context->lock);
    if (issued)
        *event = number;
    return issued;
}

void context_cancel(gpu_context *context)
{
    mutex_unlock(&context->lock);
}

gpu_event gpu_context_last_event(gpu_context *context)
{
    return context->last_event;
}

bool gpu_context_flush(gpu_context *context)
{
    bool flushed = true;
    for (uint32_t i = 0; i < context->stream_count; i++)
        flushed &= stream_flush(context->streams[i], UINT64_MAX);
    return flushed && device_is_usable(context->device);
}

static gpu_progress report_failure(gpu_context *context, gpu_event event)
{
    gpu_progress progress = GPU_DONE;
    for (uint32_t i = 0; i < context->stream_count; i++) {
        const char *reason = stream_take_failure(context->streams[i], event);
        if (reason) {
            error_set("%s", reason);
            progress = GPU_FAILED;
        }
    }
    return progress;
}

/* A batch that cannot be flushed shows as the failure of its events. */
gpu_progress gpu_context_poll(gpu_context *context, gpu_event event)
{
    gpu_context_flush(context);
    for (uint32_t i = 0; i < context->stream_count; i++) {
        stream *self = context->streams[i];
        stream_point point = {self, stream_batch_of(self, event)};
        if (point_is_retired(point))
            continue;
        if (context->device->adapter->profile.facts.on_cpu)
            stream_sleep(self, point.batch, software_poll_nanoseconds);
        stream_retire(self);
        if (!point_is_retired(point))
            return GPU_PENDING;
    }
    return report_failure(context, event);
}

gpu_progress gpu_context_wait(gpu_context *context, gpu_event event)
{
    gpu_context_flush(context);
    for (uint32_t i = 0; i < context->stream_count; i++)
        point_wait(
            (stream_point){context->streams[i], stream_batch_of(context->streams[i], event)});
    return report_failure(context, event);
}

bool gpu_context_time(gpu_context *context, gpu_span_handler *handler, void *user)
{
    const gpu_adapter *facts = &context->device->adapter->facts;
    if (handler && !facts->has_timestamps)
        return error_set("%s has no timestamps on its compute queues", facts->name);
    if (handler && !timing_calibrate(context->device))
        return false;
    mutex_lock(&context->lock);
    context->handler = handler;
    context->user = user;
    mutex_unlock(&context->lock);
    return true;
}

bool gpu_context_mark(gpu_context *context, gpu_event *event)
{
    stream *self = context->streams[STREAM_COMPUTE];
    stream_throttle(self);
    ticket issue = context_begin(context);
    return context_end(context, stream_mark(self, &issue), event);
}
