/* CALVK_TRACE: calls and compiles on their threads' tracks, and the GPU's work on its queues'. */
#include "base/clock.h"
#include "base/log.h"
#include "cal_api/observe.h"
#include "observe/trace/timeline.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    FIRST_TRACK = 1 << 30, /* above the ids of threads */
    LANES = 3,
};

/* What a launch or copy is, from when it is issued until its span arrives. */
typedef struct trace_label {
    struct trace_label *next;
    gpu_event event;
    bool is_copy;
    char name[24];
    char detail[80];
} trace_label;

static void name_kernel(char name[24], const gpu_module *module)
{
    snprintf(name, 24, "%016" PRIx64, gpu_module_hash(module));
}

static void trace_compile(const gpu_module *module, uint64_t start, uint64_t end, bool cached)
{
    char name[24];
    name_kernel(name, module);
    timeline_add_span("compile", thread_id(), start, end, name,
                      cached ? "from the disk cache" : "translated, and compiled by the driver");
}

void trace_start(void)
{
    gpu_observe_compiles(timeline_enabled() ? trace_compile : NULL);
}

static void describe_launch(const api_call *call, uint32_t index, trace_label *label)
{
    uint32_t count;
    const CALprogramGrid *grids = call_grids(call, &count);
    const CALdomain *domain = call_object(call, ARGUMENT_DOMAIN);
    const api_module *module = call_kernel(call, index);
    if (module)
        name_kernel(label->name, module->gpu);
    if (domain) {
        snprintf(label->detail, sizeof label->detail, "%ux%u pixels", domain->width,
                 domain->height);
        return;
    }
    CALdomain3D size = grids[index].gridSize;
    CALdomain3D block = grids[index].gridBlock;
    snprintf(label->detail, sizeof label->detail, "%ux%ux%u groups of %ux%ux%u", size.width,
             size.height, size.depth, block.width, block.height, block.depth);
}

static void describe_copy(const api_call *call, trace_label *label)
{
    const api_mem *source = (const api_mem *)call->resolved[2];
    const gpu_layout *layout = gpu_resource_layout(source->resource->gpu);
    label->is_copy = true;
    snprintf(label->name, sizeof label->name, "copy");
    snprintf(label->detail, sizeof label->detail, "%" PRIu64 " bytes",
             (uint64_t)layout->width * layout->height * formats[layout->format].size);
}

static void start_timing(api_context *context)
{
    static _Atomic uint32_t traced_contexts;
    mutex_lock(&context->timing_lock);
    context->trace.number = ++traced_contexts;
    context->trace.end = &context->trace.first;
    mutex_unlock(&context->timing_lock);
    context->trace.timed = context->device->adapter->has_timestamps;
    if (!context->trace.timed || !counter_update_timing(context)) {
        context->trace.timed = false;
        log_warning("CALVK_TRACE: the device gives no timestamps, so its work is left out");
    }
}

/* The labels are made first, since a span may arrive before the call returns. */
void trace_before(const api_call *call)
{
    bool copies = call_copies(call->id);
    uint32_t count = copies ? 1 : call_kernel_count(call);
    api_context *context = call_object(call, ARGUMENT_CONTEXT);
    if (count && !context->trace.number)
        start_timing(context);
    for (uint32_t i = 0; i < count && context->trace.timed; i++) {
        trace_label *label = library_allocate(sizeof *label);
        if (!label)
            return;
        label->event = gpu_context_last_event(context->gpu) + 1;
        if (copies)
            describe_copy(call, label);
        else
            describe_launch(call, i, label);
        mutex_lock(&context->timing_lock);
        *context->trace.end = label;
        context->trace.end = &label->next;
        mutex_unlock(&context->timing_lock);
    }
}

static void remove_label(api_context *context, trace_label **link)
{
    trace_label *label = *link;
    *link = label->next;
    if (!*link)
        context->trace.end = link;
    free(label);
}

static void remove_labels_after(api_context *context, gpu_event event)
{
    mutex_lock(&context->timing_lock);
    trace_label **link = &context->trace.first;
    while (*link && (*link)->event <= event)
        link = &(*link)->next;
    while (*link)
        remove_label(context, link);
    mutex_unlock(&context->timing_lock);
}

void trace_after(const api_call *call)
{
    api_context *context = call_object(call, ARGUMENT_CONTEXT);
    if (context && call->result != CAL_RESULT_OK)
        remove_labels_after(context, gpu_context_last_event(context->gpu));
}

void trace_forget(api_context *context)
{
    remove_labels_after(context, 0);
}

static uint32_t track_of(api_context *context, uint32_t lane)
{
    static const char *const lanes[LANES] = {"launches", "copies 1", "copies 2"};
    uint32_t track = FIRST_TRACK + context->trace.number * LANES + lane;
    if (!(context->trace.named_lanes & 1U << lane)) {
        char name[64];
        snprintf(name, sizeof name, "GPU %u, context %u, %s", context->device->ordinal,
                 context->trace.number, lanes[lane]);
        timeline_name_track(track, name);
        context->trace.named_lanes |= 1U << lane;
    }
    return track;
}

void trace_span(api_context *context, const gpu_span *span)
{
    trace_label **link = &context->trace.first;
    while (*link && (*link)->event < span->event) {
        /* Launches report in order, so an earlier one that is still here ran nothing. */
        if (span->lane == 0 && !(*link)->is_copy)
            remove_label(context, link);
        else
            link = &(*link)->next;
    }
    const trace_label *label = *link;
    if (!label || label->event != span->event)
        return;
    timeline_add_span(label->is_copy ? "copy" : "kernel", track_of(context, span->lane),
                      span->start, span->end, label->name, label->detail);
    remove_label(context, link);
}

/* A thread's run of pending polls, with the poll that ends it, is one span. */
void trace_call(const api_call *call, uint64_t start)
{
    static _Thread_local struct {
        uint64_t start, end, count;
    } polls;
    uint64_t end = clock_now();
    char detail[1024];
    bool is_poll = call->id == CALL_calCtxIsEventDone;
    if (is_poll && (polls.count || call->result == CAL_RESULT_PENDING)) {
        polls.start = polls.count++ ? polls.start : start;
        polls.end = end;
    }
    if (call->result == CAL_RESULT_PENDING)
        return;
    if (polls.count) {
        snprintf(detail, sizeof detail, "%" PRIu64 " polls", polls.count);
        timeline_add_span("call", thread_id(), polls.start, polls.end,
                          calls[CALL_calCtxIsEventDone].name, detail);
        polls.count = 0;
        if (is_poll)
            return;
    }
    describe_arguments(call, detail, sizeof detail - 32);
    size_t length = strlen(detail);
    snprintf(detail + length, sizeof detail - length, "%s%s", length ? ": " : "",
             call_result_name(call->result));
    timeline_add_span("call", thread_id(), start, end, calls[call->id].name, detail);
}
