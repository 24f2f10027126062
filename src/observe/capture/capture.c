/* Each resource has a copy of what the capture says it holds, and only changes from that are
 * stored. A change that is found before some work is the program's, and one found after it is the
 * GPU's. So work that writes memory which the program can reach is awaited at once. */
#include "observe/capture/capture.h"

#include "base/error.h"
#include "base/file.h"
#include "base/log.h"
#include "base/options.h"
#include "observe/capture/file.h"
#include "translate/image.h"

#include <stdlib.h>

enum {
    BLOCK_BYTES = 256, /* the unit in which changes are found */
    MAX_RUN_BYTES = 1 << 20,
    MAX_TEXT_BYTES = 256,
};

/* The file stays open from the first calInit until the process ends. */
static struct {
    mutex lock;
    capture_writer writer;
    uint32_t process;    /* 0 until the file is made; a forked child must leave it alone */
    bool exposes_output; /* the call in progress writes memory that the program can reach */
} capture;

static bool is_recording(void)
{
    return capture.process == process_id() && !capture.writer.failed;
}

static void commit(void)
{
    if (capture_commit(&capture.writer))
        return;
    log_error("CALVK_CAPTURE: %s. The capture ends here, and the program goes on", error_text());
    capture_close_writer(&capture.writer);
}

void capture_start(void)
{
    if (capture.process != process_id()) {
        FILE *file = file_create_numbered(options_get()->capture);
        if (!file) {
            log_error("CALVK_CAPTURE: %s", error_text());
            return;
        }
        capture.process = process_id();
        capture_open_writer(&capture.writer, file);
    } else if (capture.writer.failed) {
        return;
    }
    capture_begin_record(&capture.writer, RECORD_START);
    capture_put_word(&capture.writer, options_get()->target);
    capture_put_word(&capture.writer, options_get()->math);
    capture_put_word(&capture.writer, gpu_adapter_chosen(0)->simd_count);
    capture_end_record(&capture.writer);
    commit();
}

static bool block_differs(const uint8_t *a, const uint8_t *b, size_t offset, size_t size)
{
    return offset < size && memcmp(a + offset, b + offset, MIN(BLOCK_BYTES, size - offset)) != 0;
}

static void record_changes(observed_resource *resource, record_type type)
{
    capture_writer *writer = &capture.writer;
    const uint8_t *now = resource->memory;
    const gpu_layout *layout = gpu_resource_layout(resource->gpu);
    size_t size = (size_t)layout->pitch * layout->height * formats[layout->format].size;
    if (now && !resource->recorded && !writer->failed && !(resource->recorded = calloc(1, size)))
        writer->failed = !error_set("out of memory for a copy of a resource of %zu bytes", size);
    for (size_t start = 0; now && !writer->failed && start < size; start += BLOCK_BYTES) {
        size_t end = start;
        while (end - start < MAX_RUN_BYTES && block_differs(now, resource->recorded, end, size))
            end += BLOCK_BYTES;
        if (end == start)
            continue;
        size_t length = MIN(end, size) - start;
        memcpy(resource->recorded + start, now + start, length);
        capture_begin_record(writer, type);
        capture_put_word(writer, *resource->handle);
        capture_put_word(writer, (uint32_t)start);
        capture_put_word(writer, (uint32_t)((uint64_t)start >> 32));
        capture_put_bytes(writer, resource->recorded + start, length);
        capture_end_record(writer);
        start = end - BLOCK_BYTES;
    }
}

static void record_input(observed_resource *resource, bool written)
{
    record_changes(resource, RECORD_WRITE);
    capture.exposes_output |= written && resource->memory;
}

static void note_output(observed_resource *resource, bool written)
{
    resource->has_new_output |= written;
}

static void record_output(observed_resource *resource, bool written)
{
    if (!written || !resource->has_new_output || !resource->memory)
        return;
    resource->has_new_output = false;
    record_changes(resource, RECORD_OUTPUT);
    capture_begin_record(&capture.writer, RECORD_COMPARE);
    capture_put_word(&capture.writer, *resource->handle);
    capture_end_record(&capture.writer);
}

static void put_image(CALimage image)
{
    void *copy = image_copy(image);
    capture_put_bytes(&capture.writer, copy, copy ? image_size(copy) : 0);
    if (copy)
        image_free(copy);
}

static void put_input(const api_call *call, size_t position)
{
    const void *bytes = (const void *)call->values[position];
    char text[MAX_TEXT_BYTES];
    uint32_t grid_count;
    size_t size = 0;
    switch (calls[call->id].arguments[position].kind) {
    case ARGUMENT_IMAGE: put_image((CALimage)call->values[position]); return;
    case ARGUMENT_TEXT:
        snprintf(text, sizeof text, "%s", (const char *)bytes);
        bytes = text;
        size = strlen(text) + 1;
        break;
    case ARGUMENT_DOMAIN: size = sizeof(CALdomain); break;
    case ARGUMENT_CORNERS: size = sizeof(CALdomainparam); break;
    case ARGUMENT_SAMPLER_VALUES:
        size = call_sampler_words((uint32_t)call->values[position - 1]) * sizeof(CALuint);
        break;
    case ARGUMENT_GRID:
    case ARGUMENT_GRID_ARRAY:
        bytes = call_grids(call, &grid_count);
        size = grid_count * sizeof(CALprogramGrid);
        break;
    case ARGUMENT_DEVICE_LIST:
    case ARGUMENT_EVENT_LIST: size = call->values[position + 1] * sizeof(CALuint); break;
    default: break;
    }
    capture_put_bytes(&capture.writer, bytes, size);
}

