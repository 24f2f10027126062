/* Waiting for batches, and taking in their results. */
#include "base/clock.h"
#include "base/host_state.h"
#include "runtime/module.h"
#include "runtime/resource.h"

enum {
    MAX_OPERATIONS_IN_FLIGHT = 4096,
    MAX_BATCHES_IN_FLIGHT = 1024,
    MAX_FAILED_WAITS = 100,
    RETRY_NANOSECONDS = 1000000,
};

static const char loop_cut_reason[] =
    "the Vulkan driver cut a loop short: this lavapipe stops a thread after 65,535 iterations, "
    "counted "
    "over all its loops. Use a newer Mesa or a hardware GPU, or divide the work among launches";

/* A driver may lack the memory to wait. One that never recovers is as good as lost. */
static void check_wait(gpu_device *device, VkResult result)
{
    if (result >= VK_SUCCESS) {
        if (device->failed_waits)
            device->failed_waits = 0;
    } else if (result == VK_ERROR_DEVICE_LOST || ++device->failed_waits > MAX_FAILED_WAITS) {
        device->lost = true;
    } else {
        clock_sleep(RETRY_NANOSECONDS);
    }
}

bool stream_sleep(stream *self, uint64_t number, uint64_t nanoseconds)
{
    gpu_device *device = self->device;
    /* A dropped batch never signals. */
    uint64_t submitted = self->submitted;
    uint64_t value = MIN(number, submitted);
    VkSemaphoreWaitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
        .semaphoreCount = 1,
        .pSemaphores = &self->timeline,
        .pValues = &value,
    };
    while (!device->lost) {
        VkResult result = device->vk.vkWaitSemaphores(device->handle, &info, nanoseconds);
        check_wait(device, result);
        if (result >= VK_SUCCESS)
            return result == VK_SUCCESS;
    }
    return true;
}

static const char *failure_of(const operation *finished, const resource_access *accesses)
{
    if (finished->failure)
        return finished->failure;
    if (finished->loop_cut && *finished->loop_cut)
        return loop_cut_reason;
    for (uint32_t i = 0; i < finished->access_count; i++) {
        const char *spoilt = accesses[i].resource->failure;
        if (spoilt && (accesses[i].flags & ACCESS_READ))
            return spoilt;
    }
    return NULL;
}

static void note_failure(stream *self, gpu_event event, const char *reason)
{
    if (!self->failure.first) {
        self->failure.first = event;
        self->failure.reason = reason;
    }
    self->failure.last = event;
}

static void retire_oldest(stream *self)
{
    batch *finished = self->oldest;
    if (finished->timestamp_count)
        timing_report(self, finished);
    const resource_access *accesses = finished->accesses.items;
    for (uint32_t i = 0; i < finished->operations.count; i++) {
        const operation *each = &finished->operations.items[i];
        const char *failure = finished->failure ? finished->failure : failure_of(each, accesses);
        if (failure && each->ticket.event)
            note_failure(self, each->ticket.event, failure);
        for (uint32_t left = each->access_count; left; left--, accesses++) {
            if (accesses->flags & ACCESS_WRITE)
                resource_finish_write(accesses, (stream_point){self, finished->number}, failure);
            resource_release(accesses->resource);
        }
        if (each->module)
            module_release(each->module);
    }
    self->operations_in_flight -= finished->operations.count;
    self->oldest = finished->next;
    finished->next = self->spares;
    self->spares = finished;
    self->retired = finished->number;
}

/* A batch retires after those it waited for, so that it learns of their failures. */
static const stream_point *unretired_wait(const batch *finished)
{
    for (uint32_t i = 0; i < finished->waits.count; i++) {
        if (!point_is_retired(finished->waits.items[i]))
            return &finished->waits.items[i];
    }
    return NULL;
}

/* Batches up to `reached` have signalled, unless the device is lost. */
static void retire_until(stream *self, uint64_t reached, uint64_t limit)
{
    mutex_lock(&self->lock);
    for (batch *oldest; (oldest = self->oldest) && oldest->number <= limit;) {
        gpu_device *device = self->device;
        if (!oldest->failure && !device->lost) {
            if (oldest->number > reached)
                break;
            if (!device->adapter->system.reports_resets)
                receipt_check(self, oldest, reached);
        }
        /* No one can tell which of the unretired batches a reset has ended. */
        if (!oldest->failure && device->lost)
            oldest->failure = device_lost_reason(device);
        const stream_point *wait = unretired_wait(oldest);
        if (!wait) {
            retire_oldest(self);
            continue;
        }
        stream_point earlier = *wait;
        mutex_unlock(&self->lock);
        retire_until(earlier.stream, earlier.batch, earlier.batch);
        mutex_lock(&self->lock);
    }
    mutex_unlock(&self->lock);
}

void stream_retire(stream *self)
{
    gpu_device *device = self->device;
    uint64_t reached = 0;
    if (self->retired < self->submitted && !device->lost) {
        VkResult result =
            device->vk.vkGetSemaphoreCounterValue(device->handle, self->timeline, &reached);
        check_wait(device, result);
        if (result != VK_SUCCESS)
            reached = 0;
    }
    retire_until(self, reached, UINT64_MAX);
}

void point_wait(stream_point point)
{
    if (point_is_retired(point))
        return;
    float_state floats; /* a map comes with the program's */
    float_state_save(&floats);
    stream_flush(point.stream, point.batch);
    stream_sleep(point.stream, point.batch, UINT64_MAX);
    retire_until(point.stream, point.batch, point.batch);
    float_state_restore(&floats);
}

void stream_finish(stream *self)
{
    mutex_lock(&self->lock);
    stream_point last = {self, self->batch_count};
    mutex_unlock(&self->lock);
    point_wait(last);
}

bool stream_is_far_ahead(const stream *self)
{
    return self->operations_in_flight > MAX_OPERATIONS_IN_FLIGHT ||
           self->batch_count - self->retired > MAX_BATCHES_IN_FLIGHT || ring_is_crowded(self);
}

void stream_throttle(stream *self)
{
    if (!self->needs_retiring)
        return;
    self->needs_retiring = false;
    stream_retire(self);
    mutex_lock(&self->lock);
    stream_point next = {stream_is_far_ahead(self) ? self : NULL, self->retired + 1};
    mutex_unlock(&self->lock);
    point_wait(next);
}

uint64_t stream_batch_of(stream *self, gpu_event event)
{
    uint64_t number = 0;
    mutex_lock(&self->lock);
    const batch *recording = self->recording;
    const batch *each = self->oldest;
    /* The usual question is about the last event, and needs no search. */
    if (each && self->newest->first_event && self->newest->first_event <= event)
        each = self->newest;
    for (; each && each->first_event <= event; each = each->next)
        number = each->first_event ? each->number : number;
    if (recording && recording->first_event && recording->first_event <= event)
        number = recording->number;
    mutex_unlock(&self->lock);
    return number;
}

const char *stream_take_failure(stream *self, gpu_event event)
{
    const char *reason = NULL;
    mutex_lock(&self->lock);
    if (self->failure.first && self->failure.first <= event) {
        reason = self->failure.reason;
        self->failure.first = self->failure.last > event ? event + 1 : 0;
    }
    mutex_unlock(&self->lock);
    return reason;
}
