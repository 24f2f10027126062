/* What the runtime knows of a Vulkan device before it opens one. */
#pragma once

#include "base/thread.h"
#include "runtime/runtime.h"

#include <stdatomic.h>
#include <volk.h>

/* Vulkan's headers name it only among the provisional extensions. */
#define PORTABILITY_SUBSET "VK_KHR_portability_subset"

/* This one is newer than Debian 12's headers. */
#define FLOAT_CONTROLS_2 "VK_KHR_shader_float_controls2"
#define FLOAT_CONTROLS_2_FEATURES ((VkStructureType)1000528000)
typedef struct float_controls2_features {
    VkStructureType type;
    void *next;
    VkBool32 enabled;
} float_controls2_features;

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
    bool has_coherent_cache; /* some memory is both cached and coherent for the host */
    bool is_portability_subset;
    uint32_t driver_id;
    uint8_t uuid[VK_UUID_SIZE];
    device_system system; /* the profile's, as CALVK_WATCHDOG changes it */
    bool int8, int16;

    mutex probe_lock;
    bool probed;
    atomic_bool was_tried;  /* by known_answers_check */
    device_profile profile; /* that of `facts`, and what the probe found */
} adapter;

/* The adapter starts as all zeros. */
void adapter_describe(adapter *described, VkPhysicalDevice handle, uint32_t index);

/* intel.c. Returns 0 for another vendor's device. */
uint32_t intel_core_count(const VkPhysicalDeviceProperties *device);

/* Fills `chosen` from CALVK_DEVICES, or with the default. Returns the count, or 0 on failure. */
uint32_t adapters_choose(adapter *found, uint32_t count, adapter *chosen[GPU_MAX_ADAPTERS]);

/* Sets the error unless the result is VK_SUCCESS. `action` follows "cannot". */
bool vulkan_check(VkResult result, const char *action);
