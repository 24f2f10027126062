/* From a variant to a Vulkan pipeline. */
#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/log.h"
#include "base/options.h"
#include "runtime/module.h"
#include "runtime/vector.h"

#include <inttypes.h>

static gpu_compile_handler *observer;

void gpu_observe_compiles(gpu_compile_handler *handler)
{
    observer = handler;
}

bool pipeline_create(gpu_device *device, const uint32_t *spirv, size_t size, VkPipelineCache cache,
                     VkPipeline *created)
{
    VkShaderModuleCreateInfo source = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = size, .pCode = spirv};
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .pName = "main"},
        .layout = device->pipeline_layout,
    };
    if (!DEVICE_CREATE(device, vkCreateShaderModule, &source, &info.stage.module,
                       "compile the kernel"))
        return false;
    VkResult result =
        device->vk.vkCreateComputePipelines(device->handle, cache, 1, &info, NULL, created);
    device->vk.vkDestroyShaderModule(device->handle, info.stage.module, NULL);
    return device_check(device, result, "compile the kernel");
}

/* Saves TEXT.il and TEXT-VARIANT.spv, named by hashes. The IL is saved even if it has no shader. */
static void dump(const gpu_module *module, const pipeline *built)
{
    const char *folder = options_get()->dump;
    if (!*folder)
        return;
    char path[FILE_PATH_SIZE];
    snprintf(path, sizeof path, "%s/%016" PRIx64 ".il", folder, module->hash);
    bool saved = folder_create(folder) && file_replace(path, module->text, module->size);
    if (saved && built->shader) {
        snprintf(path, sizeof path, "%s/%016" PRIx64 "-%08" PRIx32 ".spv", folder, module->hash,
                 (uint32_t)hash_bytes(&built->variant, built->variant.size));
        saved = file_replace(path, built->shader->spirv.items,
                             built->shader->spirv.count * sizeof(uint32_t));
    }
    if (!saved)
        log_warning("CALVK_DUMP: %s", error_text());
}

bool pipeline_build(const gpu_module *module, pipeline *built)
{
    gpu_device *device = module->device;
    uint64_t start = clock_now();
    built->shader = kernel_translate(module->program, &device->adapter->features, &built->variant);
    uint64_t translated = clock_now();
    dump(module, built);
    if (!built->shader || !pipeline_create(device, built->shader->spirv.items,
                                           built->shader->spirv.count * sizeof(uint32_t),
                                           VK_NULL_HANDLE, &built->handle))
        return false;
    log_info("kernel %016" PRIx64 ": translated in %.1f ms, and the driver took %.1f ms",
             module->hash, (double)(translated - start) / 1e6,
             (double)(clock_now() - translated) / 1e6);
    if (observer)
        observer(module, start, clock_now(), false);
    return true;
}

void pipeline_destroy(gpu_device *device, pipeline *built)
{
    device->vk.vkDestroyPipeline(device->handle, built->handle, NULL);
    if (built->shader)
        kernel_shader_free(built->shader);
    free(built);
}
