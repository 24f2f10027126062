#include "tool/replay/launches.h"

#include "base/error.h"
#include "observe/work/work.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

typedef struct collector {
    const replay_settings *settings;
    recorded_launches *launches;
    arena memory;
    jmp_buf out_of_memory;
    hash_map places; /* from the hash of a launch's kernels to 1 + its place */
    bool gds_is_used;
    /* The launch in progress. */
    uint64_t key;
    char fault[ERROR_SIZE];  /* in copying it, which matters only if the launch is accepted */
    recorded_launch pending; /* it has no kernels unless it is to be kept */
    LIST(const replay_resource *) originals; /* of its resources */
} collector;

#define REQUIRE(self, name, ...) require(self, CALL_##name, (uintptr_t[]){__VA_ARGS__})

static bool require(const collector *self, call_id id, const uintptr_t *values)
{
    return self->settings->invoke(id, values) == CAL_RESULT_OK ||
           error_set("%s", self->settings->error_string());
}

static void free_launch(recorded_launch *launch)
{
    for (uint32_t i = 0; i < launch->kernels.count; i++)
        if (launch->kernels.items[i].program)
            il_free(launch->kernels.items[i].program);
    arena_free(&launch->memory);
    *launch = (recorded_launch){0};
}

static bool copy_contents(const collector *self, const replay_resource *resource, uint8_t *copy)
{
    const void *bytes = resource->mapping;
    CALuint pitch;
    if (!bytes &&
        !REQUIRE(self, calResMap, (uintptr_t)&bytes, (uintptr_t)&pitch, resource->handle, 0))
        return false;
    if (bytes)
        memcpy(copy, bytes,
               (size_t)resource->pitch * resource->height * formats[resource->format].size);
    return resource->mapping || REQUIRE(self, calResUnmap, resource->handle);
}

static recorded_resource *keep_resource(collector *self, const replay_resource *original)
{
    recorded_launch *launch = &self->pending;
    for (uint32_t i = 0; i < launch->resources.count; i++)
        if (self->originals.items[i] == original)
            return launch->resources.items[i];
    uint64_t rows = round_up(original->height, original->tiled ? KERNEL_TILE_SIDE : 1);
    size_t size = (size_t)round_up(rows * original->pitch * formats[original->format].size, 16);
    recorded_resource *kept = ARENA_NEW(&launch->memory, recorded_resource, 1);
    *kept = (recorded_resource){.width = original->width,
                                .height = original->height,
                                .pitch = original->pitch,
                                .format = original->format,
                                .remote = !original->local,
                                .tiled = original->tiled,
                                .size = size,
                                .before = arena_alloc(&launch->memory, size, 1)};
    // NOLINTBEGIN(bugprone-sizeof-expression): the items are pointers
    LIST_APPEND(&launch->memory, launch->resources, kept);
    LIST_APPEND(&self->memory, self->originals, original);
    // NOLINTEND(bugprone-sizeof-expression)
    return copy_contents(self, original, kept->before) ? kept : NULL;
}

static bool read_sampler(const collector *self, uintptr_t context, CALmodule module,
                         const char *variable, kernel_sampler *sampler)
{
    CALname name = 0;
    CALuint filter = 0, wrap[2] = {0};
    const struct {
        CALsamplerParameter parameter;
        void *value;
    } parts[] = {{CAL_SAMPLER_PARAM_MAG_FILTER, &filter},
                 {CAL_SAMPLER_PARAM_WRAP_S, &wrap[0]},
                 {CAL_SAMPLER_PARAM_WRAP_T, &wrap[1]},
                 {CAL_SAMPLER_PARAM_BORDER_COLOR, sampler->border}};
    bool read =
        REQUIRE(self, calModuleGetName, (uintptr_t)&name, context, module, (uintptr_t)variable);
    for (size_t i = 0; read && i < COUNT_OF(parts); i++)
        read = REQUIRE(self, calCtxGetSamplerParams, context, name, parts[i].parameter,
                       (uintptr_t)parts[i].value);
    sampler->linear = filter == CAL_SAMPLER_MAG_LINEAR;
    sampler->wrap[0] = (uint8_t)wrap[0];
    sampler->wrap[1] = (uint8_t)wrap[1];
    return read;
}

static bool read_counters(const collector *self, CALdevice device, bool finished)
{
    for (uint32_t k = 0; k < self->pending.kernels.count; k++) {
        const recorded_kernel *kernel = &self->pending.kernels.items[k];
        for (uint32_t i = 0; i < kernel->program->bindings.count; i++) {
            const il_binding *binding = &kernel->program->bindings.items[i];
            recorded_binding *bound = &kernel->bindings[i];
            if (binding->counted &&
                !REQUIRE(self, calReadAtomicCounter, device, binding->number,
                         (uintptr_t)(finished ? &bound->counter_after : &bound->counter_before)))
                return false;
        }
    }
    return true;
}

