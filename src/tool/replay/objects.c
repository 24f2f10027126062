#include "tool/replay/objects.h"

#include "translate/replace.h"

#include <stdlib.h>

/* Only the members that suit the kind of handle are set. */
typedef struct replay_object {
    replay_resource *resource; /* of a resource or a mem */
    replay_module *module;     /* of a module or a func */
    replay_resource **slot;    /* of a name */
    CALdevice device;          /* of a context */
} replay_object;

static replay_object find(const replay_objects *self, uintptr_t handle)
{
    uint32_t place = hash_map_get(&self->places, handle);
    return place ? self->all.items[place - 1] : (replay_object){0};
}

static void add(replay_objects *self, CALuint handle, replay_object object)
{
    LIST_APPEND(self->memory, self->all, object);
    hash_map_set(&self->places, self->memory, handle, self->all.count);
}

static const replay_kernel *add_text(replay_objects *self, const char *text, size_t size,
                                     il_generation generation)
{
    uint64_t hash = hash_bytes(text, size);
    uint32_t place = hash_map_get(&self->kernel_places, hash);
    if (place)
        return self->kernels.items[place - 1];
    replay_kernel *kernel = ARENA_NEW(self->memory, replay_kernel, 1);
    *kernel = (replay_kernel){hash, memcpy(ARENA_NEW(self->memory, char, size + 1), text, size),
                              (uint32_t)size, generation, il_parse(text, size, generation)};
    if (!kernel->program)
        return NULL;
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers
    LIST_APPEND(self->memory, self->kernels, kernel);
    hash_map_set(&self->kernel_places, self->memory, hash, self->kernels.count);
    return kernel;
}

const replay_kernel *objects_add_kernel(replay_objects *self, const void *image, size_t size)
{
    void *checked = image_read(image, size);
    if (!checked)
        return NULL;
    image_entry entry;
    il_generation generation;
    replacement edited = {.text = NULL};
    const replay_kernel *kernel = NULL;
    if (image_find_entry(checked, self->target, &entry) &&
        image_target_generation(entry.target, &generation) &&
        replacement_find(entry.text, entry.size, generation, &edited))
        kernel = edited.text ? add_text(self, edited.text, edited.size, generation)
                             : add_text(self, entry.text, entry.size, generation);
    free(edited.text);
    image_free(checked);
    return kernel;
}

void objects_add_module(replay_objects *self, CALmodule handle, const replay_kernel *kernel)
{
    replay_module *module = ARENA_NEW(self->memory, replay_module, 1);
    *module = (replay_module){
        handle, kernel,
        ARENA_NEW(self->memory, replay_resource *, kernel->program->bindings.count)};
    add(self, handle, (replay_object){.module = module});
}

void objects_add_resource(replay_objects *self, replay_resource resource)
{
    replay_resource *kept = ARENA_NEW(self->memory, replay_resource, 1);
    *kept = resource;
    add(self, resource.handle, (replay_object){.resource = kept});
}

void objects_free(replay_objects *self)
{
    for (uint32_t i = 0; i < self->kernels.count; i++)
        il_free(self->kernels.items[i]->program);
}

const replay_module *objects_launched_module(const replay_objects *self, const api_call *call,
                                             uint32_t index)
{
    uint32_t count;
    const CALprogramGrid *grids = call_grids(call, &count);
    return find(self, count ? grids[index].func : call->values[2]).module;
}

replay_resource *objects_resource(const replay_objects *self, CALresource handle)
{
    return find(self, handle).resource;
}

CALdevice objects_device(const replay_objects *self, CALcontext context)
{
    return find(self, context).device;
}

static replay_resource **find_slot(const replay_module *module, const char *name)
{
    for (uint32_t i = 0; module && i < module->kernel->program->bindings.count; i++)
        if (!strcmp(module->kernel->program->bindings.items[i].name, name))
            return &module->bound[i];
    return NULL;
}

static void follow_launch(replay_objects *self, const replay_module *module)
{
    const il_program *program = module->kernel->program;
    replay_write source = {0};
    uint32_t inputs = 0;
    for (uint32_t i = 0; i < program->bindings.count; i++) {
        const il_binding *binding = &program->bindings.items[i];
        if (module->bound[i] && binding->read && binding->kind != IL_BINDING_CONSTANT)
            source = inputs++ ? (replay_write){0} : module->bound[i]->writer;
    }
    for (uint32_t i = 0; i < program->bindings.count; i++) {
        if (module->bound[i] && program->bindings.items[i].written) {
            module->bound[i]->writer = (replay_write){module->kernel, i, self->launches};
            module->bound[i]->source = source;
        }
    }
}

static void follow_copy(const replay_resource *source, replay_resource *destination)
{
    if (source && destination) {
        destination->writer = source->writer;
        destination->source = source->source;
    }
}

static void set_mapping(replay_resource *resource, const void *mapping)
{
    if (resource)
        resource->mapping = mapping;
}

void objects_follow(replay_objects *self, const api_call *call)
{
    const uintptr_t *values = call->values;
    bool creates = calls[call->id].arguments[0].kind == ARGUMENT_NEW_HANDLE;
    CALuint created = creates ? *(const CALuint *)values[0] : 0;
    switch (call->id) {
    case CALL_calCtxCreate:
        add(self, created, (replay_object){.device = (CALdevice)values[1]});
        break;
    case CALL_calCtxGetMem:
    case CALL_calModuleGetEntry: add(self, created, find(self, values[2])); break;
    case CALL_calModuleGetName:
        add(self, created,
            (replay_object){.slot =
                                find_slot(find(self, values[2]).module, (const char *)values[3])});
        break;
    case CALL_calCtxSetMem: {
        replay_resource **slot = find(self, values[1]).slot;
        if (slot)
            *slot = find(self, values[2]).resource;
        break;
    }
    case CALL_calResMap: set_mapping(find(self, values[2]).resource, *(void **)values[0]); break;
    case CALL_calResUnmap:
    case CALL_calResFree: set_mapping(find(self, values[0]).resource, NULL); break;
    case CALL_calMemCopy:
    case CALL_calvkMemCopyPeer:
        follow_copy(find(self, values[2]).resource,
                    find(self, values[call->id == CALL_calMemCopy ? 3 : 4]).resource);
        break;
    default: break;
    }
    self->launches += call_launches(call->id);
    for (uint32_t i = 0, count = call_kernel_count(call); i < count; i++) {
        const replay_module *module = objects_launched_module(self, call, i);
        if (module)
            follow_launch(self, module);
    }
}
