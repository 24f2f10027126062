/* A parsed kernel, and a pipeline for each variant of it that has been launched. */
#pragma once

#include "runtime/device.h"

typedef struct pipeline {
    struct pipeline *next;
    kernel_shader shader; /* with no SPIR-V, and with its parameters on the heap */
    VkPipeline handle;
    VkPipeline redo; /* VK_NULL_HANDLE if the shader has none */
    kernel_variant variant;
} pipeline;

struct gpu_module {
    gpu_device *device;
    gpu_module *next;       /* in the device's list */
    atomic_uint references; /* one for each load, and for each queued launch */
    il_program *program;
    mutex compile_lock;
    pipeline *_Atomic pipelines; /* only grows, so that launches read it without the lock */
    il_generation generation;
    uint64_t hash; /* of the text */
    size_t size;
    char text[];
};

static inline void module_retain(gpu_module *module)
{
    atomic_fetch_add_explicit(&module->references, 1, memory_order_relaxed);
}

void module_release(gpu_module *module);

/* NULL, with no error, if the variant has not been compiled. */
const pipeline *module_find(gpu_module *module, const kernel_variant *variant);
bool module_compile(gpu_module *module, const kernel_variant *variant);

/* For the runtime's own kernels. */
bool pipeline_create(gpu_device *device, const uint32_t *spirv, size_t size, VkPipeline *created);
/* Fills in the shader and the handles for the variant. Call pipeline_destroy after a failure too.
 */
bool pipeline_build(const gpu_module *module, pipeline *built);
void pipeline_destroy(gpu_device *device, pipeline *built);
