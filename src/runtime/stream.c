/* Recording and submitting. */
#include "runtime/stream.h"

#include "base/clock.h"
#include "runtime/module.h"
#include "runtime/resource.h"
#include "runtime/vector.h"

/* The device is locked. */
static device_queue *choose_queue(gpu_device *device, stream_role wanted)
{
    const gpu_adapter *facts = &device->adapter->facts;
    if (wanted != STREAM_COMPUTE && facts->transfer_queues)
        return &device->queues[facts->compute_queues + (wanted - 1) % facts->transfer_queues];
    device_queue *best = device->queues;
    for (device_queue *queue = best; queue < device->queues + facts->compute_queues; queue++)
        best = queue->context_count < best->context_count ? queue : best;
    return best;
}

static stream *create_stream(gpu_device *device, stream_role wanted, device_queue *queue)
{
    stream *self = heap_allocate(sizeof *self);
    if (!self)
        return NULL;
    self->device = device;
    self->role = wanted;
    self->queue = queue;
    VkSemaphoreCreateInfo semaphore = {
        .sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO,
        .pNext = &(VkSemaphoreTypeCreateInfo){.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                              .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE},
    };
    VkCommandPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
        .queueFamilyIndex = queue->family.index,
    };
    if (!DEVICE_CREATE(device, vkCreateSemaphore, &semaphore, &self->timeline, "create a queue") ||
        !DEVICE_CREATE(device, vkCreateCommandPool, &pool, &self->pool, "create a queue")) {
        stream_destroy(self);
        return NULL;
    }
    self->next = device->streams;
    device->streams = self;
    return self;
}

stream *stream_acquire(gpu_device *device, stream_role wanted)
{
    mutex_lock(&device->lock);
    device_queue *queue = choose_queue(device, wanted);
    stream *self = queue->idle[wanted];
    if (self)
        queue->idle[wanted] = self->next_idle;
    else
        self = create_stream(device, wanted, queue);
    /* The first of each role is the device's own, and is seldom busy. */
    if (self && device->services[wanted])
        queue->context_count++;
    mutex_unlock(&device->lock);
    return self;
}

void stream_release(stream *self)
{
    stream_finish(self);
    stream_take_failure(self, UINT64_MAX);
    mutex_lock(&self->device->lock);
    self->queue->context_count--;
    self->next_idle = self->queue->idle[self->role];
    self->queue->idle[self->role] = self;
    mutex_unlock(&self->device->lock);
}

void stream_destroy(stream *self)
{
    gpu_device *device = self->device;
    device->vk.vkDestroyCommandPool(device->handle, self->pool, NULL);
    for (batch *spare = self->spares, *next; spare; spare = next) {
        next = spare->next;
        device->vk.vkDestroyQueryPool(device->handle, spare->timestamps, NULL);
        memory_free(device, &spare->receipt);
        free(spare->operations.items);
        free(spare->accesses.items);
        free(spare->waits.items);
        free(spare);
    }
    ring_destroy(self);
    device->vk.vkDestroySemaphore(device->handle, self->timeline, NULL);
    free(self);
}

static bool add_spare(stream *self)
{
    gpu_device *device = self->device;
    VkCommandBufferAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = self->pool,
        .commandBufferCount = 1,
    };
    batch *spare = heap_allocate(sizeof *spare);
    if (!spare ||
        !device_check(device,
                      device->vk.vkAllocateCommandBuffers(device->handle, &info, &spare->commands),
                      "queue work")) {
        free(spare);
        return false;
    }
    self->spares = spare;
    return true;
}

static bool open_batch(stream *self)
{
    static const VkCommandBufferBeginInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
        .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT,
    };
    if (!self->spares && !add_spare(self))
        return false;
    batch *opened = self->spares;
    gpu_device *device = self->device;
    if ((!device->adapter->system.reports_resets && !receipt_prepare(self, opened)) ||
        !device_check(device, device->vk.vkBeginCommandBuffer(opened->commands, &info),
                      "queue work"))
        return false;
    self->spares = opened->next;
    opened->next = NULL;
    opened->number = ++self->batch_count;
    opened->first_event = 0;
    opened->failure = NULL;
    opened->writes_host = false;
    opened->cost = 0;
    opened->pipeline = VK_NULL_HANDLE;
    opened->operations.count = opened->accesses.count = opened->waits.count = 0;
    self->recording = opened;
    return true;
}

