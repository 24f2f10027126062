#include "runtime/device.h"

#include "base/options.h"
#include "runtime/overlap.h"
#include "runtime/vector.h"

#define LOST(cure)                                                                                 \
    "the device was lost: the GPU was reset. Close the device and open it again. If a kernel ran " \
    "for too long, " cure
#define LONG_GROUP(setting)                                                                       \
    LOST("make each of its groups shorter, since calvk divides a launch only between groups, or " \
         "raise " setting)
#define WITH_AND_WITHOUT_IMPORTS(text)                                                            \
    {                                                                                             \
        text, text ". The GPU is also reset if memory given to calResCreate is unmapped or made " \
                   "read-only before its work is done and calResFree is called"                   \
    }

const char *device_lost_reason(const gpu_device *device)
{
    static const char *const reasons[][2] = {
        [WATCHDOG_UNKNOWN] = WITH_AND_WITHOUT_IMPORTS(LONG_GROUP("the system's GPU timeout")),
        [WATCHDOG_NONE] = WITH_AND_WITHOUT_IMPORTS(
            LOST("set CALVK_WATCHDOG=on, which submits work in short parts")),
        [WATCHDOG_AMDGPU] =
            WITH_AND_WITHOUT_IMPORTS(LONG_GROUP("the Linux parameter amdgpu.lockup_timeout")),
        [WATCHDOG_INTEL] = WITH_AND_WITHOUT_IMPORTS(
            LONG_GROUP("the engine's preempt_timeout_ms (i915) or job_timeout_ms (xe) under "
                       "/sys/class/drm")),
        [WATCHDOG_WINDOWS] = WITH_AND_WITHOUT_IMPORTS(LONG_GROUP("TdrDelay in Windows' registry")),
    };
    return reasons[device->adapter->system.watchdog][device->has_imported];
}

bool device_check(gpu_device *device, VkResult result, const char *action)
{
    if (result != VK_ERROR_DEVICE_LOST)
        return vulkan_check(result, action);
    device->lost = true;
    return error_set("%s", device_lost_reason(device));
}

static bool create_handle(void *argument)
{
    gpu_device *device = argument;
    const adapter *physical = device->adapter;
    const gpu_adapter *facts = &physical->facts;
    const device_facts *features = &facts->profile.facts;
    const char *extensions[7];
    uint32_t extension_count = 0;
    if (physical->is_portability_subset)
        extensions[extension_count++] = PORTABILITY_SUBSET;
    if (facts->imports_memory)
        extensions[extension_count++] = VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME;
    if (physical->has_budget)
        extensions[extension_count++] = VK_EXT_MEMORY_BUDGET_EXTENSION_NAME;
    if (profile_uses_descriptors(&facts->profile))
        extensions[extension_count++] = VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME;
    if (features->clock)
        extensions[extension_count++] = VK_KHR_SHADER_CLOCK_EXTENSION_NAME;
    bool controls_floats = features->float_controls2 && facts->profile.tuning.native_products;
    if (controls_floats)
        extensions[extension_count++] = FLOAT_CONTROLS_2;
    if (facts->has_statistics)
        extensions[extension_count++] = VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME;

    VkPhysicalDeviceShaderClockFeaturesKHR clock = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CLOCK_FEATURES_KHR,
        .shaderSubgroupClock = true,
    };
    VkPhysicalDeviceVulkan11Features core11 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
        .pNext = features->clock ? &clock : NULL,
        .storageBuffer16BitAccess = features->narrow_storage,
    };
    float_controls2_features floats = {FLOAT_CONTROLS_2_FEATURES, &core11, true};
    VkPhysicalDeviceVulkan12Features core12 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
        .pNext = controls_floats ? (void *)&floats : &core11,
        .storageBuffer8BitAccess = features->narrow_storage,
        .shaderBufferInt64Atomics = features->int64_atomics,
        .shaderInt8 = physical->int8,
        .hostQueryReset = facts->has_timestamps,
        .timelineSemaphore = true,
        .bufferDeviceAddress = true,
    };
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR statistics = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR,
        .pNext = &core12,
        .pipelineExecutableInfo = true,
    };
    static const float priorities[ADAPTER_MAX_COMPUTE_QUEUES] = {0};
    VkDeviceQueueCreateInfo queues[2];
    for (int i = 0; i < 2; i++) {
        queues[i] = (VkDeviceQueueCreateInfo){
            .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
            .queueFamilyIndex = i ? physical->transfer.index : physical->compute.index,
            .queueCount = i ? facts->transfer_queues : facts->compute_queues,
            .pQueuePriorities = priorities,
        };
    }
    VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = facts->has_statistics ? (void *)&statistics : &core12,
        .queueCreateInfoCount = facts->transfer_queues ? 2 : 1,
        .pQueueCreateInfos = queues,
        .enabledExtensionCount = extension_count,
        .ppEnabledExtensionNames = extensions,
        .pEnabledFeatures = &(VkPhysicalDeviceFeatures){.shaderFloat64 = features->float64,
                                                        .shaderInt64 = features->int64,
                                                        .shaderInt16 = physical->int16},
    };
    if (!vulkan_check(vkCreateDevice(physical->handle, &info, NULL, &device->handle),
                      "open the device"))
        return false;
    volkLoadDeviceTable(&device->vk, device->handle);
    return true;
}

static void get_queues(gpu_device *device)
{
    const adapter *physical = device->adapter;
    uint32_t computing = physical->facts.compute_queues;
    for (uint32_t i = 0; i < computing + physical->facts.transfer_queues; i++) {
        device_queue *queue = &device->queues[i];
        queue->computes = i < computing;
        queue->family = queue->computes ? physical->compute : physical->transfer;
        device->vk.vkGetDeviceQueue(device->handle, queue->family.index,
                                    queue->computes ? i : i - computing, &queue->handle);
    }
}

