/* From a launch's bindings to views, accesses and a pipeline. */
#include "base/error.h"
#include "base/options.h"
#include "runtime/context.h"
#include "runtime/overlap.h"

#include <inttypes.h>

enum {
    /* Staged constants above this are uploaded once, and not copied for every launch. */
    MAX_STAGED_SNAPSHOT = 1024,
};

/* What the launches of one event need of the chip's memories. */
typedef struct chip_needs {
    uint64_t bytes[CHIP_MEMORIES];
    uint32_t kept_lds_stride;
    bool paired_registers;
} chip_needs;

static bool is_used(const il_binding *binding)
{
    return binding->kind != IL_BINDING_SAMPLER && binding->kind != IL_BINDING_SCRATCH &&
           (binding->read || binding->written);
}

static bool check_bound(const gpu_context *context, const gpu_resource *resource, const char *what,
                        const char *name)
{
    if (!resource)
        return error_set("the kernel uses %s%s, which is not bound. Bind memory to it before the "
                         "launch",
                         what, name);
    return resource_on(resource, context->device) ||
           error_set("%s%s is bound to a resource of another device", what, name);
}

static bool list_resources(gpu_context *context, const gpu_launch *launch)
{
    const il_program *program = launch->module->program;
    launch_draft *draft = &context->draft;
    uint32_t count = 0;
    for (uint32_t i = 0; i < program->bindings.count; i++) {
        const il_binding *binding = &program->bindings.items[i];
        const gpu_binding *bound = &launch->bindings[i];
        if (is_used(binding)) {
            if (!check_bound(context, bound->resource, "", binding->name))
                return false;
            count = accesses_add(draft->locked, count, (resource_access){bound->resource, 0});
        }
        if (binding->counted) {
            if (!check_bound(context, bound->counter, "the counter of ", binding->name))
                return false;
            count = accesses_add(draft->locked, count, (resource_access){bound->counter, 0});
        }
    }
    draft->locked_count = count;
    return true;
}

static void add_access(launch_draft *draft, gpu_resource *resource, uint32_t flags)
{
    draft->access_count =
        accesses_add(draft->accesses, draft->access_count, (resource_access){resource, flags});
}

/* For memory whose contents a failed launch does not spoil. */
static kernel_memory use_state(gpu_context *context, gpu_resource *resource)
{
    add_access(&context->draft, resource, ACCESS_READ | ACCESS_WRITE | ACCESS_STATE);
    return (kernel_memory){.address = resource_on(resource, context->device)->range.address};
}

static bool is_aliased(const gpu_launch *launch, uint32_t index)
{
    const il_program *program = launch->module->program;
    const il_binding *bindings = program->bindings.items;
    for (uint32_t i = 0; i < program->bindings.count; i++) {
        if (i != index && (bindings[i].written || bindings[index].written) &&
            is_used(&bindings[i]) &&
            gpu_resources_overlap(launch->bindings[i].resource, launch->bindings[index].resource))
            return true;
    }
    return false;
}

static uint32_t access_of(const gpu_launch *launch, const il_binding *binding,
                          const gpu_resource *resource)
{
    const gpu_layout *layout = &resource->layout;
    bool replaces =
        binding->kind == IL_BINDING_OUTPUT && !launch->module->program->discards &&
        !launch->origin[0] && !launch->origin[1] && launch->extent[0] >= layout->width &&
        launch->extent[1] >= layout->height &&
        resource->size == (uint64_t)layout->width * layout->height * formats[layout->format].size;
    return (binding->read ? ACCESS_READ : 0) | (binding->written ? ACCESS_WRITE : 0) |
           (replaces ? ACCESS_REPLACE : 0);
}

static bool is_empty(const gpu_launch *launch)
{
    const uint32_t *groups = launch->group_count;
    if (launch->module->program->compute)
        return !groups[0] || !groups[1] || !groups[2];
    return !launch->extent[0] || !launch->extent[1];
}

