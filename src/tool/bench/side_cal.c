/* Runs a job as a CAL program would: before each launch it writes the constants and binds every
 * name, and it waits by polling. */
#include "base/clock.h"
#include "base/error.h"
#include "tool/bench/sides.h"

#include <cal.h>
#include <calcl.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_KERNELS = 4
};

typedef struct memory {
    CALresource resource;
    CALmem mem;
} memory;

typedef struct module {
    const bench_kernel *kernel;
    bool is_pixel;
    CALmodule handle;
    CALfunc entry;
    CALname names[BENCH_MAX_BUFFERS];
    memory constants; /* if the kernel has any */
} module;

typedef struct loaded_job {
    const bench_job *job;
    memory buffers[BENCH_MAX_BUFFERS];
    module modules[MAX_KERNELS];
} loaded_job;

static CALdevice device;
static CALcontext context;
static CALtarget target;

static bool ok(CALresult result)
{
    return result == CAL_RESULT_OK || error_set("%s", calGetErrorString());
}

static bool compiled(CALresult result)
{
    return result == CAL_RESULT_OK || error_set("%s", calclGetErrorString());
}

bool bench_cal_open(bench_device *opened)
{
    CALdeviceattribs attribs = {.struct_size = sizeof attribs};
    if (!ok(calInit()) || !ok(calDeviceGetAttribs(&attribs, 0)) || !ok(calDeviceOpen(&device, 0)) ||
        !ok(calCtxCreate(&context, device)))
        return false;
    target = attribs.target;
    opened->simd_count = attribs.numberOfSIMD;
    snprintf(opened->name, sizeof opened->name, "%s", attribs.boardName);
    return true;
}

static void close_cal(void)
{
    calShutdown();
}

static bool allocate(const bench_buffer *buffer, memory *made)
{
    static const CALformat formats[] = {
        [BENCH_UINT] = CAL_FORMAT_UINT_1,      [BENCH_UINT4] = CAL_FORMAT_UINT_4,
        [BENCH_FLOAT] = CAL_FORMAT_FLOAT_1,    [BENCH_FLOAT4] = CAL_FORMAT_FLOAT_4,
        [BENCH_DOUBLE2] = CAL_FORMAT_DOUBLE_2,
    };
    CALformat format = formats[buffer->element];
    CALuint width = buffer->width, height = buffer->height;
    CALuint flags = buffer->is_global ? CAL_RESALLOC_GLOBAL_BUFFER : 0;
    CALresult result;
    if (buffer->is_on_host)
        result = calResAllocRemote2D(&made->resource, &device, 1, width, height, format,
                                     CAL_RESALLOC_CACHEABLE);
    else if (height == 1)
        result = calResAllocLocal1D(&made->resource, device, width, format, flags);
    else
        result = calResAllocLocal2D(&made->resource, device, width, height, format, flags);
    return ok(result) && ok(calCtxGetMem(&made->mem, context, made->resource));
}

static void release(memory held)
{
    if (held.mem)
        calCtxReleaseMem(context, held.mem);
    if (held.resource)
        calResFree(held.resource);
}

static bool load_il(const char *il, CALmodule *handle)
{
    CALobject object;
    CALimage image;
    if (!compiled(calclCompile(&object, CAL_LANGUAGE_IL, il, target)))
        return false;
    bool is_linked = compiled(calclLink(&image, &object, 1));
    calclFreeObject(object);
    if (!is_linked)
        return false;
    bool is_loaded = ok(calModuleLoad(handle, context, image));
    calclFreeImage(image);
    return is_loaded;
}

static bool add_constants(module *m)
{
    CALname name;
    return ok(calResAllocRemote1D(&m->constants.resource, &device, 1,
                                  sizeof(bench_constants) / sizeof(bench_value), CAL_FORMAT_FLOAT_4,
                                  0)) &&
           ok(calCtxGetMem(&m->constants.mem, context, m->constants.resource)) &&
           ok(calModuleGetName(&name, context, m->handle, "cb0")) &&
           ok(calCtxSetMem(context, name, m->constants.mem));
}

static bool load_module(const bench_kernel *kernel, module *m)
{
    m->kernel = kernel;
    m->is_pixel = !strncmp(kernel->il, "il_ps", strlen("il_ps"));
    if (!load_il(kernel->il, &m->handle) ||
        !ok(calModuleGetEntry(&m->entry, context, m->handle, "main")))
        return false;
    for (int i = 0; i < BENCH_MAX_BUFFERS && kernel->names[i]; i++) {
        if (!ok(calModuleGetName(&m->names[i], context, m->handle, kernel->names[i])))
            return false;
    }
    return !strstr(kernel->il, "dcl_cb") || add_constants(m);
}

/* The kernel's module, or else the first that is free. */
static module *module_for(loaded_job *loaded, const bench_kernel *kernel)
{
    module *m = loaded->modules;
    while (m->kernel && m->kernel != kernel)
        m++;
    return m;
}

static void unload(bench_loaded *state)
{
    loaded_job *loaded = state;
    for (int i = 0; i < MAX_KERNELS; i++) {
        if (loaded->modules[i].handle)
            calModuleUnload(context, loaded->modules[i].handle);
        release(loaded->modules[i].constants);
    }
    for (int i = 0; i < BENCH_MAX_BUFFERS; i++)
        release(loaded->buffers[i]);
    free(loaded);
}

