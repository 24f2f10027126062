/* A GPU's large cache does not hold the host's memory, so each read of a remote input crosses the
 * bus. An input that a launch reads several times over is copied to device memory first. Only
 * reads that a Radeon would have cached count, so the kernel cannot tell. */
#include "runtime/context.h"

enum {
    LEAST_REREADS = 4,
    LEAST_TRAFFIC_BYTES = 16 << 20, /* less is over too soon to repay a copy and its barrier */
    MAX_COPIED_BYTES = 1 << 30,
    DEVICE_MEMORY_SHARE = 16, /* the copies stay allocated, so they get only this part of it */
};

uint64_t remote_inputs_choose(launch_draft *draft, const gpu_launch *launch,
                              const kernel_shader *shader)
{
    const gpu_device *device = launch->module->device;
    draft->copy_count = 0;
    if (!device->adapter->profile.tuning.copies_remote_inputs || device->maps_local)
        return 0;
    uint64_t total = 0;
    uint64_t room = MIN(MAX_COPIED_BYTES, device->adapter->facts.local_bytes / DEVICE_MEMORY_SHARE);
    double threads =
        (double)draft->groups[0] * draft->groups[1] * draft->groups[2] * shader->threads;
    for (uint32_t i = 0; i < launch->module->program->bindings.count; i++) {
        const gpu_resource *resource = launch->bindings[i].resource;
        if (!shader->read_bytes[i] || draft->views[i].memory.host || resource->local)
            continue;
        double traffic = threads * shader->read_bytes[i];
        if (traffic < LEAST_TRAFFIC_BYTES || traffic < LEAST_REREADS * (double)resource->size ||
            total + resource->size > room)
            continue;
        draft->copies[draft->copy_count++] = (input_copy){.binding = i, .offset = total};
        total += round_up(resource->size, MEMORY_GRAIN);
    }
    return total;
}

void remote_inputs_redirect(launch_draft *draft, const memory_range *range)
{
    for (input_copy *copy = draft->copies; copy < draft->copies + draft->copy_count; copy++) {
        VkDescriptorBufferInfo *buffer = &draft->buffers[copy->binding];
        copy->source = *buffer;
        buffer->buffer = range->buffer;
        buffer->offset = range->offset + copy->offset;
        draft->views[copy->binding].memory.address = range->address + copy->offset;
    }
}

bool remote_inputs_record(stream *self, launch_draft *draft)
{
    for (const input_copy *copy = draft->copies; copy < draft->copies + draft->copy_count; copy++) {
        const VkDescriptorBufferInfo *to = &draft->buffers[copy->binding];
        self->device->vk.vkCmdCopyBuffer(
            self->recording->commands, copy->source.buffer, to->buffer, 1,
            &(VkBufferCopy){copy->source.offset, to->offset, to->range});
    }
    if (!draft->copy_count)
        return false;
    stream_barrier(self);
    draft->copy_count = 0;
    return true;
}
