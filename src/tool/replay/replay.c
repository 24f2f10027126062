#include "tool/replay/replay.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/options.h"

#include <inttypes.h>
#include <stdlib.h>

/* What lasts from one calInit to the next. The maps are keyed by what the capture recorded. */
typedef struct session {
    arena memory;
    bool running;
    CALuint device_count;
    hash_map handles;
    hash_map events;           /* by context and event */
    hash_map resource_numbers; /* one more than the position in `resources` */
    LIST(contents) resources;
    replay_objects objects;
} session;

/* A call, from its record until that of its result. */
typedef struct pending_call {
    call_id id;
    bool awaits_result;
    CALresult result;
    uintptr_t values[CALL_MAX_ARGUMENTS];
    CALuint context, resource; /* as recorded; the last of each among the arguments */
    CALuint word;              /* the output, if there is a handle, an event or a number */
    void *pointer;
    CALimage image;
    const replay_kernel *kernel; /* in the image */
    CALprogramGridArray grids;
    contents created;
} pending_call;

typedef struct replay {
    capture_reader *reader;
    const replay_settings *settings;
    replay_totals *totals;
    jmp_buf out_of_memory;
    session session;
    pending_call call;
} replay;

static bool refuse(const char *fault)
{
    return error_set("the capture is damaged: %s", fault);
}

static CALresult invoke(const replay *self, call_id id, const uintptr_t *values)
{
    uint64_t start = clock_now();
    CALresult result = self->settings->invoke(id, values);
    bool starts = id == CALL_calInit || id == CALL_calDeviceOpen;
    *(starts ? &self->totals->starting_nanoseconds : &self->totals->working_nanoseconds) +=
        clock_now() - start;
    return result;
}

static bool require(const replay *self, call_id id, const uintptr_t *values)
{
    return invoke(self, id, values) == CAL_RESULT_OK ||
           error_set("%s", self->settings->error_string());
}

static bool end_session(replay *self)
{
    session *ended = &self->session;
    bool clean = !ended->running || require(self, CALL_calShutdown, NULL);
    for (uint32_t i = 0; i < ended->resources.count; i++)
        contents_free(&ended->resources.items[i]);
    contents_free(&self->call.created);
    objects_free(&ended->objects);
    arena_free(&ended->memory);
    *ended = (session){.memory.out_of_memory = &self->out_of_memory};
    return clean;
}

static bool start_session(replay *self)
{
    static const char *const targets[] = {"rv670", "rv770", "cypress", "cayman"};
    static const CALtarget numbers[] = {CAL_TARGET_670, CAL_TARGET_770, CAL_TARGET_CYPRESS,
                                        CAL_TARGET_CAYMAN};
    static const char *const maths[] = {"fast", "exact", "native"};
    uint32_t target = capture_take_word(self->reader);
    uint32_t math = capture_take_word(self->reader);
    uint32_t simd_count = capture_take_word(self->reader);
    char simds[16];
    snprintf(simds, sizeof simds, "%u", simd_count);
    if (target >= COUNT_OF(targets) || math >= COUNT_OF(maths))
        return refuse("it has options that do not exist");
    if (!end_session(self) || !options_export("CALVK_TARGET", targets[target]) ||
        !options_export("CALVK_SIMDS", simds) ||
        !(self->settings->keeps_math || options_export("CALVK_MATH", maths[math])) ||
        !require(self, CALL_calInit, NULL))
        return false;
    self->session.running = true;
    const char *math_now = getenv("CALVK_MATH");
    self->session.objects = (replay_objects){.memory = &self->session.memory,
                                             .target = numbers[target],
                                             .simd_count = simd_count,
                                             .exact = math_now && !strcmp(math_now, "exact"),
                                             .launches = self->totals->launches};
    return require(self, CALL_calDeviceGetCount,
                   (uintptr_t[]){(uintptr_t)&self->session.device_count});
}

static CALuint find_handle(const replay *self, CALuint recorded)
{
    return hash_map_get(&self->session.handles, recorded);
}

static uint64_t event_key(const replay *self, CALevent recorded)
{
    return (uint64_t)self->call.context << 32 | recorded;
}

/* NULL, with the error set, unless the resource exists. */
static contents *find_contents(const replay *self, CALresource recorded)
{
    uint32_t number = hash_map_get(&self->session.resource_numbers, recorded);
    contents *all = self->session.resources.items;
    if (all && number && all[number - 1].size)
        return &all[number - 1];
    refuse("it uses a resource that does not exist");
    return NULL;
}