static bool create_buffer_layout(gpu_device *device)
{
    VkDescriptorSetLayoutBinding buffers[KERNEL_MAX_DESCRIPTORS];
    for (uint32_t i = 0; i < KERNEL_MAX_DESCRIPTORS; i++)
        buffers[i] =
            (VkDescriptorSetLayoutBinding){.binding = i,
                                           .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                           .descriptorCount = 1,
                                           .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT};
    VkDescriptorSetLayoutCreateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR,
        .bindingCount = KERNEL_MAX_DESCRIPTORS,
        .pBindings = buffers,
    };
    return DEVICE_CREATE(device, vkCreateDescriptorSetLayout, &set, &device->buffer_layout,
                         "open the device");
}

static bool create_layouts(gpu_device *device)
{
    VkDescriptorSetLayoutCreateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = 1,
        .pBindings = &(VkDescriptorSetLayoutBinding){
            .descriptorType = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC,
            .descriptorCount = 1,
            .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT,
        }};
    bool binds_buffers = profile_uses_descriptors(&device->adapter->profile);
    if (!DEVICE_CREATE(device, vkCreateDescriptorSetLayout, &set, &device->set_layout,
                       "open the device") ||
        (binds_buffers && !create_buffer_layout(device)))
        return false;
    VkPipelineLayoutCreateInfo pipeline = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = binds_buffers ? 2 : 1,
        .pSetLayouts = (VkDescriptorSetLayout[]){device->set_layout, device->buffer_layout},
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &(VkPushConstantRange){
            .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT,
            .size = device->adapter->profile.facts.push_constant_bytes,
        }};
    return DEVICE_CREATE(device, vkCreatePipelineLayout, &pipeline, &device->pipeline_layout,
                         "open the device");
}

gpu_device *gpu_device_open(const gpu_adapter *facts)
{
    gpu_device *device = heap_allocate(sizeof *device);
    if (!device)
        return NULL;
    device->adapter = (adapter *)facts;
    device->references = 1;
    device->maps_local =
        device->adapter->facts.shares_memory && options_get()->staging == OPTION_STAGING_AUTO;
    device->ignores_hazards = options_get()->ignore_hazards;
    if (!run_driver_start(create_handle, device)) {
        free(device);
        return NULL;
    }
    get_queues(device);
    bool opened = create_layouts(device);
    for (stream_role i = 0; opened && i < STREAM_ROLES; i++)
        opened = (device->services[i] = stream_acquire(device, i)) != NULL;
    if (!opened) {
        device_release(device);
        return NULL;
    }
    exit_guard_add(device);
    return device;
}

void device_finish(gpu_device *device)
{
    for (stream *each = device->streams; each; each = each->next)
        stream_finish(each);
}

void device_retain(gpu_device *device)
{
    device->references++;
}

void device_release(gpu_device *device)
{
    if (--device->references)
        return;
    background_join(device);
    exit_guard_remove(device);
    device_finish(device);
    overlap_forget(device);
    /* A driver may still hold a batch for a moment after it has signalled its end. RADV's null
     * device, which fails to open, crashes if it is waited for. */
    bool was_used = false;
    for (const stream *each = device->streams; each; each = each->next)
        was_used |= each->batch_count != 0;
    if (was_used)
        device->vk.vkDeviceWaitIdle(device->handle);
    for (stream *each = device->streams, *next; each; each = next) {
        next = each->next;
        stream_destroy(each);
    }
    memory_trim(device);
    device->vk.vkDestroyPipeline(device->handle, device->copy_kernel, NULL);
    device->vk.vkDestroyPipelineLayout(device->handle, device->pipeline_layout, NULL);
    device->vk.vkDestroyDescriptorSetLayout(device->handle, device->set_layout, NULL);
    device->vk.vkDestroyDescriptorSetLayout(device->handle, device->buffer_layout, NULL);
    device->vk.vkDestroyDevice(device->handle, NULL);
    free(device);
}

void gpu_device_close(gpu_device *device)
{
    device_release(device);
}

static uint64_t remainder_of(uint64_t total, uint64_t used)
{
    return total - MIN(total, used);
}

/* The driver's estimate counts other processes too. */
static void apply_budget(const adapter *physical, gpu_memory_status *status)
{
    VkPhysicalDeviceMemoryBudgetPropertiesEXT budget = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
    VkPhysicalDeviceMemoryProperties2 all = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2, .pNext = &budget};
    vkGetPhysicalDeviceMemoryProperties2(physical->handle, &all);
    for (uint32_t i = 0; i < all.memoryProperties.memoryHeapCount; i++) {
        uint64_t size = all.memoryProperties.memoryHeaps[i].size;
        uint64_t left = remainder_of(budget.heapBudget[i], budget.heapUsage[i]);
        if (size == physical->facts.local_bytes)
            status->local_free = MIN(status->local_free, left);
        if (size == physical->facts.remote_bytes)
            status->remote_free = MIN(status->remote_free, left);
    }
}

bool gpu_device_status(gpu_device *device, gpu_memory_status *status)
{
    if (!device_is_usable(device))
        return false;
    for (stream *each = device->streams; each; each = each->next)
        stream_retire(each);
    const adapter *physical = device->adapter;
    status->local_used = memory_used(device, MEMORY_LOCAL) + memory_used(device, MEMORY_UNIFIED);
    status->remote_used = memory_used(device, MEMORY_HOST) + memory_used(device, MEMORY_STAGING);
    status->local_free = remainder_of(physical->facts.local_bytes, status->local_used);
    status->remote_free = remainder_of(physical->facts.remote_bytes, status->remote_used);
    if (physical->has_budget)
        apply_budget(physical, status);
    return true;
}
