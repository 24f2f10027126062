#include "runtime/overlap.h"

#include "runtime/vector.h"

#include <search.h>

typedef struct extent {
    uintptr_t start, end;
} extent;

/* Host memory that one resource covers, or several that overlap. It shrinks only by going away. */
typedef struct region {
    extent bytes;
    uint32_t resource_count;
    gpu_resource *unmarked; /* its first resource, until there is a second */
} region;

typedef struct byte_use {
    const gpu_resource *resource;
    extent bytes;
    resource_use use;
    bool writes, mirrored;
} byte_use;

static struct {
    mutex lock;
    void *tree; /* of regions, which are disjoint */
} regions;

static struct {
    mutex lock;
    LIST(byte_use) list;
} uses;

static extent extent_of(const gpu_resource *resource)
{
    return (extent){(uintptr_t)resource->host, (uintptr_t)(resource->host + resource->host_size)};
}

static extent hull(extent a, extent b)
{
    return (extent){MIN(a.start, b.start), MAX(a.end, b.end)};
}

/* Extents that overlap are equal. */
static int compare_extents(const void *first, const void *second)
{
    const extent *a = first, *b = second;
    return (a->start >= b->end) - (a->end <= b->start);
}

static region *find_region(extent bytes)
{
    void **node = bytes.start < bytes.end ? tfind(&bytes, &regions.tree, compare_extents) : NULL;
    return node ? *node : NULL;
}

static void delete_region(region *deleted)
{
    tdelete(deleted, &regions.tree, compare_extents);
    free(deleted);
}

static bool add_region(gpu_resource *resource)
{
    region *added = heap_allocate(sizeof *added);
    if (!added)
        return false;
    *added = (region){extent_of(resource), 1, resource};
    if (tsearch(added, &regions.tree, compare_extents))
        return true;
    free(added);
    return error_out_of_memory();
}

/* The work that the resource has queued so far joins the list. */
static void mark(region *shared)
{
    gpu_resource *resource = shared->unmarked;
    if (!resource)
        return;
    shared->unmarked = NULL;
    mutex_lock(&resource->lock);
    overlap_lock();
    resource->overlapped = true;
    if (overlap_reserve(resource->reads.count + 1)) {
        overlap_remember(&(resource_access){resource, ACCESS_WRITE}, resource->write);
        for (uint32_t i = 0; i < resource->reads.count; i++)
            overlap_remember(&(resource_access){resource, ACCESS_READ}, resource->reads.items[i]);
    } else {
        resource_wait(resource);
    }
    overlap_unlock();
    mutex_unlock(&resource->lock);
}

/* Merges into `home` the resource, and every other region that it overlaps. */
static void join_region(region *home, gpu_resource *resource)
{
    const extent added = extent_of(resource);
    extent merged = hull(added, home->bytes);
    mark(home);
    for (region *other; (other = find_region((extent){added.start, home->bytes.start})) ||
                        (other = find_region((extent){home->bytes.end, added.end}));) {
        mark(other);
        merged = hull(merged, other->bytes);
        home->resource_count += other->resource_count;
        delete_region(other);
    }
    home->bytes = merged;
    home->resource_count++;
    resource->overlapped = true;
}

bool overlap_register(gpu_resource *resource)
{
    mutex_lock(&regions.lock);
    region *home = find_region(extent_of(resource));
    if (home)
        join_region(home, resource);
    bool registered = home || add_region(resource);
    mutex_unlock(&regions.lock);
    return registered;
}

void overlap_unregister(gpu_resource *resource)
{
    mutex_lock(&regions.lock);
    region *home = find_region(extent_of(resource));
    if (home && --home->resource_count == 0)
        delete_region(home);
    mutex_unlock(&regions.lock);
}

void overlap_lock(void)
{
    mutex_lock(&uses.lock);
}

void overlap_unlock(void)
{
    mutex_unlock(&uses.lock);
}

static const byte_use *next_conflict(const resource_access *access, uint32_t *position)
{
    if (access->flags & ACCESS_BY_PROXY)
        return NULL;
    const extent bytes = extent_of(access->resource);
    while (*position < uses.list.count) {
        const byte_use *other = &uses.list.items[(*position)++];
        if (!compare_extents(&bytes, &other->bytes) && other->resource != access->resource &&
            (other->writes || access->flags & ACCESS_WRITE) && !point_is_retired(other->use.point))
            return other;
    }
    return NULL;
}

const resource_use *overlap_next_conflict(const resource_access *access, uint32_t *position)
{
    const byte_use *found = next_conflict(access, position);
    return found ? &found->use : NULL;
}

void overlap_wait_for_mirrors(const resource_access *access, const gpu_device *device)
{
    bool mirrored = resource_on(access->resource, device)->mirrored;
    uint32_t position = 0;
    for (const byte_use *other; (other = next_conflict(access, &position));) {
        if (mirrored || other->mirrored)
            point_wait(other->use.point);
    }
}