static bool describe_view(gpu_context *context, const gpu_launch *launch, uint32_t index)
{
    const il_binding *binding = &launch->module->program->bindings.items[index];
    const gpu_binding *bound = &launch->bindings[index];
    kernel_view *view = &context->draft.views[index];
    *view = (kernel_view){0};
    if (binding->kind == IL_BINDING_SAMPLER)
        view->sampler = bound->sampler;
    if (binding->counted)
        view->counter = use_state(context, bound->counter);
    if (!is_used(binding))
        return true;

    gpu_resource *resource = bound->resource;
    /* An empty launch touches nothing. Programs make one to ask whether they may keep their remote
     * resources mapped, which they may. */
    if (resource->local && resource->mapped && !is_empty(launch))
        return error_set("%s is bound to a local resource that is mapped. Unmap it before the "
                         "launch, or use a remote resource",
                         binding->name);
    placement *place = resource_on(resource, context->device);
    if (binding->kind == IL_BINDING_CONSTANT)
        view->memory.host = resource_contents(resource, context->device);
    if ((!view->memory.host || resource->size > RING_MAX_PIECE) && !import_restore(resource, place))
        return false;
    const memory_range *range = &place->range;
    context->draft.buffers[index] =
        (VkDescriptorBufferInfo){range->buffer, range->offset, resource->size};
    view->memory.address = range->address;
    view->size = resource->size;
    view->width = resource->layout.width;
    view->height = resource->layout.height;
    view->pitch = resource->layout.pitch;
    view->format = resource->layout.format;
    view->tiled = resource->layout.tiled && binding->kind == IL_BINDING_GLOBAL;
    view->aliased = is_aliased(launch, index);
    if (!view->memory.host)
        add_access(&context->draft, resource, access_of(launch, binding, resource));
    return true;
}

/* The check's error bounds are those of fast math, which native math need not meet. */
kernel_launch launch_defaults(const adapter *physical)
{
    const options *chosen = options_get();
    return (kernel_launch){
        .exact = chosen->math == OPTION_MATH_EXACT,
        .native = chosen->math == OPTION_MATH_NATIVE && !chosen->check,
        .may_merge = true,
        .may_redo = true,
        .offers_scratch = true,
        .simd_count = physical->facts.simd_count,
    };
}

/* The resources are locked. Chooses the draft's variant. */
static bool describe_launch(gpu_context *context, const gpu_launch *launch, const chip_needs *needs)
{
    const il_program *program = launch->module->program;
    const adapter *physical = context->device->adapter;
    launch_draft *draft = &context->draft;
    draft->access_count = 0;
    for (uint32_t i = 0; i < program->bindings.count; i++) {
        if (!describe_view(context, launch, i))
            return false;
    }
    kernel_launch *described = &draft->launch;
    *described = launch_defaults(physical);
    described->views = draft->views;
    described->interpolants = launch->interpolants;
    described->paired_registers = needs->paired_registers;
    memcpy(described->group_size, launch->group_size, sizeof launch->group_size);
    memcpy(described->group_count, launch->group_count, sizeof launch->group_count);
    memcpy(described->origin, launch->origin, sizeof launch->origin);
    memcpy(described->extent, launch->extent, sizeof launch->extent);
    if (program->shared_register_count)
        described->shared_registers = use_state(context, context->chip[CHIP_SHARED_REGISTERS]);
    if (program->gds_bytes)
        described->gds = use_state(context, context->chip[CHIP_GDS]);
    if (program->lds_bytes && needs->kept_lds_stride) {
        described->kept_lds = use_state(context, context->chip[CHIP_KEPT_LDS]);
        described->kept_lds_stride = needs->kept_lds_stride;
    }
    described->loop_bounds = launch->module->loop_bounds;
    kernel_choose_variant(program, &physical->profile, described, &draft->variant);
    if (module_lacks_room(launch->module, &draft->variant)) {
        described->loop_bounds = (kernel_loop_bounds){0};
        kernel_choose_variant(program, &physical->profile, described, &draft->variant);
    }
    return true;
}

/* On success the draft's resources are locked, and `kernel` is NULL only for an empty launch. If
 * the pipeline is still to be compiled, this fails with no error and sets `missing`. */
static bool prepare(gpu_context *context, const gpu_launch *launch, const chip_needs *needs,
                    pipeline **kernel, gpu_variant **missing)
{
    launch_draft *draft = &context->draft;
    *kernel = NULL;
    if (launch->module->device != context->device)
        return error_set("the module was loaded for another device");
    if (!list_resources(context, launch))
        return false;
    accesses_lock(draft->locked, draft->locked_count);
    bool described = describe_launch(context, launch, needs);
    if (described && is_empty(launch))
        return true;
    gpu_variant *variant = described ? module_variant(launch->module, &draft->variant) : NULL;
    if (variant && (*kernel = variant->pipeline))
        return true;
    accesses_unlock(draft->locked, draft->locked_count);
    if (variant)
        module_retain(launch->module);
    *missing = variant;
    return false;
}

/* Leaves a host pointer only in the views whose constants become parameters or get a snapshot. The
 * others are read in place, in queue order. */
