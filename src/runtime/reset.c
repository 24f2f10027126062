/* A reset ends the GPU's work and signals its semaphores, and Vulkan lets a wait then succeed. So
 * each batch ends by writing its number to host memory, as a receipt.
 *
 * amdgpu may instead kill only the threads that are running, and let the batch go on. That shows at
 * the next submission, so a batch that took long enough to meet a watchdog is followed by one. */
#include "base/clock.h"
#include "runtime/resource.h"

enum {
    SUSPECT_NANOSECONDS = 250000000
};

bool receipt_prepare(stream *self, batch *opened)
{
    if (!opened->receipt.block && !memory_allocate(self->device, MEMORY_HOST, sizeof(uint32_t),
                                                   MEMORY_GRAIN, &opened->receipt))
        return false;
    *(uint32_t *)opened->receipt.host = 0;
    return true;
}

static uint32_t receipt_of(const batch *closed)
{
    return (uint32_t)closed->number | 1U << 31;
}

void receipt_record(stream *self, const batch *closed)
{
    self->device->vk.vkCmdFillBuffer(closed->commands, closed->receipt.buffer,
                                     closed->receipt.offset, sizeof(uint32_t), receipt_of(closed));
}

static VkResult record_empty_commands(stream *self)
{
    const struct VolkDeviceTable *vk = &self->device->vk;
    VkCommandBufferAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = self->pool,
        .commandBufferCount = 1,
    };
    VkCommandBufferBeginInfo begin = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
        .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT,
    };
    VkCommandBuffer commands;
    VkResult result = vk->vkAllocateCommandBuffers(self->device->handle, &info, &commands);
    if (result == VK_SUCCESS)
        result = vk->vkBeginCommandBuffer(commands, &begin);
    if (result == VK_SUCCESS)
        result = vk->vkEndCommandBuffer(commands);
    if (result == VK_SUCCESS)
        self->empty_commands = commands;
    return result;
}

/* RADV does not ask the kernel about a submission that has no command buffer. */
static VkResult submit_nothing(stream *self)
{
    VkResult result = self->empty_commands ? VK_SUCCESS : record_empty_commands(self);
    if (result != VK_SUCCESS)
        return result;
    VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                         .commandBufferCount = 1,
                         .pCommandBuffers = &self->empty_commands};
    imports_drop_idle(self->device);
    mutex_lock(&self->queue->lock);
    result = self->device->vk.vkQueueSubmit(self->queue->handle, 1, &info, VK_NULL_HANDLE);
    mutex_unlock(&self->queue->lock);
    return result;
}

void receipt_check(stream *self, batch *signalled, uint64_t reached)
{
    VkResult result = VK_SUCCESS;
    if (*(const uint32_t *)signalled->receipt.host != receipt_of(signalled)) {
        result = VK_ERROR_DEVICE_LOST;
    } else if (signalled->number > self->confirmed &&
               clock_now() - signalled->submitted_at > SUSPECT_NANOSECONDS) {
        result = submit_nothing(self);
        if (result == VK_SUCCESS)
            self->confirmed = MIN(reached, self->submitted);
    }
    if (result == VK_ERROR_DEVICE_LOST)
        self->device->lost = true;
    else if (result != VK_SUCCESS)
        signalled->failure =
            "the driver ran out of memory while it was asked whether work had run. "
            "Free some resources, and repeat the work with new outputs";
}