static bool is_aliased(const recorded_kernel *kernel, uint32_t index)
{
    const il_binding *bindings = kernel->program->bindings.items;
    for (uint32_t i = 0; i < kernel->program->bindings.count; i++)
        if (i != index && (bindings[i].written || bindings[index].written) &&
            kernel->bindings[i].resource == kernel->bindings[index].resource)
            return true;
    return false;
}

static bool keep_bindings(collector *self, uintptr_t context, const replay_module *module,
                          recorded_kernel *kernel)
{
    arena *memory = &self->pending.memory;
    uint32_t count = kernel->program->bindings.count;
    kernel_view *views = ARENA_NEW(memory, kernel_view, count);
    kernel->launch.views = views;
    kernel->bindings = ARENA_NEW(memory, recorded_binding, count);
    for (uint32_t i = 0; i < count; i++) {
        const il_binding *binding = &kernel->program->bindings.items[i];
        if (binding->kind == IL_BINDING_SAMPLER) {
            if (!read_sampler(self, context, module->handle, binding->name, &views[i].sampler))
                return false;
        } else if (module->bound[i] && binding->kind != IL_BINDING_SCRATCH &&
                   (binding->read || binding->written)) {
            recorded_resource *resource = keep_resource(self, module->bound[i]);
            if (!resource)
                return false;
            if (binding->written && !resource->after)
                resource->after = arena_alloc(memory, resource->size, 1);
            kernel->bindings[i].resource = resource;
            views[i] = (kernel_view){
                .memory.host = resource->before,
                .size = resource->size,
                .width = resource->width,
                .height = resource->height,
                .pitch = resource->pitch,
                .format = resource->format,
                .tiled = resource->tiled && binding->kind == IL_BINDING_GLOBAL,
            };
        }
        if (binding->counted)
            views[i].counter.host = &kernel->bindings[i].counter_before;
    }
    for (uint32_t i = 0; i < count; i++)
        views[i].aliased = kernel->bindings[i].resource && is_aliased(kernel, i);
    return true;
}

static kernel_launch shape_of(const api_call *call, uint32_t index)
{
    uint32_t count;
    const CALprogramGrid *grids = call_grids(call, &count);
    if (!count) {
        const CALdomain *domain = (const CALdomain *)call->values[3];
        return (kernel_launch){.origin = {domain->x, domain->y},
                               .extent = {domain->width, domain->height}};
    }
    CALdomain3D size = grids[index].gridBlock, groups = grids[index].gridSize;
    /* Programs for chips with flat grids leave the other axes at 0. */
    return (kernel_launch){
        .group_size = {size.width, MAX(size.height, 1), MAX(size.depth, 1)},
        .group_count = {groups.width, MAX(groups.height, !size.height),
                        MAX(groups.depth, !size.depth)},
    };
}

static bool keep_kernel(collector *self, const replay_objects *objects, const api_call *call,
                        uint32_t index)
{
    recorded_launch *launch = &self->pending;
    const replay_module *module = objects_launched_module(objects, call, index);
    const replay_kernel *original = module->kernel;
    char *text = ARENA_NEW(&launch->memory, char, original->size + 1);
    memcpy(text, original->text, original->size);
    LIST_APPEND(&launch->memory, launch->kernels,
                (recorded_kernel){.hash = original->hash,
                                  .text = text,
                                  .size = original->size,
                                  .generation = original->generation,
                                  .launch = shape_of(call, index)});
    recorded_kernel *kernel = &launch->kernels.items[index];
    kernel->launch.exact = objects->exact;
    kernel->launch.simd_count = objects->simd_count;
    if (call->id == CALL_calCtxRunProgramParams)
        kernel->launch.interpolants =
            memcpy(ARENA_NEW(&launch->memory, kernel_interpolant, IL_MAX_INTERPOLANTS),
                   (const void *)call->values[4], sizeof(CALdomainparam));
    kernel->program = il_parse(text, kernel->size, kernel->generation);
    return kernel->program && keep_bindings(self, call->values[1], module, kernel);
}

