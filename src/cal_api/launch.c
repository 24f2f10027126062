/* From CAL's domains and grids to the runtime's launches. */
#include "cal_api/entry.h"
#include "cal_api/objects.h"

#include <stdlib.h>

enum {
    MAX_DOMAIN_SIDE = 1 << 23, /* beyond it, a float cannot hold a pixel's centre */
};

/* Flat thread ids have 32 bits. */
static const double max_threads = 4294967296.0;

static bool resolve_bindings(const api_context *context, api_module *module)
{
    for (uint32_t i = 0; i < module->program->bindings.count; i++) {
        const il_binding *binding = &module->program->bindings.items[i];
        CALmem handle = module->names[i].mem;
        module->bindings[i].resource = NULL;
        if (binding->kind == IL_BINDING_SAMPLER || binding->kind == IL_BINDING_SCRATCH ||
            !(binding->read || binding->written))
            continue;
        if (!handle)
            return error_set("%s is not bound: get its name from calModuleGetName, and bind memory "
                             "to it with calCtxSetMem",
                             binding->name);
        const api_mem *mem = handle_find(HANDLE_MEM, handle, context->handle, binding->name);
        if (!mem)
            return error_set("%s is not bound, since its memory was released: bind it again with "
                             "calCtxSetMem",
                             binding->name);
        module->bindings[i].resource = mem->resource->gpu;
    }
    return true;
}

static bool resolve_counters(api_device *device, api_module *module)
{
    for (uint32_t i = 0; i < module->program->bindings.count; i++) {
        const il_binding *binding = &module->program->bindings.items[i];
        if (binding->counted &&
            !(module->bindings[i].counter = append_find_counter(device, binding->number)))
            return false;
    }
    return true;
}

/* Fills in the launches' modules and bindings, and queues them. */
static CALresult issue(CALevent *event, api_context *context, api_module *const *modules,
                       gpu_launch *launches, uint32_t count)
{
    bool appends = false;
    for (uint32_t i = 0; i < count; i++) {
        if (!resolve_bindings(context, modules[i]))
            return count > 1 ? FAIL(ERROR, "grid %u: %s", i, error_text()) : CAL_RESULT_ERROR;
        launches[i].module = modules[i]->gpu;
        launches[i].bindings = modules[i]->bindings;
        appends |= modules[i]->appends;
    }
    bool ready = true;
    if (appends) {
        mutex_lock(&context->device->append_lock);
        for (uint32_t i = 0; ready && i < count; i++)
            ready = resolve_counters(context->device, modules[i]);
    }
    gpu_event issued = 0;
    gpu_variant *missing = NULL;
    bool queued = ready && observe_launch(&context->observed, launches, count, &issued, &missing);
    if (appends)
        mutex_unlock(&context->device->append_lock);
    if (missing)
        return entry_retry_after(missing);
    if (queued)
        *event = event_handle(issued);
    return api_result(queued);
}

CALresult launch_domain_with_corners(CALevent *event, api_context *context, api_module *module,
                                     const CALdomain *domain, const CALdomainparam *corners)
{
    _Static_assert(sizeof *corners == IL_MAX_INTERPOLANTS * sizeof(kernel_interpolant),
                   "the two have one layout");
    if (module->program->compute)
        return FAIL(ERROR, "this is a compute kernel (il_cs): launch it with calCtxRunProgramGrid");
    if ((uint64_t)domain->x + domain->width > MAX_DOMAIN_SIDE ||
        (uint64_t)domain->y + domain->height > MAX_DOMAIN_SIDE ||
        (double)domain->width * domain->height > max_threads)
        return FAIL(INVALID_PARAMETER,
                    "the domain of %u x %u at %u,%u is too large: it may reach %d each way and "
                    "have 2^32 elements. Its members are x, y, width, height",
                    domain->width, domain->height, domain->x, domain->y, MAX_DOMAIN_SIDE);
    kernel_interpolant interpolants[IL_MAX_INTERPOLANTS];
    gpu_launch launch = {
        .origin = {domain->x, domain->y},
        .extent = {domain->width, domain->height},
        .interpolants = corners ? memcpy(interpolants, corners, sizeof interpolants) : NULL,
    };
    return issue(event, context, &module, &launch, 1);
}

CALresult launch_domain(CALevent *event, api_context *context, api_module *module,
                        const CALdomain *domain)
{
    return launch_domain_with_corners(event, context, module, domain, NULL);
}

