#include "observe/check/snapshots.h"

#include "base/error.h"

#include <stdlib.h>

snapshot *snapshots_find(const snapshots *self, const gpu_resource *resource)
{
    uint32_t place = resource ? hash_map_get(&self->places, (uintptr_t)resource) : 0;
    return place ? &self->all.items[place - 1] : NULL;
}

static uintptr_t address_of(const snapshot *copy)
{
    return (uintptr_t)gpu_resource_host_address(copy->resource);
}

static size_t size_of(const snapshot *copy)
{
    return (size_t)gpu_resource_size(copy->resource);
}

static void list_resources(snapshots *self, arena *memory, const gpu_launch *launch, uint32_t index)
{
    const il_program *program = gpu_module_program(launch->module);
    for (uint32_t i = 0; i < program->bindings.count; i++) {
        gpu_resource *resource = launch->bindings[i].resource;
        if (resource && !hash_map_get(&self->places, (uintptr_t)resource)) {
            LIST_APPEND(memory, self->all, (snapshot){.resource = resource});
            hash_map_set(&self->places, memory, (uintptr_t)resource, self->all.count);
        }
        if (!resource || !program->bindings.items[i].written)
            continue;
        snapshot *written = snapshots_find(self, resource);
        if (!written->first_writer) {
            written->first_writer = index + 1;
            written->after = arena_alloc(memory, size_of(written), 1);
        }
        written->last_writer = index + 1;
    }
}

static int compare_addresses(const void *a, const void *b)
{
    return (address_of(a) > address_of(b)) - (address_of(a) < address_of(b));
}

/* Gives the resources from `first` up to `end`, which span `size` bytes, one copy. */
static bool share_copy(snapshot *first, const snapshot *end, arena *memory, size_t size)
{
    uint8_t *bytes = arena_alloc(memory, size, 1);
    uint32_t first_writer = 0, last_writer = 0;
    for (const snapshot *each = first; each < end; each++) {
        if (each->first_writer && (!first_writer || each->first_writer < first_writer))
            first_writer = each->first_writer;
        last_writer = MAX(last_writer, each->last_writer);
    }
    for (snapshot *each = first; each < end; each++) {
        size_t offset = address_of(each) - address_of(first);
        /* Shadow memory is kept by the word. */
        if (first_writer && offset % sizeof(uint32_t))
            return error_set("its resources overlap at a distance that is no multiple of 4 bytes");
        *each = (snapshot){each->resource, bytes + offset, each->after, first_writer, last_writer};
        if (!gpu_resource_read(each->resource, each->before))
            return false;
    }
    return true;
}

bool snapshots_take_before(snapshots *self, arena *memory, const gpu_launch *launches,
                           uint32_t count)
{
    *self = (snapshots){0};
    for (uint32_t i = 0; i < count; i++)
        list_resources(self, memory, &launches[i], i);
    snapshot *all = self->all.items;
    if (!all)
        return true;
    qsort(all, self->all.count, sizeof *all, compare_addresses);
    for (uint32_t i = 0; i < self->all.count; i++)
        hash_map_set(&self->places, memory, (uintptr_t)all[i].resource, i + 1);

    for (uint32_t first = 0, end; first < self->all.count; first = end) {
        uintptr_t start = address_of(&all[first]);
        size_t size = size_of(&all[first]);
        for (end = first + 1;
             start && end < self->all.count && address_of(&all[end]) - start < size; end++)
            size = MAX(size, address_of(&all[end]) - start + size_of(&all[end]));
        if (!share_copy(&all[first], &all[end], memory, size))
            return false;
    }
    return true;
}

bool snapshots_take_after(const snapshots *self)
{
    for (uint32_t i = 0; i < self->all.count; i++) {
        const snapshot *each = &self->all.items[i];
        if (each->after && !gpu_resource_read(each->resource, each->after))
            return false;
    }
    return true;
}