static bool before_launch(collector *self, const replay_objects *objects, const api_call *call)
{
    recorded_launch *launch = &self->pending;
    free_launch(launch);
    *launch = (recorded_launch){.memory.out_of_memory = &self->out_of_memory,
                                .number = self->launches->totals.launches + 1};
    self->originals.count = 0;
    self->key = 0;
    uint32_t count = call_kernel_count(call);
    bool uses_gds = false;
    for (uint32_t i = 0; i < count; i++) {
        const replay_module *module = objects_launched_module(objects, call, i);
        if (!module) {
            launch->threads = 0;
            return true;
        }
        self->key = hash_bytes((uint64_t[]){self->key, module->kernel->hash}, 2 * sizeof(uint64_t));
        kernel_launch shape = shape_of(call, i);
        launch->threads += work_thread_count(&shape);
        uses_gds |= module->kernel->program->gds_bytes != 0;
    }
    launch->inherits_gds = uses_gds && self->gds_is_used;
    self->gds_is_used |= uses_gds;
    uint32_t place = hash_map_get(&self->places, self->key);
    if (launch->threads <= (place ? self->launches->items[place - 1].threads : 0))
        return true;
    for (uint32_t i = 0; i < count; i++)
        if (!keep_kernel(self, objects, call, i))
            return false;
    return read_counters(self, objects_device(objects, (CALcontext)call->values[1]), false);
}

static bool keep_results(const collector *self, const replay_objects *objects, const api_call *call)
{
    if (!REQUIRE(self, calCtxWaitForEvents, call->values[1], call->values[0], 1, 0))
        return false;
    for (uint32_t i = 0; i < self->pending.resources.count; i++) {
        uint8_t *after = self->pending.resources.items[i]->after;
        if (after && !copy_contents(self, self->originals.items[i], after))
            return false;
    }
    return read_counters(self, objects_device(objects, (CALcontext)call->values[1]), true);
}

static bool after_launch(collector *self, const replay_objects *objects, const api_call *call)
{
    recorded_launches *all = self->launches;
    if (!self->pending.threads)
        return true;
    uint32_t place = hash_map_get(&self->places, self->key);
    if (!place) {
        recorded_launch *grown = realloc(all->items, (all->count + 1) * sizeof *grown);
        if (!grown)
            return error_set("out of memory for the capture's kernels");
        all->items = grown;
        grown[all->count] = (recorded_launch){0};
        place = ++all->count;
        hash_map_set(&self->places, &self->memory, self->key, place);
    }
    recorded_launch *kept = &all->items[place - 1];
    kept->count++;
    if (!self->pending.kernels.count)
        return true;
    if (!keep_results(self, objects, call))
        return false;
    self->pending.count = kept->count;
    self->pending.memory.out_of_memory = NULL;
    free_launch(kept);
    *kept = self->pending;
    self->pending = (recorded_launch){0};
    return true;
}

static bool watch(void *user, const replay_objects *objects, const api_call *call)
{
    collector *self = user;
    if (setjmp(self->out_of_memory))
        return error_set("out of memory for copies of a launch's resources");
    if (call->result == CAL_RESULT_OK)
        return *self->fault ? error_set("%s", self->fault) : after_launch(self, objects, call);
    bool copied = before_launch(self, objects, call);
    snprintf(self->fault, sizeof self->fault, "%s", copied ? "" : error_text());
    return true;
}

void launches_describe(const recorded_launch *launch, char name[40], char shape[64])
{
    const recorded_kernel *first = launch->kernels.items;
    int length = snprintf(name, 40, "%016" PRIx64, first->hash);
    if (launch->kernels.count > 1)
        snprintf(name + length, 20, "+%u", launch->kernels.count - 1);
    work_describe_shape(&first->launch, shape, 64);
}

bool launches_is_capture(const char *path)
{
    char magic[sizeof CAPTURE_MAGIC] = "";
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    bool read = fread(magic, sizeof magic - 1, 1, file) == 1;
    fclose(file);
    return read && !strcmp(magic, CAPTURE_MAGIC);
}

bool launches_read(const char *path, replay_settings settings, recorded_launches *launches)
{
    *launches = (recorded_launches){0};
    FILE *file = fopen(path, "rb");
    if (!file)
        return error_set("%s", strerror(errno));
    collector self = {.settings = &settings, .launches = launches};
    self.memory.out_of_memory = &self.out_of_memory;
    settings.watch_launch = watch;
    settings.user = &self;
    capture_reader reader;
    bool read =
        capture_open_reader(&reader, file) && replay_run(&reader, &settings, &launches->totals);
    capture_close_reader(&reader);
    fclose(file);
    free_launch(&self.pending);
    arena_free(&self.memory);
    return read;
}

void launches_free(recorded_launches *launches)
{
    for (uint32_t i = 0; i < launches->count; i++)
        free_launch(&launches->items[i]);
    free(launches->items);
    *launches = (recorded_launches){0};
}
