#include "runtime/module.h"

#include "base/hash.h"
#include "base/log.h"
#include "runtime/vector.h"
#include "translate/replace.h"

#include <inttypes.h>
#include <search.h>

enum {
    MAX_SPECIALIZED_INSTRUCTIONS = 4000, /* since the load waits while they are lowered */
    /* So a program whose loops have another length in each launch does not compile for each. */
    MAX_SPECIALIZED_VARIANTS = 4,
};

/* A module whose count has reached zero is on its way out of the tree. */
static bool revive(gpu_module *module)
{
    unsigned count = module->references;
    while (count && !atomic_compare_exchange_weak(&module->references, &count, count + 1)) {
    }
    return count != 0;
}

static int compare_modules(const void *first, const void *second)
{
    const gpu_module *a = first, *b = second;
    if (a->hash != b->hash)
        return a->hash < b->hash ? -1 : 1;
    if (a->generation != b->generation)
        return a->generation < b->generation ? -1 : 1;
    if (a->size != b->size)
        return a->size < b->size ? -1 : 1;
    return a == b ? 0 : memcmp(a->text, b->text, a->size);
}

static gpu_module *find_loaded(const gpu_module *wanted)
{
    gpu_device *device = wanted->device;
    mutex_lock(&device->lock);
    void **node = tfind(wanted, &device->modules, compare_modules);
    gpu_module *module = node && revive(*node) ? *node : NULL;
    mutex_unlock(&device->lock);
    return module;
}

static bool find_loop_bounds(void *argument)
{
    gpu_module *module = argument;
    kernel_variant likely;
    guess_variant(module, &likely);
    module->loop_bounds = kernel_find_loop_bounds(module->program, &likely);
    return true;
}

/* It takes the place of an equal module in the tree. One that is left out is just not shared. */
static gpu_module *create_module(const gpu_module *wanted)
{
    gpu_module *module = heap_allocate(sizeof *module + wanted->size + 1);
    if (!module)
        return NULL;
    *module = *wanted;
    module->program = il_parse(wanted->text, wanted->size, wanted->generation);
    if (!module->program) {
        free(module);
        return NULL;
    }
    if (module->device->adapter->profile.tuning.unrolls_fully && module->program->loops &&
        module->program->inlined_size <= MAX_SPECIALIZED_INSTRUCTIONS)
        run_on_own_thread(find_loop_bounds, module);
    module->references = 1;
    module->text = memcpy(module + 1, wanted->text, wanted->size);
    mutex_lock(&module->device->lock);
    void **node = tsearch(module, &module->device->modules, compare_modules);
    if (node)
        *node = module;
    mutex_unlock(&module->device->lock);
    return module;
}

gpu_module *gpu_module_load(gpu_device *device, const char *text, size_t size,
                            il_generation generation)
{
    replacement edited;
    if (!device_is_usable(device) || !device_probe(device) ||
        !replacement_find(text, size, generation, &edited))
        return NULL;
    if (edited.text) {
        text = edited.text;
        size = edited.size;
        log_warning("CALVK_REPLACE: %s runs in place of the program's kernel, as %016" PRIx64,
                    edited.path, hash_bytes(text, size));
    }
    known_answers_check(device);
    const gpu_module wanted = {.device = device,
                               .generation = generation,
                               .hash = hash_bytes(text, size),
                               .size = size,
                               .text = text};
    gpu_module *module = find_loaded(&wanted);
    if (!module && (module = create_module(&wanted)))
        ahead_start(module);
    if (module)
        device_retain(device);
    free(edited.text);
    return module;
}

void module_release(gpu_module *module)
{
    if (atomic_fetch_sub_explicit(&module->references, 1, memory_order_acq_rel) != 1)
        return;
    gpu_device *device = module->device;
    mutex_lock(&device->lock);
    void **node = tfind(module, &device->modules, compare_modules);
    if (node && *node == module)
        tdelete(module, &device->modules, compare_modules);
    mutex_unlock(&device->lock);
    for (gpu_variant *each = module->variants, *next; each; each = next) {
        next = each->next;
        pipeline_destroy(device, each->pipeline);
        free(each);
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

gpu_variant *module_variant(gpu_module *module, const kernel_variant *key)
{
    for (gpu_variant *first = module->variants;;) {
        for (gpu_variant *each = first; each; each = each->next) {
            if (!memcmp(&each->key, key, key->size))
                return each;
        }
        gpu_variant *added = heap_allocate(sizeof *added);
        if (!added)
            return NULL;
        added->next = first;
        added->module = module;
        memcpy(&added->key, key, key->size);
        if (atomic_compare_exchange_strong(&module->variants, &first, added))
            return added;
        free(added);
    }
}

bool module_lacks_room(const gpu_module *module, const kernel_variant *key)
{
    unsigned others = 0;
    for (const gpu_variant *each = module->variants; key->known.parameters[0] && each;
         each = each->next) {
        if (!memcmp(&each->key, key, key->size))
            return false;
        others += each->key.known.parameters[0] != 0;
    }
    return others >= MAX_SPECIALIZED_VARIANTS;
}

void variant_publish(gpu_variant *variant, pipeline *built)
{
    built->replaced = variant->pipeline;
    while (!atomic_compare_exchange_weak(&variant->pipeline, &built->replaced, built)) {
    }
}

bool variant_build(gpu_variant *variant)
{
    mutex_lock(&variant->compile_lock);
    pipeline *built = variant->pipeline ? NULL : pipeline_build(variant);
    if (built)
        variant_publish(variant, built);
    mutex_unlock(&variant->compile_lock);
    return built != NULL;
}

bool gpu_variant_compile(gpu_variant *variant)
{
    if (variant_build(variant))
        ahead_remember(variant);
    bool ready = variant->pipeline != NULL;
    module_release(variant->module);
    return ready;
}

const char *gpu_module_text(const gpu_module *module)
{
    return module->text;
}

uint64_t gpu_module_hash(const gpu_module *module)
{
    return module->hash;
}
