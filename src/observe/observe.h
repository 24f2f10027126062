/* The one hook through which the CAL libraries are observed. Behind it are the trace (CALVK_TRACE),
 * the capture (CALVK_CAPTURE) and the checker (CALVK_CHECK). Each does nothing unless its option is
 * set. */
#pragma once

#include "base/thread.h"
#include "calls/calls.h"
#include "runtime/runtime.h"

/* The observers' part of a resource. The library fills in the first three members. */
typedef struct observed_resource {
    gpu_resource *gpu;
    const CALresource *handle;
    const uint8_t *memory; /* where the program can reach the contents; NULL while it cannot */
    uint8_t *recorded;     /* what the capture says that it holds */
    bool has_new_output;   /* that the capture has not seen */
} observed_resource;

/* The observers' part of a context. The library fills in the first four members. */
typedef struct observed_context {
    gpu_context *gpu;
    const gpu_adapter *adapter;
    uint32_t ordinal;
    const CALcontext *handle;
    struct {
        mutex lock;      /* guards the labels and `named_tracks` */
        uint32_t number; /* 0 unless the context's work is traced */
        uint32_t named_tracks;
        struct trace_label *first, **end;
    } trace;
    struct {
        gpu_event flushed, awaited; /* the last events for which the capture has such a call */
    } capture;
} observed_context;

typedef void resource_visitor(observed_resource *resource, bool written);

/* What a call works on. The library holds these objects until the call ends. */
typedef struct call_operands {
    observed_context *context;   /* NULL if the call has none; for a peer copy, the destination's */
    observed_resource *resource; /* the CALresource argument, or a copy's source, or NULL */
    /* Visits each resource that the call has the GPU, or calvk, read or write. */
    void (*visit_resources)(const api_call *call, resource_visitor *visit);
} call_operands;

/* At calInit, once the runtime has started, and at calShutdown, before anything is freed. */
void observe_start(void);
void observe_stop(void);

/* Around every call, even one that is refused. The first returns the time for the second. */
uint64_t observe_enter(const api_call *call);
void observe_leave(const api_call *call, uint64_t start);

/* Around the implementation of a call that has passed its checks, with its contexts locked. They
 * are needed only if observe_wants_operands says so. The second may turn the result into a failure
 * that it met on the program's behalf. */
bool observe_wants_operands(void);
void observe_before(const api_call *call, const call_operands *operands);
void observe_after(api_call *call, const call_operands *operands);

/* Stands in for gpu_context_try_launch. An observer must see each call once, so while there is one
 * this compiles what is missing itself. */
bool observe_launch(observed_context *context, const gpu_launch *launches, uint32_t count,
                    gpu_event *event, gpu_variant **missing);

/* Returns whether the context's work must be timed, and its spans passed to observe_span. */
bool observe_new_context(observed_context *context);
void observe_span(observed_context *context, const gpu_span *span);
/* After the context's work has finished. */
void observe_free_context(observed_context *context);
void observe_free_resource(observed_resource *resource);

/* All that libaticalcl uses: calclCompile has parsed a text, from `start` until now. */
void observe_parse(uint64_t start, bool accepted);
