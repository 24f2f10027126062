#include "observe/trace/trace.h"

#include "base/clock.h"
#include "base/log.h"
#include "observe/trace/timeline.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    FIRST_TRACK = 1 << 30, /* above the ids of threads */
    TRACKS = 3,            /* of a context: one for each of its queues */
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

static void describe_launch(const api_call *call, const call_operands *operands, uint32_t index,
                            trace_label *label)
{
    uint32_t count;
    const CALprogramGrid *grids = call_grids(call, &count);
    const CALdomain *domain = call_object(call, ARGUMENT_DOMAIN);
    const gpu_module *module = operands->kernel(call, index);
    if (module)
        name_kernel(label->name, module);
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

static void describe_copy(const observed_resource *source, trace_label *label)
{
    const gpu_layout *layout = gpu_resource_layout(source->gpu);
    label->is_copy = true;
    snprintf(label->name, sizeof label->name, "copy");
    snprintf(label->detail, sizeof label->detail, "%" PRIu64 " bytes",
             (uint64_t)layout->width * layout->height * formats[layout->format].size);
}

bool trace_add_context(observed_context *context)
{
    static _Atomic uint32_t traced_contexts;
    if (!context->adapter->has_timestamps) {
        log_warning("CALVK_TRACE: the device gives no timestamps, so its work is left out");
        return false;
    }
    context->trace.number = ++traced_contexts;
    context->trace.end = &context->trace.first;
    return true;
}

/* The labels are made first, since a span may arrive before the call returns. */
void trace_before(const api_call *call, const call_operands *operands)
{
    bool copies = call_copies(call->id);
    uint32_t count = copies ? 1 : call_kernel_count(call);
    observed_context *context = operands->context;
    for (uint32_t i = 0; i < count && context->trace.number; i++) {
        trace_label *label = calloc(1, sizeof *label);
        if (!label)
            return;
        label->event = gpu_context_last_event(context->gpu) + 1;
        if (copies)
            describe_copy(operands->resource, label);
        else
            describe_launch(call, operands, i, label);
        mutex_lock(&context->trace.lock);
        *context->trace.end = label;
        context->trace.end = &label->next;
        mutex_unlock(&context->trace.lock);
    }
}

static void remove_label(observed_context *context, trace_label **link)
{
    trace_label *label = *link;
    *link = label->next;
    if (!*link)
        context->trace.end = link;
    free(label);
}

static void remove_labels_after(observed_context *context, gpu_event event)
{
    mutex_lock(&context->trace.lock);
    trace_label **link = &context->trace.first;
    while (*link && (*link)->event <= event)
        link = &(*link)->next;
    while (*link)
        remove_label(context, link);
    mutex_unlock(&context->trace.lock);
}

void trace_after(const api_call *call, const call_operands *operands)
{
    observed_context *context = operands->context;
    if (call->result != CAL_RESULT_OK && (call_launches(call->id) || call_copies(call->id)))
        remove_labels_after(context, gpu_context_last_event(context->gpu));
}

void trace_forget(observed_context *context)
{
    remove_labels_after(context, 0);
}

static uint32_t track_of(observed_context *context, uint32_t queue)
{
    static const char *const queues[TRACKS] = {"launches", "copies 1", "copies 2"};
    uint32_t track = FIRST_TRACK + context->trace.number * TRACKS + queue;
    if (!(context->trace.named_tracks & 1U << queue)) {
        char name[64];
        snprintf(name, sizeof name, "GPU %u, context %u, %s", context->ordinal,
                 context->trace.number, queues[queue]);
        timeline_name_track(track, name);
        context->trace.named_tracks |= 1U << queue;
    }
    return track;
}

static void add_span(observed_context *context, const gpu_span *span)
{
    trace_label **link = &context->trace.first;
    while (*link && (*link)->event < span->event) {
        /* Launches report in order, so an earlier one that is still here ran nothing. */
        if (span->stream == 0 && !(*link)->is_copy)
            remove_label(context, link);
        else
            link = &(*link)->next;
    }
    const trace_label *label = *link;
    if (!label || label->event != span->event)
        return;
    timeline_add_span(label->is_copy ? "copy" : "kernel", track_of(context, span->stream),
                      span->start, span->end, label->name, label->detail);
    remove_label(context, link);
}

void trace_span(observed_context *context, const gpu_span *span)
{
    mutex_lock(&context->trace.lock);
    add_span(context, span);
    mutex_unlock(&context->trace.lock);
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
