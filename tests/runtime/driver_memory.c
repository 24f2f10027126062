/* Several types of memory over lavapipe's one, and imports that every submission checks. */
#include "driver_layers.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define CALLS(X)                           \
    X(vkAllocateMemory)                    \
    X(vkFlushMappedMemoryRanges)           \
    X(vkFreeMemory)                        \
    X(vkGetBufferMemoryRequirements)       \
    X(vkGetMemoryHostPointerPropertiesEXT) \
    X(vkGetPhysicalDeviceMemoryProperties) \
    X(vkInvalidateMappedMemoryRanges)      \
    X(vkMapMemory)                         \
    X(vkQueueSubmit)
CALLS(DECLARE_NEXT)
DECLARE_NEXT(vkUnmapMemory)

enum {
    TYPE_DEVICE,
    TYPE_COHERENT,
    TYPE_CACHED,
    TYPE_BAR,
    TYPE_COUNT,

    ATOM = 256,
    LINE = 64, /* of the host's cache, and the least alignment of a map */
    LEFT_OVER = 0xcd,
};

typedef struct allocation {
    struct allocation *next;
    VkDevice device;
    VkDeviceMemory handle;
    uint32_t type;
    size_t size;
    uintptr_t imported;
    /* For cached memory that is not coherent: the device's bytes, the host's view of them, and that
     * view as it was when last in agreement. */
    uint8_t *real, *view, *clean;
} allocation;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static allocation *allocations;

static void my_vkGetPhysicalDeviceMemoryProperties(VkPhysicalDevice device,
                                                   VkPhysicalDeviceMemoryProperties *out)
{
    const VkMemoryPropertyFlags local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    const VkMemoryPropertyFlags visible = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
    const VkMemoryPropertyFlags coherent = visible | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    const VkMemoryPropertyFlags cached = visible | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
    next_vkGetPhysicalDeviceMemoryProperties(device, out);
    const VkDeviceSize host_bytes = out->memoryHeaps[0].size;
    if (driver.heap_bytes)
        out->memoryHeaps[0].size = driver.heap_bytes;
    if (!driver.memory)
        return;
    out->memoryHeapCount = 3;
    out->memoryHeaps[1] = (VkMemoryHeap){host_bytes, 0};
    out->memoryHeaps[2] = (VkMemoryHeap){driver.heap_bytes ? driver.heap_bytes : 256 << 20,
                                         VK_MEMORY_HEAP_DEVICE_LOCAL_BIT};
    out->memoryTypeCount = TYPE_COUNT;
    out->memoryTypes[TYPE_DEVICE] = (VkMemoryType){local, 0};
    out->memoryTypes[TYPE_COHERENT] = (VkMemoryType){coherent, 1};
    out->memoryTypes[TYPE_CACHED] =
        (VkMemoryType){cached | (driver.memory == MEMORY_OF_AN_APU ? coherent : 0), 1};
    out->memoryTypes[TYPE_BAR] = (VkMemoryType){local | coherent, 2};
    if (driver.memory != MEMORY_OF_A_PHONE)
        return;
    out->memoryHeapCount = 1;
    out->memoryTypeCount = TYPE_BAR;
    out->memoryTypes[TYPE_DEVICE] = (VkMemoryType){local | VK_MEMORY_PROPERTY_PROTECTED_BIT, 0};
    out->memoryTypes[TYPE_COHERENT] = (VkMemoryType){local | coherent, 0};
    out->memoryTypes[TYPE_CACHED] = (VkMemoryType){local | cached, 0};
}

static void my_vkGetBufferMemoryRequirements(VkDevice device, VkBuffer buffer,
                                             VkMemoryRequirements *out)
{
    next_vkGetBufferMemoryRequirements(device, buffer, out);
    if (driver.memory)
        out->memoryTypeBits =
            (1U << (driver.memory == MEMORY_OF_A_PHONE ? TYPE_BAR : TYPE_COUNT)) - 1;
}

static VkResult my_vkGetMemoryHostPointerPropertiesEXT(VkDevice device,
                                                       VkExternalMemoryHandleTypeFlagBits type,
                                                       const void *pointer,
                                                       VkMemoryHostPointerPropertiesEXT *out)
{
    VkResult result = next_vkGetMemoryHostPointerPropertiesEXT(device, type, pointer, out);
    if (driver.memory)
        out->memoryTypeBits = 1 << TYPE_COHERENT;
    return result;
}

