/* Creating, mapping and freeing resources. */
#include "cal_api/objects.h"

#include <inttypes.h>
#include <stdlib.h>

static bool lay_out(gpu_layout *layout, const api_device *device, CALuint width, CALuint height,
                    CALformat format, uint32_t pitch_alignment)
{
    if ((uint32_t)format >= FORMAT_COUNT)
        return error_set("%u is not a CALformat: pass one of the CAL_FORMAT_ constants",
                         (unsigned)format);
    if (!width || !height)
        return error_set("a resource of %u x %u elements is empty: both must be at least 1", width,
                         height);
    uint64_t pitch = round_up(width, pitch_alignment);
    uint64_t limit = device->adapter->max_resource_bytes;
    /* Kernels number elements in 32 bits, and g[] reaches the rows that pad the last tiles. */
    uint64_t rows = height > 1 ? round_up(height, KERNEL_TILE_SIDE) : 1;
    if (rows > (UINT32_MAX + 1ULL) / pitch)
        return error_set("%u x %u elements are, with padding, more than the limit of 2^32 in one "
                         "resource: use wider elements, or split the data",
                         width, height);
    if (pitch > UINT32_MAX || pitch * height > limit / formats[format].size)
        return error_set("%u x %u elements of %u bytes are more than this device's limit of "
                         "%" PRIu64 " MiB for one resource: split the data" ERROR_ADDRESS_SPACE,
                         width, height, formats[format].size, limit >> 20);
    *layout = (gpu_layout){
        .width = width, .height = height, .pitch = (uint32_t)pitch, .format = (uint8_t)format};
    return true;
}

static void destroy_resource(void *object)
{
    api_resource *resource = object;
    gpu_resource_free(resource->gpu);
    observe_free_resource(&resource->observed);
    free(resource);
}

/* Takes the runtime's answer, which may be a failure. */
static CALresult publish(CALresource *handle, gpu_resource *created, void *callers_memory)
{
    if (!created)
        return CAL_RESULT_ERROR;
    api_resource *resource = library_allocate(sizeof *resource);
    if (!resource) {
        gpu_resource_free(created);
        return CAL_RESULT_ERROR;
    }
    resource->gpu = created;
    resource->observed =
        (observed_resource){.gpu = created, .handle = &resource->handle, .memory = callers_memory};
    return api_result(
        handle_create(HANDLE_RESOURCE, 0, resource, destroy_resource, &resource->handle, handle));
}

CALresult resource_create_local(CALresource *handle, api_opening *opening, CALuint width,
                                CALuint height, CALformat format, CALuint flags)
{
    gpu_layout layout = {0};
    if (!lay_out(&layout, opening->device, width, height, format, CAL_PITCH_ALIGNMENT))
        return CAL_RESULT_INVALID_PARAMETER;
    layout.tiled = height > 1 && !(flags & CAL_RESALLOC_GLOBAL_BUFFER);
    return publish(handle, gpu_resource_create_local(opening->device->gpu, &layout), NULL);
}

CALresult resource_create_local_1d(CALresource *handle, api_opening *opening, CALuint width,
                                   CALformat format, CALuint flags)
{
    return resource_create_local(handle, opening, width, 1, format, flags);
}

/* The distinct devices of a list, each held through one of its handles. */
typedef struct device_set {
    CALdevice handles[GPU_MAX_ADAPTERS];
    gpu_device *gpus[GPU_MAX_ADAPTERS];
    uint32_t count;
    const api_device *smallest; /* the one whose limit on a resource is lowest */
} device_set;

static bool add_device(device_set *set, CALdevice handle)
{
    const api_opening *opening = handle_hold(HANDLE_DEVICE, handle, "an item of devices");
    if (!opening)
        return false;
    const api_device *device = opening->device;
    for (uint32_t i = 0; i < set->count; i++) {
        if (set->gpus[i] == device->gpu) {
            handle_release(handle);
            return true;
        }
    }
    set->handles[set->count] = handle;
    set->gpus[set->count++] = device->gpu;
    if (!set->smallest ||
        device->adapter->max_resource_bytes < set->smallest->adapter->max_resource_bytes)
        set->smallest = device;
    return true;
}

CALresult resource_create_remote(CALresource *handle, const CALdevice *devices, CALuint count,
                                 CALuint width, CALuint height, CALformat format, CALuint flags)
{
    if (!count)
        return FAIL(INVALID_PARAMETER, "the list of devices is empty: name at least one");
    device_set set = {.count = 0};
    CALresult result = CAL_RESULT_OK;
    for (CALuint i = 0; result == CAL_RESULT_OK && i < count; i++)
        if (!add_device(&set, devices[i]))
            result = CAL_RESULT_BAD_HANDLE;
    gpu_layout layout;
    if (result == CAL_RESULT_OK &&
        !lay_out(&layout, set.smallest, width, height, format, CAL_PITCH_ALIGNMENT))
        result = CAL_RESULT_INVALID_PARAMETER;
    if (result == CAL_RESULT_OK) {
        layout.cacheable = flags & CAL_RESALLOC_CACHEABLE;
        result = publish(handle, gpu_resource_create_remote(set.gpus, set.count, &layout), NULL);
    }
    while (set.count)
        handle_release(set.handles[--set.count]);
    return result;
}

CALresult resource_create_remote_1d(CALresource *handle, const CALdevice *devices, CALuint count,
                                    CALuint width, CALformat format, CALuint flags)
{
    return resource_create_remote(handle, devices, count, width, 1, format, flags);
}

CALresult resource_wrap(CALresource *handle, api_opening *opening, void *memory, CALuint width,
                        CALuint height, CALformat format, CALuint size, CALuint flags)
{
    (void)flags;
    gpu_layout layout;
    if (!lay_out(&layout, opening->device, width, height, format, 1))
        return CAL_RESULT_INVALID_PARAMETER;
    /* Some programs pass 0, and no size of 4 GiB or more can be stated. */
    uint64_t needed = (uint64_t)width * height * formats[format].size;
    if (size && size < needed && needed <= UINT32_MAX)
        return FAIL(INVALID_PARAMETER,
                    "the memory has %u bytes, but %u x %u elements of %s need %" PRIu64
                    ": the size counts bytes",
                    size, width, height, formats[format].name, needed);
    return publish(handle, gpu_resource_wrap(opening->device->gpu, &layout, memory), memory);
}

CALresult resource_wrap_1d(CALresource *handle, api_opening *opening, void *memory, CALuint width,
                           CALformat format, CALuint size, CALuint flags)
{
    return resource_wrap(handle, opening, memory, width, 1, format, size, flags);
}

CALresult resource_free(api_resource *resource)
{
    if (resource->mem_count)
        return FAIL(BUSY, "a context still has a CALmem for the resource: call calCtxReleaseMem "
                          "first");
    handle_retire(resource->handle);
    return CAL_RESULT_OK;
}

CALresult resource_map(void **pointer, CALuint *pitch, api_resource *resource, CALuint flags)
{
    (void)flags;
    *pointer = gpu_resource_map(resource->gpu);
    if (!*pointer)
        return CAL_RESULT_ERROR;
    resource->mapping = *pointer;
    *pitch = gpu_resource_layout(resource->gpu)->pitch;
    return CAL_RESULT_OK;
}

CALresult resource_unmap(api_resource *resource)
{
    if (!gpu_resource_unmap(resource->gpu))
        return CAL_RESULT_ERROR;
    resource->mapping = NULL;
    return CAL_RESULT_OK;
}