static bool can_run(const bench_job *job)
{
    return !job->steps->kernel || job->steps->kernel->il;
}

static bench_loaded *load(const bench_job *job)
{
    loaded_job *loaded = calloc(1, sizeof *loaded);
    if (!loaded) {
        error_set("out of memory");
        return NULL;
    }
    loaded->job = job;
    bool is_ready = true;
    for (uint32_t i = 0; is_ready && i < job->buffer_count; i++)
        is_ready = allocate(&job->buffers[i], &loaded->buffers[i]);
    for (uint32_t i = 0; is_ready && i < job->step_count; i++) {
        const bench_kernel *kernel = job->steps[i].kernel;
        if (kernel && !module_for(loaded, kernel)->kernel)
            is_ready = load_module(kernel, module_for(loaded, kernel));
    }
    if (is_ready)
        return loaded;
    unload(loaded);
    return NULL;
}

static bool write_resource(CALresource resource, const void *bytes, size_t size)
{
    void *mapped;
    CALuint pitch;
    if (!ok(calResMap(&mapped, &pitch, resource, 0)))
        return false;
    memcpy(mapped, bytes, size);
    return ok(calResUnmap(resource));
}

static bool write_buffer(bench_loaded *state, uint32_t buffer, const void *bytes)
{
    const loaded_job *loaded = state;
    return write_resource(loaded->buffers[buffer].resource, bytes,
                          bench_buffer_size(&loaded->job->buffers[buffer]));
}

static bool read_buffer(bench_loaded *state, uint32_t buffer, void *bytes)
{
    const loaded_job *loaded = state;
    void *mapped;
    CALuint pitch;
    if (!ok(calResMap(&mapped, &pitch, loaded->buffers[buffer].resource, 0)))
        return false;
    memcpy(bytes, mapped, bench_buffer_size(&loaded->job->buffers[buffer]));
    return ok(calResUnmap(loaded->buffers[buffer].resource));
}

static bool bind_step(const loaded_job *loaded, const module *m, const bench_step *step)
{
    for (int i = 0; i < BENCH_MAX_BUFFERS && m->names[i]; i++) {
        if (!ok(calCtxSetMem(context, m->names[i], loaded->buffers[step->buffers[i]].mem)))
            return false;
    }
    return !m->constants.resource ||
           write_resource(m->constants.resource, &step->constants, sizeof step->constants);
}

static CALprogramGrid grid_of(const module *m, const bench_step *step)
{
    const uint32_t *group = step->kernel->group;
    return (CALprogramGrid){
        .func = m->entry,
        .gridBlock = {group[0], group[1], 1},
        .gridSize = {step->threads[0] / group[0], step->threads[1] / group[1], 1},
    };
}

static bool queue_step(loaded_job *loaded, const bench_step *step, CALevent *event)
{
    if (!step->kernel)
        return ok(calMemCopy(event, context, loaded->buffers[step->buffers[0]].mem,
                             loaded->buffers[step->buffers[1]].mem, 0));
    const module *m = module_for(loaded, step->kernel);
    if (!bind_step(loaded, m, step))
        return false;
    if (m->is_pixel) {
        CALdomain domain = {.width = step->threads[0], .height = step->threads[1]};
        return ok(calCtxRunProgram(event, context, m->entry, &domain));
    }
    CALprogramGrid grid = grid_of(m, step);
    return ok(calCtxRunProgramGrid(event, context, &grid));
}

static bool queue_array(loaded_job *loaded, CALevent *event)
{
    CALprogramGrid grids[MAX_KERNELS];
    CALprogramGridArray array = {.gridArray = grids, .num = loaded->job->step_count};
    for (uint32_t i = 0; i < array.num; i++) {
        const bench_step *step = &loaded->job->steps[i];
        const module *m = module_for(loaded, step->kernel);
        if (!bind_step(loaded, m, step))
            return false;
        grids[i] = grid_of(m, step);
    }
    return ok(calCtxRunProgramGridArray(event, context, &array));
}

static bool queue_job(loaded_job *loaded, CALevent *event)
{
    if (loaded->job->is_grid_array)
        return queue_array(loaded, event);
    for (uint32_t i = 0; i < loaded->job->step_count; i++) {
        if (!queue_step(loaded, &loaded->job->steps[i], event))
            return false;
    }
    return true;
}

static bool run(bench_loaded *loaded, uint32_t repeats)
{
    CALevent last = CAL_EVENT_INVALID;
    for (uint32_t i = 0; i < repeats; i++) {
        if (!queue_job(loaded, &last))
            return false;
    }
    CALresult result;
    do
        result = calCtxIsEventDone(context, last);
    while (result == CAL_RESULT_PENDING);
    return ok(result);
}

bool bench_cal_time_map(bench_loaded *loaded, uint64_t *nanoseconds)
{
    CALresource resource = ((loaded_job *)loaded)->buffers[0].resource;
    void *bytes;
    CALuint pitch;
    uint64_t start = clock_now();
    bool is_mapped = ok(calResMap(&bytes, &pitch, resource, 0));
    *nanoseconds = clock_now() - start;
    return is_mapped && ok(calResUnmap(resource));
}

const bench_side bench_cal = {can_run, load, write_buffer, read_buffer, run, unload, close_cal};
