/* Starts to compile a module when it is loaded: the variant that an earlier run launched first, or
 * else the likeliest. */
#include "base/hash.h"
#include "base/options.h"
#include "runtime/cache.h"
#include "runtime/module.h"
#include "runtime/vector.h"

enum {
    FLOAT32_4 = 13,
    LIKELY_EXTENT = 1024,
};

static uint64_t first_variant_key(const gpu_module *module)
{
    const uint64_t parts[] = {adapter_cache_key(module->device->adapter), module->hash,
                              module->generation, options_get()->math};
    return hash_bytes(parts, sizeof parts);
}

static bool recall(gpu_module *module, kernel_variant *variant)
{
    size_t size;
    void *stored = cache_read(first_variant_key(module), &size);
    bool found = stored && size == offsetof(kernel_variant, bindings) +
                                       module->program->bindings.count * sizeof *variant->bindings;
    if (found)
        memcpy(variant, stored, size);
    free(stored);
    return found;
}

void ahead_remember(const gpu_variant *variant)
{
    gpu_module *module = variant->module;
    if (module->device->adapter->profile.tuning.compiles_ahead &&
        !atomic_exchange(&module->is_remembered, true))
        cache_write(first_variant_key(module), &(cache_part){&variant->key, variant->key.size}, 1);
}

/* A large launch on distinct resources of four floats, with samplers as they start. */
bool guess_variant(const gpu_module *module, kernel_variant *variant)
{
    const il_program *program = module->program;
    const adapter *physical = module->device->adapter;
    kernel_view views[IL_MAX_BINDINGS];
    for (uint32_t i = 0; i < program->bindings.count; i++) {
        const il_binding *binding = &program->bindings.items[i];
        views[i] = (kernel_view){.sampler.wrap = {KERNEL_WRAP_EDGE, KERNEL_WRAP_EDGE}};
        if (!binding->read && !binding->written)
            continue;
        views[i].format = FLOAT32_4;
        views[i].width = views[i].height = LIKELY_EXTENT;
        views[i].memory.host = binding->kind == IL_BINDING_CONSTANT ? views : NULL; /* not read */
    }
    kernel_launch launch = launch_defaults(physical);
    launch.views = views;
    for (unsigned axis = 0; axis < 3; axis++)
        launch.group_size[axis] = MAX(program->group_size[axis], 1U);
    for (unsigned axis = 0; axis < 2; axis++)
        (program->compute ? launch.group_count : launch.extent)[axis] = LIKELY_EXTENT;
    launch.group_count[2] = 1;
    kernel_choose_variant(program, &physical->profile, &launch, variant);
    return !program->compute || program->group_size[0];
}

/* A failure is left for the launch to meet and report. */
static void compile_ahead(void *argument)
{
    gpu_module *module = argument;
    kernel_variant key;
    bool is_recalled = recall(module, &key);
    if (is_recalled)
        module->is_remembered = true;
    gpu_variant *variant =
        is_recalled || guess_variant(module, &key) ? module_variant(module, &key) : NULL;
    if (variant)
        variant_build(variant);
}

void ahead_start(gpu_module *module)
{
    if (may_compile_in_background(module->device) && background_has_room())
        background_start(module, (task){compile_ahead, module});
}