void overlap_wait(gpu_resource *resource)
{
    if (!resource->overlapped)
        return;
    const resource_access access = {resource, ACCESS_WRITE};
    uint32_t position = 0;
    overlap_lock();
    for (const byte_use *other; (other = next_conflict(&access, &position));)
        point_wait(other->use.point);
    overlap_unlock();
}

static void drop_finished_uses(const gpu_device *closing)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < uses.list.count; i++) {
        stream_point point = uses.list.items[i].use.point;
        if (!point_is_retired(point) && point.stream->device != closing)
            uses.list.items[kept++] = uses.list.items[i];
    }
    uses.list.count = kept;
}

void overlap_forget(const gpu_device *device)
{
    overlap_lock();
    drop_finished_uses(device);
    overlap_unlock();
}

bool overlap_reserve(uint32_t count)
{
    drop_finished_uses(NULL);
    return VECTOR_RESERVE(uses.list, uses.list.count + count);
}

void overlap_remember(const resource_access *access, resource_use use)
{
    const gpu_resource *resource = access->resource;
    if (point_is_retired(use.point) || access->flags & ACCESS_BY_PROXY)
        return;
    const byte_use added = {resource, extent_of(resource), use, access->flags & ACCESS_WRITE,
                            resource_on(resource, use.point.stream->device)->mirrored};
    /* A mirror that is only read has had its bytes already. */
    if (added.mirrored && !added.writes)
        return;
    uint32_t slot = 0;
    for (const byte_use *old = uses.list.items; slot < uses.list.count; old++, slot++) {
        if (old->resource == resource && old->writes == added.writes &&
            old->use.point.stream == use.point.stream && old->use.point.batch <= use.point.batch &&
            !point_is_retired(old->use.point))
            break;
    }
    uses.list.items[slot] = added;
    uses.list.count = MAX(uses.list.count, slot + 1);
}

/* Kernels need addresses that are multiples of 16, so only such offsets can lie in one mirror. */
static bool can_share(const resource_access *access, extent bytes)
{
    const extent own = extent_of(access->resource);
    return access->resource->overlapped && !(access->flags & ACCESS_BY_PROXY) &&
           (own.start - bytes.start) % 16 == 0 && !compare_extents(&own, &bytes);
}

static extent grow_to_sharers(extent bytes, const resource_access *accesses, uint32_t count)
{
    for (extent before = {0}; before.start != bytes.start || before.end != bytes.end;) {
        before = bytes;
        for (uint32_t i = 0; i < count; i++) {
            if (can_share(&accesses[i], bytes))
                bytes = hull(bytes, extent_of(accesses[i].resource));
        }
    }
    return bytes;
}

static bool needs_proxy(const gpu_device *device, extent bytes, const resource_access *accesses,
                        uint32_t count)
{
    uint32_t sharers = 0;
    bool written = false, mirrored = false;
    for (uint32_t i = 0; i < count; i++) {
        if (!can_share(&accesses[i], bytes))
            continue;
        sharers++;
        written |= (accesses[i].flags & ACCESS_WRITE) != 0;
        mirrored |= resource_on(accesses[i].resource, device)->mirrored;
    }
    return sharers > 1 && written && mirrored;
}

/* A mirror is copied out whole, and would undo what was written through the other. */
static bool check_writers(const gpu_device *device, const resource_access *accesses, uint32_t count)
{
    for (const resource_access *a = accesses; a < accesses + count; a++) {
        for (const resource_access *b = accesses; b < accesses + count; b++) {
            if (a != b && a->flags & b->flags & ACCESS_WRITE &&
                !((a->flags | b->flags) & ACCESS_BY_PROXY) &&
                gpu_resources_overlap(a->resource, b->resource) &&
                resource_on(a->resource, device)->mirrored)
                return error_set("the kernel writes two resources that overlap in the program's "
                                 "memory, and their addresses differ by other than a multiple of "
                                 "16 bytes. Align them alike, or write them in separate launches");
        }
    }
    return true;
}

bool overlap_share_mirrors(gpu_device *device, resource_access *accesses, uint32_t *count)
{
    const uint32_t bound = *count;
    for (uint32_t i = 0; i < bound; i++) {
        if (!accesses[i].resource->overlapped || accesses[i].flags & ACCESS_BY_PROXY)
            continue;
        extent bytes = grow_to_sharers(extent_of(accesses[i].resource), accesses, bound);
        if (!needs_proxy(device, bytes, accesses, bound))
            continue;
        gpu_resource *proxy =
            resource_create_proxy(device, (uint8_t *)bytes.start, bytes.end - bytes.start);
        if (!proxy)
            return false;
        accesses[(*count)++] = (resource_access){proxy, ACCESS_READ | ACCESS_WRITE};
        for (uint32_t j = 0; j < bound; j++)
            accesses[j].flags |= can_share(&accesses[j], bytes) ? ACCESS_BY_PROXY : 0;
    }
    return check_writers(device, accesses, *count);
}
