/* Any bytes as a capture: as they are, and with a header that vouches for them. The calls go to a
 * stand-in for the library, which reads and writes all that a real one would. */
#include "fuzz.h"

#include "base/error.h"
#include "base/hash.h"
#include "tool/replay/replay.h"
#include "translate/format.h"

#include <stdlib.h>

enum {
    MOST_HANDLES = 256,
    LARGEST_RESOURCE = 1 << 16,
};

static struct resource {
    void *memory;
    CALuint pitch;
    bool is_own;
} resources[MOST_HANDLES];
static CALuint handle_count;
static volatile uint64_t sink;

/* A capture may ask for any amount of memory, and must take a refusal well. */
const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "allocator_may_return_null=1:max_allocation_size_mb=32";
}

static size_t input_size(argument_kind kind, const uintptr_t *value)
{
    switch (kind) {
    case ARGUMENT_TEXT: return strlen((const char *)*value);
    case ARGUMENT_DOMAIN: return sizeof(CALdomain);
    case ARGUMENT_CORNERS: return sizeof(CALdomainparam);
    case ARGUMENT_GRID: return sizeof(CALprogramGrid);
    case ARGUMENT_SAMPLER_VALUES: return 4 * call_sampler_words((uint32_t)value[-1]);
    case ARGUMENT_BYTES: return value[1];
    case ARGUMENT_DEVICE_LIST:
    case ARGUMENT_EVENT_LIST: return 4 * value[1];
    default: return 0;
    }
}

static bool create_resource(call_id id, const uintptr_t *values, size_t format_position)
{
    const struct call_argument *arguments = calls[id].arguments;
    bool is_2d = !strcmp(arguments[format_position - 1].name, "height");
    uint64_t width = values[format_position - 1 - is_2d];
    uint64_t height = is_2d ? values[format_position - 1] : 1;
    uintptr_t format = values[format_position];
    bool wraps = arguments[2].kind == ARGUMENT_HOST_MEMORY;
    uint64_t pitch = wraps ? width : round_up(width, CAL_PITCH_ALIGNMENT);
    if (format >= FORMAT_COUNT || !width || !height || pitch > LARGEST_RESOURCE / height)
        return false;
    size_t size = (size_t)(pitch * height * formats[format].size);
    void *memory = wraps ? (void *)values[2] : malloc(size);
    if (!memory)
        return false;
    resources[handle_count + 1] =
        (struct resource){memset(memory, 0, size), (CALuint)pitch, !wraps};
    return true;
}

static void free_resource(uintptr_t handle)
{
    if (resources[handle].is_own)
        free(resources[handle].memory);
    resources[handle] = (struct resource){0};
}

static CALresult stand_in(call_id id, const uintptr_t *values)
{
    if (id == CALL_calShutdown)
        while (handle_count)
            free_resource(handle_count--);
    const struct call_argument *arguments = calls[id].arguments;
    if (arguments[0].kind == ARGUMENT_NEW_HANDLE && handle_count == MOST_HANDLES - 1)
        return CAL_RESULT_ERROR;
    for (size_t i = 0; arguments[i].name; i++) {
        argument_kind kind = arguments[i].kind;
        const CALprogramGridArray *array = (const CALprogramGridArray *)values[i];
        if (kind == ARGUMENT_GRID_ARRAY)
            sink = hash_bytes(array->gridArray, array->num * sizeof(CALprogramGrid));
        else if (argument_kinds[kind].role >= ROLE_INPUT)
            sink = hash_bytes((const void *)values[i], input_size(kind, &values[i]));
        else if (argument_kinds[kind].role == ROLE_OUTPUT)
            memset((void *)values[i], 1, argument_kinds[kind].detail);
        if ((kind == ARGUMENT_RESOURCE && !resources[values[i]].memory) ||
            (kind == ARGUMENT_FORMAT && !create_resource(id, values, i)))
            return CAL_RESULT_ERROR;
    }
    if (arguments[0].kind == ARGUMENT_NEW_HANDLE)
        *(CALuint *)values[0] = ++handle_count;
    if (id == CALL_calResMap) {
        *(void **)values[0] = resources[values[2]].memory;
        *(CALuint *)values[1] = resources[values[2]].pitch;
    }
    if (id == CALL_calResFree)
        free_resource(values[0]);
    return CAL_RESULT_OK;
}

static const CALchar *CALAPIENTRY stand_in_error(void)
{
    return "refused";
}

static void ignore(const char *text)
{
    sink = strlen(text);
}

static void replay(void *bytes, size_t size)
{
    static const replay_settings settings = {.invoke = stand_in,
                                             .error_string = stand_in_error,
                                             .report = ignore,
                                             .tolerance = 0.5,
                                             .keeps_math = true};
    FILE *file = fmemopen(bytes, size, "rb");
    capture_reader reader;
    replay_totals totals;
    error_clear();
    if (!(capture_open_reader(&reader, file) && replay_run(&reader, &settings, &totals)) &&
        !*error_text())
        abort();
    capture_close_reader(&reader);
    fclose(file);
}

/* Makes the header cover the whole records that follow it. */
static void vouch(uint8_t *bytes, size_t size)
{
    capture_header header = {CAPTURE_MAGIC, CAPTURE_VERSION, 0, sizeof header, 0};
    for (uint32_t prefix[2]; size - header.size >= sizeof prefix;) {
        memcpy(prefix, bytes + header.size, sizeof prefix);
        uint64_t length = sizeof prefix + (uint64_t)prefix[1];
        if (length > size - header.size)
            break;
        header.checksum =
            capture_extend_checksum(header.checksum, bytes + header.size, (size_t)length);
        header.size += length;
    }
    memcpy(bytes, &header, sizeof header);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t *bytes = memcpy(malloc(size + 1), data, size);
    replay(bytes, size);
    if (size >= sizeof(capture_header)) {
        vouch(bytes, size);
        replay(bytes, size);
    }
    free(bytes);
    return 0;
}