static void settle_constants(launch_draft *draft, const gpu_launch *launch)
{
    const il_program *program = launch->module->program;
    for (uint32_t i = 0; i < program->bindings.count; i++) {
        kernel_view *view = &draft->views[i];
        if (!view->memory.host || draft->variant.bindings[i].in_parameters)
            continue;
        const il_binding *binding = &program->bindings.items[i];
        if (!binding->indexed)
            view->size = MIN(view->size, MAX(binding->extent, 1) * 16);
        gpu_resource *resource = launch->bindings[i].resource;
        if (view->size > RING_MAX_PIECE ||
            (!resource->host && view->size > MAX_STAGED_SNAPSHOT && !view->aliased)) {
            view->memory.host = NULL;
            add_access(draft, resource, ACCESS_READ);
        }
    }
}

/* Only the context uses these resources, so its lock stands for theirs. GDS and the translator's
 * are cleared when they are new, and the others for each event. */
static bool provide_chip_memory(gpu_context *context, chip_memory which, uint64_t size)
{
    gpu_resource **memory = &context->chip[which];
    if (!size)
        return true;
    if (*memory && ((*memory)->size < size || (*memory)->failure)) {
        resource_release(*memory);
        *memory = NULL;
    }
    if (*memory && (which == CHIP_GDS || which >= CHIP_REDO_MARKS))
        return true;
    if (!*memory)
        *memory = resource_create(context->device, MEMORY_LOCAL, size);
    if (!*memory)
        return false;
    if (resource_clear(context->streams[STREAM_COMPUTE], *memory, size))
        return true;
    resource_release(*memory);
    *memory = NULL;
    return false;
}

static bool provide_redo_marks(gpu_context *context, const kernel_shader *shader)
{
    launch_draft *draft = &context->draft;
    uint64_t threads = shader->threads;
    for (int axis = 0; axis < 3; axis++)
        threads *= draft->box[axis];
    if (!provide_chip_memory(context, CHIP_REDO_MARKS,
                             round_up(divide_up(threads, 8), MEMORY_PAGE)))
        return false;
    draft->redo_marks = context->chip[CHIP_REDO_MARKS];
    draft->launch.redo_marks = use_state(context, draft->redo_marks);
    return true;
}

static bool provide_scratch(gpu_context *context, const kernel_shader *shader)
{
    const uint32_t *box = context->draft.box;
    if (!provide_chip_memory(context, CHIP_SCRATCH,
                             (uint64_t)shader->scratch_bytes * box[0] * box[1] * box[2]))
        return false;
    context->draft.launch.scratch = use_state(context, context->chip[CHIP_SCRATCH]);
    return true;
}

/* Without room for them, the inputs are read in place. */
static void provide_input_copies(gpu_context *context, const gpu_launch *launch,
                                 const kernel_shader *shader)
{
    uint64_t size = remote_inputs_choose(&context->draft, launch, shader);
    if (size && provide_chip_memory(context, CHIP_INPUT_COPIES, size))
        use_state(context, context->chip[CHIP_INPUT_COPIES]);
    else
        context->draft.copy_count = 0;
}

static void redirect_to_proxy(launch_draft *draft, const gpu_launch *launch,
                              const gpu_resource *proxy)
{
    const il_program *program = launch->module->program;
    const memory_range *range = &proxy->placements[0].range;
    for (uint32_t i = 0; i < program->bindings.count; i++) {
        const gpu_resource *resource = launch->bindings[i].resource;
        if (!is_used(&program->bindings.items[i]) || draft->views[i].memory.host)
            continue;
        uintptr_t offset = (uintptr_t)resource->host - (uintptr_t)proxy->host;
        if (offset >= proxy->host_size || offset % 16)
            continue;
        draft->views[i].memory.address = range->address + offset;
        draft->buffers[i] =
            (VkDescriptorBufferInfo){range->buffer, range->offset + offset, resource->size};
    }
}

static bool record_launch(gpu_context *context, const gpu_launch *launch, pipeline *kernel,
                          const ticket *issue)
{
    launch_draft *draft = &context->draft;
    stream *self = context->streams[STREAM_COMPUTE];
    settle_constants(draft, launch);
    dispatch_plan(draft, launch->module, kernel);
    if ((kernel->has_redo && !provide_redo_marks(context, &kernel->shader)) ||
        (kernel->shader.scratch_bytes && !provide_scratch(context, &kernel->shader)))
        return false;
    provide_input_copies(context, launch, &kernel->shader);
    uint32_t first_proxy = draft->access_count;
    bool issued = !accesses_are_overlapped(draft->accesses, draft->access_count) ||
                  overlap_share_mirrors(context->device, draft->accesses, &draft->access_count);
    for (uint32_t i = first_proxy; i < draft->access_count; i++)
        redirect_to_proxy(draft, launch, draft->accesses[i].resource);
    if (draft->copy_count)
        remote_inputs_redirect(draft, &context->chip[CHIP_INPUT_COPIES]->placements[0].range);
    operation recorded = {*issue, launch->module, .access_count = draft->access_count};
    recorded.compiles = issue->handler && context->device->adapter->profile.facts.on_cpu &&
                        !atomic_exchange(&kernel->was_timed, true);
    issued = issued && accesses_refresh(self, draft->accesses, draft->access_count) &&
             pace_launch(self, draft, kernel, &recorded);
    for (uint32_t i = first_proxy; i < draft->access_count; i++)
        resource_release(draft->accesses[i].resource);
    return issued;
}

