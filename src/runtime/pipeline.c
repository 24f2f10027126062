/* From a variant to a Vulkan pipeline. */
#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/log.h"
#include "base/options.h"
#include "runtime/cache.h"
#include "runtime/cache_entry.h"
#include "runtime/module.h"
#include "runtime/vector.h"
#include "translate/parameters.h"

#include <build_identity.h>
#include <inttypes.h>

/* The work of pipeline_build, for another thread. */
typedef struct build_job {
    gpu_module *module;
    const kernel_variant *variant;
    pipeline *built;
    bool cached;
    word_list spirv; /* a copy on the heap, if there is an observer */
} build_job;

typedef struct compilation {
    gpu_device *device;
    VkPipelineCache cache;
    VkPipelineCreateFlags flags;
    const uint32_t *spirv;
    size_t size;
    VkPipeline created;
    VkResult result;
} compilation;

static gpu_compile_handler *observer;

void gpu_observe_compiles(gpu_compile_handler *handler)
{
    observer = handler;
}

/* Leaves its result in the compilation, since the error text belongs to one thread. */
static void run_compilation(void *argument)
{
    compilation *work = argument;
    gpu_device *device = work->device;
    VkShaderModuleCreateInfo source = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                       .codeSize = work->size,
                                       .pCode = work->spirv};
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .flags = work->flags,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .pName = "main"},
        .layout = device->pipeline_layout,
    };
    work->result =
        device->vk.vkCreateShaderModule(device->handle, &source, NULL, &info.stage.module);
    if (work->result != VK_SUCCESS)
        return;
    work->result = device->vk.vkCreateComputePipelines(device->handle, work->cache, 1, &info, NULL,
                                                       &work->created);
    device->vk.vkDestroyShaderModule(device->handle, info.stage.module, NULL);
}

static bool compile_alone(void *argument)
{
    compilation *work = argument;
    run_compilation(work);
    return device_check(work->device, work->result, "compile the kernel");
}

bool pipeline_create(gpu_device *device, const uint32_t *spirv, size_t size,
                     VkPipelineCreateFlags flags, VkPipeline *created)
{
    compilation work = {.device = device, .flags = flags, .spirv = spirv, .size = size};
    bool compiled = run_on_own_thread(compile_alone, &work);
    *created = work.created;
    return compiled;
}

static size_t word_bytes(const word_list *words)
{
    return words->count * sizeof(uint32_t);
}

static size_t parameter_bytes(const kernel_shader *shader)
{
    return shader->parameters.count * sizeof(kernel_parameter);
}

static bool dump_words(const gpu_module *module, const kernel_variant *variant,
                       const word_list *words, const char *suffix)
{
    char path[FILE_PATH_SIZE];
    snprintf(path, sizeof path, "%s/%016" PRIx64 "-%08" PRIx32 "%s.spv", options_get()->dump,
             module->hash, (uint32_t)hash_bytes(variant, variant->size), suffix);
    return !words->count || file_replace(path, words->items, word_bytes(words));
}

/* Saves TEXT.il, TEXT-VARIANT.spv and TEXT-VARIANT-redo.spv, named by hashes. The shader is NULL
 * if translation failed. */
static void dump(const gpu_module *module, const kernel_variant *variant,
                 const kernel_shader *shader)
{
    const char *folder = options_get()->dump;
    if (!*folder)
        return;
    char path[FILE_PATH_SIZE];
    snprintf(path, sizeof path, "%s/%016" PRIx64 ".il", folder, module->hash);
    /* A file that is there has this text, or else the user's edit of it. */
    bool is_saved = file_is_same(path, path);
    if (!folder_create(folder) || !(is_saved || file_replace(path, module->text, module->size)) ||
        (shader && (!dump_words(module, variant, &shader->spirv, "") ||
                    !dump_words(module, variant, &shader->redo_spirv, "-redo"))))
        log_warning("CALVK_DUMP: %s", error_text());
}

