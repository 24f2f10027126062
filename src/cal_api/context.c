/* Contexts, and their handles to resources. */
#include "cal_api/objects.h"

#include <stdlib.h>

static void destroy_context(void *object)
{
    api_context *context = object;
    /* This finishes the work, whose reports of time still reach the counters. */
    if (context->gpu)
        gpu_context_destroy(context->gpu);
    if (context->handle)
        handle_retire_owned(context->handle);
    observe_free_context(&context->observed);
    device_remove_user(context->device);
    free(context);
}

CALresult context_create(CALcontext *handle, api_opening *opening)
{
    api_context *context = library_allocate(sizeof *context);
    if (!context)
        return CAL_RESULT_ERROR;
    context->device = opening->device;
    device_add_user(context->device);
    context->gpu = gpu_context_create(context->device->gpu);
    context->observed = (observed_context){.gpu = context->gpu,
                                           .handle = &context->handle,
                                           .adapter = context->device->adapter,
                                           .ordinal = context->device->ordinal};
    context->always_timed = context->gpu && observe_new_context(&context->observed);
    if (!context->gpu || !counter_update_timing(context)) {
        destroy_context(context);
        return CAL_RESULT_ERROR;
    }
    return api_result(
        handle_create(HANDLE_CONTEXT, 0, context, destroy_context, &context->handle, handle));
}

CALresult context_destroy(api_context *context)
{
    handle_retire(context->handle);
    return CAL_RESULT_OK;
}

static void destroy_mem(void *object)
{
    api_mem *mem = object;
    mem->resource->mem_count--;
    handle_release(mem->resource->handle);
    free(mem);
}

CALresult context_get_mem(CALmem *handle, api_context *context, api_resource *resource)
{
    if (!gpu_resource_serves(resource->gpu, context->device->gpu))
        return FAIL(INVALID_PARAMETER,
                    "the resource is not on the context's device: list every device in "
                    "calResAllocRemote, or copy it with calvkMemCopyPeer");
    api_mem *mem = library_allocate(sizeof *mem);
    if (!mem)
        return CAL_RESULT_ERROR;
    mem->resource = handle_hold(HANDLE_RESOURCE, resource->handle, "resource");
    if (!mem->resource) {
        free(mem);
        return CAL_RESULT_BAD_HANDLE;
    }
    resource->mem_count++;
    return api_result(
        handle_create(HANDLE_MEM, context->handle, mem, destroy_mem, &mem->handle, handle));
}

CALresult context_release_mem(api_context *context, api_mem *mem)
{
    (void)context;
    handle_retire(mem->handle);
    return CAL_RESULT_OK;
}
