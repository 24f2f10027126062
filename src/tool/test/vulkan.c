/* Vulkan as a back end, reached as any program reaches it: through the CAL API. */
#include "base/clock.h"
#include "base/error.h"
#include "base/options.h"
#include "tool/test/backend.h"

#include <cal_ext.h>
#include <cal_private_ext.h>
#include <calcl.h>
#include <stdlib.h>

enum {
    POLL_NANOSECONDS = 50000
};

static const CALtarget cal_targets[TEST_TARGET_COUNT] = {
    [TEST_TARGET_CYPRESS] = CAL_TARGET_CYPRESS,
    [TEST_TARGET_RV670] = CAL_TARGET_670,
    [TEST_TARGET_RV770] = CAL_TARGET_770,
    [TEST_TARGET_CAYMAN] = CAL_TARGET_CAYMAN,
};

/* Opening a device takes longer than most tests. calInit reads the options, so it must be repeated
 * when they change. */
static struct {
    CALdevice device; /* 0 while closed */
    test_target target;
    test_math math;
    uint32_t simd_count;
    char shutdown_error[1024];
} session;

typedef struct cal_kernel {
    CALmodule module;
    CALfunc entry;
} cal_kernel;

typedef struct cal_resource {
    CALresource handle;
    CALmem memory;
} cal_resource;

typedef struct cal_run {
    const test_case *test;
    CALcontext context;
    cal_kernel *kernels;
    cal_resource *resources;
    CALprogramGrid *grids; /* room for every launch */
} cal_run;

static bool succeeded(CALresult result)
{
    return result == CAL_RESULT_OK || error_set("%s", calGetErrorString());
}

static bool compiled(CALresult result)
{
    return result == CAL_RESULT_OK || error_set("%s", calclGetErrorString());
}

static void end_session(void)
{
    if (!session.device)
        return;
    calDeviceClose(session.device);
    session.device = 0;
    if (calShutdown() != CAL_RESULT_OK)
        snprintf(session.shutdown_error, sizeof session.shutdown_error, "%s", calGetErrorString());
}

bool test_close_vulkan(void)
{
    end_session();
    bool clean = !*session.shutdown_error || error_set("%s", session.shutdown_error);
    *session.shutdown_error = '\0';
    return clean;
}

static bool begin_session(const test_case *test, test_math math)
{
    if (session.device && session.target == test->target && session.math == math &&
        session.simd_count == test_simd_count(test))
        return true;
    end_session();
    session.target = test->target;
    session.math = math;
    session.simd_count = test_simd_count(test);
    char simds[16];
    snprintf(simds, sizeof simds, "%u", session.simd_count);
    if (!options_export("CALVK_TARGET", test_target_names[test->target]) ||
        !options_export("CALVK_MATH", test_math_names[math]) ||
        !options_export("CALVK_SIMDS", simds) || !succeeded(calInit()))
        return false;
    if (succeeded(calDeviceOpen(&session.device, 0)))
        return true;
    calShutdown();
    return false;
}

static bool load_kernel(const cal_run *run, uint32_t index)
{
    CALobject object;
    if (!compiled(calclCompile(&object, CAL_LANGUAGE_IL, run->test->kernels.items[index],
                               cal_targets[run->test->target])))
        return false;
    CALimage image;
    bool linked = compiled(calclLink(&image, &object, 1));
    calclFreeObject(object);
    if (!linked)
        return false;
    cal_kernel *kernel = &run->kernels[index];
    bool loaded = succeeded(calModuleLoad(&kernel->module, run->context, image));
    calclFreeImage(image);
    return loaded &&
           succeeded(calModuleGetEntry(&kernel->entry, run->context, kernel->module, "main"));
}

static CALresult allocate(const test_resource *resource, CALresource *handle)
{
    CALformat format = (CALformat)resource->format;
    CALuint flags = resource->global ? CAL_RESALLOC_GLOBAL_BUFFER : 0;
    CALuint width = resource->width;
    CALuint height = resource->height;
    if (resource->remote)
        return height
                   ? calResAllocRemote2D(handle, &session.device, 1, width, height, format, flags)
                   : calResAllocRemote1D(handle, &session.device, 1, width, format, flags);
    return height ? calResAllocLocal2D(handle, session.device, width, height, format, flags)
                  : calResAllocLocal1D(handle, session.device, width, format, flags);
}

