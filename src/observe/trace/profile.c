#include "observe/trace/profile.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/options.h"
#include "base/thread.h"
#include "observe/trace/timeline.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

enum {
    REMEMBERED_KERNELS = 256,
    REST_FACTOR = 20,   /* a kernel is not counted again for this many times as long as that took */
    CORE_THREADS = 256, /* keep a GPU's core busy */
    MOST_COPIED_BYTES = 1 << 28,
};

/* The last count of a kernel, which holds for any launch with the same key. */
typedef struct kernel_memo {
    uint64_t hash, key;
    uint64_t next_count; /* the earliest time for one */
    work_needs needs;
    launch_work work;
    char refusal[96]; /* why it cannot be counted, or empty */
} kernel_memo;

static struct {
    mutex lock;
    kernel_memo kernels[REMEMBERED_KERNELS];
    uint32_t count; /* of all so far; the oldest make room */
} memos;

PRINTF_LIKE(3, 4) static void append(char *text, size_t size, const char *format, ...)
{
    size_t length = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + length, size - length, format, arguments);
    va_end(arguments);
}

/* Its time is booked apart, so that it counts neither as the program's nor as calvk's. */
static void add_overhead(uint64_t start, const char *name)
{
    timeline_add_span("profile", thread_id(), start, clock_now(), name, "");
}

static kernel_memo *find_memo(uint64_t hash)
{
    for (uint32_t i = 0; i < MIN(memos.count, REMEMBERED_KERNELS); i++)
        if (memos.kernels[i].hash == hash)
            return &memos.kernels[i];
    return NULL;
}

static bool recall(kernel_memo *memo)
{
    mutex_lock(&memos.lock);
    const kernel_memo *found = find_memo(memo->hash);
    if (found)
        *memo = *found;
    mutex_unlock(&memos.lock);
    return found != NULL;
}

static void remember(const kernel_memo *memo)
{
    mutex_lock(&memos.lock);
    kernel_memo *found = find_memo(memo->hash);
    *(found ? found : &memos.kernels[memos.count++ % REMEMBERED_KERNELS]) = *memo;
    mutex_unlock(&memos.lock);
}

static uint64_t hash_more(uint64_t hash, const void *bytes, size_t size)
{
    return hash_bytes((uint64_t[]){hash, hash_bytes(bytes, size)}, 2 * sizeof(uint64_t));
}

/* Copies the contents that are needed, and extends the key by all that the count depends on. */
static bool fill_views(const gpu_launch *launch, const work_needs *needs, kernel_view *views,
                       uint64_t *key)
{
    const il_program *program = gpu_module_program(launch->module);
    uint64_t copied = 0;
    for (uint32_t i = 0; i < program->bindings.count; i++) {
        gpu_resource *resource = launch->bindings[i].resource;
        kernel_view *view = &views[i];
        view->sampler = launch->bindings[i].sampler;
        if (resource) {
            const gpu_layout *layout = gpu_resource_layout(resource);
            view->width = layout->width;
            view->height = layout->height;
            view->pitch = layout->pitch;
            view->format = layout->format;
            view->tiled = layout->tiled && program->bindings.items[i].kind == IL_BINDING_GLOBAL;
        }
        *key = hash_more(*key, (uint8_t[]){view->format, view->sampler.linear}, 2);
        if (!resource || !needs->contents[i])
            continue;
        view->size = gpu_resource_size(resource);
        if ((copied += view->size) > MOST_COPIED_BYTES ||
            !(view->memory.host = calloc(1, (size_t)view->size)) ||
            !gpu_resource_read(resource, view->memory.host))
            return false;
        *key = hash_more(*key, view->memory.host, (size_t)view->size);
    }
    return true;
}

static void give_up(kernel_memo *memo)
{
    snprintf(memo->refusal, sizeof memo->refusal, "%.*s", (int)sizeof memo->refusal - 1,
             error_text());
}

static bool count_launch(const gpu_launch *issued, kernel_launch launch, kernel_memo *memo)
{
    const il_program *program = gpu_module_program(issued->module);
    uint64_t start = clock_now();
    bool is_due = start >= memo->next_count;
    /* Data is too large to compare for every launch. */
    if (memo->needs.data && !is_due)
        return false;
    kernel_view *views = calloc(program->bindings.count + 1, sizeof *views);
    uint64_t key = hash_more(0, launch.group_size, sizeof launch.group_size);
    key = hash_more(key, launch.group_count, sizeof launch.group_count);
    key = hash_more(key, launch.origin, sizeof launch.origin);
    key = hash_more(key, launch.extent, sizeof launch.extent);
    if (launch.interpolants)
        key = hash_more(key, launch.interpolants, IL_MAX_INTERPOLANTS * sizeof(kernel_interpolant));
    launch.views = views;
    bool counted = views && fill_views(issued, &memo->needs, views, &key);
    bool is_new = key != memo->key || memo->needs.data;
    counted &= is_due || !is_new;
    if (counted && is_new && !(counted = work_count(program, &launch, &memo->work)))
        give_up(memo);
    if (is_due && is_new) {
        memo->key = counted ? key : 0;
        memo->next_count = start + REST_FACTOR * (clock_now() - start);
        add_overhead(start, "counting operations");
    }
    for (uint32_t i = 0; views && i < program->bindings.count; i++)
        free(views[i].memory.host);
    free(views);
    return counted;
}