/* Makes earlier writes visible to kernels and copies, and to one more kind of access. */
static void record_barrier(stream *self, VkPipelineStageFlags other_stage,
                           VkAccessFlags other_access)
{
    VkPipelineStageFlags stages = VK_PIPELINE_STAGE_TRANSFER_BIT;
    VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT,
    };
    if (self->queue->computes) {
        stages |= VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
        barrier.srcAccessMask |= VK_ACCESS_SHADER_WRITE_BIT;
        barrier.dstAccessMask |= VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT;
    }
    barrier.dstAccessMask |= other_access;
    self->device->vk.vkCmdPipelineBarrier(self->recording->commands, stages, stages | other_stage,
                                          0, 1, &barrier, 0, NULL, 0, NULL);
    self->barrier_count++;
}

static void record_host_barrier(stream *self)
{
    record_barrier(self, VK_PIPELINE_STAGE_HOST_BIT,
                   VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT);
}

void stream_barrier(stream *self)
{
    record_barrier(self, 0, 0);
}

void stream_barrier_indirect(stream *self)
{
    record_barrier(self, VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT, VK_ACCESS_INDIRECT_COMMAND_READ_BIT);
}

void stream_bind(stream *self, VkPipeline handle)
{
    batch *recording = self->recording;
    if (recording->pipeline != handle)
        self->device->vk.vkCmdBindPipeline(recording->commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                                           handle);
    recording->pipeline = handle;
}

static VkResult submit_commands(stream *self, const batch *closed)
{
    /* One submission's wait holds back those after it too, so each wait goes in one of its own,
     * and the last carries the commands. */
    static const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkResult result = VK_SUCCESS;
    mutex_lock(&self->queue->lock);
    for (uint32_t i = 0; result == VK_SUCCESS && i < MAX(closed->waits.count, 1); i++) {
        const stream_point *wait = closed->waits.count ? &closed->waits.items[i] : NULL;
        bool last = i + 1 >= closed->waits.count;
        VkTimelineSemaphoreSubmitInfo values = {
            .sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
            .waitSemaphoreValueCount = wait != NULL,
            .pWaitSemaphoreValues = wait ? &wait->batch : NULL,
            .signalSemaphoreValueCount = last,
            .pSignalSemaphoreValues = &closed->number,
        };
        VkSubmitInfo info = {
            .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
            .pNext = &values,
            .waitSemaphoreCount = wait != NULL,
            .pWaitSemaphores = wait ? &wait->stream->timeline : NULL,
            .pWaitDstStageMask = &stage,
            .commandBufferCount = last,
            .pCommandBuffers = &closed->commands,
            .signalSemaphoreCount = last,
            .pSignalSemaphores = &self->timeline,
        };
        result = self->device->vk.vkQueueSubmit(self->queue->handle, 1, &info, VK_NULL_HANDLE);
    }
    mutex_unlock(&self->queue->lock);
    return result;
}

/* Later work counts on the batch's waits and barriers, so the host does the waiting instead. */
static void drop_batch(stream *self, batch *dropped)
{
    dropped->failure = self->device->lost
                           ? device_lost_reason(self->device)
                           : "the driver ran out of memory while queuing work, which did not run. "
                             "Free some resources, and repeat the work with new outputs";
    stream_sleep(self, dropped->number, UINT64_MAX);
    for (uint32_t i = 0; i < dropped->waits.count; i++)
        stream_sleep(dropped->waits.items[i].stream, dropped->waits.items[i].batch, UINT64_MAX);
}

