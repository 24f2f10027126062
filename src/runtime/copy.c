/* Copies between resources. */
#include "base/error.h"
#include "runtime/context.h"

#include <copy_128.h>
#include <copy_256.h>

enum {
    /* A smaller copy is over sooner than another queue can be woken for it. */
    TRANSFER_QUEUE_BYTES = 256 << 10,
    REGIONS_AT_ONCE = 128,
    /* A smaller copy would gain too little to repay compiling the kernel. */
    KERNEL_COPY_BYTES = 4 << 20,
    COPY_DISPATCH_BYTES = 64 << 20, /* within the least that Vulkan allows a dispatch */
};

typedef struct copy_parameters {
    uint64_t source, destination;
    uint32_t count, unused;
} copy_parameters;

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

static bool suits_kernel(const gpu_device *device, const gpu_resource *source,
                         const gpu_resource *destination)
{
    return device->adapter->profile.tuning.copies_by_kernel && source->local &&
           destination->local &&
           contiguous_bytes(&source->layout, &destination->layout) >= KERNEL_COPY_BYTES &&
           pitch_bytes(&source->layout) % 16 == 0;
}

/* Vulkan promises only the smaller. */
static uint32_t copy_group_threads(const gpu_device *device)
{
    const VkPhysicalDeviceLimits *limits = &device->adapter->properties.limits;
    return MIN(limits->maxComputeWorkGroupInvocations, limits->maxComputeWorkGroupSize[0]) < 256
               ? 128
               : 256;
}

/* Until it is ready, and if it fails, copies are left to the driver. */
static void compile_copy_kernel(gpu_device *device)
{
    if (device->copy_kernel || device->lost || !mutex_try_lock(&device->copy_lock))
        return;
    VkPipeline kernel;
    bool small = copy_group_threads(device) == 128;
    if (!device->copy_kernel &&
        pipeline_create(device, small ? copy_128 : copy_256,
                        small ? sizeof copy_128 : sizeof copy_256, 0, &kernel))
        device->copy_kernel = kernel;
    mutex_unlock(&device->copy_lock);
}

static void record_kernel_copy(stream *self, const gpu_resource *source,
                               const gpu_resource *destination)
{
    gpu_device *device = self->device;
    VkCommandBuffer commands = self->recording->commands;
    uint64_t size = contiguous_bytes(&source->layout, &destination->layout);
    stream_bind(self, device->copy_kernel);
    for (uint64_t done = 0; done < size; done += COPY_DISPATCH_BYTES) {
        const copy_parameters part = {
            .source = source->placements[0].range.address + done,
            .destination = destination->placements[0].range.address + done,
            .count = (uint32_t)(MIN(size - done, COPY_DISPATCH_BYTES) / 16),
        };
        device->vk.vkCmdPushConstants(commands, device->pipeline_layout,
                                      VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof part, &part);
        device->vk.vkCmdDispatch(commands,
                                 (uint32_t)divide_up(part.count, copy_group_threads(device)), 1, 1);
    }
}

static bool check_unmapped(const gpu_resource *resource, const char *role)
{
    return !resource->local || !resource->mapped ||
           error_set("the %s of the copy is a local resource that is mapped: unmap it first", role);
}

/* The resources are locked. `accesses` has room for one more. */
static bool queue_copy(stream *self, const ticket *issue, resource_access *accesses, uint32_t count,
                       gpu_resource *source, gpu_resource *destination)
{
    /* Vulkan leaves a copy between overlapping bytes undefined, so the source is copied aside. */
    gpu_resource *aside = NULL;
    if (source != destination && gpu_resources_overlap(source, destination)) {
        aside = resource_create_proxy(self->device, source->host, source->host_size);
        if (!aside)
            return false;
        aside->layout = source->layout;
        accesses[accesses[0].resource != source].flags |= ACCESS_BY_PROXY;
        accesses[count++] = (resource_access){aside, ACCESS_READ};
    }
    bool issued =
        accesses_refresh(self, accesses, count) && stream_begin(self, issue, accesses, count);
    if (issued) {
        if (source != destination && suits_kernel(self->device, source, destination) &&
            self->device->copy_kernel)
            record_kernel_copy(self, source, destination);
        else if (source != destination)
            record_copy(self, aside ? aside : source, destination);
        stream_end(self, &(operation){.ticket = *issue, .access_count = count}, accesses);
    }
    if (aside)
        resource_release(aside);
    return issued;
}

static bool issue_copy(stream *self, const ticket *issue, gpu_resource *source,
                       gpu_resource *destination)
{
    bool replaces = contiguous_bytes(&source->layout, &destination->layout) == destination->size;
    resource_access accesses[3] = {{source, ACCESS_READ}};
    uint32_t count = accesses_add(
        accesses, 1,
        (resource_access){destination, ACCESS_WRITE | (replaces ? ACCESS_REPLACE : 0)});
    ticket costed = *issue;
    costed.cost = copy_cost(source->size);
    stream_throttle(self);
    accesses_lock(accesses, count);
    bool issued = check_unmapped(source, "source") && check_unmapped(destination, "destination") &&
                  import_restore(source, resource_on(source, self->device)) &&
                  import_restore(destination, resource_on(destination, self->device)) &&
                  queue_copy(self, &costed, accesses, count, source, destination);
    accesses_unlock(accesses, count);
    return issued;
}

static bool copy_within_device(gpu_context *context, gpu_resource *source,
                               gpu_resource *destination, gpu_event *event)
{
    if (suits_kernel(context->device, source, destination))
        compile_copy_kernel(context->device);
    ticket issue = context_begin(context);
    stream_role chosen = destination->local ? STREAM_UPLOAD : STREAM_DOWNLOAD;
    /* The compute units copy device memory faster than the copy engines do. */
    if (context->stream_count == 1 || (source->local && destination->local) ||
        source->size < TRANSFER_QUEUE_BYTES ||
        (issue.handler && !context->device->adapter->transfer.timestamp_bits))
        chosen = STREAM_COMPUTE;
    return context_end(context, issue_copy(context->streams[chosen], &issue, source, destination),
                       event);
}

/* Host memory that both devices reach. Pinning it takes longer than the copy, so it is kept. */
static bool provide_relay(gpu_context *context, gpu_device *other, gpu_layout layout)
{
    gpu_resource *relay = context->relay;
    layout.tiled = false;
    if (relay && resource_on(relay, other) && !relay->failure &&
        relay->size >= pitch_bytes(&layout) * layout.height) {
        relay->layout = layout;
        return true;
    }
    if (relay)
        gpu_resource_free(relay);
    gpu_device *devices[] = {context->device, other};
    context->relay = gpu_resource_create_remote(devices, COUNT_OF(devices), &layout);
    return context->relay != NULL;
}

static bool copy_between_devices(gpu_context *context, gpu_resource *source,
                                 gpu_resource *destination, gpu_event *event)
{
    gpu_device *other = source->placements[0].device;
    mutex_lock(&context->relay_lock);
    bool issued =
        provide_relay(context, other, source->layout) &&
        issue_copy(other->services[STREAM_DOWNLOAD], &(ticket){0}, source, context->relay) &&
        copy_within_device(context, context->relay, destination, event);
    mutex_unlock(&context->relay_lock);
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
