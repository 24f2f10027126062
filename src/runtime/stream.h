/* A stream is a sequence of command buffers, called batches, on one Vulkan queue. Its timeline
 * semaphore counts the batches that have finished. */
#pragma once

#include "runtime/device.h"

typedef struct stream stream;

/* A batch, by its number. All zero is finished. */
typedef struct stream_point {
    stream *stream;
    uint64_t batch;
} stream_point;

enum {
    ACCESS_READ = 1 << 0,
    ACCESS_WRITE = 1 << 1,
    ACCESS_REPLACE = 1 << 2,  /* writes every byte, so that the old contents do not matter */
    ACCESS_STATE = 1 << 3,    /* to a counter or the like, which a failure does not spoil */
    ACCESS_BY_PROXY = 1 << 4, /* the device reaches the bytes through another resource's mirror */
};

typedef struct resource_access {
    gpu_resource *resource;
    uint32_t flags;
} resource_access;

/* What an operation's time will tell of its kernel: see pace.c. */
typedef struct pace_sample {
    struct kernel_pace *pace; /* NULL if the time is not wanted */
    uint64_t rounds;
    uint32_t magnitude;
} pace_sample;

/* What an operation is to its context. The runtime's own work has at most a cost. */
typedef struct ticket {
    gpu_event event;
    gpu_span_handler *handler;
    void *user;
    bool joined;    /* to the operation before, in one batch if possible */
    bool continued; /* it is a part of a launch, and not the last */
    uint64_t cost;  /* the estimate of its time, in nanoseconds */
    pace_sample sample;
} ticket;

static inline bool ticket_is_timed(const ticket *issue)
{
    return issue->handler || issue->sample.pace;
}

/* At 4 GB/s, which is about the slowest bus. */
static inline uint64_t copy_cost(uint64_t bytes)
{
    return bytes / 4;
}

/* A launch, a copy or a fill. */
typedef struct operation {
    ticket ticket;
    gpu_module *module;
    const uint32_t *loop_cut;
    const char *failure; /* known before it runs */
    uint32_t access_count;
    uint32_t timestamps_end; /* if it is timed, its own are the two before this */
    bool compiles;           /* then the pair before those times the driver's compiler */
} operation;

enum {
    BATCH_OPERATIONS = 128,        /* after which a batch is submitted unasked */
    BATCH_NANOSECONDS = 100000000, /* the same for their cost, where there is a watchdog */
    BATCH_TIMESTAMPS = 2 * BATCH_OPERATIONS + 2,
};

typedef struct batch {
    struct batch *next;
    uint64_t number;
    VkCommandBuffer commands;
    VkQueryPool timestamps;
    uint32_t timestamp_count;
    gpu_event first_event; /* 0 if it has none */
    const char *failure;   /* why it was dropped instead of submitted */
    bool writes_host;
    uint64_t cost;
    uint64_t submitted_at;          /* by clock_now */
    memory_range receipt;           /* see reset.c */
    VkPipeline pipeline;            /* the one bound */
    LIST(operation) operations;     /* each holds a reference to its module */
    LIST(resource_access) accesses; /* of those, in order; each holds a reference */
    LIST(stream_point) waits;
} batch;

/* Memory that the host fills for one batch's kernels. */
typedef struct upload_ring {
    struct ring_chunk *current; /* of a circle, in which the next is the oldest */
    uint32_t chunk_count;
    uint32_t used; /* of the current chunk */
} upload_ring;

struct stream {
    gpu_device *device;
    stream *next, *next_idle;
    device_queue *queue;
    stream_role role;
    VkSemaphore timeline;
    _Atomic uint64_t submitted; /* the last batch that reached the driver */
    _Atomic uint64_t retired;   /* the last batch whose results the host can see */
    atomic_bool needs_retiring;

