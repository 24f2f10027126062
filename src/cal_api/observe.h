/* What watches calls: traces and captures. entry.c calls each `before` and `after` around the
 * implementation, with the handles resolved and the context locked. */
#pragma once

#include "cal_api/entry.h"
#include "cal_api/objects.h"

/* trace.c */
void trace_start(void);
void trace_before(const api_call *call);
void trace_after(const api_call *call);
/* For every call that has ended, even one that was refused. */
void trace_call(const api_call *call, uint64_t start);
/* The caller holds the context's timing_lock. */
void trace_span(api_context *context, const gpu_span *span);
void trace_forget(api_context *context);

/* capture.c. Calls run one at a time between `before` and `after`, except for waits. */
void capture_start(void);
void capture_before(const api_call *call);
void capture_after(api_call *call);

/* operands.c */
/* The object of the last argument of this kind, or NULL. */
void *call_object(const api_call *call, argument_kind kind);
/* The grids of a compute launch; `count` is 0 for other calls, and for an array that is refused. */
const CALprogramGrid *call_grids(const api_call *call, uint32_t *count);
/* How many kernels a call launches, and each one's module: NULL for a bad handle. */
uint32_t call_kernel_count(const api_call *call);
api_module *call_kernel(const api_call *call, uint32_t index);
/* Visits each resource that the call has the GPU, or calvk, read or write. */
void call_visit_resources(const api_call *call, void visit(api_resource *resource, bool written));
