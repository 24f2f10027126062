/* Runs shaders/runtime/probe.comp. */
#include "base/error.h"
#include "base/log.h"
#include "runtime/module.h"
#include "runtime/resource.h"

#include <probe_32.h>
#include <probe_64.h>

enum {
    PROBE_TURNS = 70000 /* more than 16 bits can count */
};

typedef struct probe {
    uint32_t turns, state, fuses;
    float factor;
} probe;

static uint32_t state_after(uint32_t turns)
{
    uint32_t state = 0;
    while (turns--)
        state = state * 1664525U + 1013904223U;
    return state;
}

static bool run(gpu_device *device, VkPipeline kernel, gpu_resource *memory, device_profile *found)
{
    probe *data = (probe *)memory->host;
    *data = (probe){.turns = PROBE_TURNS, .factor = 1.0F + 0x1p-12F};
    stream *service = device->services[STREAM_COMPUTE];
    const resource_access access = {memory, ACCESS_WRITE};
    const operation launch = {.access_count = 1};
    if (!stream_begin(service, &launch.ticket, &access, 1))
        return false;
    VkCommandBuffer commands = service->recording->commands;
    stream_bind(service, kernel);
    device->vk.vkCmdPushConstants(commands, device->pipeline_layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                  sizeof(uint64_t), &memory->placements[0].range.address);
    device->vk.vkCmdDispatch(commands, 1, 1, 1);
    stream_end(service, &launch, &access);
    resource_wait(memory);
    if (memory->failure)
        return error_set("%s", memory->failure);
    found->facts.fuses32 = found->facts.fuses64 = data->fuses;
    found->quirks.cuts_loops = data->state != state_after(PROBE_TURNS);
    return true;
}

static bool measure(gpu_device *device, device_profile *profile)
{
    VkPipeline kernel;
    if (!pipeline_create(device, profile->facts.float64 ? probe_64 : probe_32,
                         profile->facts.float64 ? sizeof probe_64 : sizeof probe_32, 0, &kernel))
        return false;
    gpu_resource *memory = resource_create(device, MEMORY_HOST, sizeof(probe));
    bool measured = memory && run(device, kernel, memory, profile);
    if (memory)
        resource_release(memory);
    device->vk.vkDestroyPipeline(device->handle, kernel, NULL);
    if (measured)
        log_info("%s %s fma, and %s long loops", device->adapter->facts.name,
                 profile->facts.fuses32 ? "fuses" : "does not fuse",
                 profile->quirks.cuts_loops ? "cuts" : "finishes");
    return measured;
}

bool device_probe(gpu_device *device)
{
    adapter *physical = device->adapter;
    mutex_lock(&physical->probe_lock);
    bool probed = physical->probed || measure(device, &physical->profile);
    physical->probed = probed;
    mutex_unlock(&physical->probe_lock);
    return probed;
}

const device_profile *gpu_device_profile(gpu_device *device)
{
    return device_probe(device) ? &device->adapter->profile : NULL;
}