    mutex lock; /* for all below */
    VkCommandPool pool;
    uint64_t batch_count;
    batch *recording;
    batch *oldest, *newest; /* closed, and not yet retired */
    batch *spares;
    uint32_t operations_in_flight;
    uint64_t barrier_count;
    upload_ring ring;
    gpu_span divided_span;          /* of the parts of a launch that have been retired so far */
    VkCommandBuffer empty_commands; /* for asking whether there was a reset */
    uint64_t confirmed;             /* the last batch that had finished when that was asked */
    /* Events from `first` to `last` have failures that no poll has reported. */
    struct {
        gpu_event first, last;
        const char *reason;
    } failure;
};

/* stream.c */

/* Returns an idle stream, on the queue for its role that has the fewest. */
stream *stream_acquire(gpu_device *device, stream_role wanted);
void stream_release(stream *self);
void stream_destroy(stream *self);

/* Starts an operation, ordered after all earlier work that conflicts with it. The resources are
 * distinct and locked. On success the stream is locked and `recording` takes the commands, until
 * stream_end or stream_cancel. */
bool stream_begin(stream *self, const ticket *issue, const resource_access *accesses,
                  uint32_t count);
void stream_end(stream *self, const operation *recorded, const resource_access *accesses);
void stream_cancel(stream *self);
/* Queues an operation with no commands. */
bool stream_mark(stream *self, const ticket *issue);
/* The stream is locked. */
void stream_bind(stream *self, VkPipeline handle);
/* Orders what is recorded next after all that has been. The stream is locked. */
void stream_barrier(stream *self);
/* The same, before an indirect dispatch. */
void stream_barrier_indirect(stream *self);

/* Submits the batch being recorded, if its number is at most this. A batch that the driver refuses
 * is dropped, and its operations fail. */
bool stream_flush(stream *self, uint64_t number);

/* retire.c */

static inline bool point_is_retired(stream_point point)
{
    return !point.stream || point.batch <= point.stream->retired;
}

/* Takes in the results of the batches that have finished. */
void stream_retire(stream *self);
/* Returns whether a closed batch has finished within the time, or never will. Takes no lock. */
bool stream_sleep(stream *self, uint64_t number, uint64_t nanoseconds);
/* Submits, waits for and retires the batch. */
void point_wait(stream_point point);
void stream_finish(stream *self);
/* The stream is locked. */
bool stream_is_far_ahead(const stream *self);
/* Waits if the host is far ahead of the GPU. */
void stream_throttle(stream *self);

/* Returns the last unretired batch with an event up to this one, or 0. */
uint64_t stream_batch_of(stream *self, gpu_event event);
/* Returns an unreported failure of an event up to this one, or NULL. */
const char *stream_take_failure(stream *self, gpu_event event);

/* reset.c, for drivers that may hide a reset. The stream is locked. */

/* Provides for the receipt of a batch that is being opened. */
bool receipt_prepare(stream *self, batch *opened);
/* Has the batch write its receipt after all its work, which must precede a barrier. */
void receipt_record(stream *self, const batch *closed);
/* Marks the device as lost, or the batch as failed, unless the batch really ran. All batches up to
 * `reached` have signalled. */
void receipt_check(stream *self, batch *signalled, uint64_t reached);

/* ring.c; the stream is locked, with a batch being recorded. */

typedef struct ring_piece {
    kernel_memory memory;
    VkBuffer buffer;
    uint64_t buffer_offset;
    VkDescriptorSet set; /* sees the piece as a uniform buffer, at this dynamic offset */
    uint32_t offset;
} ring_piece;

enum {
    RING_MAX_PIECE = IL_MAX_CONSTANTS * 16
};

/* Copies bytes to a piece that lasts until the batch is retired. */
bool ring_upload(stream *self, const void *bytes, uint32_t size, ring_piece *piece);
bool ring_is_crowded(const stream *self);
void ring_destroy(stream *self);

/* timing.c; the stream is locked. */

/* Fails unless the batch being recorded can take timestamps. */
bool timing_prepare(stream *self);
void timing_stamp(stream *self);
/* Gives the spans of a finished batch to their handlers. */
void timing_report(stream *self, batch *finished);
/* Relates the device's clock to the host's, once. No stream is locked. */
bool timing_calibrate(gpu_device *device);
