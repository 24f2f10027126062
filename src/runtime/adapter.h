/* What the runtime knows of a Vulkan device before it opens one. */
#pragma once

#include "base/thread.h"
#include "runtime/runtime.h"

#include <volk.h>

enum {
    ADAPTER_MAX_COMPUTE_QUEUES = 8,
    ADAPTER_MAX_TRANSFER_QUEUES = 2,
};

typedef struct queue_family {
    uint32_t index;
    uint32_t timestamp_bits;
} queue_family;

typedef struct adapter {
    gpu_adapter facts; /* first, so that a pointer to either is a pointer to both */
    VkPhysicalDevice handle;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceMemoryProperties memory;
    queue_family compute, transfer;
    uint64_t import_alignment;
    bool has_budget;
    bool shares_memory; /* the host reads the device's memory at full speed */
    bool int8, int16;

    mutex probe_lock;
    bool probed;
    kernel_device features; /* those of `facts`, and what the probe found */
} adapter;

/* The adapter starts as all zeros. */
void adapter_describe(adapter *described, VkPhysicalDevice handle, uint32_t index);

/* Fills `chosen` from CALVK_DEVICES, or with the default. Returns the count, or 0 on failure. */
uint32_t adapters_choose(adapter *found, uint32_t count, adapter *chosen[GPU_MAX_ADAPTERS]);

/* Sets the error unless the result is VK_SUCCESS. `action` follows "cannot". */
bool vulkan_check(VkResult result, const char *action);
