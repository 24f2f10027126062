/* GPU timestamps. */
#include "base/clock.h"
#include "runtime/pace.h"
#include "runtime/stream.h"

#include <math.h>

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
static uint64_t nanoseconds_between(const stream *self, uint64_t earlier, uint64_t later)
{
    uint32_t unused_bits = 64 - self->queue->family.timestamp_bits;
    uint64_t ticks = (later - earlier) << unused_bits >> unused_bits;
    return (uint64_t)((double)ticks * self->device->adapter->properties.limits.timestampPeriod);
}

/* Intel's counter wraps about hourly. How often it has done so follows from the time of the
 * submission, with some slack for the drift between the clocks. */
static uint64_t to_host_time(const stream *self, clock_pair clock, uint64_t ticks,
                             uint64_t submitted_at)
{
    double lap = ldexp(self->device->adapter->properties.limits.timestampPeriod,
                       (int)self->queue->family.timestamp_bits);
    uint64_t time = clock.nanoseconds + nanoseconds_between(self, clock.ticks, ticks);
    double laps = ceil(((double)submitted_at - (double)time) / lap - 0.125);
    return time + (uint64_t)(int64_t)(laps * lap);
}

static void take_ticks(void *ticks, const gpu_span *span)
{
    *(uint64_t *)ticks = span->end;
}

/* The parts of a launch make one span. */
static void report_span(stream *self, const ticket *issue, gpu_span span)
{
    if (self->divided_span.event && self->divided_span.event == span.event) {
        span.start = self->divided_span.start;
        span.compile_start = self->divided_span.compile_start;
    }
    self->divided_span = issue->continued ? span : (gpu_span){0};
    if (!issue->continued)
        issue->handler(issue->user, &span);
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
        if (!ticket_is_timed(issue))
            continue;
        gpu_span span = {issue->event, ticks[each->timestamps_end - 2],
                         ticks[each->timestamps_end - 1], self->role, 0};
        uint64_t duration = nanoseconds_between(self, span.start, span.end);
        if (issue->sample.pace)
            pace_record(&issue->sample, duration);
        if (issue->handler && issue->handler != take_ticks) {
            span.start = to_host_time(self, device->clock, span.start, finished->submitted_at);
            span.end = span.start + duration;
            if (each->compiles)
                span.compile_start =
                    span.start - nanoseconds_between(self, ticks[each->timestamps_end - 4],
                                                     ticks[each->timestamps_end - 2]);
        }
        if (issue->handler)
            report_span(self, issue, span);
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
            if (next.nanoseconds <
                best.nanoseconds + nanoseconds_between(service, best.ticks, next.ticks))
                best = next;
        }
        if (calibrated)
            device->clock = best;
    }
    mutex_unlock(&device->clock_lock);
    return calibrated;
}
