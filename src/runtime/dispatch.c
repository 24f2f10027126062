/* The commands of one launch. */
#include "runtime/context.h"

static const char incomplete_reason[] =
    "memory ran out while a launch was being queued, so that only part of it ran. Free some "
    "resources, and repeat the work with new outputs";

static const char interrupted_reason[] =
    "a launch was refused after a part of it had been queued. Repeat the work with new outputs";

/* Gives the kernel its own copy of the constants that are not among its parameters. */
static bool take_snapshots(stream *self, launch_draft *draft, uint32_t binding_count)
{
    for (uint32_t i = 0; i < binding_count; i++) {
        kernel_view *view = &draft->views[i];
        ring_piece piece;
        if (!view->memory.host || draft->variant.bindings[i].in_parameters)
            continue;
        if (!ring_upload(self, view->memory.host, (uint32_t)view->size, &piece))
            return false;
        view->memory.address = piece.memory.address;
        draft->buffers[i] = (VkDescriptorBufferInfo){piece.buffer, piece.buffer_offset, view->size};
    }
    return true;
}

static void push_buffers(stream *self, const launch_draft *draft, uint32_t binding_count)
{
    VkWriteDescriptorSet writes[KERNEL_MAX_DESCRIPTORS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < binding_count; i++) {
        uint32_t descriptor = draft->variant.bindings[i].descriptor;
        if (descriptor)
            writes[count++] =
                (VkWriteDescriptorSet){.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                       .dstBinding = descriptor - 1,
                                       .descriptorCount = 1,
                                       .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                       .pBufferInfo = &draft->buffers[i]};
    }
    if (count)
        self->device->vk.vkCmdPushDescriptorSetKHR(self->recording->commands,
                                                   VK_PIPELINE_BIND_POINT_COMPUTE,
                                                   self->device->pipeline_layout, 1, count, writes);
}

static bool provide_loop_cut(stream *self, launch_draft *draft, operation *recorded)
{
    ring_piece piece;
    if (!ring_upload(self, &(uint32_t){0}, sizeof(uint32_t), &piece))
        return false;
    draft->launch.loop_cut = piece.memory;
    recorded->loop_cut = piece.memory.host;
    return true;
}

static bool provide_immediates(stream *self, launch_draft *draft, const il_program *program)
{
    ring_piece piece;
    uint32_t size = program->immediates.count * (uint32_t)sizeof(il_vector);
    if (!ring_upload(self, program->immediates.items, size, &piece))
        return false;
    draft->launch.immediates = piece.memory;
    return true;
}

static bool pass_parameters(stream *self, launch_draft *draft, const kernel_shader *shader,
                            const uint32_t first_group[3])
{
    gpu_device *device = self->device;
    VkCommandBuffer commands = self->recording->commands;
    uint32_t size = shader->parameters.count * (uint32_t)sizeof(uint32_t);
    if (!size)
        return true;
    kernel_write_parameters(shader, &draft->launch, first_group, draft->parameters);
    if (shader->pushes_parameters) {
        device->vk.vkCmdPushConstants(commands, device->pipeline_layout,
                                      VK_SHADER_STAGE_COMPUTE_BIT, 0, size, draft->parameters);
        return true;
    }
    ring_piece piece;
    if (!ring_upload(self, draft->parameters, size, &piece))
        return false;
    device->vk.vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                                       device->pipeline_layout, 0, 1, &piece.set, 1, &piece.offset);
    return true;
}

/* lavapipe compiles in a pipeline's first dispatch, even an empty one, which can be timed apart. */
static void time_compiler(stream *self, const pipeline *kernel)
{
    for (int is_redo = 0; is_redo < (!kernel->redo_is_pending && kernel->redo ? 2 : 1); is_redo++) {
        stream_bind(self, is_redo ? kernel->redo : kernel->handle);
        self->device->vk.vkCmdDispatch(self->recording->commands, 0, 0, 0);
    }
    timing_stamp(self);
    timing_stamp(self);
}

