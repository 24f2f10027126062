/* Calls as text. */
#include "base/log.h"
#include "calls/calls.h"
#include "translate/format.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    LISTED_ITEMS = 8
};

typedef struct writer {
    char *next;
    size_t room;
} writer;

PRINTF_LIKE(2, 3) static void put(writer *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(out->next, out->room, format, arguments);
    va_end(arguments);
    size_t used = MIN((size_t)MAX(length, 0), out->room - 1);
    out->next += used;
    out->room -= used;
}

static void put_words(writer *out, const void *words, size_t count)
{
    put(out, "[");
    for (size_t i = 0; i < MIN(count, LISTED_ITEMS); i++) {
        CALuint word;
        memcpy(&word, (const char *)words + i * sizeof word, sizeof word);
        put(out, "%s0x%x", i ? ", " : "", word);
    }
    put(out, count > LISTED_ITEMS ? ", ...]" : "]");
}

static void put_grids(writer *out, const CALprogramGrid *grids, size_t count)
{
    for (size_t i = 0; grids && i < MIN(count, LISTED_ITEMS); i++) {
        CALdomain3D block = grids[i].gridBlock;
        CALdomain3D size = grids[i].gridSize;
        put(out, "{func=0x%x, block=%ux%ux%u, groups=%ux%ux%u}", grids[i].func, block.width,
            block.height, block.depth, size.width, size.height, size.depth);
    }
    if (count > LISTED_ITEMS)
        put(out, "...");
}

static void put_word(writer *out, argument_kind kind, CALuint word)
{
    if (kind == ARGUMENT_FORMAT && word < FORMAT_COUNT)
        put(out, "%s", formats[word].name);
    else if (kind == ARGUMENT_FLAGS || kind == ARGUMENT_EXTENSION ||
             argument_kinds[kind].role == ROLE_HANDLE)
        put(out, "0x%x", word);
    else
        put(out, "%u", word);
}

/* `value` points among the call's values, since some kinds depend on a neighbour. */
static void put_pointee(writer *out, argument_kind kind, const uintptr_t *value)
{
    const void *pointer = (const void *)*value;
    const CALdomain *domain = pointer;
    const CALprogramGridArray *array = pointer;
    switch (kind) {
    case ARGUMENT_NEW_HANDLE: put(out, "0x%x", *(const CALuint *)pointer); break;
    case ARGUMENT_NEW_EVENT:
    case ARGUMENT_OUT_NUMBER: put(out, "%u", *(const CALuint *)pointer); break;
    case ARGUMENT_OUT_FLOAT: put(out, "%g", (double)*(const CALfloat *)pointer); break;
    case ARGUMENT_NEW_IMAGE:
    case ARGUMENT_OUT_POINTER: put(out, "%p", *(void *const *)pointer); break;
    case ARGUMENT_TEXT: put(out, "\"%.64s\"", (const char *)pointer); break;
    case ARGUMENT_DOMAIN:
        put(out, "%ux%u at %u,%u", domain->width, domain->height, domain->x, domain->y);
        break;
    case ARGUMENT_GRID: put_grids(out, pointer, 1); break;
    case ARGUMENT_GRID_ARRAY: put_grids(out, array->gridArray, array->num); break;
    case ARGUMENT_SAMPLER_VALUES:
        put_words(out, pointer, call_sampler_words((uint32_t)value[-1]));
        break;
    case ARGUMENT_DEVICE_LIST:
    case ARGUMENT_EVENT_LIST: put_words(out, pointer, value[1]); break;
    default: put(out, "%p", pointer); break;
    }
}

void describe_arguments(const api_call *call, char *text, size_t size)
{
    writer out = {text, size};
    *text = '\0';
    const struct call_argument *arguments = calls[call->id].arguments;
    for (size_t i = 0; arguments[i].name; i++) {
        argument_role role = argument_kinds[arguments[i].kind].role;
        put(&out, "%s%s%s=", i ? ", " : "", role == ROLE_OUTPUT ? "*" : "", arguments[i].name);
        if (role < ROLE_OUTPUT)
            put_word(&out, arguments[i].kind, (CALuint)call->values[i]);
        else if (call->values[i])
            put_pointee(&out, arguments[i].kind, &call->values[i]);
        else
            put(&out, "NULL");
    }
}

void describe_to_log(const api_call *call)
{
    /* A polling loop would bury everything else. */
    static _Thread_local api_call previous;
    bool repeats = call->result == CAL_RESULT_PENDING && previous.result == CAL_RESULT_PENDING &&
                   !memcmp(call->values, previous.values, sizeof call->values);
    previous = *call;
    if (repeats)
        return;
    char arguments[1024];
    describe_arguments(call, arguments, sizeof arguments);
    log_message(LOG_API, "%s(%s) = %s", calls[call->id].name, arguments,
                call_result_name(call->result));
}