static bool submit(stream *self)
{
    gpu_device *device = self->device;
    batch *closed = self->recording;
    bool signs = !device->adapter->system.reports_resets;
    if (closed->writes_host || signs)
        record_host_barrier(self);
    if (signs) {
        receipt_record(self, closed);
        record_host_barrier(self);
    }
    if (signs || closed->timestamp_count)
        closed->submitted_at = clock_now();
    imports_drop_idle(device);
    bool submitted =
        device_check(device, device->vk.vkEndCommandBuffer(closed->commands), "start work") &&
        device_is_usable(device) &&
        device_check(device, submit_commands(self, closed), "start work");
    if (submitted)
        self->submitted = closed->number;
    else
        drop_batch(self, closed);
    self->recording = NULL;
    *(self->oldest ? &self->newest->next : &self->oldest) = closed;
    self->newest = closed;
    self->operations_in_flight += closed->operations.count;
    return submitted;
}

bool stream_flush(stream *self, uint64_t number)
{
    if (number <= self->submitted)
        return true;
    mutex_lock(&self->lock);
    bool flushed = !self->recording || self->recording->number > number || submit(self);
    mutex_unlock(&self->lock);
    return flushed;
}

static bool must_close(stream *self, const ticket *issue, const resource_access *accesses,
                       uint32_t count)
{
    const batch *open = self->recording;
    if (self->device->adapter->system.watchdog != WATCHDOG_NONE && open->cost && issue->cost &&
        open->cost + issue->cost > BATCH_NANOSECONDS) {
        self->needs_retiring = true; /* to learn how long the work really takes */
        return true;
    }
    if (ticket_is_timed(issue) && open->timestamp_count + 4 > BATCH_TIMESTAMPS)
        return true;
    /* A wait holds back its whole batch, so earlier work goes ahead without it. */
    return !issue->joined &&
           (open->operations.count >= BATCH_OPERATIONS || hazards_need_wait(self, accesses, count));
}

static bool make_room(stream *self, const ticket *issue, const resource_access *accesses,
                      uint32_t count)
{
    if (self->recording && must_close(self, issue, accesses, count))
        submit(self);
    if (!device_is_usable(self->device) || (!self->recording && !open_batch(self)))
        return false;
    batch *recording = self->recording;
    return VECTOR_RESERVE(recording->operations, recording->operations.count + 1) &&
           VECTOR_RESERVE(recording->accesses, recording->accesses.count + count) &&
           (!ticket_is_timed(issue) || timing_prepare(self));
}

bool stream_begin(stream *self, const ticket *issue, const resource_access *accesses,
                  uint32_t count)
{
    if (!hazards_prepare(self, accesses, count))
        return false;
    mutex_lock(&self->lock);
    if (!make_room(self, issue, accesses, count) || !hazards_order(self, accesses, count)) {
        mutex_unlock(&self->lock);
        return false;
    }
    if (ticket_is_timed(issue))
        timing_stamp(self);
    return true;
}

void stream_end(stream *self, const operation *recorded, const resource_access *accesses)
{
    batch *recording = self->recording;
    if (ticket_is_timed(&recorded->ticket))
        timing_stamp(self);
    recording->cost += recorded->ticket.cost;
    if (!recording->first_event)
        recording->first_event = recorded->ticket.event;
    if (recorded->module)
        module_retain(recorded->module);
    operation *kept = &recording->operations.items[recording->operations.count++];
    *kept = *recorded;
    kept->timestamps_end = recording->timestamp_count;
    recording->writes_host |= recorded->loop_cut != NULL;
    for (uint32_t i = 0; i < recorded->access_count; i++) {
        gpu_resource *resource = accesses[i].resource;
        resource_retain(resource);
        recording->accesses.items[recording->accesses.count++] = accesses[i];
        if (accesses[i].flags & ACCESS_WRITE) {
            recording->writes_host |= resource->host != NULL;
            resource_note_write(resource, accesses[i].flags);
        }
    }
    hazards_remember(self, accesses, recorded->access_count);
    if (stream_is_far_ahead(self) || recording->operations.count == BATCH_OPERATIONS)
        self->needs_retiring = true;
    mutex_unlock(&self->lock);
}

void stream_cancel(stream *self)
{
    /* Timestamps come in pairs. */
    if (self->recording->timestamp_count % 2)
        timing_stamp(self);
    mutex_unlock(&self->lock);
}

bool stream_mark(stream *self, const ticket *issue)
{
    if (!stream_begin(self, issue, NULL, 0))
        return false;
    stream_end(self, &(operation){.ticket = *issue}, NULL);
    return true;
}
