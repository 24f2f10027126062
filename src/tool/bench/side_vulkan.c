/* Runs a job with the shaders of glsl/: push constants, and descriptor sets that are written
 * beforehand. */
#include "base/error.h"
#include "tool/bench/sides.h"
#include "tool/bench/vulkan_device.h"

#include <baselines.h>

#include <stdlib.h>

enum {
    FIRST_BATCH = 16 /* steps */
};

typedef struct baseline {
    const char *name;
    struct {
        const uint32_t *words;
        size_t size;
    } code[2]; /* with bindings, and by address */
} baseline;

static const baseline baselines[] = {
#define BASELINE(name) \
    {#name,            \
     {{name##_bindings, sizeof name##_bindings}, {name##_addresses, sizeof name##_addresses}}},
#include <baselines.def>
#undef BASELINE
};

/* The block Launch of baseline.glsl. */
typedef struct push_constants {
    bench_constants constants;
    VkDeviceAddress addresses[BENCH_MAX_BUFFERS];
} push_constants;

typedef struct prepared_step {
    VkPipeline pipeline; /* null if the step before has the same kernel */
    VkDescriptorSet set;
    push_constants push;
} prepared_step;

typedef struct loaded_job {
    const bench_job *job;
    bool by_address;
    native_buffer buffers[BENCH_MAX_BUFFERS];
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool sets;
    VkPipelineLayout layout;
    prepared_step steps[];
} loaded_job;

static const baseline *find_baseline(const bench_kernel *kernel)
{
    for (size_t i = 0; kernel && kernel->baseline && i < COUNT_OF(baselines); i++) {
        if (!strcmp(baselines[i].name, kernel->baseline))
            return &baselines[i];
    }
    return NULL;
}

static bool can_run_by_address(const bench_job *job)
{
    return !bench_last_kernel(job) || find_baseline(bench_last_kernel(job));
}

static bool can_run_with_bindings(const bench_job *job)
{
    for (uint32_t i = 0; i < job->buffer_count; i++) {
        if (bench_buffer_size(&job->buffers[i]) > native.properties.limits.maxStorageBufferRange)
            return false;
    }
    return find_baseline(bench_last_kernel(job)) != NULL;
}

static bool create_set_pool(loaded_job *loaded)
{
    uint32_t count = loaded->job->buffer_count;
    VkDescriptorSetLayoutBinding bindings[BENCH_MAX_BUFFERS];
    for (uint32_t i = 0; i < count; i++)
        bindings[i] = (VkDescriptorSetLayoutBinding){i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                                     VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    VkDescriptorSetLayoutCreateInfo layout = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = count,
        .pBindings = bindings};
    VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                 count * loaded->job->step_count};
    VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = loaded->job->step_count,
                                       .poolSizeCount = 1,
                                       .pPoolSizes = &size};
    return NATIVE_TRY(vkCreateDescriptorSetLayout, native.handle, &layout, NULL,
                      &loaded->set_layout) &&
           NATIVE_TRY(vkCreateDescriptorPool, native.handle, &pool, NULL, &loaded->sets);
}

static bool create_layout(loaded_job *loaded)
{
    VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(push_constants)};
    VkPipelineLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                       .setLayoutCount = !loaded->by_address,
                                       .pSetLayouts = &loaded->set_layout,
                                       .pushConstantRangeCount = 1,
                                       .pPushConstantRanges = &range};
    return (loaded->by_address || create_set_pool(loaded)) &&
           NATIVE_TRY(vkCreatePipelineLayout, native.handle, &info, NULL, &loaded->layout);
}

static bool create_pipeline(const loaded_job *loaded, const bench_kernel *kernel,
                            VkPipeline *pipeline)
{
    const baseline *shader = find_baseline(kernel);
    VkShaderModuleCreateInfo code = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = shader->code[loaded->by_address].size,
                                     .pCode = shader->code[loaded->by_address].words};
    VkShaderModule module;
    if (!NATIVE_TRY(vkCreateShaderModule, native.handle, &code, NULL, &module))
        return false;
    static const VkSpecializationMapEntry entries[] = {{0, 0, 4}, {1, 4, 4}, {2, 8, 4}};
    uint32_t values[] = {kernel->group[0], kernel->group[1],
                         native.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU};
    VkSpecializationInfo constants = {COUNT_OF(entries), entries, sizeof values, values};
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = module,
                  .pName = "main",
                  .pSpecializationInfo = &constants},
        .layout = loaded->layout};
    bool is_made = NATIVE_TRY(vkCreateComputePipelines, native.handle, VK_NULL_HANDLE, 1, &info,
                              NULL, pipeline);
    vkDestroyShaderModule(native.handle, module, NULL);
    return is_made;
}

static bool create_set(const loaded_job *loaded, const bench_step *step, VkDescriptorSet *set)
{
    VkDescriptorSetAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                        .descriptorPool = loaded->sets,
                                        .descriptorSetCount = 1,
                                        .pSetLayouts = &loaded->set_layout};
    if (!NATIVE_TRY(vkAllocateDescriptorSets, native.handle, &info, set))
        return false;
    for (uint32_t i = 0; i < loaded->job->buffer_count; i++) {
        VkDescriptorBufferInfo buffer = {loaded->buffers[step->buffers[i]].handle, 0,
                                         VK_WHOLE_SIZE};
        VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                      .dstSet = *set,
                                      .dstBinding = i,
                                      .descriptorCount = 1,
                                      .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                      .pBufferInfo = &buffer};
        vkUpdateDescriptorSets(native.handle, 1, &write, 0, NULL);
    }
    return true;
}

