/* Copies of the resources of a launch or a grid array, from before and after the device runs it. */
#pragma once

#include "base/hash.h"
#include "runtime/runtime.h"

typedef struct snapshot {
    gpu_resource *resource;
    /* Resources over the same bytes share them here too. The interpreter changes this copy. */
    uint8_t *before;
    uint8_t *after; /* NULL unless a launch writes this resource */
    /* 1 + the launch that writes this resource or one that overlaps it, or 0. */
    uint32_t first_writer, last_writer;
} snapshot;

typedef struct snapshots {
    LIST(snapshot) all;
    hash_map places; /* from a resource to 1 + its place in `all` */
} snapshots;

/* Both wait for the work that uses the resources, and set the error on failure. */
bool snapshots_take_before(snapshots *self, arena *memory, const gpu_launch *launches,
                           uint32_t count);
bool snapshots_take_after(const snapshots *self);
/* NULL for NULL. */
snapshot *snapshots_find(const snapshots *self, const gpu_resource *resource);