static bool dispatch_box(stream *self, launch_draft *draft, const pipeline *kernel,
                         const uint32_t first[3], const uint32_t size[3], bool compiles,
                         dispatch_mode mode)
{
    static const uint32_t no_groups[4] = {0};
    const struct VolkDeviceTable *vk = &self->device->vk;
    VkCommandBuffer commands = self->recording->commands;
    ring_piece redo_size = {0};
    bool redoes = kernel->has_redo && mode == DISPATCH_ALL;
    if (redoes && !ring_upload(self, no_groups, sizeof no_groups, &redo_size))
        return false;
    if (redoes)
        draft->launch.redo_size = redo_size.memory;
    const uint32_t *part = draft->first_group;
    const uint32_t first_group[3] = {part[0] + first[0], part[1] + first[1], part[2] + first[2]};
    if (!pass_parameters(self, draft, &kernel->shader, first_group))
        return false;
    if (compiles)
        time_compiler(self, kernel);
    stream_bind(self, mode == DISPATCH_REDO ? kernel->redo : kernel->handle);
    vk->vkCmdDispatch(commands, size[0], size[1], size[2]);
    if (redoes) {
        stream_barrier_indirect(self);
        stream_bind(self, kernel->redo);
        vk->vkCmdDispatchIndirect(commands, redo_size.buffer, redo_size.buffer_offset);
    }
    return true;
}

void dispatch_plan(launch_draft *draft, const gpu_module *module, const pipeline *kernel)
{
    const uint32_t one_per_simd[3] = {draft->launch.simd_count, 1, 1};
    const uint32_t *largest =
        kernel->shader.serializes_groups
            ? one_per_simd
            : module->device->adapter->properties.limits.maxComputeWorkGroupCount;
    kernel_count_groups(module->program, &kernel->shader, &draft->launch, draft->groups);
    for (unsigned axis = 0; axis < 3; axis++) {
        uint32_t merged = kernel_merged_groups(&kernel->shader, &draft->launch, axis);
        draft->groups[axis] = (uint32_t)divide_up(draft->groups[axis], merged);
        draft->box[axis] = MIN(draft->groups[axis], largest[axis]);
    }
    if (!kernel->has_redo && !kernel->shader.scratch_bytes)
        return;
    uint32_t room = KERNEL_MAX_REDO_THREADS / kernel->shader.threads;
    if (kernel->shader.scratch_bytes)
        room = MIN(room, KERNEL_MAX_SCRATCH_BYTES / kernel->shader.scratch_bytes);
    for (int axis = 0; axis < 3; axis++) {
        draft->box[axis] = MIN(draft->box[axis], room);
        room /= draft->box[axis];
    }
}

/* Advances to the next box, along x first. Returns false after the last. */
static bool next_box(uint32_t first[3], const uint32_t size[3], const uint32_t counts[3])
{
    for (int axis = 0; axis < 3; axis++) {
        first[axis] += size[axis];
        if (first[axis] < counts[axis])
            return true;
        first[axis] = 0;
    }
    return false;
}

bool dispatch_draft(stream *self, launch_draft *draft, const pipeline *kernel, operation part,
                    dispatch_mode mode)
{
    if (!stream_begin(self, &part.ticket, draft->accesses, draft->access_count))
        return false;
    const il_program *program = part.module->program;
    const kernel_shader *shader = &kernel->shader;
    uint32_t size[3], first[3] = {0};
    bool going = take_snapshots(self, draft, program->bindings.count) &&
                 (!shader->reads_immediates || provide_immediates(self, draft, program)) &&
                 (!shader->reports_loop_cut || provide_loop_cut(self, draft, &part));
    if (going)
        push_buffers(self, draft, program->bindings.count);
    bool copied = going && remote_inputs_record(self, draft), started = false;
    for (bool more = going; more; more = going && next_box(first, size, draft->groups)) {
        for (int axis = 0; axis < 3; axis++)
            size[axis] = MIN(draft->groups[axis] - first[axis], draft->box[axis]);
        if (started && (shader->serializes_groups || shader->scratch_bytes || kernel->has_redo))
            stream_barrier(self);
        going = dispatch_box(self, draft, kernel, first, size, part.compiles && !started, mode);
        started |= going;
    }
    part.failure = going ? NULL : incomplete_reason;
    if (started || copied)
        stream_end(self, &part, draft->accesses);
    else
        stream_cancel(self);
    return going;
}

void dispatch_spoil_outputs(stream *self, const launch_draft *draft)
{
    stream_finish(self);
    for (uint32_t i = 0; i < draft->access_count; i++) {
        gpu_resource *resource = draft->accesses[i].resource;
        if ((draft->accesses[i].flags & (ACCESS_WRITE | ACCESS_STATE)) == ACCESS_WRITE &&
            !resource->failure)
            resource->failure = interrupted_reason;
    }
}