/* Points the value at the argument's bytes in the record, with this run's handles put in. */
static bool take_input(replay *self, argument_kind kind, uintptr_t *value, uint32_t *count)
{
    uint32_t size;
    void *bytes = capture_take_bytes(self->reader, &size);
    CALuint *words = bytes;
    CALprogramGrid *grids = bytes;
    *value = (uintptr_t)bytes;
    *count = size / sizeof(CALuint);
    switch (kind) {
    case ARGUMENT_TEXT: return size && !((const char *)bytes)[size - 1];
    case ARGUMENT_DOMAIN: return size == sizeof(CALdomain);
    case ARGUMENT_CORNERS: return size == sizeof(CALdomainparam);
    case ARGUMENT_SAMPLER_VALUES: return *count == call_sampler_words((uint32_t)value[-1]);
    case ARGUMENT_HOST_MEMORY: return size == 0;
    case ARGUMENT_IMAGE:
        /* One that was damaged is stored empty, and stays null. */
        if (size) {
            self->call.kernel = objects_add_kernel(&self->session.objects, bytes, size);
            invoke(self, CALL_calImageRead,
                   (uintptr_t[]){(uintptr_t)&self->call.image, *value, size});
        }
        *value = (uintptr_t)self->call.image;
        return true;
    case ARGUMENT_GRID:
    case ARGUMENT_GRID_ARRAY:
        self->call.grids = (CALprogramGridArray){grids, size / (CALuint)sizeof *grids, 0};
        for (CALuint i = 0; i < self->call.grids.num; i++) {
            grids[i].func = find_handle(self, grids[i].func);
            grids[i].flags = 0;
        }
        if (kind == ARGUMENT_GRID)
            return size == sizeof *grids;
        *value = (uintptr_t)&self->call.grids;
        return true;
    case ARGUMENT_DEVICE_LIST:
        for (uint32_t i = 0; i < *count; i++)
            words[i] = find_handle(self, words[i]);
        return true;
    case ARGUMENT_EVENT_LIST:
        for (uint32_t i = 0; i < *count; i++)
            words[i] = hash_map_get(&self->session.events, event_key(self, words[i]));
        return true;
    default: return false;
    }
}

static bool take_arguments(replay *self)
{
    pending_call *call = &self->call;
    const struct call_argument *arguments = calls[call->id].arguments;
    uint32_t count = 0;
    for (size_t i = 0; arguments[i].name; i++) {
        argument_kind kind = arguments[i].kind;
        argument_role role = argument_kinds[kind].role;
        uintptr_t *value = &call->values[i];
        if (role == ROLE_OUTPUT) {
            *value =
                kind == ARGUMENT_OUT_POINTER ? (uintptr_t)&call->pointer : (uintptr_t)&call->word;
        } else if (role >= ROLE_INPUT) {
            if (!take_input(self, kind, value, &count))
                return false;
        } else {
            CALuint word = capture_take_word(self->reader);
            if (kind == ARGUMENT_CONTEXT || kind == ARGUMENT_QUEUE)
                call->context = word;
            if (kind == ARGUMENT_RESOURCE)
                call->resource = word;
            if (i && argument_kinds[arguments[i - 1].kind].role == ROLE_LIST && word != count)
                return false;
            *value = role == ROLE_HANDLE ? find_handle(self, word) : word;
        }
    }
    return !self->reader->overrun;
}

static uintptr_t *value_named(pending_call *call, const char *name)
{
    for (size_t i = 0; calls[call->id].arguments[i].name; i++)
        if (!strcmp(calls[call->id].arguments[i].name, name))
            return &call->values[i];
    return NULL;
}

/* If the resource cannot be followed, the call still runs, since it may have failed then too. */
static void prepare_resource(pending_call *call)
{
    const uintptr_t *format = value_named(call, "format");
    const uintptr_t *width = value_named(call, "width");
    const uintptr_t *height = value_named(call, "height");
    uintptr_t *memory = value_named(call, "memory");
    if (!format || !width)
        return;
    if (!contents_lay_out(&call->created, (uint32_t)*width, height ? (uint32_t)*height : 1,
                          (uint32_t)*format, memory))
        contents_free(&call->created);
    call->created.is_local =
        call->id == CALL_calResAllocLocal1D || call->id == CALL_calResAllocLocal2D;
    if (memory)
        *memory = (uintptr_t)call->created.visible;
}

