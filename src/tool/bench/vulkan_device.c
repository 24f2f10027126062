#include "tool/bench/vulkan_device.h"

#include "base/error.h"
#include "tool/bench/sides.h"

enum {
    MAX_DEVICES = 64,
    MAX_FAMILIES = 16,
};

native_device native;

bool native_ok(VkResult result, const char *call)
{
    return result == VK_SUCCESS || error_set("%s failed with VkResult %d", call, result);
}

static bool create_instance(void)
{
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_API_VERSION_1_2};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application};
    if (!native_ok(volkInitialize(), "loading Vulkan") ||
        !NATIVE_TRY(vkCreateInstance, &info, NULL, &native.instance))
        return false;
    volkLoadInstance(native.instance);
    return true;
}

static VkPhysicalDevice find_device(bench_device *wanted)
{
    VkPhysicalDevice devices[MAX_DEVICES];
    uint32_t count = MAX_DEVICES;
    if (!NATIVE_TRY(vkEnumeratePhysicalDevices, native.instance, &count, devices))
        return NULL;
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceIDProperties ids = {.sType =
                                                VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
        VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                           .pNext = &ids};
        vkGetPhysicalDeviceProperties2(devices[i], &all);
        if (*wanted->name ? !strstr(wanted->name, all.properties.deviceName)
                          : i != wanted->vulkan_index)
            continue;
        native.properties = all.properties;
        wanted->vulkan_index = i;
        wanted->is_software = all.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
        memcpy(wanted->uuid, ids.deviceUUID, sizeof wanted->uuid);
        return devices[i];
    }
    error_set("Vulkan has no device named %s", wanted->name);
    return NULL;
}

/* One without graphics if there is one, as for calvk. */
static uint32_t find_compute_family(VkPhysicalDevice physical)
{
    VkQueueFamilyProperties families[MAX_FAMILIES];
    uint32_t count = MAX_FAMILIES, found = 0;
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    for (uint32_t i = 0; i < count; i++) {
        if (!(families[i].queueFlags & VK_QUEUE_COMPUTE_BIT))
            continue;
        found = i;
        if (!(families[i].queueFlags & VK_QUEUE_GRAPHICS_BIT))
            break;
    }
    return found;
}

static bool create_device(VkPhysicalDevice physical, uint32_t family)
{
    VkPhysicalDeviceFeatures offered;
    vkGetPhysicalDeviceFeatures(physical, &offered);
    VkPhysicalDeviceFeatures features = {.shaderFloat64 = offered.shaderFloat64,
                                         .shaderInt64 = VK_TRUE};
    VkPhysicalDeviceVulkan12Features newer = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
        .bufferDeviceAddress = VK_TRUE};
    const float priority = 1;
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = family,
                                     .queueCount = 1,
                                     .pQueuePriorities = &priority};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = &newer,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .pEnabledFeatures = &features};
    if (!NATIVE_TRY(vkCreateDevice, physical, &info, NULL, &native.handle))
        return false;
    volkLoadDevice(native.handle);
    vkGetDeviceQueue(native.handle, family, 0, &native.queue);
    vkGetPhysicalDeviceMemoryProperties(physical, &native.memory);
    return true;
}

static bool create_commands(uint32_t family)
{
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                    .queueFamilyIndex = family};
    if (!NATIVE_TRY(vkCreateCommandPool, native.handle, &pool, NULL, &native.pool))
        return false;
    VkCommandBufferAllocateInfo commands = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                            .commandPool = native.pool,
                                            .commandBufferCount = NATIVE_BATCHES};
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    return NATIVE_TRY(vkAllocateCommandBuffers, native.handle, &commands, native.batches) &&
           NATIVE_TRY(vkCreateFence, native.handle, &fence, NULL, &native.fence);
}

bool bench_vulkan_open(bench_device *device)
{
    VkPhysicalDevice physical = create_instance() ? find_device(device) : NULL;
    if (!physical)
        return false;
    uint32_t family = find_compute_family(physical);
    return create_device(physical, family) && create_commands(family);
}

void native_close(void)
{
    if (native.handle) {
        native_buffer_destroy(&native.staging);
        vkDestroyFence(native.handle, native.fence, NULL);
        vkDestroyCommandPool(native.handle, native.pool, NULL);
        vkDestroyDevice(native.handle, NULL);
    }
    if (native.instance)
        vkDestroyInstance(native.instance, NULL);
    native = (native_device){0};
}

static const VkMemoryPropertyFlags fast_for_host = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                                                   VK_MEMORY_PROPERTY_HOST_COHERENT_BIT |
                                                   VK_MEMORY_PROPERTY_HOST_CACHED_BIT;

static bool find_memory_type(uint32_t allowed, VkMemoryPropertyFlags flags, uint32_t *type)
{
    for (*type = 0; *type < native.memory.memoryTypeCount; ++*type) {
        if (allowed >> *type & 1 &&
            (native.memory.memoryTypes[*type].propertyFlags & flags) == flags)
            return true;
    }
    return error_set("the device has no memory with the flags 0x%x", flags);
}

