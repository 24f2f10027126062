/* An open Vulkan device. docs/runtime.md gives the order in which locks are taken. */
#pragma once

#include "runtime/adapter.h"
#include "runtime/memory.h"

#include <stdatomic.h>

/* Which queues a stream runs on. */
typedef enum stream_role {
    STREAM_COMPUTE,
    STREAM_UPLOAD,
    STREAM_DOWNLOAD,
    STREAM_ROLES,
} stream_role;

typedef struct device_queue {
    mutex lock;
    VkQueue handle;
    queue_family family;
    bool computes;
    /* Under the device's lock. */
    uint32_t context_count;            /* that have a stream on it */
    struct stream *idle[STREAM_ROLES]; /* streams that contexts have given back */
} device_queue;

/* A reading of the GPU's clock, and of the host's at the same moment. */
typedef struct clock_pair {
    uint64_t ticks, nanoseconds;
} clock_pair;

struct gpu_device {
    adapter *adapter;
    VkDevice handle;
    struct VolkDeviceTable vk;
    VkDescriptorSetLayout set_layout;
    VkDescriptorSetLayout buffer_layout; /* of set 1, if the adapter has descriptor_bytes */
    VkPipelineLayout pipeline_layout;    /* of every kernel */
    bool maps_local;                     /* local resources need no staging */
    bool ignores_hazards;
    atomic_bool lost;
    atomic_uint failed_waits; /* in a row */
    /* Held by the objects that the caller has, and not by queued work. */
    atomic_uint references;

    device_queue queues[ADAPTER_MAX_COMPUTE_QUEUES + ADAPTER_MAX_TRANSFER_QUEUES];
    /* Every stream. The list only grows, because resources remember streams. */
    struct stream *_Atomic streams;
    struct stream *services[STREAM_ROLES]; /* for the runtime's own work */

    memory_pool pools[MEMORY_KINDS];
    atomic_uint allocation_count;
    _Atomic uint64_t doomed_bytes; /* of freed resources that queued work still holds */
    _Atomic uint64_t staging_bytes;

    mutex lock; /* for the next two, and for which streams are idle */
    struct background_job *background_jobs;
    void *modules; /* a search tree, by text */

    mutex import_lock;
    gpu_resource *imports; /* the wrapped resources that are imported only while in use */
    atomic_bool has_imported;

    mutex copy_lock;
    _Atomic VkPipeline copy_kernel; /* compiled for the first copy that needs it */

    mutex clock_lock;
    clock_pair clock; /* zero until something is timed */

    gpu_device *next_open;
};

/* The likely causes and their cures. The text is static. */
const char *device_lost_reason(const gpu_device *device);

/* As vulkan_check, and remembers a lost device. */
bool device_check(gpu_device *device, VkResult result, const char *action);

/* Calls a vkCreate function. Its output is undefined after a failure, so that is cleared. */
#define DEVICE_CREATE(device, function, info, created, action)                                     \
    (device_check(device, (device)->vk.function((device)->handle, info, NULL, created), action) || \
     (*(created) = VK_NULL_HANDLE, false))

/* Fails if the device is lost. */
static inline bool device_is_usable(gpu_device *device)
{
    return !device->lost || device_check(device, VK_ERROR_DEVICE_LOST, "");
}

void device_retain(gpu_device *device);
void device_release(gpu_device *device);

/* Starts all queued work and waits for it. */
void device_finish(gpu_device *device);

/* Completes adapter->profile, by running a kernel if this is the adapter's first use. */
bool device_probe(gpu_device *device);

/* background.c. These wait for the threads that compile for the device, or for any. */
void background_join(gpu_device *device);
void background_wait_for_all(void);

/* Makes process exit wait for those threads, and for the work of a software device. They would
 * otherwise run on while their driver is torn down. */
void exit_guard_add(gpu_device *device);
void exit_guard_remove(gpu_device *device);
