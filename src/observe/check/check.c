/* Copies a launch's resources before and after the device runs it, for report.c to judge. */
#include "observe/check/check.h"

#include "base/error.h"
#include "base/options.h"
#include "base/thread.h"
#include "observe/check/report.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    DEFAULT_SAMPLE_STEPS = 10000,
    MOST_STEPS_FACTOR = 100,
    FULL_SAMPLES = 4, /* for a kernel; later launches get ever smaller ones */
    MAX_FINDINGS = 100,
    MAX_KERNELS = 256,
};

typedef struct kernel_history {
    uint64_t hash, launches;
    bool abandoned; /* the interpreter gave up, and would take as long again at every launch */
} kernel_history;

static struct {
    mutex lock;
    once_guard exit_handler;
    uint64_t last_number; /* of a launch */
    /* Since the last summary. */
    uint64_t launches, unchecked, findings;
    check_totals totals;

    uint64_t shown[MAX_FINDINGS];
    unsigned shown_count;
    kernel_history kernels[MAX_KERNELS]; /* by hash; a newer one may take the place */
} process;

typedef struct snapshot {
    gpu_resource *resource;
    uint8_t *before, *after;
    uint32_t first_writer, last_writer; /* 1 + the launch, or 0 */
} snapshot;

typedef struct checker {
    arena memory;
    const gpu_launch *launches;
    uint32_t count;
    LIST(snapshot) snapshots;
    kernel_launch shared; /* scratch memory, whose contents count as unknown */
    kernel_memory counter;
    uint64_t kernel, number; /* of the current launch */
} checker;

void check_summarize(void)
{
    /* A signal handler may call exit() while this thread holds the lock. */
    if (!mutex_try_lock(&process.lock))
        return;
    check_totals totals = process.totals;
    if (process.launches) {
        fprintf(stderr,
                "calvk check: findings: %" PRIu64 ". Launches: %" PRIu64 " (%" PRIu64
                " sampled, %" PRIu64 " not checked). Values: %" PRIu64 " compared, %" PRIu64
                " left open.\n",
                process.findings, process.launches, totals.sampled, process.unchecked,
                totals.compared, totals.open);
    }
    process.totals = (check_totals){0};
    process.launches = process.unchecked = process.findings = 0;
    mutex_unlock(&process.lock);
}

static void summarize_at_exit(void)
{
    atexit(check_summarize);
}

static bool contains(const uint64_t *keys, unsigned count, uint64_t key)
{
    while (count && keys[count - 1] != key)
        count--;
    return count > 0;
}

static void print(const checker *self, const char *kind, const char *text)
{
    fprintf(stderr, "calvk check: kernel %016" PRIx64 ", launch %" PRIu64 ": %s%s\n", self->kernel,
            self->number, kind, text);
}

static void show_finding(void *context, uint64_t key, const char *text)
{
    const checker *self = context;
    mutex_lock(&process.lock);
    process.findings++;
    if (process.shown_count < MAX_FINDINGS &&
        !contains(process.shown, process.shown_count, key ^ self->kernel)) {
        process.shown[process.shown_count++] = key ^ self->kernel;
        print(self, "", text);
        if (process.shown_count == MAX_FINDINGS)
            fputs("calvk check: further findings are only counted\n", stderr);
    }
    mutex_unlock(&process.lock);
}

static snapshot *find_snapshot(const checker *self, const gpu_resource *resource)
{
    for (uint32_t i = 0; i < self->snapshots.count; i++) {
        if (self->snapshots.items[i].resource == resource)
            return &self->snapshots.items[i];
    }
    return NULL;
}

static uint8_t *make_room(checker *self, const gpu_resource *resource)
{
    return arena_alloc(&self->memory, (size_t)gpu_resource_size(resource), 1);
}

static void list_resources(checker *self, uint32_t index)
{
    const gpu_launch *launch = &self->launches[index];
    const il_program *program = gpu_module_program(launch->module);
    for (uint32_t i = 0; i < program->bindings.count; i++) {
        gpu_resource *resource = launch->bindings[i].resource;
        if (resource && !find_snapshot(self, resource))
            LIST_APPEND(&self->memory, self->snapshots,
                        (snapshot){.resource = resource, .before = make_room(self, resource)});
        if (!resource || !program->bindings.items[i].written)
            continue;
        snapshot *written = find_snapshot(self, resource);
        if (!written->first_writer) {
            written->first_writer = index + 1;
            written->after = make_room(self, resource);
        }
        written->last_writer = index + 1;
    }
}

static bool prepare(checker *self, jmp_buf *out_of_memory)
{
    self->memory.out_of_memory = out_of_memory;
    if (setjmp(*out_of_memory))
        return error_set("there is no memory for copies of its resources");
    for (uint32_t i = 0; i < self->count; i++)
        list_resources(self, i);
    self->counter.host = ARENA_NEW(&self->memory, uint32_t, 1);
    self->shared = (kernel_launch){
        .exact = options_get()->math == OPTION_MATH_EXACT,
        .simd_count = 1,
        .shared_registers.host = arena_alloc(&self->memory, KERNEL_SIMD_BYTES, 1),
        .gds.host = arena_alloc(&self->memory, IL_MAX_GDS_BYTES, 1),
    };
    return true;
}