static void follow_objects(replay *self, const api_call *made)
{
    pending_call *call = &self->call;
    replay_objects *objects = &self->session.objects;
    const contents *created = &call->created;
    if (created->size) {
        bool global = *value_named(call, "flags") & CAL_RESALLOC_GLOBAL_BUFFER;
        objects_add_resource(objects, (replay_resource){.handle = call->word,
                                                        .width = created->width,
                                                        .height = created->height,
                                                        .pitch = created->pitch,
                                                        .format = created->format,
                                                        .local = created->is_local,
                                                        .tiled = created->is_local &&
                                                                 created->height > 1 && !global});
    } else if (call->kernel) {
        objects_add_module(objects, call->word, call->kernel);
    } else {
        objects_follow(objects, made);
    }
}

/* Returns false only if the watcher fails. */
static bool run_call(replay *self)
{
    pending_call *call = &self->call;
    const replay_settings *settings = self->settings;
    const replay_objects *objects = &self->session.objects;
    prepare_resource(call);
    /* With fewer devices, some serve twice. */
    if (call->id == CALL_calDeviceOpen)
        call->values[1] %= MAX(self->session.device_count, 1);
    api_call made = {.id = call->id, .result = CAL_RESULT_PENDING};
    memcpy(made.values, call->values, sizeof made.values);
    memcpy(made.resolved, call->values, sizeof made.resolved);
    bool watched = settings->watch_launch && call_launches(call->id);
    if (watched && !settings->watch_launch(settings->user, objects, &made))
        return false;
    call->result = invoke(self, call->id, call->values);
    if (call->result != CAL_RESULT_OK)
        return true;
    made.result = CAL_RESULT_OK;
    follow_objects(self, &made);
    return !watched || settings->watch_launch(settings->user, objects, &made);
}

static bool make_call(replay *self)
{
    pending_call *call = &self->call;
    uint32_t id = capture_take_word(self->reader);
    if (id >= CALL_COUNT || calls[id].trait < TRAIT_ACTS || id == CALL_calCtxIsEventDone)
        return error_set("the capture has a call that this calvk cannot replay (%u): update calvk",
                         id);
    contents_free(&call->created);
    *call = (pending_call){.id = (call_id)id, .awaits_result = true};
    bool made = take_arguments(self) ? run_call(self) : refuse("a call has the wrong arguments");
    if (call->image)
        invoke(self, CALL_calImageFree, (uintptr_t[]){(uintptr_t)call->image});
    self->totals->calls++;
    self->totals->launches += call_launches(call->id);
    self->totals->copies += call_copies(call->id);
    return made;
}

/* Keeps up with what a call did, whether or not it had succeeded in the capture. */
static bool follow_resource(replay *self)
{
    const pending_call *call = &self->call;
    if (call->id != CALL_calResMap && call->id != CALL_calResUnmap && call->id != CALL_calResFree)
        return true;
    contents *resource = find_contents(self, call->resource);
    if (!resource)
        return false;
    if (call->id == CALL_calResFree)
        contents_free(resource);
    else if (!resource->block && (call->id == CALL_calResMap || resource->is_local))
        resource->visible = call->pointer;
    return call->id != CALL_calResMap || call->word == resource->pitch ||
           error_set("a resource has a pitch of %u, and had %u", call->word, resource->pitch);
}

static void remember_output(replay *self, CALuint recorded)
{
    pending_call *call = &self->call;
    session *current = &self->session;
    argument_kind first = calls[call->id].arguments[0].kind;
    if (first == ARGUMENT_NEW_EVENT && call->word)
        hash_map_set(&current->events, &current->memory, event_key(self, recorded), call->word);
    if (first != ARGUMENT_NEW_HANDLE)
        return;
    hash_map_set(&current->handles, &current->memory, recorded, call->word);
    uint32_t number = current->resources.count + 1;
    bool was_resource = hash_map_get(&current->resource_numbers, recorded) != 0;
    /* A handle that is given out again must not lead to its earlier resource. */
    if (call->created.size || was_resource) {
        LIST_APPEND(&current->memory, current->resources, call->created);
        call->created = (contents){0};
        hash_map_set(&current->resource_numbers, &current->memory, recorded, number);
    }
}

static void report(const replay *self, const char *text)
{
    char line[1400];
    snprintf(line, sizeof line, "call %" PRIu64 ", %s: %s", self->totals->calls,
             calls[self->call.id].name, text);
    self->totals->differences++;
    if (self->settings->report)
        self->settings->report(line);
}

