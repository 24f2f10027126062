/* A parsed kernel, and a pipeline for each variant of it that has been launched. */
#pragma once

#include "runtime/device.h"
#include "runtime/pace.h"

typedef struct pipeline {
    kernel_shader shader; /* with no SPIR-V, and with its parameters on the heap */
    VkPipeline handle;
    bool has_redo;
    atomic_bool redo_is_pending; /* the next two are not set yet */
    VkPipeline redo;
    VkResult redo_result;
    kernel_pace pace;
    atomic_bool was_timed;
    struct pipeline *replaced; /* the variant's pipeline before this, which queued work may use */
} pipeline;

struct gpu_variant {
    gpu_variant *next;
    gpu_module *module;
    pipeline *_Atomic pipeline; /* NULL while it is pending */
    mutex compile_lock;
    kernel_variant key;
};

struct gpu_module {
    gpu_device *device;
    atomic_uint
        references; /* one for each load, queued launch, awaited variant and background job */
    il_program *program;
    gpu_variant *_Atomic variants; /* only grows, and needs no lock */
    atomic_bool is_remembered;     /* the disk cache names its first variant */
    kernel_loop_bounds loop_bounds;
    il_generation generation;
    uint64_t hash; /* of the text */
    size_t size;
    const char *text;
};

static inline void module_retain(gpu_module *module)
{
    atomic_fetch_add_explicit(&module->references, 1, memory_order_relaxed);
}

void module_release(gpu_module *module);

/* Finds the variant, or adds it with its pipeline pending. */
gpu_variant *module_variant(gpu_module *module, const kernel_variant *key);
/* Whether the variant has words compiled in, is new, and would be one too many of those. */
bool module_lacks_room(const gpu_module *module, const kernel_variant *key);
/* Later launches use this pipeline. Any earlier one lasts as long as the module. */
void variant_publish(gpu_variant *variant, pipeline *built);

/* Compiles it, unless another thread has. Returns whether this call did. */
bool variant_build(gpu_variant *variant);

/* launch.c. What all launches on the adapter have in common. */
kernel_launch launch_defaults(const adapter *physical);

/* background.c */

enum {
    BACKGROUND_POLL_NANOSECONDS = 1000000
};

/* The module lasts until the work has ended. Returns false if no thread can start. */
bool background_start(gpu_module *module, task work);
/* Whether processors are to spare for work that may be in vain. */
bool background_has_room(void);

/* ahead.c */

/* Returns false if the kernel leaves the size of its groups open. */
bool guess_variant(const gpu_module *module, kernel_variant *variant);
void ahead_start(gpu_module *module);
/* A launch has had to compile the variant. */
void ahead_remember(const gpu_variant *variant);

/* pipeline.c. The first two compile on a thread of calvk's own, and wait for it. */

/* For the runtime's own kernels. */
bool pipeline_create(gpu_device *device, const uint32_t *spirv, size_t size,
                     VkPipelineCreateFlags flags, VkPipeline *created);
pipeline *pipeline_build(const gpu_variant *variant);
/* Fails if the redo could not be compiled. */
bool pipeline_await_redo(gpu_device *device, const pipeline *built);
bool may_compile_in_background(const gpu_device *device);
/* With those that it replaced. */
void pipeline_destroy(gpu_device *device, pipeline *built);
/* Covers this build, its options, the device and the driver. */
uint64_t adapter_cache_key(const adapter *physical);

/* known_answers.c. At the first use of a driver that the profiles lack, warns if it is wrong. */
void known_answers_check(gpu_device *device);