static bool read_resources(const checker *self, bool afterwards)
{
    for (uint32_t i = 0; i < self->snapshots.count; i++) {
        const snapshot *each = &self->snapshots.items[i];
        uint8_t *copy = afterwards ? each->after : each->before;
        if (copy && !gpu_resource_read(each->resource, copy))
            return false;
    }
    return true;
}

static kernel_view describe_view(const snapshot *copy, const il_binding *binding)
{
    const gpu_layout *layout = gpu_resource_layout(copy->resource);
    return (kernel_view){.memory.host = copy->before,
                         .size = gpu_resource_size(copy->resource),
                         .width = layout->width,
                         .height = layout->height,
                         .pitch = layout->pitch,
                         .format = layout->format,
                         .tiled = layout->tiled && binding->kind == IL_BINDING_GLOBAL,
                         .aliased = copy->first_writer != 0};
}

/* In a grid array, memory is seen only before the first launch and after the last. */
static bool judge(checker *self, uint32_t index, uint64_t repeat, check_totals *totals)
{
    const gpu_launch *issued = &self->launches[index];
    const il_program *program = gpu_module_program(issued->module);
    kernel_view views[IL_MAX_BINDINGS] = {0};
    const uint8_t *results[IL_MAX_BINDINGS] = {0};
    bool exclusive[IL_MAX_BINDINGS] = {0};
    bool unknown[IL_MAX_BINDINGS] = {0};
    for (uint32_t i = 0; i < program->bindings.count; i++) {
        const snapshot *copy = find_snapshot(self, issued->bindings[i].resource);
        if (copy) {
            views[i] = describe_view(copy, &program->bindings.items[i]);
            unknown[i] = copy->first_writer && copy->first_writer <= index;
            exclusive[i] = !unknown[i] && gpu_resource_is_local(copy->resource);
            if (program->bindings.items[i].written && copy->last_writer == index + 1)
                results[i] = copy->after;
        }
        views[i].sampler = issued->bindings[i].sampler;
        views[i].counter = self->counter;
    }
    kernel_launch launch = self->shared;
    launch.views = views;
    launch.interpolants = issued->interpolants;
    memcpy(launch.group_size, issued->group_size, sizeof launch.group_size);
    memcpy(launch.group_count, issued->group_count, sizeof launch.group_count);
    memcpy(launch.origin, issued->origin, sizeof launch.origin);
    memcpy(launch.extent, issued->extent, sizeof launch.extent);

    uint64_t steps = options_get()->check_steps ? options_get()->check_steps : DEFAULT_SAMPLE_STEPS;
    prediction_limits limits = {.sample_steps = steps / divide_up(repeat, FULL_SAMPLES),
                                .most_steps = MOST_STEPS_FACTOR * steps,
                                .lds_starts_zero = launch.exact && !index,
                                .unknown = unknown};
    launch_record record = {program, gpu_module_text(issued->module), &launch, results, exclusive,
                            limits};
    return check_record(&record, totals, show_finding, self) ||
           error_set("%s. A larger CALVK_CHECK_STEPS lets the interpreter run longer",
                     error_text());
}

static void check_one(checker *self, uint32_t index, bool copied)
{
    self->kernel = gpu_module_hash(self->launches[index].module);
    mutex_lock(&process.lock);
    self->number = ++process.last_number;
    kernel_history *past = &process.kernels[self->kernel % MAX_KERNELS];
    if (past->hash != self->kernel)
        *past = (kernel_history){.hash = self->kernel};
    uint64_t repeat = ++past->launches;
    bool skipped = past->abandoned;
    mutex_unlock(&process.lock);

    check_totals totals = {0};
    bool checked = !skipped && copied && judge(self, index, repeat, &totals);
    mutex_lock(&process.lock);
    if (!checked && !skipped) {
        print(self, "not checked from here on: ", error_text());
        *past = (kernel_history){.hash = self->kernel, .abandoned = true};
    }
    process.launches++;
    process.unchecked += !checked;
    process.totals.sampled += totals.sampled;
    process.totals.compared += totals.compared;
    process.totals.open += totals.open;
    mutex_unlock(&process.lock);
}

bool check_launch(gpu_context *context, const gpu_launch *launches, uint32_t count,
                  gpu_event *event)
{
    run_once(&process.exit_handler, summarize_at_exit);
    checker self = {.launches = launches, .count = count};
    jmp_buf out_of_memory;
    bool copied = prepare(&self, &out_of_memory) && read_resources(&self, false);
    bool launched = gpu_context_launch(context, launches, count, event);
    /* Reading waits for the launch, and leaves a failure for the program's own poll to find. */
    copied = launched && copied && read_resources(&self, true);
    for (uint32_t i = 0; launched && i < count; i++)
        check_one(&self, i, copied);
    arena_free(&self.memory);
    return launched;
}