static bool check_result(replay *self)
{
    pending_call *call = &self->call;
    CALresult recorded = (CALresult)capture_take_word(self->reader);
    CALuint word = capture_take_word(self->reader);
    call->awaits_result = false;
    if (call->result != CAL_RESULT_OK)
        return recorded != CAL_RESULT_OK ||
               error_set("call %" PRIu64 " had succeeded, and now fails: %s", self->totals->calls,
                         self->settings->error_string());
    char text[128];
    if (recorded != CAL_RESULT_OK) {
        snprintf(text, sizeof text, "it had given %s, and now succeeds",
                 call_result_name(recorded));
        report(self, text);
    } else if (call->id == CALL_calReadAtomicCounter && word != call->word) {
        snprintf(text, sizeof text, "the count is %u, not %u", call->word, word);
        report(self, text);
    }
    remember_output(self, word);
    return follow_resource(self);
}

static bool apply_data(replay *self, record_type type)
{
    contents *resource = find_contents(self, capture_take_word(self->reader));
    uint64_t offset = capture_take_word(self->reader);
    offset |= (uint64_t)capture_take_word(self->reader) << 32;
    uint32_t size;
    const void *bytes = capture_take_bytes(self->reader, &size);
    if (!resource || type == RECORD_OUTPUT)
        return resource && contents_expect(resource, offset, bytes, size);
    uint64_t start = clock_now();
    bool written = contents_write(resource, offset, bytes, size);
    self->totals->working_nanoseconds += clock_now() - start;
    return written;
}

static void describe_write(replay_write write, const char *lead, char text[96])
{
    *text = '\0';
    if (write.kernel)
        snprintf(text, 96, "%s %s of kernel %016" PRIx64 ", in launch %" PRIu64, lead,
                 write.kernel->program->bindings.items[write.binding].name, write.kernel->hash,
                 write.launch);
}

static bool compare(replay *self)
{
    CALresource recorded = capture_take_word(self->reader);
    contents *resource = find_contents(self, recorded);
    uint64_t differing;
    char first[192];
    if (!resource)
        return false;
    resource->taken_as = self->settings->taken_as;
    if (!contents_compare(resource, self->settings->tolerance, &differing, first, sizeof first))
        return false;
    self->totals->comparisons++;
    self->totals->compared_bytes += resource->size;
    if (differing) {
        const replay_resource *followed =
            objects_resource(&self->session.objects, find_handle(self, recorded));
        char text[512], writer[96], source[96];
        describe_write(followed ? followed->writer : (replay_write){0}, ". It is", writer);
        describe_write(followed ? followed->source : (replay_write){0}, ", which read", source);
        snprintf(text, sizeof text, "%" PRIu64 " elements differ in a resource of %u x %u; %s%s%s",
                 differing, resource->width, resource->height, first, writer, source);
        report(self, text);
    }
    return true;
}

static bool apply_record(replay *self, uint32_t type)
{
    if ((type == RECORD_RESULT) != self->call.awaits_result ||
        (type != RECORD_START && !self->session.running))
        return refuse("its records are out of order");
    switch (type) {
    case RECORD_START: return start_session(self);
    case RECORD_CALL: return make_call(self);
    case RECORD_RESULT: return check_result(self);
    case RECORD_WRITE:
    case RECORD_OUTPUT: return apply_data(self, (record_type)type);
    case RECORD_COMPARE: return compare(self);
    default: return refuse("it has a record of an unknown type");
    }
}

static bool apply_records(replay *self)
{
    if (setjmp(self->out_of_memory))
        return error_set("out of memory for the capture's handles");
    for (uint32_t type; !capture_at_end(self->reader);) {
        if (!capture_next_record(self->reader, &type) || !apply_record(self, type))
            return false;
        if (self->reader->overrun)
            return refuse("a record is too short");
    }
    /* The program ended inside its last call. */
    return !self->call.awaits_result || self->call.result == CAL_RESULT_OK ||
           error_set("the last call, which had never returned, fails: %s",
                     self->settings->error_string());
}

bool replay_run(capture_reader *reader, const replay_settings *settings, replay_totals *totals)
{
    *totals = (replay_totals){0};
    replay self = {.reader = reader, .settings = settings, .totals = totals};
    if (apply_records(&self))
        return end_session(&self);
    char cause[1024];
    snprintf(cause, sizeof cause, "%s", error_text());
    end_session(&self);
    return error_set("%s", cause);
}