static bool map_rows(const cal_run *run, uint32_t index, test_rows *rows)
{
    void *bytes = NULL;
    CALuint pitch = 0;
    bool mapped = succeeded(calResMap(&bytes, &pitch, run->resources[index].handle, 0));
    rows->bytes = bytes;
    rows->pitch = (size_t)pitch * formats[run->test->resources.items[index].format].size;
    return mapped;
}

static bool create_resource(const cal_run *run, uint32_t index)
{
    const test_resource *resource = &run->test->resources.items[index];
    cal_resource *created = &run->resources[index];
    if (!succeeded(allocate(resource, &created->handle)) ||
        !succeeded(calCtxGetMem(&created->memory, run->context, created->handle)))
        return false;
    if (!resource->data.count)
        return true;
    test_rows rows;
    if (!map_rows(run, index, &rows))
        return false;
    test_store_data(resource, &rows);
    return succeeded(calResUnmap(created->handle));
}

static bool set_sampler(CALcontext context, CALname name, const kernel_sampler *state)
{
    CALextproc procedure;
    if (!succeeded(calExtGetProc(&procedure, CAL_EXT_SAMPLER_PARAM, "calCtxSetSamplerParams")))
        return false;
    PFNCALSETSAMPLERPARAMS set;
    memcpy(&set, &procedure, sizeof set);
    CALuint minifying = state->linear ? CAL_SAMPLER_MIN_LINEAR : CAL_SAMPLER_MIN_NEAREST;
    CALuint magnifying = state->linear ? CAL_SAMPLER_MAG_LINEAR : CAL_SAMPLER_MAG_NEAREST;
    CALuint wrap[2] = {state->wrap[0], state->wrap[1]};
    uint32_t border[IL_COMPONENTS];
    memcpy(border, state->border, sizeof border);
    return succeeded(set(context, name, CAL_SAMPLER_PARAM_MIN_FILTER, &minifying)) &&
           succeeded(set(context, name, CAL_SAMPLER_PARAM_MAG_FILTER, &magnifying)) &&
           succeeded(set(context, name, CAL_SAMPLER_PARAM_WRAP_S, &wrap[0])) &&
           succeeded(set(context, name, CAL_SAMPLER_PARAM_WRAP_T, &wrap[1])) &&
           succeeded(set(context, name, CAL_SAMPLER_PARAM_BORDER_COLOR, border));
}

/* Append counters belong to the device, which outlives a case. */
static bool clear_counter(uint32_t uav)
{
    CALextproc procedure;
    if (!succeeded(calExtGetProc(&procedure, (CALextid)CAL_PRIVATE_EXT_ATOMIC_COUNTER,
                                 "calWriteAtomicCounter")))
        return false;
    PFNCALWRITEATOMICCOUNTER write;
    memcpy(&write, &procedure, sizeof write);
    return succeeded(write(session.device, uav, 0));
}

static bool bind_name(const cal_run *run, CALmodule module, const il_binding *binding)
{
    const test_case *test = run->test;
    const test_resource *resource = test_find_resource(test, binding->name);
    const kernel_sampler *sampler =
        binding->kind == IL_BINDING_SAMPLER ? test_find_sampler(test, binding->number) : NULL;
    if (!resource && !sampler)
        return true;
    if (binding->counted && !clear_counter(binding->number))
        return false;
    CALname name;
    if (!succeeded(calModuleGetName(&name, run->context, module, binding->name)))
        return false;
    if (sampler)
        return set_sampler(run->context, name, sampler);
    CALmem memory = run->resources[resource - test->resources.items].memory;
    return succeeded(calCtxSetMem(run->context, name, memory));
}

/* CAL cannot list a module's names, and asking for one that it lacks logs an error. */
static bool bind_kernel(const cal_run *run, uint32_t index)
{
    il_program *program = test_parse_kernel(run->test, index);
    if (!program)
        return false;
    bool bound = true;
    for (uint32_t i = 0; bound && i < program->bindings.count; i++)
        bound = bind_name(run, run->kernels[index].module, &program->bindings.items[i]);
    il_free(program);
    return bound;
}