static bool issue_launch(gpu_context *context, const gpu_launch *launch, const chip_needs *needs,
                         const ticket *issue, gpu_variant **missing)
{
    pipeline *kernel;
    if (!prepare(context, launch, needs, &kernel, missing))
        return false;
    bool issued = kernel ? record_launch(context, launch, kernel, issue)
                         : stream_mark(context->streams[STREAM_COMPUTE], issue);
    accesses_unlock(context->draft.locked, context->draft.locked_count);
    return issued;
}

static bool measure_needs(const gpu_context *context, const gpu_launch *launches, uint32_t count,
                          chip_needs *needs)
{
    *needs = (chip_needs){0};
    uint32_t lds_users = 0, stride = 0;
    double groups = 0;
    for (const gpu_launch *launch = launches; launch < launches + count; launch++) {
        const il_program *program = launch->module->program;
        const uint32_t *grid = launch->group_count;
        uint64_t registers = (uint64_t)context->device->adapter->facts.simd_count *
                             program->shared_register_count * KERNEL_SHARED_REGISTER_BYTES;
        needs->bytes[CHIP_SHARED_REGISTERS] = MAX(needs->bytes[CHIP_SHARED_REGISTERS], registers);
        needs->paired_registers |= program->writes_shared_pairs;
        if (program->gds_bytes)
            needs->bytes[CHIP_GDS] = IL_MAX_GDS_BYTES;
        if (program->lds_bytes) {
            lds_users++;
            stride = MAX(stride, (uint32_t)round_up(program->lds_bytes, 16));
            groups = MAX(groups, (double)grid[0] * grid[1] * grid[2]);
        }
    }
    if (lds_users < 2 || groups == 0)
        return true;
    if (groups * stride > GPU_MAX_KEPT_LDS_BYTES)
        return error_set("the grid array would keep %" PRIu32 " bytes of LDS for each of %.0f "
                         "groups, which passes the limit of %d MiB. Use fewer groups, or launch "
                         "the kernels singly",
                         stride, groups, GPU_MAX_KEPT_LDS_BYTES >> 20);
    needs->kept_lds_stride = stride;
    needs->bytes[CHIP_KEPT_LDS] = (uint64_t)groups * stride;
    return true;
}

static bool issue_all(gpu_context *context, const gpu_launch *launches, uint32_t count,
                      ticket *issue, gpu_variant **missing)
{
    chip_needs needs;
    if (!device_is_usable(context->device) || !measure_needs(context, launches, count, &needs))
        return false;
    for (chip_memory which = 0; which < CHIP_MEMORIES; which++) {
        if (!provide_chip_memory(context, which, needs.bytes[which]))
            return false;
    }
    /* An array that is refused must not have run in part. */
    for (uint32_t i = 1; i < count; i++) {
        pipeline *kernel;
        if (!prepare(context, &launches[i], &needs, &kernel, missing))
            return false;
        accesses_unlock(context->draft.locked, context->draft.locked_count);
    }
    if (!issue_launch(context, launches, &needs, issue, missing))
        return false;
    /* A launch needs another variant than was checked if an earlier one writes its constants. Part
     * of the array is queued by then, so the context stays locked while that compiles. */
    issue->joined = true;
    for (uint32_t i = 1; i < count;) {
        gpu_variant *late = NULL;
        if (issue_launch(context, &launches[i], &needs, issue, &late))
            i++;
        else if (!late || !gpu_variant_compile(late))
            return false;
    }
    return true;
}

bool gpu_context_try_launch(gpu_context *context, const gpu_launch *launches, uint32_t count,
                            gpu_event *event, gpu_variant **missing)
{
    *missing = NULL;
    stream_throttle(context->streams[STREAM_COMPUTE]);
    ticket issue = context_begin(context);
    bool issued = issue_all(context, launches, count, &issue, missing);
    if (!*missing)
        return context_end(context, issued, event);
    context_cancel(context);
    return false;
}

bool gpu_context_launch(gpu_context *context, const gpu_launch *launches, uint32_t count,
                        gpu_event *event)
{
    gpu_variant *missing;
    while (!gpu_context_try_launch(context, launches, count, event, &missing)) {
        if (!missing || !gpu_variant_compile(missing))
            return false;
    }
    return true;
}