uint64_t adapter_cache_key(const adapter *physical)
{
    const VkPhysicalDeviceProperties *driver = &physical->properties;
    kernel_options chosen = kernel_usual_options();
    const uint64_t parts[] = {
        hash_bytes(BUILD_IDENTITY, sizeof BUILD_IDENTITY),
        hash_bytes(&physical->profile, sizeof physical->profile),
        hash_bytes(chosen.disabled, strlen(chosen.disabled)),
        chosen.annotates,
        hash_bytes(driver->pipelineCacheUUID, VK_UUID_SIZE),
        driver->vendorID,
        driver->deviceID,
        driver->driverVersion,
    };
    return hash_bytes(parts, sizeof parts);
}

/* Covers everything that the translator's or the driver's output depends on. */
static uint64_t cache_key(const gpu_module *module, const kernel_variant *variant)
{
    const uint64_t parts[] = {adapter_cache_key(module->device->adapter), module->hash,
                              module->generation, hash_bytes(variant, variant->size)};
    return hash_bytes(parts, sizeof parts);
}

static void store(gpu_device *device, uint64_t key, const kernel_shader *shader,
                  VkPipelineCache compiled)
{
    size_t size = 0;
    void *data = NULL;
    if (device->vk.vkGetPipelineCacheData(device->handle, compiled, &size, NULL) != VK_SUCCESS ||
        !(data = malloc(size + 1)) ||
        device->vk.vkGetPipelineCacheData(device->handle, compiled, &size, data) != VK_SUCCESS)
        size = 0;
    cache_entry_write(key, &(cache_entry){*shader, data, size});
    free(data);
}

/* A shader takes more memory than the launches need of it. */
static bool keep_shader(const kernel_shader *shader, pipeline *built)
{
    kernel_parameter *parameters = heap_allocate(parameter_bytes(shader) + 1);
    if (!parameters)
        return false;
    if (shader->parameters.count)
        memcpy(parameters, shader->parameters.items, parameter_bytes(shader));
    built->shader = cache_entry_fields(shader);
    built->shader.parameters.count = shader->parameters.count;
    built->shader.parameters.items = parameters;
    return true;
}

/* A trace or a dump would show work that the program never asked for. */
bool may_compile_in_background(const gpu_device *device)
{
    return device->adapter->profile.tuning.compiles_ahead && !observer && !*options_get()->dump;
}

/* The driver's part in making a pipeline. The last thread to finish stores and frees it. */
typedef struct driver_job {
    atomic_uint threads;
    compilation first, redo;
    pipeline *built;
    uint64_t key;
    kernel_shader *translated; /* NULL if the shader came from the cache */
} driver_job;

static void leave_driver_job(driver_job *job)
{
    if (--job->threads)
        return;
    gpu_device *device = job->first.device;
    if (job->translated && job->first.created && job->redo.result == VK_SUCCESS && cache_is_on())
        store(device, job->key, job->translated, job->first.cache);
    device->vk.vkDestroyPipelineCache(device->handle, job->first.cache, NULL);
    kernel_shader_free(job->translated);
    free(job);
}

static void compile_redo(void *argument)
{
    driver_job *job = argument;
    run_compilation(&job->redo);
    job->built->redo = job->redo.created;
    job->built->redo_result = job->redo.result;
    job->built->redo_is_pending = false;
    leave_driver_job(job);
}

bool pipeline_await_redo(gpu_device *device, const pipeline *built)
{
    while (built->redo_is_pending)
        clock_sleep(BACKGROUND_POLL_NANOSECONDS);
    return device_check(device, built->redo_result, "compile the kernel");
}

/* The driver may take a second for each, and programs time their first launch. The redo is the
 * slower, and is seldom needed. */
static bool create_pipelines(gpu_module *module, driver_job *job)
{
    gpu_device *device = module->device;
    pipeline *built = job->built;
    const task first = {run_compilation, &job->first}, redo = {compile_redo, job};
    built->redo_is_pending = built->has_redo = job->redo.size != 0;
    job->threads += built->has_redo;
    bool is_deferred = built->has_redo && job->translated && may_compile_in_background(device) &&
                       background_start(module, redo);
    if (built->has_redo && !is_deferred)
        run_together(first, redo);
    else
        run_compilation(&job->first);
    built->handle = job->first.created;
    return device_check(device, job->first.result, "compile the kernel") &&
           (is_deferred || pipeline_await_redo(device, built));
}

