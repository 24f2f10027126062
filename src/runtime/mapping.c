/* Keeps the host's and the device's sides of a resource alike, where they are not one memory. */
#include "base/error.h"
#include "base/host_state.h"
#include "runtime/overlap.h"

enum {
    /* Below this, an upload costs less in the batch that needs it than on a queue of its own. */
    EAGER_UPLOAD_BYTES = 256 << 10,
};

/* Also before the device writes: a dirty cache line could later be written back over that. */
static bool flush(placement *place)
{
    if (place->unflushed && !memory_flush(place->device, &place->range))
        return false;
    place->unflushed = false;
    return true;
}

/* Queues a copy between a staged resource and its staging, in either direction. */
static bool transfer(stream *self, gpu_resource *source, gpu_resource *destination)
{
    const resource_access accesses[] = {{source, ACCESS_READ},
                                        {destination, ACCESS_WRITE | ACCESS_REPLACE}};
    const operation copy = {.ticket.cost = copy_cost(source->size),
                            .access_count = COUNT_OF(accesses)};
    if (!flush(source->placements) || !flush(destination->placements) ||
        !stream_begin(self, &copy.ticket, accesses, copy.access_count))
        return false;
    const memory_range *from = &source->placements[0].range;
    const memory_range *to = &destination->placements[0].range;
    self->device->vk.vkCmdCopyBuffer(self->recording->commands, from->buffer, to->buffer, 1,
                                     &(VkBufferCopy){from->offset, to->offset, source->size});
    stream_end(self, &copy, accesses);
    return true;
}

bool resource_clear(stream *self, gpu_resource *resource, uint64_t size)
{
    const resource_access access = {resource, ACCESS_WRITE | ACCESS_REPLACE};
    const operation fill = {.ticket.cost = copy_cost(size), .access_count = 1};
    if (!stream_begin(self, &fill.ticket, &access, 1))
        return false;
    const memory_range *range = &resource->placements[0].range;
    self->device->vk.vkCmdFillBuffer(self->recording->commands, range->buffer, range->offset, size,
                                     0);
    stream_end(self, &fill, &access);
    return true;
}

static bool upload(stream *self, gpu_resource *resource)
{
    bool needed_after_reading = resource->read_back;
    if (resource->staging ? !transfer(self, resource->staging, resource)
                          : !resource_clear(self, resource, resource->size))
        return false;
    resource->host_current = true;
    resource->needed_after_reading = needed_after_reading;
    return true;
}

/* While a write is queued on this device, the mirror is the newer of the two. */
static void refresh_mirror(gpu_resource *resource, placement *place)
{
    stream_point write = resource->write.point;
    if (!point_is_retired(write) && write.stream->device == place->device)
        return;
    point_wait(write);
    if (memcmp(place->range.host, resource->host, (size_t)resource->host_size) != 0) {
        resource_wait(resource);
        memcpy(place->range.host, resource->host, (size_t)resource->host_size);
        place->unflushed = true;
    }
}

static bool refresh(stream *self, const resource_access *access)
{
    gpu_resource *resource = access->resource;
    bool needs_contents = !(access->flags & (ACCESS_REPLACE | ACCESS_BY_PROXY));
    if (!resource->host)
        return !needs_contents || !resource->host_current ||
               (resource->device_current && !resource->failure) || upload(self, resource);
    if (resource->read_only && access->flags & ACCESS_WRITE)
        return error_set("the work would write to read-only memory that was given to calResCreate");
    placement *place = resource_on(resource, self->device);
    if (resource->overlapped)
        overlap_wait_for_mirrors(access, self->device);
    if (needs_contents && place->mirrored)
        refresh_mirror(resource, place);
    return flush(place);
}

bool accesses_refresh(stream *self, const resource_access *accesses, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (!refresh(self, &accesses[i]))
            return false;
    }
    return true;
}

void *resource_contents(gpu_resource *resource, const gpu_device *device)
{
    if (!resource->host)
        return resource->host_current && resource->staging ? resource->staging->host : NULL;
    if (!point_is_retired(resource->write.point) || resource->failure ||
        (resource->overlapped &&
         overlap_next_conflict(&(resource_access){resource, ACCESS_READ}, &(uint32_t){0})))
        return NULL;
    placement *place = resource_on(resource, device);
    if (!place->mirrored)
        return resource->host;
    refresh_mirror(resource, place);
    return place->range.host;
}

void resource_note_write(gpu_resource *resource, uint32_t flags)
{
    resource->host_current = false;
    resource->device_current = true;
    if (flags & ACCESS_REPLACE)
        resource->needed_after_reading = false;
}

