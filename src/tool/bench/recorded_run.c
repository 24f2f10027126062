/* Times a recorded launch by the GPU's timestamps, so that restoring its data does not count. */
#include "base/error.h"
#include "runtime/runtime.h"
#include "tool/bench/recorded.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_REPEATS = 200, /* in one sample */
    SAMPLE_NANOSECONDS = 20000000,
};

typedef struct loaded_resource {
    const void *recorded; /* what it stands for */
    gpu_resource *used;
    gpu_resource *original; /* NULL unless the launch changes what it reads */
} loaded_resource;

typedef struct loaded_launch {
    arena memory;
    jmp_buf out_of_memory;
    const recorded_launch *recorded;
    gpu_device *device;
    gpu_context *context;
    LIST(loaded_resource) resources;
    LIST(gpu_launch) launches;
    _Atomic uint64_t nanoseconds;
} loaded_launch;

static gpu_resource *create(loaded_launch *self, const recorded_resource *recorded, bool remote)
{
    gpu_layout layout = {.width = recorded->width,
                         .height = recorded->height,
                         .pitch = recorded->pitch,
                         .format = recorded->format,
                         .tiled = recorded->tiled};
    gpu_resource *created = remote ? gpu_resource_create_remote(&self->device, 1, &layout)
                                   : gpu_resource_create_local(self->device, &layout);
    void *bytes = created ? gpu_resource_map(created) : NULL;
    if (bytes)
        memcpy(bytes, recorded->before,
               (size_t)layout.pitch * layout.height * formats[layout.format].size);
    if (bytes && gpu_resource_unmap(created))
        return created;
    if (created)
        gpu_resource_free(created);
    return NULL;
}

static gpu_resource *load_resource(loaded_launch *self, const void *identity,
                                   const recorded_resource *recorded, bool restored)
{
    uint32_t i = 0;
    while (i < self->resources.count && self->resources.items[i].recorded != identity)
        i++;
    if (i == self->resources.count)
        LIST_APPEND(&self->memory, self->resources,
                    (loaded_resource){identity, create(self, recorded, recorded->remote), NULL});
    loaded_resource *loaded = &self->resources.items[i];
    if (loaded->used && restored && !loaded->original &&
        !(loaded->original = create(self, recorded, false)))
        return NULL;
    return loaded->used;
}

static bool load_binding(loaded_launch *self, const recorded_kernel *kernel, uint32_t index,
                         gpu_binding *bound)
{
    const il_binding *binding = &kernel->program->bindings.items[index];
    const recorded_resource *resource = kernel->bindings[index].resource;
    uint32_t count[4] = {kernel->bindings[index].counter_before};
    recorded_resource counter = {.width = 1,
                                 .height = 1,
                                 .pitch = 1,
                                 .format = CAL_FORMAT_UINT_4,
                                 .before = (uint8_t *)count};
    /* Kernels of one grid array share the counter of each UAV. */
    const void *counter_identity = (const void *)(uintptr_t)(binding->number + 1);
    bound->sampler = kernel->launch.views[index].sampler;
    return (!resource || (bound->resource = load_resource(self, resource, resource,
                                                          binding->read && resource->after))) &&
           (!binding->counted ||
            (bound->counter = load_resource(self, counter_identity, &counter, true)));
}

static bool load_kernel(loaded_launch *self, const recorded_kernel *kernel)
{
    gpu_binding *bindings = ARENA_NEW(&self->memory, gpu_binding, kernel->program->bindings.count);
    gpu_launch launch = {.bindings = bindings, .interpolants = kernel->launch.interpolants};
    memcpy(launch.group_size, kernel->launch.group_size, sizeof launch.group_size);
    memcpy(launch.group_count, kernel->launch.group_count, sizeof launch.group_count);
    memcpy(launch.origin, kernel->launch.origin, sizeof launch.origin);
    memcpy(launch.extent, kernel->launch.extent, sizeof launch.extent);
    launch.module = gpu_module_load(self->device, kernel->text, kernel->size, kernel->generation);
    if (!launch.module)
        return false;
    LIST_APPEND(&self->memory, self->launches, launch);
    for (uint32_t i = 0; i < kernel->program->bindings.count; i++)
        if (!load_binding(self, kernel, i, &bindings[i]))
            return false;
    return true;
}

static bool load(loaded_launch *self)
{
    self->memory.out_of_memory = &self->out_of_memory;
    if (setjmp(self->out_of_memory))
        return error_set("out of memory");
    for (uint32_t i = 0; i < self->recorded->kernels.count; i++)
        if (!load_kernel(self, &self->recorded->kernels.items[i]))
            return false;
    return true;
}

static void unload(loaded_launch *self)
{
    if (self->context)
        gpu_context_destroy(self->context);
    for (uint32_t i = 0; i < self->launches.count; i++)
        gpu_module_unload(self->launches.items[i].module);
    for (uint32_t i = 0; i < self->resources.count; i++) {
        if (self->resources.items[i].used)
            gpu_resource_free(self->resources.items[i].used);
        if (self->resources.items[i].original)
            gpu_resource_free(self->resources.items[i].original);
    }
    if (self->device)
        gpu_device_close(self->device);
    arena_free(&self->memory);
}

static void add_span(void *user, const gpu_span *span)
{
    ((loaded_launch *)user)->nanoseconds += span->end - span->start;
}

/* A launch's span would include its wait for the copies, so they are awaited first. */
static bool restore(loaded_launch *self)
{
    gpu_event event = 0;
    bool copied = gpu_context_time(self->context, NULL, NULL);
    for (uint32_t i = 0; copied && i < self->resources.count; i++) {
        const loaded_resource *each = &self->resources.items[i];
        copied =
            !each->original || gpu_context_copy(self->context, each->original, each->used, &event);
    }
    return copied && gpu_context_wait(self->context, event) == GPU_DONE;
}

static bool take_sample(loaded_launch *self, uint32_t repeats, double *seconds)
{
    gpu_event event = 0;
    self->nanoseconds = 0;
    for (uint32_t i = 0; i < repeats; i++)
        if (!restore(self) || !gpu_context_time(self->context, add_span, self) ||
            !gpu_context_launch(self->context, self->launches.items, self->launches.count, &event))
            return false;
    bool done = gpu_context_wait(self->context, event) == GPU_DONE;
    *seconds = (double)self->nanoseconds * 1e-9 / repeats;
    return done;
}

static bool take_samples(loaded_launch *self, uint32_t rounds, bench_figure *seconds)
{
    /* The first launch compiles, and the second tells how many make a sample. */
    double samples[BENCH_MAX_ROUNDS], once = 0;
    for (int i = 0; i < 2; i++)
        if (!take_sample(self, 1, &once))
            return false;
    uint32_t repeats = (uint32_t)fmin(ceil(SAMPLE_NANOSECONDS / (once * 1e9 + 1)), MOST_REPEATS);
    for (uint32_t i = 0; i < rounds; i++)
        if (!take_sample(self, repeats, &samples[i]))
            return false;
    *seconds = bench_summarise(samples, rounds);
    return true;
}

bool recorded_time(const recorded_launch *launch, uint32_t rounds, char device_name[256],
                   bench_figure *seconds)
{
    loaded_launch self = {.recorded = launch};
    bool timed = gpu_start() && (self.device = gpu_device_open(gpu_adapter_chosen(0))) &&
                 (self.context = gpu_context_create(self.device)) && load(&self) &&
                 take_samples(&self, rounds, seconds);
    if (self.device)
        snprintf(device_name, 256, "%s", gpu_adapter_chosen(0)->name);
    unload(&self);
    return gpu_stop() && timed;
}
