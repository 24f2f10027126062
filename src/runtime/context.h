/* A context is a stream for launches, and one for each direction of copies. */
#pragma once

#include "runtime/module.h"
#include "runtime/resource.h"

/* The memories that a Radeon had on its chip, and two that the translator adds. */
typedef enum chip_memory {
    CHIP_SHARED_REGISTERS,
    CHIP_KEPT_LDS,
    CHIP_GDS,
    CHIP_REDO_MARKS,
    CHIP_SCRATCH,
    CHIP_MEMORIES,
} chip_memory;

/* One launch, as it is being put together. It is too large for a thread's stack. */
typedef struct launch_draft {
    kernel_launch launch;
    kernel_variant variant;
    kernel_view views[IL_MAX_BINDINGS];
    VkDescriptorBufferInfo buffers[IL_MAX_BINDINGS]; /* the views, as storage buffers */
    resource_access accesses[3 * IL_MAX_BINDINGS + CHIP_MEMORIES]; /* with counters and proxies */
    resource_access locked[2 * IL_MAX_BINDINGS];
    uint32_t access_count, locked_count;
    uint32_t first_group[3], groups[3]; /* the workgroups of the launch, or of one part of it */
    uint32_t box[3];                    /* the most of one dispatch */
    uint32_t parameters[KERNEL_MAX_PARAMETERS];
} launch_draft;

struct gpu_context {
    gpu_device *device;
    stream *streams[STREAM_ROLES]; /* only the first, without transfer queues */
    uint32_t stream_count;
    _Atomic gpu_event last_event;

    mutex relay_lock;    /* taken before the other */
    gpu_resource *relay; /* the host memory of the last copy from another device */

    mutex lock; /* held while issuing, for all below; a poll never takes it */
    gpu_span_handler *handler;
    void *user;
    gpu_resource *chip[CHIP_MEMORIES];
    launch_draft draft;
};

/* Locks the context, and returns the ticket for its next event. */
ticket context_begin(gpu_context *context);
/* Unlocks it, and returns `issued`. The event's number is used up in either case, because part of
 * its work may have been queued. */
bool context_end(gpu_context *context, bool issued, gpu_event *event);
/* Unlocks it, when no work has the ticket. */
void context_cancel(gpu_context *context);

/* Fills in the groups and the box. */
void dispatch_plan(launch_draft *draft, const gpu_module *module, const pipeline *kernel);
/* Records the dispatches of the draft's launch, which has begun on the stream, and ends it. */
bool dispatch_draft(stream *self, launch_draft *draft, const pipeline *kernel, operation *recorded);

/* pace.c. Queues the draft's launch: whole, or in parts that a watchdog allows. */
bool pace_launch(stream *self, launch_draft *draft, pipeline *kernel, const operation *recorded);
