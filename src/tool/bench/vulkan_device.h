/* The baselines' Vulkan device. It shares no code with calvk's runtime, which it is there to judge.
 */
#pragma once

#include "base/util.h"

#include <volk.h>

enum {
    NATIVE_BATCHES = 16
};

typedef struct native_buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    VkDeviceAddress address;
    size_t size;
    void *mapped; /* NULL in the memory of a discrete GPU */
} native_buffer;

typedef struct native_device {
    VkInstance instance;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceMemoryProperties memory;
    VkDevice handle;
    VkQueue queue;
    VkCommandPool pool;
    VkCommandBuffer batches[NATIVE_BATCHES];
    uint32_t batch_count;     /* begun since the last wait */
    VkCommandBuffer commands; /* the last of them */
    VkFence fence;
    native_buffer staging;
} native_device;

extern native_device native;

/* Sets the error for any result but success. */
bool native_ok(VkResult result, const char *call);
#define NATIVE_TRY(function, ...) native_ok(function(__VA_ARGS__), #function)

void native_close(void);

/* Destroy the buffer even after a failure. */
bool native_buffer_create(native_buffer *buffer, size_t size, bool is_on_host);
void native_buffer_destroy(native_buffer *buffer);
bool native_buffer_write(const native_buffer *buffer, const void *bytes);
bool native_buffer_read(const native_buffer *buffer, void *bytes);

/* Record into native.commands between these two. The second submits and waits. */
bool native_begin(void);
bool native_finish(void);
/* Submits what is recorded and begins again, unless the command buffers have run out. */
bool native_flush(void);
/* Makes what the last dispatch or copy wrote visible to the next one, or to the host. */
void native_barrier(VkPipelineStageFlags from, VkPipelineStageFlags to);
void native_copy(const native_buffer *from, const native_buffer *to);
