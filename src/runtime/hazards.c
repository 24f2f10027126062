/* Orders dependent work, and no other: by barriers within a stream, semaphores between streams,
 * and waiting between devices. */
#include "runtime/overlap.h"
#include "runtime/vector.h"

/* Iterates over the unfinished uses that a list of accesses must follow. */
typedef struct conflicts {
    const resource_access *access;
    uint32_t left;
    uint32_t next;         /* 0 for the resource's write, and then its reads */
    uint32_t next_overlap; /* after those, among the uses of other resources */
} conflicts;

static conflicts conflicts_of(const stream *self, const resource_access *accesses, uint32_t count)
{
    return (conflicts){.access = accesses, .left = self->device->ignores_hazards ? 0 : count};
}

static const resource_use *next_conflict(conflicts *search)
{
    while (search->left) {
        const gpu_resource *resource = search->access->resource;
        const resource_use *use;
        if (search->next <= (search->access->flags & ACCESS_WRITE ? resource->reads.count : 0)) {
            uint32_t index = search->next++;
            use = index ? &resource->reads.items[index - 1] : &resource->write;
            if (!point_is_retired(use->point))
                return use;
        } else if (resource->overlapped &&
                   (use = overlap_next_conflict(search->access, &search->next_overlap))) {
            return use;
        } else {
            *search = (conflicts){.access = search->access + 1, .left = search->left - 1};
        }
    }
    return NULL;
}

bool hazards_prepare(stream *self, const resource_access *accesses, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        gpu_resource *resource = accesses[i].resource;
        if (!VECTOR_RESERVE(resource->reads, resource->reads.count + 1))
            return false;
    }
    if (accesses_are_overlapped(accesses, count) && !overlap_reserve(count))
        return false;
    conflicts search = conflicts_of(self, accesses, count);
    for (const resource_use *use; (use = next_conflict(&search));) {
        stream *other = use->point.stream;
        if (other == self)
            continue;
        if (other->device == self->device)
            stream_flush(other, use->point.batch);
        /* A batch that was dropped has no signal to wait for. */
        if (other->device != self->device || other->submitted < use->point.batch)
            point_wait(use->point);
    }
    return true;
}

static stream_point *find_wait(const batch *recording, const stream *other)
{
    for (uint32_t i = 0; i < recording->waits.count; i++) {
        if (recording->waits.items[i].stream == other)
            return &recording->waits.items[i];
    }
    return NULL;
}

bool hazards_need_wait(stream *self, const resource_access *accesses, uint32_t count)
{
    conflicts search = conflicts_of(self, accesses, count);
    for (const resource_use *use; (use = next_conflict(&search));) {
        if (use->point.stream == self)
            continue;
        const stream_point *wait = find_wait(self->recording, use->point.stream);
        if (!wait || wait->batch < use->point.batch)
            return true;
    }
    return false;
}

bool hazards_order(stream *self, const resource_access *accesses, uint32_t count)
{
    batch *recording = self->recording;
    conflicts search = conflicts_of(self, accesses, count);
    for (const resource_use *use; (use = next_conflict(&search));) {
        if (use->point.stream == self) {
            if (use->barrier_count == self->barrier_count)
                stream_barrier(self);
            continue;
        }
        stream_point *wait = find_wait(recording, use->point.stream);
        if (wait)
            wait->batch = MAX(wait->batch, use->point.batch);
        else if (VECTOR_RESERVE(recording->waits, recording->waits.count + 1))
            recording->waits.items[recording->waits.count++] = use->point;
        else
            return false;
    }
    return true;
}

void hazards_remember(stream *self, const resource_access *accesses, uint32_t count)
{
    resource_use use = {{self, self->recording->number}, self->barrier_count};
    for (uint32_t i = 0; i < count; i++) {
        gpu_resource *resource = accesses[i].resource;
        if (resource->overlapped)
            overlap_remember(&accesses[i], use);
        if (accesses[i].flags & ACCESS_WRITE) {
            resource->write = use;
            resource->reads.count = 0;
            continue;
        }
        uint32_t slot = 0;
        const resource_use *reads = resource->reads.items;
        while (slot < resource->reads.count && reads[slot].point.stream != self &&
               !point_is_retired(reads[slot].point))
            slot++;
        resource->reads.items[slot] = use;
        resource->reads.count = MAX(resource->reads.count, slot + 1);
    }
}

void resource_wait(gpu_resource *resource)
{
    point_wait(resource->write.point);
    for (uint32_t i = 0; i < resource->reads.count; i++)
        point_wait(resource->reads.items[i].point);
}