void resource_finish_write(const resource_access *access, stream_point point, const char *failure)
{
    gpu_resource *resource = access->resource;
    const placement *place = resource_on(resource, point.stream->device);
    if (!resource->local && !memory_invalidate(place->device, &place->range))
        failure = "the driver ran out of memory while the result was being read";
    if (failure && !(access->flags & ACCESS_STATE)) {
        resource->failure = failure;
        return;
    }
    if (access->flags & ACCESS_REPLACE)
        resource->failure = NULL;
    if (resource->local || access->flags & ACCESS_BY_PROXY)
        return;
    stream_point *copied = &resource->mirrored_batch;
    if (place->mirrored && (copied->stream != point.stream || copied->batch != point.batch)) {
        memcpy(resource->host, place->range.host, (size_t)resource->host_size);
        *copied = point;
    }
}

static bool is_sound(const gpu_resource *resource)
{
    const char *failure = resource->failure;
    return !failure || error_set("work that should have written this resource failed: %s", failure);
}

/* Maps and unmaps come with the program's floating-point state, which the driver must not see. */
static bool call_driver(bool action(gpu_resource *resource), gpu_resource *resource)
{
    float_state floats;
    float_state_save(&floats);
    bool succeeded = action(resource);
    float_state_restore(&floats);
    return succeeded;
}

static bool add_staging(gpu_resource *resource)
{
    gpu_device *device = resource->placements[0].device;
    resource->staging = resource_create(device, MEMORY_STAGING, resource->size);
    if (!resource->staging)
        return false;
    device->staging_bytes += resource->size;
    if (resource->host_current && !resource->staging->placements[0].range.is_zero)
        memset(resource->staging->host, 0, (size_t)resource->size);
    return true;
}

static bool download(gpu_resource *resource)
{
    stream *service = resource->placements[0].device->services[STREAM_DOWNLOAD];
    return transfer(service, resource, resource->staging);
}

static void *map_staging(gpu_resource *resource)
{
    if (!resource->staging && !call_driver(add_staging, resource))
        return NULL;
    gpu_resource *staging = resource->staging;
    resource->read_back = !resource->host_current;
    if (resource->read_back && !call_driver(download, resource))
        return NULL;
    resource_wait(staging);
    if (!is_sound(staging))
        return NULL;
    resource->host_current = true;
    return staging->host;
}

static void *reach_from_host(gpu_resource *resource)
{
    if (!device_is_usable(resource->placements[0].device))
        return NULL;
    if (!resource->host)
        return map_staging(resource);
    resource_wait(resource);
    overlap_wait(resource);
    return is_sound(resource) ? resource->host : NULL;
}

bool gpu_resource_read(gpu_resource *resource, void *copy)
{
    mutex_lock(&resource->lock);
    const void *contents = reach_from_host(resource);
    if (contents)
        memcpy(copy, contents, (size_t)resource->host_size);
    mutex_unlock(&resource->lock);
    return contents != NULL;
}

void *gpu_resource_map(gpu_resource *resource)
{
    void *pointer = NULL;
    mutex_lock(&resource->lock);
    if (resource->mapped)
        error_set("the resource is already mapped: unmap it first");
    else
        pointer = reach_from_host(resource);
    resource->mapped |= pointer != NULL;
    mutex_unlock(&resource->lock);
    return pointer;
}

static bool staging_is_crowded(const gpu_device *device)
{
    return device->staging_bytes > device->adapter->facts.remote_bytes / 4;
}

static bool start_upload(gpu_resource *resource)
{
    gpu_device *device = resource->placements[0].device;
    stream *service = device->services[STREAM_UPLOAD];
    stream_retire(service);
    if (!upload(service, resource) || !stream_flush(service, UINT64_MAX))
        return false;
    if (staging_is_crowded(device)) {
        device->staging_bytes -= resource->size;
        resource_wait(resource->staging);
        resource_release(resource->staging);
        resource->staging = NULL;
        resource->host_current = false;
    }
    return true;
}

/* CAL does not say whether the caller wrote. A large upload starts at once, to overlap with what
 * the host does next, unless the map looks like the reading of a result. Any other waits until the
 * GPU needs it, as does one that cannot be queued now. */
static void unmap_staging(gpu_resource *resource)
{
    resource->device_current = false;
    resource->staging->placements[0].unflushed = true;
    if (resource->size >= EAGER_UPLOAD_BYTES &&
        (!resource->read_back || resource->needed_after_reading ||
         staging_is_crowded(resource->placements[0].device)))
        call_driver(start_upload, resource);
}

bool gpu_resource_unmap(gpu_resource *resource)
{
    mutex_lock(&resource->lock);
    bool mapped = resource->mapped;
    resource->mapped = false;
    if (mapped && !resource->host)
        unmap_staging(resource);
    mutex_unlock(&resource->lock);
    return mapped || error_set("the resource is not mapped");
}
