/* Several queues over lavapipe's one, for driver.c. They are as unhelpful as Vulkan allows: nothing
 * runs until a wait needs it. */
#pragma once

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan.h>

enum {
    FAKE_FAMILIES = 2, /* compute, and transfer */
    FAKE_QUEUES_IN_FAMILY = 2,
};

VkQueue fake_queue_get(VkDevice device, VkQueue real);
/* Takes a submission with at most one of each thing, as calvk makes them. */
void fake_queue_hold(VkQueue queue, const VkSubmitInfo *info, PFN_vkQueueSubmit submit);
/* Starts what it takes for the semaphore to reach the value. */
void fake_queues_run_until(VkSemaphore semaphore, uint64_t value);
/* Starts one submission that signals the semaphore, if there is one. */
void fake_queues_step(VkSemaphore semaphore);
void fake_queues_run_all(VkDevice device);
void fake_queues_forget(VkDevice device);
