/* Vulkan memory in blocks, each covered by one buffer, and handed out in ranges. */
#pragma once

#include "base/thread.h"
#include "runtime/runtime.h"

#include <volk.h>

enum {
    MEMORY_PAGE = 4096,
    MEMORY_GRAIN = 256, /* suits any uniform buffer, and a GPU's widest access */
};

typedef enum memory_kind {
    MEMORY_LOCAL,   /* the device's own, and never mapped */
    MEMORY_UNIFIED, /* for local resources, where the host and the device share memory */
    MEMORY_HOST,    /* coherent, and cached if the device has memory that is both */
    MEMORY_STAGING, /* cached if at all possible, and so in need of flushes and invalidations */
    MEMORY_UPLOAD,  /* the host writes it, and kernels read it at full speed while there is room */
    MEMORY_KINDS,
} memory_kind;

typedef struct memory_pool {
    mutex lock;
    struct memory_block *blocks;
    uint64_t used;
} memory_pool;

/* All zero is nothing. */
typedef struct memory_range {
    struct memory_block *block;
    VkBuffer buffer;
    uint64_t offset, size;
    uint64_t address;
    uint8_t *host; /* NULL unless mapped */
    bool is_zero;  /* when it is handed out */
} memory_range;

/* The contents are undefined. The alignment is MEMORY_GRAIN or MEMORY_PAGE, and holds for the host
 * pointer too; for MEMORY_UPLOAD it holds for the offset instead. */
bool memory_allocate(gpu_device *device, memory_kind kind, uint64_t size, uint32_t alignment,
                     memory_range *range);
/* Lets the device reach host memory where it is. */
bool memory_import(gpu_device *device, void *host, uint64_t size, memory_range *range);
void memory_free(gpu_device *device, const memory_range *range);
/* Whether half of the allocations that the driver allows have been made. */
bool memory_is_short_of_allocations(const gpu_device *device);

/* Makes the host's writes visible to the device, and the device's to the host. */
bool memory_flush(gpu_device *device, const memory_range *range);
bool memory_invalidate(gpu_device *device, const memory_range *range);

uint64_t memory_used(gpu_device *device, memory_kind kind);
/* Gives the empty blocks back to the driver. */
void memory_trim(gpu_device *device);