/* Takes over `translated`, and stores the result under `key` unless that is NULL. */
static bool compile(build_job *build, const cache_entry *source, kernel_shader *translated,
                    uint64_t key)
{
    gpu_device *device = build->module->device;
    const kernel_shader *shader = &source->shader;
    dump(build->module, build->variant, shader);
    driver_job *job = heap_allocate(sizeof *job);
    if (!job) {
        kernel_shader_free(translated);
        return false;
    }
    *job = (driver_job){
        1, {.device = device}, .built = build->built, .key = key, .translated = translated};
    VkPipelineCacheCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                                      .initialDataSize = source->driver_size,
                                      .pInitialData = source->driver_data};
    bool compiled =
        keep_shader(shader, build->built) && DEVICE_CREATE(device, vkCreatePipelineCache, &info,
                                                           &job->first.cache, "compile the kernel");
    job->redo = job->first;
    job->first.spirv = shader->spirv.items;
    job->first.size = word_bytes(&shader->spirv);
    job->redo.spirv = shader->redo_spirv.items;
    job->redo.size = word_bytes(&shader->redo_spirv);
    compiled = compiled && create_pipelines(build->module, job);
    if (compiled && observer && (build->spirv.items = malloc(word_bytes(&shader->spirv)))) {
        memcpy(build->spirv.items, shader->spirv.items, word_bytes(&shader->spirv));
        build->spirv.count = shader->spirv.count;
    }
    leave_driver_job(job);
    return compiled; /* NOLINT(clang-analyzer-unix.Malloc): the redo's thread may still hold it */
}

static bool translate_and_compile(build_job *job, uint64_t key)
{
    const gpu_module *module = job->module;
    kernel_options chosen = kernel_usual_options();
    kernel_shader *shader =
        kernel_translate(module->program, &module->device->adapter->profile, job->variant, &chosen);
    if (!shader) {
        dump(module, job->variant, NULL);
        return false;
    }
    return compile(job, &(cache_entry){.shader = *shader}, shader, key);
}

static bool run_build(void *argument)
{
    build_job *job = argument;
    uint64_t key = cache_key(job->module, job->variant);
    cache_entry entry;
    void *stored = cache_entry_read(key, &entry);
    job->cached = stored != NULL;
    bool compiled = stored ? compile(job, &entry, NULL, key) : translate_and_compile(job, key);
    free(stored);
    return compiled;
}

pipeline *pipeline_build(const gpu_variant *variant)
{
    uint64_t start = clock_now();
    gpu_module *module = variant->module;
    build_job job = {
        .module = module, .variant = &variant->key, .built = heap_allocate(sizeof(pipeline))};
    if (!job.built || !run_on_own_thread(run_build, &job)) {
        while (job.built && job.built->redo_is_pending)
            clock_sleep(BACKGROUND_POLL_NANOSECONDS);
        pipeline_destroy(module->device, job.built);
        return NULL;
    }
    uint64_t end = clock_now();
    log_info("kernel %016" PRIx64 " was %s in %.1f ms", module->hash,
             job.cached ? "taken from the cache" : "compiled", (double)(end - start) / 1e6);
    const kernel_note *notes = job.built->shader.notes.of;
    if (notes[NOTE_EMULATED_FMA].count + notes[NOTE_EMULATED_QUOTIENT].count && !variant->key.exact)
        log_info("kernel %016" PRIx64
                 " corrects this device's rounding of fma, dmad or ddiv, which "
                 "is slow. If its last bits do not matter, set CALVK_MATH=native",
                 module->hash);
    kernel_shader shader = job.built->shader;
    shader.spirv = job.spirv;
    if (observer)
        observer(&(gpu_compile){module->device, &module->device->adapter->facts, module, &shader,
                                start, end, job.cached});
    free(job.spirv.items);
    return job.built;
}

void pipeline_destroy(gpu_device *device, pipeline *built)
{
    for (pipeline *replaced; built; built = replaced) {
        replaced = built->replaced;
        device->vk.vkDestroyPipeline(device->handle, built->handle, NULL);
        device->vk.vkDestroyPipeline(device->handle, built->redo, NULL);
        free(built->shader.parameters.items);
        free(built);
    }
}
