/* Runs the shader of translate/probe.h. */
#include "translate/probe.h"
#include "base/error.h"
#include "base/log.h"
#include "runtime/module.h"
#include "runtime/resource.h"

static bool run(gpu_device *device, VkPipeline kernel, gpu_resource *memory, device_profile *found)
{
    probe_memory *data = (probe_memory *)memory->host;
    probe_prepare(data);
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
    probe_conclude(data, found);
    return true;
}

static void log_findings(const char *name, const device_profile *profile)
{
    const device_facts *facts = &profile->facts;
    log_info("%s %s fma, and %s long loops", name, facts->fuses32 ? "fuses" : "does not fuse",
             profile->quirks.cuts_loops ? "cuts" : "finishes");
    if (facts->float64)
        log_info("%s %s the fma of doubles, and %s", name,
                 facts->fuses64 ? "fuses" : "does not fuse",
                 facts->keeps_denormals64 ? "keeps their denormals"
                                          : "flushes their denormals, so exact math emulates them");
    else
        log_info("%s lacks shaderFloat64, so doubles are emulated", name);
    if (!facts->keeps_specials || !facts->defines_domains)
        log_info("%s departs from IEEE 754 in the special values of functions, so they are guarded",
                 name);
    if (!facts->int64)
        log_info("%s lacks shaderInt64, so 64-bit integers are emulated", name);
}

static bool measure(gpu_device *device, device_profile *profile)
{
    VkPipeline kernel;
    kernel_shader *shader = kernel_translate_probe(profile);
    bool created = shader && pipeline_create(device, shader->spirv.items,
                                             shader->spirv.count * sizeof(uint32_t), 0, &kernel);
    kernel_shader_free(shader);
    if (!created)
        return false;
    gpu_resource *memory = resource_create(device, MEMORY_HOST, sizeof(probe_memory));
    bool measured = memory && run(device, kernel, memory, profile);
    if (memory)
        resource_release(memory);
    device->vk.vkDestroyPipeline(device->handle, kernel, NULL);
    if (measured)
        log_findings(device->adapter->facts.name, profile);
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
