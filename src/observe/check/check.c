/* The order of a check: copy the resources, queue the launch, run the interpreter, and only then
 * wait for the device. A kernel that the interpreter cannot finish may be waiting for the host, so
 * the check must not wait for it. */
#include "observe/check/check.h"

#include "base/error.h"
#include "base/options.h"
#include "observe/check/snapshots.h"
#include "observe/check/summary.h"

enum {
    DEFAULT_SAMPLE_STEPS = 10000,
    MOST_STEPS_FACTOR = 100,
    FULL_SAMPLES = 4, /* for a kernel; later launches get ever smaller ones */
};

typedef struct checked_launch {
    launch_id id;
    kernel_launch launch;
    launch_record record;
    bool leaves_results; /* it is the last to write some resource */
    bool awaits_device;
    prediction predicted;
} checked_launch;

typedef struct checker {
    arena memory;
    const gpu_launch *launches;
    uint32_t count;
    snapshots copies;
    kernel_launch shared; /* scratch memory, whose contents count as unknown */
    kernel_memory counter;
    checked_launch *checked; /* one for each launch */
} checker;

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
static void describe_launch(checker *self, uint32_t index)
{
    const gpu_launch *issued = &self->launches[index];
    const il_program *program = gpu_module_program(issued->module);
    checked_launch *checked = &self->checked[index];
    uint32_t count = program->bindings.count;
    kernel_view *views = ARENA_NEW(&self->memory, kernel_view, count);
    const uint8_t **results = ARENA_NEW(&self->memory, const uint8_t *, count);
    bool *exclusive = ARENA_NEW(&self->memory, bool, count);
    bool *unknown = ARENA_NEW(&self->memory, bool, count);
    for (uint32_t i = 0; i < count; i++) {
        const snapshot *copy = snapshots_find(&self->copies, issued->bindings[i].resource);
        if (copy) {
            views[i] = describe_view(copy, &program->bindings.items[i]);
            unknown[i] = copy->first_writer && copy->first_writer <= index;
            exclusive[i] = !unknown[i] && gpu_resource_is_local(copy->resource);
            if (program->bindings.items[i].written && copy->last_writer == index + 1)
                results[i] = copy->after;
        }
        views[i].sampler = issued->bindings[i].sampler;
        views[i].counter = self->counter;
        checked->leaves_results |= results[i] != NULL;
    }
    kernel_launch *launch = &checked->launch;
    *launch = self->shared;
    launch->views = views;
    launch->interpolants = issued->interpolants;
    memcpy(launch->group_size, issued->group_size, sizeof launch->group_size);
    memcpy(launch->group_count, issued->group_count, sizeof launch->group_count);
    memcpy(launch->origin, issued->origin, sizeof launch->origin);
    memcpy(launch->extent, issued->extent, sizeof launch->extent);

    uint64_t steps = options_get()->check_steps ? options_get()->check_steps : DEFAULT_SAMPLE_STEPS;
    prediction_limits limits = {.sample_steps = steps,
                                .most_steps = MOST_STEPS_FACTOR * steps,
                                .advice = ". A larger CALVK_CHECK_STEPS lets it run longer",
                                .lds_starts_zero = launch->exact && !index,
                                .unknown = unknown};
    checked->record = (launch_record){
        program, gpu_module_text(issued->module), launch, results, exclusive, limits};
}

static bool prepare(checker *self, jmp_buf *out_of_memory)
{
    self->memory.out_of_memory = out_of_memory;
    if (setjmp(*out_of_memory)) {
        error_set("there is no memory for copies of its resources");
        return false;
    }
    if (!snapshots_take_before(&self->copies, &self->memory, self->launches, self->count))
        return false;
    self->counter.host = ARENA_NEW(&self->memory, uint32_t, 1);
    self->shared = (kernel_launch){
        .exact = options_get()->math == OPTION_MATH_EXACT,
        .simd_count = 1,
        .shared_registers.host = arena_alloc(&self->memory, KERNEL_SIMD_BYTES, 1),
        .gds.host = arena_alloc(&self->memory, IL_MAX_GDS_BYTES, 1),
    };
    self->checked = ARENA_NEW(&self->memory, checked_launch, self->count);
    for (uint32_t i = 0; i < self->count; i++)
        describe_launch(self, i);
    return true;
}

static launch_id number_launch(const checker *self, uint32_t index)
{
    return summary_number_launch(gpu_module_hash(self->launches[index].module));
}

/* A launch that is not `comparable` counts as not checked, for the reason in the error. */
static void finish_launch(checked_launch *checked, bool comparable)
{
    check_totals totals = {0};
    if (comparable) {
        report_differences(&checked->record, &checked->predicted, &totals, summary_add_finding,
                           &checked->id);
        summary_add_checked(&totals);
    } else {
        summary_add_unchecked(checked->id, error_text());
    }
    arena_free(&checked->predicted.memory);
}

static void check_queued(checker *self)
{
    bool all_finished = true;
    for (uint32_t i = 0; i < self->count; i++) {
        checked_launch *checked = &self->checked[i];
        checked->id = number_launch(self, i);
        checked->record.limits.sample_steps /= divide_up(checked->id.repeat, FULL_SAMPLES);
        bool finished =
            !summary_is_abandoned(checked->id.kernel) &&
            report_faults(&checked->record, &checked->predicted, summary_add_finding, &checked->id);
        all_finished &= finished;
        checked->awaits_device = finished && checked->leaves_results;
        if (!checked->awaits_device)
            finish_launch(checked, finished);
    }
    /* Reading leaves a failure of the launch for the program's own poll to find. */
    bool copied = all_finished ? snapshots_take_after(&self->copies)
                               : error_set("another kernel of its grid array is not checked");
    for (uint32_t i = 0; i < self->count; i++) {
        if (self->checked[i].awaits_device)
            finish_launch(&self->checked[i], copied);
    }
}

static bool is_abandoned(const checker *self)
{
    for (uint32_t i = 0; i < self->count; i++) {
        if (!summary_is_abandoned(gpu_module_hash(self->launches[i].module)))
            return false;
    }
    return true;
}

bool check_launch(gpu_context *context, const gpu_launch *launches, uint32_t count,
                  gpu_event *event)
{
    checker self = {.launches = launches, .count = count};
    jmp_buf out_of_memory;
    bool prepared = !is_abandoned(&self) && prepare(&self, &out_of_memory);
    bool launched = gpu_context_launch(context, launches, count, event);
    if (launched && prepared)
        check_queued(&self);
    for (uint32_t i = 0; launched && !prepared && i < count; i++)
        summary_add_unchecked(number_launch(&self, i), error_text());
    arena_free(&self.memory);
    return launched;
}