static void note_host_operands(const gpu_launch *launch, char notes[PROFILE_NOTES_SIZE])
{
    const il_program *program = gpu_module_program(launch->module);
    char names[96] = "";
    for (uint32_t i = 0; i < program->bindings.count; i++) {
        const gpu_resource *resource = launch->bindings[i].resource;
        const il_binding *binding = &program->bindings.items[i];
        if (resource && !gpu_resource_is_local(resource) && binding->kind != IL_BINDING_CONSTANT)
            append(names, sizeof names, "%s%s", *names ? ", " : "", binding->name);
    }
    if (*names)
        append(notes, PROFILE_NOTES_SIZE,
               "%s: in host memory, across the bus. Use a local resource, and calMemCopy, for "
               "data that is read more than once.\n",
               names);
}

void profile_launch(const gpu_adapter *adapter, const gpu_launch *launch, bool follows,
                    launch_profile *profile)
{
    kernel_launch shape = {.interpolants = launch->interpolants, .simd_count = 1};
    memcpy(shape.group_size, launch->group_size, sizeof shape.group_size);
    memcpy(shape.group_count, launch->group_count, sizeof shape.group_count);
    memcpy(shape.origin, launch->origin, sizeof shape.origin);
    memcpy(shape.extent, launch->extent, sizeof shape.extent);
    *profile = (launch_profile){0};
    work_describe_shape(&shape, profile->detail, sizeof profile->detail);
    uint64_t threads = work_thread_count(&shape);
    if (!threads)
        return;
    if (!adapter->shares_memory || options_get()->staging == OPTION_STAGING_ALWAYS)
        note_host_operands(launch, profile->notes);
    uint64_t wanted = (uint64_t)adapter->core_count *
                      (adapter->profile.facts.on_cpu ? IL_WAVEFRONT_SIZE : CORE_THREADS);
    if (threads < wanted)
        append(profile->notes, sizeof profile->notes,
               "%" PRIu64 " threads are too few for %u cores. Launch at least %" PRIu64 ".\n",
               threads, adapter->core_count, wanted);

    char earlier[ERROR_SIZE];
    snprintf(earlier, sizeof earlier, "%s", error_text());
    const il_program *program = gpu_module_program(launch->module);
    kernel_memo memo = {.hash = gpu_module_hash(launch->module)};
    if (!recall(&memo) && !work_find_needs(program, &memo.needs))
        give_up(&memo);
    /* The kernels before it in its array have not run yet. */
    bool sees_stale_data = follows && (memo.needs.data || memo.needs.whole_kernel);
    profile->counted = !*memo.refusal && !sees_stale_data && count_launch(launch, shape, &memo);
    profile->work = memo.work;
    if (*memo.refusal)
        append(profile->notes, sizeof profile->notes, "Its work is unknown: %s.\n", memo.refusal);
    remember(&memo);
    error_set("%s", earlier);
}

static _Thread_local char statistics[256];

/* Each driver has its own names, and many figures that are for its developers. */
static void keep_statistic(const char *name, const char *value, const char *meaning)
{
    static const char *const words[] = {"register", "gpr", "spill", "per simd", "warps", "occupan"};
    (void)meaning;
    char lower[64];
    snprintf(lower, sizeof lower, "%s", name);
    for (char *letter = lower; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    bool wanted = false;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        wanted |= strstr(lower, words[i]) != NULL;
    if (wanted && !strstr(lower, "pre-sched"))
        append(statistics, sizeof statistics, "%s%s %s", *statistics ? ", " : "", name, value);
}

void profile_variant(const gpu_compile *compiled, char *notes, size_t size)
{
    const kernel_shader *shader = compiled->shader;
    *notes = *statistics = '\0';
    if (compiled->adapter->has_statistics && shader->spirv.count) {
        uint64_t start = clock_now();
        if (gpu_device_compile(compiled->device, shader->spirv, keep_statistic) && *statistics)
            append(notes, size, "The driver's figures: %s.\n", statistics);
        add_overhead(start, "asking the driver for its figures");
    }
    char forms[NOTES_TEXT_SIZE];
    notes_describe(&shader->notes, forms);
    append(notes, size, "%s", forms);
    if (shader->serializes_groups)
        append(notes, size,
               "Groups run one at a time on each SIMD, as they share sr#. Use LDS or atomics.\n");
}