static void record_call(const api_call *call)
{
    capture_begin_record(&capture.writer, RECORD_CALL);
    capture_put_word(&capture.writer, call->id);
    for (size_t i = 0; calls[call->id].arguments[i].name; i++) {
        argument_role role = argument_kinds[calls[call->id].arguments[i].kind].role;
        if (role < ROLE_OUTPUT)
            capture_put_word(&capture.writer, (uint32_t)call->values[i]);
        else if (role > ROLE_OUTPUT)
            put_input(call, i);
    }
    capture_end_record(&capture.writer);
}

/* The handle, event or number that the call gave, or 0. */
static CALuint output_of(const api_call *call)
{
    CALuint word = 0;
    for (size_t i = 0; calls[call->id].arguments[i].name; i++) {
        argument_kind kind = calls[call->id].arguments[i].kind;
        if (kind == ARGUMENT_NEW_HANDLE || kind == ARGUMENT_NEW_EVENT ||
            kind == ARGUMENT_OUT_NUMBER)
            word = *(const CALuint *)call->values[i];
    }
    return word;
}

static void record_result(CALresult result, CALuint output)
{
    capture_begin_record(&capture.writer, RECORD_RESULT);
    capture_put_word(&capture.writer, result);
    capture_put_word(&capture.writer, output);
    capture_end_record(&capture.writer);
}

/* For a call that has no output. */
static void record_finished(const api_call *call)
{
    record_call(call);
    record_result(call->result, 0);
}

/* Programs repeat these for as long as the device takes, so they are stored after they return, and
 * only if they achieved something. */
static bool is_polling(const api_call *call)
{
    return call->id == CALL_calCtxIsEventDone || call->id == CALL_calCtxWaitForEvents ||
           call->id == CALL_calCtxFlush;
}

static void record_flush(observed_context *context)
{
    gpu_event last = gpu_context_last_event(context->gpu);
    if (context->capture.flushed != last)
        record_finished(&(api_call){CALL_calCtxFlush, {*context->handle}, .result = CAL_RESULT_OK});
    context->capture.flushed = last;
}

static void record_wait(observed_context *context, const CALevent *events, CALuint count,
                        CALresult result)
{
    gpu_event last = gpu_context_last_event(context->gpu), latest = 0;
    for (CALuint i = 0; result == CAL_RESULT_OK && i < count; i++)
        latest = MAX(latest, call_event_number(events[i], last));
    if (result == CAL_RESULT_OK && latest <= context->capture.awaited) {
        record_flush(context);
        return;
    }
    record_finished(&(api_call){
        CALL_calCtxWaitForEvents, {*context->handle, (uintptr_t)events, count}, .result = result});
    if (result == CAL_RESULT_OK) {
        context->capture.awaited = latest;
        context->capture.flushed = last;
    }
}

static void record_polling(const api_call *call, observed_context *context)
{
    if (call->id == CALL_calCtxWaitForEvents)
        record_wait(context, (const CALevent *)call->values[1], (CALuint)call->values[2],
                    call->result);
    else if (call->id == CALL_calCtxIsEventDone && call->result != CAL_RESULT_PENDING)
        record_wait(context, &(CALevent){(CALevent)call->values[1]}, 1, call->result);
    else if (call->result == CAL_RESULT_OK || call->result == CAL_RESULT_PENDING)
        record_flush(context);
    else
        record_finished(call);
}

/* The call is committed before it runs, so that one which crashes is in the file. */
void capture_before(const api_call *call, const call_operands *operands)
{
    if (calls[call->id].trait < TRAIT_ACTS || is_polling(call))
        return;
    mutex_lock(&capture.lock);
    if (!is_recording())
        return;
    capture.exposes_output = false;
    operands->visit_resources(call, record_input);
    if (call->id == CALL_calResUnmap)
        record_changes(operands->resource, RECORD_WRITE);
    record_call(call);
    commit();
}

/* A remote resource's pointer stays good after the unmap, and programs go on using it. */
static void follow_mapping(const api_call *call, observed_resource *resource)
{
    if (call->id == CALL_calResMap) {
        resource->memory = *(void *const *)call->values[0];
        record_output(resource, true);
    } else if (call->id == CALL_calResUnmap && gpu_resource_is_local(resource->gpu)) {
        resource->memory = NULL;
    }
}

static void await_outputs(api_call *call, const call_operands *operands)
{
    observed_context *context = operands->context;
    const CALevent *event = (const CALevent *)call->values[0];
    gpu_event number = call_event_number(*event, gpu_context_last_event(context->gpu));
    /* The runtime reports a failure only once, and the program must hear of it too. */
    if (gpu_context_wait(context->gpu, number) != GPU_DONE)
        call->result = CAL_RESULT_ERROR;
    record_wait(context, event, 1, call->result);
    operands->visit_resources(call, record_output);
}

static void record_outcome(api_call *call, const call_operands *operands)
{
    record_result(call->result, output_of(call));
    if (call->result != CAL_RESULT_OK)
        return;
    follow_mapping(call, operands->resource);
    operands->visit_resources(call, note_output);
    if (capture.exposes_output)
        await_outputs(call, operands);
}

void capture_after(api_call *call, const call_operands *operands)
{
    if (calls[call->id].trait < TRAIT_ACTS)
        return;
    if (is_polling(call))
        mutex_lock(&capture.lock);
    if (is_recording()) {
        uint64_t size = capture.writer.header.size;
        if (is_polling(call))
            record_polling(call, operands->context);
        else
            record_outcome(call, operands);
        if (capture.writer.header.size != size || capture.writer.failed)
            commit();
    }
    mutex_unlock(&capture.lock);
}