static bool has_room(const allocation *wanted)
{
    uint64_t used = wanted->size, count = 1;
    for (const allocation *each = allocations; each; each = each->next) {
        used += each->type == wanted->type ? each->size : 0;
        count += each->device == wanted->device;
    }
    require(!driver.max_allocations || count <= driver.max_allocations, "maxMemoryAllocationCount");
    if (wanted->type == TYPE_CACHED && driver.cached_bytes)
        return used <= driver.cached_bytes;
    return wanted->type != TYPE_BAR || used <= driver.bar_bytes;
}

static bool is_imported_already(const allocation *wanted)
{
    for (const allocation *each = allocations; each && wanted->imported; each = each->next) {
        if (each->device == wanted->device && each->imported &&
            each->imported < wanted->imported + wanted->size &&
            wanted->imported < each->imported + each->size)
            return true;
    }
    return false;
}

static VkResult admit(const allocation *wanted)
{
    static bool has_refused;
    require(driver.memory != MEMORY_OF_A_PHONE || wanted->type != TYPE_DEVICE,
            "protected memory needs its feature");
    if (driver.imports_once && is_imported_already(wanted))
        return VK_ERROR_INVALID_EXTERNAL_HANDLE;
    has_refused = !has_room(wanted) || (has_refused && defeats("fallback"));
    return has_refused ? VK_ERROR_OUT_OF_DEVICE_MEMORY : VK_SUCCESS;
}

/* New memory holds whatever its last user left. lavapipe's can all be mapped. */
static void soil(const allocation *added)
{
    void *bytes;
    if (next_vkMapMemory(added->device, added->handle, 0, VK_WHOLE_SIZE, 0, &bytes) != VK_SUCCESS)
        return;
    memset(bytes, LEFT_OVER, added->size);
    next_vkUnmapMemory(added->device, added->handle);
}

static VkResult my_vkAllocateMemory(VkDevice device, const VkMemoryAllocateInfo *info,
                                    const VkAllocationCallbacks *a, VkDeviceMemory *out)
{
    if (!driver.memory && !driver.pins_imports && !driver.imports_once && !driver.max_allocations)
        return next_vkAllocateMemory(device, info, a, out);
    const VkImportMemoryHostPointerInfoEXT *import =
        find_in_chain(info, VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT);
    allocation added = {.device = device,
                        .type = info->memoryTypeIndex,
                        .size = (size_t)info->allocationSize,
                        .imported = import ? (uintptr_t)import->pHostPointer : 0};
    VkMemoryAllocateInfo changed = *info;
    changed.memoryTypeIndex = 0;
    pthread_mutex_lock(&lock);
    VkResult result = admit(&added);
    if (result == VK_SUCCESS)
        result = next_vkAllocateMemory(device, &changed, a, out);
    if (result == VK_SUCCESS) {
        added.handle = *out;
        if (driver.memory && !import)
            soil(&added);
        added.next = allocations;
        require((allocations = malloc(sizeof added)) != NULL, "the test has memory");
        *allocations = added;
        driver.imports += import != NULL;
        driver.cached_allocations += added.type == TYPE_CACHED;
    }
    pthread_mutex_unlock(&lock);
    return result;
}

static allocation **find_link(VkDeviceMemory handle)
{
    allocation **link = &allocations;
    while (*link && (*link)->handle != handle)
        link = &(*link)->next;
    return link;
}

static void my_vkFreeMemory(VkDevice device, VkDeviceMemory handle, const VkAllocationCallbacks *a)
{
    pthread_mutex_lock(&lock);
    allocation **link = find_link(handle), *freed = *link;
    if (freed) {
        *link = freed->next;
        free(freed->clean);
        free(freed);
    }
    pthread_mutex_unlock(&lock);
    next_vkFreeMemory(device, handle, a);
}