static bool prepare_step(loaded_job *loaded, uint32_t index)
{
    const bench_step *step = &loaded->job->steps[index];
    prepared_step *prepared = &loaded->steps[index];
    if (!step->kernel)
        return true;
    prepared->push.constants = step->constants;
    for (int i = 0; i < BENCH_MAX_BUFFERS; i++)
        prepared->push.addresses[i] = loaded->buffers[step->buffers[i]].address;
    bool is_new = index == 0 || step->kernel != step[-1].kernel;
    return (!is_new || create_pipeline(loaded, step->kernel, &prepared->pipeline)) &&
           (loaded->by_address || create_set(loaded, step, &prepared->set));
}

static void unload(bench_loaded *state)
{
    loaded_job *loaded = state;
    for (uint32_t i = 0; i < loaded->job->step_count; i++)
        vkDestroyPipeline(native.handle, loaded->steps[i].pipeline, NULL);
    vkDestroyPipelineLayout(native.handle, loaded->layout, NULL);
    vkDestroyDescriptorPool(native.handle, loaded->sets, NULL);
    vkDestroyDescriptorSetLayout(native.handle, loaded->set_layout, NULL);
    for (uint32_t i = 0; i < loaded->job->buffer_count; i++)
        native_buffer_destroy(&loaded->buffers[i]);
    free(loaded);
}

static bench_loaded *load(const bench_job *job, bool by_address)
{
    loaded_job *loaded = calloc(1, sizeof *loaded + job->step_count * sizeof(prepared_step));
    if (!loaded) {
        error_set("out of memory");
        return NULL;
    }
    loaded->job = job;
    loaded->by_address = by_address;
    bool is_ready = create_layout(loaded);
    for (uint32_t i = 0; is_ready && i < job->buffer_count; i++)
        is_ready = native_buffer_create(&loaded->buffers[i], bench_buffer_size(&job->buffers[i]),
                                        job->buffers[i].is_on_host);
    for (uint32_t i = 0; is_ready && i < job->step_count; i++)
        is_ready = prepare_step(loaded, i);
    if (is_ready)
        return loaded;
    unload(loaded);
    return NULL;
}

static bench_loaded *load_with_bindings(const bench_job *job)
{
    return load(job, false);
}

static bench_loaded *load_by_address(const bench_job *job)
{
    return load(job, true);
}

static bool write_buffer(bench_loaded *state, uint32_t buffer, const void *bytes)
{
    const loaded_job *loaded = state;
    return native_buffer_write(&loaded->buffers[buffer], bytes);
}

static bool read_buffer(bench_loaded *state, uint32_t buffer, void *bytes)
{
    const loaded_job *loaded = state;
    return native_buffer_read(&loaded->buffers[buffer], bytes);
}

static void record_step(const loaded_job *loaded, uint32_t index)
{
    const bench_step *step = &loaded->job->steps[index];
    const prepared_step *prepared = &loaded->steps[index];
    if (!step->kernel) {
        native_copy(&loaded->buffers[step->buffers[0]], &loaded->buffers[step->buffers[1]]);
        return;
    }
    if (prepared->pipeline)
        vkCmdBindPipeline(native.commands, VK_PIPELINE_BIND_POINT_COMPUTE, prepared->pipeline);
    if (prepared->set)
        vkCmdBindDescriptorSets(native.commands, VK_PIPELINE_BIND_POINT_COMPUTE, loaded->layout, 0,
                                1, &prepared->set, 0, NULL);
    size_t addresses = loaded->by_address ? loaded->job->buffer_count : 0;
    size_t size = offsetof(push_constants, addresses) + addresses * sizeof(VkDeviceAddress);
    vkCmdPushConstants(native.commands, loaded->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                       (uint32_t)size, &prepared->push);
    vkCmdDispatch(native.commands, step->threads[0] / step->kernel->group[0],
                  step->threads[1] / step->kernel->group[1], 1);
}

static bool run(bench_loaded *state, uint32_t repeats)
{
    const loaded_job *loaded = state;
    VkPipelineStageFlags stage = 0;
    for (uint32_t i = 0; i < loaded->job->step_count; i++)
        stage |= loaded->job->steps[i].kernel ? VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT
                                              : VK_PIPELINE_STAGE_TRANSFER_BIT;
    if (!native_begin())
        return false;
    /* Ever larger batches, so that the device starts early and recording stays ahead of it. */
    uint32_t steps = loaded->job->step_count,
             next_flush = (uint32_t)divide_up(FIRST_BATCH, MAX(steps, 1));
    for (uint32_t done = 0; done < repeats; done++) {
        if (done == next_flush) {
            if (!native_flush())
                return false;
            next_flush *= 2;
        }
        for (uint32_t i = 0; i < steps; i++) {
            record_step(loaded, i);
            bool is_last = done + 1 == repeats && i + 1 == steps;
            native_barrier(stage, is_last ? stage | VK_PIPELINE_STAGE_HOST_BIT : stage);
        }
    }
    return native_finish();
}

const bench_side bench_vulkan_bindings = {
    can_run_with_bindings, load_with_bindings, write_buffer, read_buffer, run, unload, native_close,
};

const bench_side bench_vulkan_addresses = {
    can_run_by_address, load_by_address, write_buffer, read_buffer, run, unload, native_close,
};
