#include "support.h"

#include <calcl.h>
#include <string.h>

struct extensions extensions;

const char triple_source[] = "il_ps_2_0\n"
                             "dcl_input_position_interp(linear_noperspective) v0.xy__\n"
                             "dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)"
                             "_fmtz(float)_fmtw(float)\n"
                             "dcl_output_generic o0\n"
                             "dcl_cb cb0[1]\n"
                             "dcl_literal l0, 3, 3, 3, 3\n"
                             "sample_resource(0)_sampler(0) r0, v0.xy\n"
                             "imad o0, r0, l0, cb0[0]\n"
                             "end\n";

bool find_function(void *function, unsigned extension, const char *name)
{
    CALextproc address;
    if (!OK(calExtGetProc(&address, (CALextid)extension, name)))
        return false;
    memcpy(function, &address, sizeof address);
    return true;
}

bool start(void)
{
    return OK(calInit()) && find_function(&extensions.wrap, CAL_EXT_RES_CREATE, "calResCreate2D") &&
           find_function(&extensions.wait, CAL_PRIVATE_EXT_SYNC_OBJECT, "calCtxWaitForEvents") &&
           find_function(&extensions.copy_peer, CALVK_EXT_PEER_COPY, "calvkMemCopyPeer");
}

bool buffer_local(buffer *created, CALdevice device, CALuint rows)
{
    created->rows = rows;
    return OK(calResAllocLocal2D(&created->resource, device, WIDTH, rows, CAL_FORMAT_UINT_4,
                                 CAL_RESALLOC_GLOBAL_BUFFER));
}

bool buffer_remote(buffer *created, CALdevice *devices, CALuint count, CALuint rows)
{
    created->rows = rows;
    return OK(
        calResAllocRemote2D(&created->resource, devices, count, WIDTH, rows, CAL_FORMAT_UINT_4, 0));
}

bool buffer_wrap(buffer *created, CALdevice device, void *memory, CALuint rows)
{
    created->rows = rows;
    return OK(extensions.wrap(&created->resource, device, memory, WIDTH, rows, CAL_FORMAT_UINT_4,
                              rows * ROW_BYTES, 0));
}

bool buffer_map(buffer mapped, uint32_t **words)
{
    CALuint pitch;
    return OK(calResMap((void **)words, &pitch, mapped.resource, 0));
}

bool buffer_count_from(buffer filled, uint32_t first)
{
    uint32_t *words;
    if (!buffer_map(filled, &words))
        return false;
    for (uint32_t i = 0; i < filled.rows * ROW_WORDS; i++)
        words[i] = first + i;
    return OK(calResUnmap(filled.resource));
}

bool buffer_copy(CALcontext context, buffer from, buffer to, CALevent *event)
{
    CALmem source, destination;
    if (!OK(calCtxGetMem(&source, context, from.resource)) ||
        !OK(calCtxGetMem(&destination, context, to.resource)))
        return false;
    bool copied = OK(calMemCopy(event, context, source, destination, 0));
    return OK(calCtxReleaseMem(context, source)) && OK(calCtxReleaseMem(context, destination)) &&
           copied;
}

bool kernel_load(kernel *loaded, CALcontext context, const char *source)
{
    CALobject object;
    CALimage image;
    *loaded = (kernel){.context = context};
    if (!OK(calclCompile(&object, CAL_LANGUAGE_IL, source, CAL_TARGET_CYPRESS)) ||
        !OK(calclLink(&image, &object, 1)))
        return false;
    bool found = OK(calModuleLoad(&loaded->module, context, image)) &&
                 OK(calModuleGetEntry(&loaded->entry, context, loaded->module, "main"));
    calclFreeObject(object);
    calclFreeImage(image);
    return found;
}

bool kernel_bind(kernel *bound, const char *name, buffer memory)
{
    CALname handle;
    CALmem *mem = &bound->mems[bound->mem_count];
    if (!OK(calModuleGetName(&handle, bound->context, bound->module, name)) ||
        !OK(calCtxGetMem(mem, bound->context, memory.resource)))
        return false;
    bound->mem_count++;
    return OK(calCtxSetMem(bound->context, handle, *mem));
}

bool kernel_unbind(kernel *bound)
{
    bool released = true;
    while (bound->mem_count)
        released &= OK(calCtxReleaseMem(bound->context, bound->mems[--bound->mem_count]));
    return released;
}

bool kernel_run_pixels(kernel *run, CALdomain domain, CALevent *event)
{
    bool issued = OK(calCtxRunProgram(event, run->context, run->entry, &domain));
    return kernel_unbind(run) && issued;
}

CALprogramGrid kernel_grid(const kernel *run, CALuint rows)
{
    return (CALprogramGrid){
        .func = run->entry, .gridBlock = {WIDTH, 1, 1}, .gridSize = {rows, 1, 1}};
}

bool kernel_run_rows(kernel *run, CALuint rows, CALevent *event)
{
    CALprogramGrid grid = kernel_grid(run, rows);
    bool issued = OK(calCtxRunProgramGrid(event, run->context, &grid));
    return kernel_unbind(run) && issued;
}

bool kernel_triple(kernel *run, buffer input, buffer constants, buffer output, CALevent *event)
{
    return kernel_bind(run, "i0", input) && kernel_bind(run, "cb0", constants) &&
           kernel_bind(run, "o0", output) &&
           kernel_run_pixels(run, (CALdomain){0, 0, WIDTH, output.rows}, event);
}

uint32_t tripled(uint32_t input, uint32_t constants, uint32_t i)
{
    return 3 * (input + i) + constants + i % 4;
}

bool event_wait(CALcontext context, CALevent event)
{
    return OK(extensions.wait(context, &event, 1, 0));
}

bool event_poll(CALcontext context, CALevent event)
{
    CALresult result;
    while ((result = calCtxIsEventDone(context, event)) == CAL_RESULT_PENDING) {
    }
    return OK(result);
}
