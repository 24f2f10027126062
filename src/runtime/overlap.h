/* Resources that share bytes. A program can wrap one block of its memory twice, or parts of it, or
 * the memory of a remote resource. Such resources are marked as `overlapped`, and their unfinished
 * uses are also kept in one list for the process, by address. All other resources pay nothing. */
#pragma once

#include "runtime/resource.h"

/* Notes where a new resource's host memory lies, and marks those that it overlaps. */
bool overlap_register(gpu_resource *resource);
void overlap_unregister(gpu_resource *resource);

/* Waits for the work of other resources on this one's bytes. It takes the lock below. */
void overlap_wait(gpu_resource *resource);
/* Drops the uses on a device that is closing. */
void overlap_forget(const gpu_device *device);

/* The lock of the list, which the functions after these need. accesses_lock takes it. */
void overlap_lock(void);
void overlap_unlock(void);

/* Iterates over the unfinished uses, by other resources, that an access must follow. `position`
 * starts at 0. */
const resource_use *overlap_next_conflict(const resource_access *access, uint32_t *position);
/* Bytes enter and leave a mirror through the host. So where either side has one, the host waits. */
void overlap_wait_for_mirrors(const resource_access *access, const gpu_device *device);
/* Makes room to remember this many accesses. */
bool overlap_reserve(uint32_t count);
void overlap_remember(const resource_access *access, resource_use use);

/* Gives the overlapping resources of one launch a common mirror, where one is written and one is
 * mirrored. Each such mirror is appended as a new resource, which the caller must release, also
 * after a failure. The accesses that it serves get ACCESS_BY_PROXY. */
bool overlap_share_mirrors(gpu_device *device, resource_access *accesses, uint32_t *count);
