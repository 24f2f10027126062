/* A context is a stream for launches, and one for each direction of copies. */
#pragma once

#include "runtime/module.h"
#include "runtime/resource.h"

/* The memories that a Radeon had on its chip, and those that calvk adds. */
typedef enum chip_memory {
    CHIP_SHARED_REGISTERS,
    CHIP_KEPT_LDS,
    CHIP_GDS,
    CHIP_REDO_MARKS,
    CHIP_SCRATCH,
    CHIP_INPUT_COPIES,
    CHIP_MEMORIES,
} chip_memory;

/* A remote input's copy in CHIP_INPUT_COPIES. */
typedef struct input_copy {
    uint32_t binding;
    uint64_t offset;
    VkDescriptorBufferInfo source;
} input_copy;

/* Which of a pipeline's shaders to dispatch. */
typedef enum dispatch_mode {
    DISPATCH_ALL,
    DISPATCH_FIRST, /* with the draft's redo_size */
    DISPATCH_REDO,
} dispatch_mode;

/* One launch, as it is being put together. It is too large for a thread's stack. */
typedef struct launch_draft {
    kernel_launch launch;
    kernel_variant variant;
    kernel_view views[IL_MAX_BINDINGS];
    VkDescriptorBufferInfo buffers[IL_MAX_BINDINGS]; /* the views, as storage buffers */
    /* With counters, proxies and the size of a redo that is pending. */
    resource_access accesses[3 * IL_MAX_BINDINGS + CHIP_MEMORIES + 1];
    resource_access locked[2 * IL_MAX_BINDINGS];
    uint32_t access_count, locked_count;
    uint32_t first_group[3], groups[3]; /* the workgroups of the launch, or of one part of it */
    uint32_t box[3];                    /* the most of one dispatch */
    input_copy copies[IL_MAX_BINDINGS]; /* that are still to be recorded */
    uint32_t copy_count;
    gpu_resource *redo_marks;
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
/* Queues the dispatches of the draft's groups, as one operation. */
bool dispatch_draft(stream *self, launch_draft *draft, const pipeline *kernel, operation part,
                    dispatch_mode mode);
/* Fails what a launch writes, when only some of it could be queued. */
void dispatch_spoil_outputs(stream *self, const launch_draft *draft);

/* redo.c. As dispatch_draft, also while the redo is still being compiled. */
bool redo_dispatch(stream *self, launch_draft *draft, const pipeline *kernel, operation part);

/* remote_inputs.c */

/* Lists the draft's copies, and returns the bytes that they take. */
uint64_t remote_inputs_choose(launch_draft *draft, const gpu_launch *launch,
                              const kernel_shader *shader);
/* Points the views to their copies in the range. */
void remote_inputs_redirect(launch_draft *draft, const memory_range *range);
/* The stream is locked. Returns whether there were any. */
bool remote_inputs_record(stream *self, launch_draft *draft);

/* pace.c. Queues the draft's launch: whole, or in parts that a watchdog allows. */
bool pace_launch(stream *self, launch_draft *draft, pipeline *kernel, const operation *recorded);