static VkResult my_vkMapMemory(VkDevice device, VkDeviceMemory handle, VkDeviceSize offset,
                               VkDeviceSize size, VkMemoryMapFlags flags, void **out)
{
    VkResult result = next_vkMapMemory(device, handle, offset, size, flags, out);
    if (!driver.memory || result != VK_SUCCESS)
        return result;
    pthread_mutex_lock(&lock);
    allocation *mapped = *find_link(handle);
    require(mapped && mapped->type != TYPE_DEVICE, "only host-visible memory is mapped");
    if (mapped->type == TYPE_CACHED && driver.memory != MEMORY_OF_AN_APU) {
        mapped->real = *out;
        require((mapped->clean = malloc(2 * mapped->size + 2 * ATOM)) != NULL,
                "the test has memory");
        /* The view starts within an atom. */
        mapped->view = mapped->clean + mapped->size;
        mapped->view += -(uintptr_t)mapped->view % ATOM + LINE;
        memset(mapped->clean, LEFT_OVER, 2 * mapped->size + 2 * ATOM);
        *out = mapped->view;
    }
    pthread_mutex_unlock(&lock);
    return result;
}

/* As on x86, an invalidation also writes back the lines that are dirty. */
static VkResult synchronize(uint32_t total, const VkMappedMemoryRange *ranges, bool invalidates)
{
    if (defeats(invalidates ? "invalidation" : "flushing"))
        return VK_SUCCESS;
    pthread_mutex_lock(&lock);
    for (const VkMappedMemoryRange *range = ranges; range < ranges + total; range++) {
        const allocation *memory = *find_link(range->memory);
        size_t start = (size_t)range->offset, end = start + (size_t)range->size;
        require(memory && memory->view, "only memory that is not coherent is flushed");
        require((start | end) % ATOM == 0 && end <= memory->size, "nonCoherentAtomSize");
        for (size_t line = start; line < end; line += LINE) {
            if (!invalidates || memcmp(memory->view + line, memory->clean + line, LINE) != 0)
                memcpy(memory->real + line, memory->view + line, LINE);
        }
        memcpy(memory->view + start, memory->real + start, end - start);
        /* From the view, since later work may be writing the device's bytes meanwhile. */
        memcpy(memory->clean + start, memory->view + start, end - start);
    }
    pthread_mutex_unlock(&lock);
    return VK_SUCCESS;
}

static VkResult my_vkFlushMappedMemoryRanges(VkDevice device, uint32_t total,
                                             const VkMappedMemoryRange *ranges)
{
    return driver.memory ? synchronize(total, ranges, false)
                         : next_vkFlushMappedMemoryRanges(device, total, ranges);
}

static VkResult my_vkInvalidateMappedMemoryRanges(VkDevice device, uint32_t total,
                                                  const VkMappedMemoryRange *ranges)
{
    return driver.memory ? synchronize(total, ranges, true)
                         : next_vkInvalidateMappedMemoryRanges(device, total, ranges);
}

static bool is_writable(uintptr_t start, uintptr_t end)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    require(maps != NULL, "the test can read /proc");
    for (char line[4400], *rest; start < end && fgets(line, sizeof line, maps);) {
        uintptr_t from = strtoul(line, &rest, 16), to = strtoul(rest + 1, &rest, 16);
        if (from <= start && start < to && rest[2] == 'w')
            start = to;
    }
    fclose(maps);
    return start >= end;
}

static VkResult my_vkQueueSubmit(VkQueue queue, uint32_t total, const VkSubmitInfo *info,
                                 VkFence fence)
{
    bool intact = true;
    uint64_t pinned = 0;
    pthread_mutex_lock(&lock);
    for (const allocation *each = allocations; each && driver.pins_imports; each = each->next) {
        if (each->imported) {
            pinned += each->size;
            intact &= is_writable(each->imported, each->imported + each->size);
        }
    }
    pthread_mutex_unlock(&lock);
    driver.pinned_bytes = pinned;
    return intact ? next_vkQueueSubmit(queue, total, info, fence) : VK_ERROR_DEVICE_LOST;
}

PFN_vkVoidFunction memory_intercept(const char *name, PFN_vkVoidFunction next)
{
    if (next && !strcmp(name, "vkUnmapMemory"))
        next_vkUnmapMemory = (PFN_vkUnmapMemory)next;
    CALLS(MATCH_NEXT)
    return next;
}
