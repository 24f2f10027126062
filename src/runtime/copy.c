/* Copies between resources. */
#include "base/error.h"
#include "runtime/context.h"

enum {
    /* A smaller copy is over sooner than another queue can be woken for it. */
    TRANSFER_QUEUE_BYTES = 256 << 10,
    REGIONS_AT_ONCE = 128,
};

static uint64_t pitch_bytes(const gpu_layout *layout)
{
    return (uint64_t)layout->pitch * formats[layout->format].size;
}

/* The bytes that the copy takes as one piece, or 0 if it must go by rows. */
static uint64_t contiguous_bytes(const gpu_layout *from, const gpu_layout *to)
{
    bool alike = from->pitch == to->pitch && from->width == to->width;
    return alike ? pitch_bytes(from) * from->height : 0;
}

static void record_copy(stream *self, const gpu_resource *source, const gpu_resource *destination)
{
    const gpu_layout *layout = &source->layout;
    const memory_range *from = &resource_on(source, self->device)->range;
    const memory_range *to = &resource_on(destination, self->device)->range;
    uint64_t whole = contiguous_bytes(layout, &destination->layout);
    uint64_t size = whole ? whole : (uint64_t)layout->width * formats[layout->format].size;
    uint32_t rows = whole ? 1 : layout->height;
    for (uint32_t row = 0; row < rows;) {
        VkBufferCopy regions[REGIONS_AT_ONCE];
        uint32_t count = 0;
        for (; count < REGIONS_AT_ONCE && row < rows; row++)
            regions[count++] =
                (VkBufferCopy){from->offset + row * pitch_bytes(layout),
                               to->offset + row * pitch_bytes(&destination->layout), size};
        self->device->vk.vkCmdCopyBuffer(self->recording->commands, from->buffer, to->buffer, count,
                                         regions);
    }
}

static bool check_unmapped(const gpu_resource *resource, const char *role)
{
    return !resource->local || !resource->mapped ||
           error_set("the %s of the copy is a local resource that is mapped: unmap it first", role);
}

static bool issue_copy(stream *self, const ticket *issue, gpu_resource *source,
                       gpu_resource *destination)
{
    bool replaces = contiguous_bytes(&source->layout, &destination->layout) == destination->size;
    resource_access accesses[2] = {{source, ACCESS_READ}};
    operation copy = {.ticket = *issue};
    copy.access_count = accesses_add(
        accesses, 1,
        (resource_access){destination, ACCESS_WRITE | (replaces ? ACCESS_REPLACE : 0)});
    stream_throttle(self);
    accesses_lock(accesses, copy.access_count);
    bool issued = check_unmapped(source, "source") && check_unmapped(destination, "destination") &&
                  accesses_refresh(self, accesses, copy.access_count) &&
                  stream_begin(self, issue, accesses, copy.access_count);
    if (issued) {
        if (source != destination)
            record_copy(self, source, destination);
        stream_end(self, &copy, accesses);
    }
    accesses_unlock(accesses, copy.access_count);
    return issued;
}

static bool copy_within_device(gpu_context *context, gpu_resource *source,
                               gpu_resource *destination, gpu_event *event)
{
    ticket issue = context_begin(context);
    lane chosen = destination->local ? LANE_UPLOAD : LANE_DOWNLOAD;
    /* The compute units copy device memory faster than the copy engines do. */
    if (context->lane_count == 1 || (source->local && destination->local) ||
        source->size < TRANSFER_QUEUE_BYTES ||
        (issue.handler && !context->device->adapter->transfer.timestamp_bits))
        chosen = LANE_COMPUTE;
    return context_end(context, issue_copy(context->lanes[chosen], &issue, source, destination),
                       event);
}

/* Both devices reach the host memory between them. */
static bool copy_between_devices(gpu_context *context, gpu_resource *source,
                                 gpu_resource *destination, gpu_event *event)
{
    gpu_device *devices[] = {context->device, source->placements[0].device};
    gpu_layout layout = source->layout;
    layout.tiled = false;
    gpu_resource *between = gpu_resource_create_remote(devices, COUNT_OF(devices), &layout);
    if (!between)
        return false;
    bool issued = issue_copy(devices[1]->services[LANE_DOWNLOAD], &(ticket){0}, source, between) &&
                  copy_within_device(context, between, destination, event);
    gpu_resource_free(between);
    return issued;
}

bool gpu_context_copy(gpu_context *context, gpu_resource *source, gpu_resource *destination,
                      gpu_event *event)
{
    if (!resource_on(destination, context->device))
        return error_set("the destination of the copy belongs to another device");
    if (resource_on(source, context->device))
        return copy_within_device(context, source, destination, event);
    return copy_between_devices(context, source, destination, event);
}
