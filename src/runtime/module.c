#include "runtime/module.h"

#include "base/hash.h"
#include "runtime/vector.h"

/* A module whose count has reached zero is on its way out of the list. */
static bool revive(gpu_module *module)
{
    unsigned count = module->references;
    while (count && !atomic_compare_exchange_weak(&module->references, &count, count + 1)) {
    }
    return count != 0;
}

static gpu_module *find_loaded(gpu_device *device, const char *text, size_t size, uint64_t hash,
                               il_generation generation)
{
    mutex_lock(&device->lock);
    gpu_module *module = device->modules;
    while (module && !(module->hash == hash && module->generation == generation &&
                       module->size == size && !memcmp(module->text, text, size) && revive(module)))
        module = module->next;
    mutex_unlock(&device->lock);
    return module;
}

static gpu_module *create_module(gpu_device *device, const char *text, size_t size, uint64_t hash,
                                 il_generation generation)
{
    gpu_module *module = heap_allocate(sizeof *module + size + 1);
    if (!module)
        return NULL;
    module->program = il_parse(text, size, generation);
    if (!module->program) {
        free(module);
        return NULL;
    }
    module->device = device;
    module->references = 1;
    module->generation = generation;
    module->hash = hash;
    module->size = size;
    memcpy(module->text, text, size);
    mutex_lock(&device->lock);
    module->next = device->modules;
    device->modules = module;
    mutex_unlock(&device->lock);
    return module;
}

gpu_module *gpu_module_load(gpu_device *device, const char *text, size_t size,
                            il_generation generation)
{
    if (!device_is_usable(device) || !device_probe(device))
        return NULL;
    uint64_t hash = hash_bytes(text, size);
    gpu_module *module = find_loaded(device, text, size, hash, generation);
    if (!module)
        module = create_module(device, text, size, hash, generation);
    if (module)
        device_retain(device);
    return module;
}

void module_release(gpu_module *module)
{
    if (atomic_fetch_sub_explicit(&module->references, 1, memory_order_acq_rel) != 1)
        return;
    gpu_device *device = module->device;
    mutex_lock(&device->lock);
    gpu_module **link = &device->modules;
    while (*link != module)
        link = &(*link)->next;
    *link = module->next;
    mutex_unlock(&device->lock);
    for (pipeline *each = module->pipelines, *next; each; each = next) {
        next = each->next;
        pipeline_destroy(device, each);
    }
    il_free(module->program);
    free(module);
}

void gpu_module_unload(gpu_module *module)
{
    gpu_device *device = module->device;
    module_release(module);
    device_release(device);
}

const il_program *gpu_module_program(const gpu_module *module)
{
    return module->program;
}

const pipeline *module_find(gpu_module *module, const kernel_variant *variant)
{
    const pipeline *each = module->pipelines;
    while (each && memcmp(&each->variant, variant, variant->size) != 0)
        each = each->next;
    return each;
}

static bool add_pipeline(gpu_module *module, const kernel_variant *variant)
{
    pipeline *added = heap_allocate(sizeof *added);
    if (!added)
        return false;
    memcpy(&added->variant, variant, variant->size);
    if (!pipeline_build(module, added)) {
        pipeline_destroy(module->device, added);
        return false;
    }
    added->next = module->pipelines;
    module->pipelines = added;
    return true;
}

bool module_compile(gpu_module *module, const kernel_variant *variant)
{
    mutex_lock(&module->compile_lock);
    bool compiled = module_find(module, variant) || add_pipeline(module, variant);
    mutex_unlock(&module->compile_lock);
    return compiled;
}

const char *gpu_module_text(const gpu_module *module)
{
    return module->text;
}

uint64_t gpu_module_hash(const gpu_module *module)
{
    return module->hash;
}
