/* GPU timestamps. */
#include "base/clock.h"
#include "runtime/stream.h"

enum {
    CALIBRATION_ROUNDS = 4
};

bool timing_prepare(stream *self)
{
    static const VkQueryPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
        .queryType = VK_QUERY_TYPE_TIMESTAMP,
        .queryCount = BATCH_TIMESTAMPS,
    };
    gpu_device *device = self->device;
    batch *recording = self->recording;
    if (recording->timestamps)
        return true;
    if (!DEVICE_CREATE(device, vkCreateQueryPool, &info, &recording->timestamps, "time work"))
        return false;
    device->vk.vkResetQueryPool(device->handle, recording->timestamps, 0, BATCH_TIMESTAMPS);
    return true;
}

void timing_stamp(stream *self)
{
    batch *recording = self->recording;
    self->device->vk.vkCmdWriteTimestamp(recording->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                                         recording->timestamps, recording->timestamp_count++);
}

/* The GPU's counter may be narrow, and wrap. */
static uint64_t to_host_time(const stream *self, clock_pair clock, uint64_t ticks)
{
    uint32_t unused_bits = 64 - self->queue->family.timestamp_bits;
    uint64_t elapsed = (ticks - clock.ticks) << unused_bits >> unused_bits;
    double period = self->device->adapter->properties.limits.timestampPeriod;
    return clock.nanoseconds + (uint64_t)((double)elapsed * period);
}

static void take_ticks(void *ticks, const gpu_span *span)
{
    *(uint64_t *)ticks = span->end;
}

void timing_report(stream *self, batch *finished)
{
    gpu_device *device = self->device;
    uint64_t ticks[BATCH_TIMESTAMPS];
    bool read =
        !finished->failure &&
        device->vk.vkGetQueryPoolResults(
            device->handle, finished->timestamps, 0, finished->timestamp_count, sizeof ticks, ticks,
            sizeof *ticks, VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT) == VK_SUCCESS;
    for (uint32_t i = 0; read && i < finished->operations.count; i++) {
        const operation *each = &finished->operations.items[i];
        const ticket *issue = &each->ticket;
        if (!issue->handler)
            continue;
        gpu_span span = {issue->event, ticks[each->timestamps_end - 2],
                         ticks[each->timestamps_end - 1], self->role};
        if (issue->handler != take_ticks) {
            span.start = to_host_time(self, device->clock, span.start);
            span.end = to_host_time(self, device->clock, span.end);
        }
        issue->handler(issue->user, &span);
    }
    device->vk.vkResetQueryPool(device->handle, finished->timestamps, 0, finished->timestamp_count);
    finished->timestamp_count = 0;
}

static bool read_clocks(stream *service, clock_pair *clocks)
{
    *clocks = (clock_pair){0};
    if (!stream_mark(service, &(ticket){.handler = take_ticks, .user = &clocks->ticks}))
        return false;
    stream_finish(service);
    clocks->nanoseconds = clock_now();
    return clocks->ticks || (device_is_usable(service->device) &&
                             vulkan_check(VK_ERROR_OUT_OF_HOST_MEMORY, "read the GPU's clock"));
}

/* The host always reads its clock late, so the round in which it was least late is kept. */
bool timing_calibrate(gpu_device *device)
{
    stream *service = device->services[STREAM_COMPUTE];
    mutex_lock(&device->clock_lock);
    bool calibrated = true;
    if (!device->clock.nanoseconds) {
        clock_pair best, next;
        calibrated = read_clocks(service, &best);
        for (int i = 1; calibrated && i < CALIBRATION_ROUNDS; i++) {
            calibrated = read_clocks(service, &next);
            if (next.nanoseconds < to_host_time(service, best, next.ticks))
                best = next;
        }
        if (calibrated)
            device->clock = best;
    }
    mutex_unlock(&device->clock_lock);
    return calibrated;
}