static CALresult check_shape(const il_program *program, const gpu_launch *launch)
{
    const uint32_t *block = launch->group_size;
    const uint32_t *groups = launch->group_count;
    const uint32_t *declared = program->group_size;
    double block_threads = (double)block[0] * block[1] * block[2];
    if (declared[0] && memcmp(block, declared, sizeof launch->group_size) != 0)
        return FAIL(INVALID_PARAMETER,
                    "gridBlock is %u x %u x %u, but the kernel declares dcl_num_thread_per_group "
                    "%u,%u,%u: make them equal. gridBlock counts a group's threads, and gridSize "
                    "the groups",
                    block[0], block[1], block[2], declared[0], declared[1], declared[2]);
    if (!block[0] || block_threads > program->max_group_threads)
        return FAIL(INVALID_PARAMETER,
                    "gridBlock is %u x %u x %u, but this kernel's groups have from 1 to %u threads",
                    block[0], block[1], block[2], program->max_group_threads);
    if (block_threads * groups[0] * groups[1] * groups[2] > max_threads)
        return FAIL(INVALID_PARAMETER,
                    "%u x %u x %u groups of %.0f threads are more than the limit of 2^32 threads: "
                    "gridSize counts groups, not threads",
                    groups[0], groups[1], groups[2], block_threads);
    return CAL_RESULT_OK;
}

static CALresult prepare_grid(const api_context *context, const CALprogramGrid *grid,
                              api_module **module, gpu_launch *launch)
{
    *module = handle_find(HANDLE_FUNC, grid->func, context->handle, "the grid's func");
    if (!*module)
        return CAL_RESULT_BAD_HANDLE;
    if (!(*module)->program->compute)
        return FAIL(ERROR, "this is a pixel kernel (il_ps): launch it with calCtxRunProgram");
    *launch = (gpu_launch){
        .group_size = {grid->gridBlock.width, grid->gridBlock.height, grid->gridBlock.depth},
        .group_count = {grid->gridSize.width, grid->gridSize.height, grid->gridSize.depth},
    };
    /* Programs for chips with flat grids leave the other axes at 0. */
    for (size_t axis = 1; axis < 3; axis++) {
        if (!launch->group_size[axis]) {
            launch->group_size[axis] = 1;
            launch->group_count[axis] = MAX(launch->group_count[axis], 1);
        }
    }
    return check_shape((*module)->program, launch);
}

static bool is_all_zero(const CALuint *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (words[i])
            return false;
    return true;
}

/* The list of memory in use is only a hint. The rest would change results, so none is ignored. */
static CALresult check_extended(const CALprogramGridExtended *grid, const il_program *program)
{
    const CALdomain3D *partial = &grid->partialGridBlock;
    if (grid->extendedFlags & CAL_RUNPROGRAMGRID_EXTENDED_SET_LOCAL_SIZE &&
        grid->localSize > program->lds_bytes)
        return FAIL(NOT_SUPPORTED,
                    "localSize is %u, but the kernel declares %u bytes of LDS: declare all of it",
                    grid->localSize, program->lds_bytes);
    if (grid->extendedFlags & CAL_RUNPROGRAMGRID_EXTENDED_CONSTANT_BUFFER_OFFSET &&
        !is_all_zero(grid->cbOffsets, CAL_MAX_CONSTANT_BUFFERS))
        return FAIL(NOT_SUPPORTED, "cbOffsets must be 0: give each cb# a resource of its own");
    if (grid->extendedFlags & CAL_RUNPROGRAMGRID_EXTENDED_PARTIAL_GRID_BLOCK &&
        (partial->width || partial->height || partial->depth) &&
        memcmp(partial, &grid->programGrid.gridBlock, sizeof *partial) != 0)
        return FAIL(NOT_SUPPORTED, "groups cannot be partial: round the grid up, and let the "
                                   "kernel skip the extra threads");
    return CAL_RESULT_OK;
}

CALresult launch_grid(CALevent *event, api_context *context, const CALprogramGrid *grid)
{
    api_module *module;
    gpu_launch launch;
    CALresult result = prepare_grid(context, grid, &module, &launch);
    if (result == CAL_RESULT_OK && grid->flags == CAL_RUNPROGRAMGRID_EXTENDED_STRUCTURE)
        result = check_extended((const CALprogramGridExtended *)grid, module->program);
    return result == CAL_RESULT_OK ? issue(event, context, &module, &launch, 1) : result;
}

CALresult launch_grid_array(CALevent *event, api_context *context, const CALprogramGridArray *array)
{
    if (!array->gridArray || !array->num || array->num > CALL_MAX_GRIDS)
        return FAIL(INVALID_PARAMETER, "gridArray must point to 1 to %d grids, but %s %u",
                    CALL_MAX_GRIDS, array->gridArray ? "num is" : "it is null and num is",
                    array->num);
    api_module **modules = library_allocate(array->num * sizeof(api_module *));
    gpu_launch *launches = library_allocate(array->num * sizeof *launches);
    CALresult result = api_result(modules && launches);
    for (CALuint i = 0; result == CAL_RESULT_OK && i < array->num; i++) {
        result = prepare_grid(context, &array->gridArray[i], &modules[i], &launches[i]);
        if (result != CAL_RESULT_OK)
            error_set("grid %u: %s", i, error_text());
    }
    if (result == CAL_RESULT_OK)
        result = issue(event, context, modules, launches, array->num);
    free(modules);
    free(launches);
    return result;
}