bool native_buffer_create(native_buffer *buffer, size_t size, bool is_on_host)
{
    /* Newer lavapipes make a loop's loads once more after its last iteration, just past the end. */
    const size_t slack = 256;
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = size + slack,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                 VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    if (!NATIVE_TRY(vkCreateBuffer, native.handle, &info, NULL, &buffer->handle))
        return false;
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(native.handle, buffer->handle, &needs);
    VkMemoryAllocateFlagsInfo flags = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo allocation = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                       .pNext = &flags,
                                       .allocationSize = needs.size};
    if (!find_memory_type(needs.memoryTypeBits,
                          is_on_host ? fast_for_host : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
                          &allocation.memoryTypeIndex) ||
        !NATIVE_TRY(vkAllocateMemory, native.handle, &allocation, NULL, &buffer->memory) ||
        !NATIVE_TRY(vkBindBufferMemory, native.handle, buffer->handle, buffer->memory, 0))
        return false;

    VkBufferDeviceAddressInfo address = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                         .buffer = buffer->handle};
    buffer->address = vkGetBufferDeviceAddress(native.handle, &address);
    VkMemoryPropertyFlags has = native.memory.memoryTypes[allocation.memoryTypeIndex].propertyFlags;
    if ((has & fast_for_host) == fast_for_host &&
        !NATIVE_TRY(vkMapMemory, native.handle, buffer->memory, 0, size, 0, &buffer->mapped))
        return false;
    buffer->size = size;
    return true;
}

void native_buffer_destroy(native_buffer *buffer)
{
    vkDestroyBuffer(native.handle, buffer->handle, NULL);
    vkFreeMemory(native.handle, buffer->memory, NULL);
    *buffer = (native_buffer){0};
}

bool native_begin(void)
{
    VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                     .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    native.commands = native.batches[native.batch_count++ % NATIVE_BATCHES];
    return NATIVE_TRY(vkBeginCommandBuffer, native.commands, &info);
}

static bool submit(VkFence fence)
{
    VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                         .commandBufferCount = 1,
                         .pCommandBuffers = &native.commands};
    return NATIVE_TRY(vkEndCommandBuffer, native.commands) &&
           NATIVE_TRY(vkQueueSubmit, native.queue, 1, &info, fence);
}

bool native_flush(void)
{
    return native.batch_count >= NATIVE_BATCHES || (submit(VK_NULL_HANDLE) && native_begin());
}

/* Polling answers sooner than sleeping, but would take a core from a software driver. */
static VkResult wait_for_fence(void)
{
    if (native.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU)
        return vkWaitForFences(native.handle, 1, &native.fence, VK_TRUE, UINT64_MAX);
    VkResult result;
    do
        result = vkGetFenceStatus(native.handle, native.fence);
    while (result == VK_NOT_READY);
    return result;
}

bool native_finish(void)
{
    native.batch_count = 0;
    return submit(native.fence) && native_ok(wait_for_fence(), "waiting for the device") &&
           NATIVE_TRY(vkResetFences, native.handle, 1, &native.fence);
}

static VkAccessFlags accesses_of(VkPipelineStageFlags stages)
{
    VkAccessFlags accesses = 0;
    if (stages & VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT)
        accesses |= VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT;
    if (stages & VK_PIPELINE_STAGE_TRANSFER_BIT)
        accesses |= VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
    if (stages & VK_PIPELINE_STAGE_HOST_BIT)
        accesses |= VK_ACCESS_HOST_READ_BIT;
    return accesses;
}

void native_barrier(VkPipelineStageFlags from, VkPipelineStageFlags to)
{
    VkAccessFlags writes = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
    VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                               .srcAccessMask = accesses_of(from) & writes,
                               .dstAccessMask = accesses_of(to)};
    vkCmdPipelineBarrier(native.commands, from, to, 0, 1, &barrier, 0, NULL, 0, NULL);
}

void native_copy(const native_buffer *from, const native_buffer *to)
{
    VkBufferCopy region = {.size = MIN(from->size, to->size)};
    vkCmdCopyBuffer(native.commands, from->handle, to->handle, 1, &region);
}

static bool reserve_staging(size_t size)
{
    if (native.staging.size >= size)
        return true;
    native_buffer_destroy(&native.staging);
    return native_buffer_create(&native.staging, size, true);
}

static bool copy_and_wait(const native_buffer *from, const native_buffer *to)
{
    VkPipelineStageFlags any =
        VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
    if (!native_begin())
        return false;
    native_barrier(any, VK_PIPELINE_STAGE_TRANSFER_BIT);
    native_copy(from, to);
    native_barrier(VK_PIPELINE_STAGE_TRANSFER_BIT, any | VK_PIPELINE_STAGE_HOST_BIT);
    return native_finish();
}

bool native_buffer_write(const native_buffer *buffer, const void *bytes)
{
    if (!buffer->mapped && !reserve_staging(buffer->size))
        return false;
    memcpy(buffer->mapped ? buffer->mapped : native.staging.mapped, bytes, buffer->size);
    return buffer->mapped || copy_and_wait(&native.staging, buffer);
}

bool native_buffer_read(const native_buffer *buffer, void *bytes)
{
    if (!buffer->mapped &&
        !(reserve_staging(buffer->size) && copy_and_wait(buffer, &native.staging)))
        return false;
    memcpy(bytes, buffer->mapped ? buffer->mapped : native.staging.mapped, buffer->size);
    return true;
}