static CALresult launch_domain(const cal_run *run, const test_launch *launch, CALevent *event)
{
    CALfunc entry = run->kernels[launch->kernel].entry;
    CALdomain domain = {launch->origin[0], launch->origin[1], launch->extent[0], launch->extent[1]};
    if (!launch->interpolants)
        return calCtxRunProgram(event, run->context, entry, &domain);

    CALextproc procedure;
    CALresult result = calExtGetProc(&procedure, CAL_EXT_DOMAIN_PARAMS, "calCtxRunProgramParams");
    if (result != CAL_RESULT_OK)
        return result;
    PFNCALCTXRUNPROGRAMPARAMS run_with_corners;
    memcpy(&run_with_corners, &procedure, sizeof run_with_corners);
    CALdomainparam corners;
    _Static_assert(sizeof corners == IL_MAX_INTERPOLANTS * sizeof(kernel_interpolant),
                   "the two have one layout");
    memcpy(&corners, launch->interpolants, sizeof corners);
    return run_with_corners(event, run->context, entry, &domain, &corners);
}

static CALresult launch_grids(const cal_run *run, const test_launch *launches, uint32_t count,
                              CALevent *event)
{
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t *size = launches[i].group_size;
        const uint32_t *groups = launches[i].group_count;
        run->grids[i] = (CALprogramGrid){
            .func = run->kernels[launches[i].kernel].entry,
            .gridBlock = {size[0], size[1], size[2]},
            .gridSize = {groups[0], groups[1], groups[2]},
        };
    }
    if (count == 1)
        return calCtxRunProgramGrid(event, run->context, run->grids);
    CALprogramGridArray array = {.gridArray = run->grids, .num = count};
    return calCtxRunProgramGridArray(event, run->context, &array);
}

/* Only the last launch is awaited, so the runtime has to order the others itself. */
static bool launch_all(const cal_run *run)
{
    const test_case *test = run->test;
    CALevent event = 0;
    for (uint32_t i = 0; i < test->launches.count; i = test_array_end(test, i)) {
        const test_launch *launch = &test->launches.items[i];
        if (!succeeded(launch->compute
                           ? launch_grids(run, launch, test_array_end(test, i) - i, &event)
                           : launch_domain(run, launch, &event)))
            return false;
    }
    CALresult result;
    while ((result = calCtxIsEventDone(run->context, event)) == CAL_RESULT_PENDING)
        clock_sleep(POLL_NANOSECONDS);
    return succeeded(result);
}

static bool inspect_resource(const cal_run *run, uint32_t index, test_inspector inspector)
{
    test_rows rows;
    if (!map_rows(run, index, &rows))
        return false;
    inspector.inspect(inspector.context, index, &rows);
    return succeeded(calResUnmap(run->resources[index].handle));
}

static bool run_case(cal_run *run, test_inspector inspector)
{
    const test_case *test = run->test;
    bool ran = succeeded(calCtxCreate(&run->context, session.device));
    for (uint32_t i = 0; ran && i < test->resources.count; i++)
        ran = create_resource(run, i);
    for (uint32_t i = 0; ran && i < test->kernels.count; i++)
        ran = load_kernel(run, i) && bind_kernel(run, i);
    ran = ran && launch_all(run);
    for (uint32_t i = 0; ran && i < test->resources.count; i++)
        ran = inspect_resource(run, i, inspector);

    if (run->context)
        calCtxDestroy(run->context);
    for (uint32_t i = 0; i < test->resources.count && run->resources[i].handle; i++)
        calResFree(run->resources[i].handle);
    return ran;
}

bool test_run_on_vulkan(const test_case *test, test_math math, test_inspector inspector)
{
    cal_run run = {
        .test = test,
        .kernels = calloc(test->kernels.count + 1, sizeof(cal_kernel)),
        .resources = calloc(test->resources.count + 1, sizeof(cal_resource)),
        .grids = calloc(test->launches.count + 1, sizeof(CALprogramGrid)),
    };
    bool ran = run.kernels && run.resources && run.grids
                   ? begin_session(test, math) && run_case(&run, inspector)
                   : error_set("out of memory for the test");
    free(run.kernels);
    free(run.resources);
    free(run.grids);
    return ran;
}
