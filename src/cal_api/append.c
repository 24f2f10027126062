/* The atomic counters behind append_buf_alloc and append_buf_consume. Counter n serves uav n in
 * all of a device's contexts. */
#include "cal_api/objects.h"

static bool check_index(uint32_t index)
{
    return index < API_APPEND_COUNTERS ||
           error_set("there is no atomic counter %u: they serve uav0 to uav%d", index,
                     API_APPEND_COUNTERS - 1);
}

gpu_resource *append_find_counter(api_device *device, uint32_t index)
{
    static const gpu_layout layout = {
        .width = 1, .height = 1, .pitch = CAL_PITCH_ALIGNMENT, .format = CAL_FORMAT_UINT_1};
    if (!check_index(index))
        return NULL;
    if (!device->append_counters[index])
        device->append_counters[index] = gpu_resource_create_local(device->gpu, &layout);
    return device->append_counters[index];
}

/* Waits for the launches that use the counter, then reads or writes it. */
static CALresult transfer(api_device *device, uint32_t index, void *value,
                          CalAtomicCounterSyncMode mode)
{
    if (!check_index(index))
        return CAL_RESULT_INVALID_PARAMETER;
    mutex_lock(&device->append_lock);
    gpu_resource *counter = append_find_counter(device, index);
    void *count = counter ? gpu_resource_map(counter) : NULL;
    if (count && mode == CalAtomicCounterSyncRead)
        memcpy(value, count, sizeof(CALuint));
    else if (count)
        memcpy(count, value, sizeof(CALuint));
    bool moved = count && gpu_resource_unmap(counter);
    mutex_unlock(&device->append_lock);
    return api_result(moved);
}

CALresult append_read(api_opening *opening, CALuint index, CALuint *value)
{
    return transfer(opening->device, index, value, CalAtomicCounterSyncRead);
}

CALresult append_write(api_opening *opening, CALuint index, CALuint value)
{
    return transfer(opening->device, index, &value, CalAtomicCounterSyncWrite);
}

CALresult append_bind(api_context *context, CALuint index, api_mem *mem)
{
    if (!check_index(index))
        return CAL_RESULT_INVALID_PARAMETER;
    const gpu_layout *layout = mem ? gpu_resource_layout(mem->resource->gpu) : NULL;
    if (layout && (uint64_t)layout->width * formats[layout->format].size < sizeof(CALuint))
        return FAIL(INVALID_PARAMETER, "the memory's first row is shorter than a count's 4 bytes");
    context->append_mems[index] = mem ? mem->handle : 0;
    return CAL_RESULT_OK;
}

/* The host does the copy, so it is over on return, and the event is the context's last. */
CALresult append_synchronize(CALevent *event, api_context *context, CALuint index,
                             CalAtomicCounterSyncMode mode)
{
    if (!check_index(index))
        return CAL_RESULT_INVALID_PARAMETER;
    if (mode != CalAtomicCounterSyncRead && mode != CalAtomicCounterSyncWrite)
        return FAIL(INVALID_PARAMETER, "%u is not a CalAtomicCounterSyncMode", (unsigned)mode);
    const api_mem *mem = handle_find(HANDLE_MEM, context->append_mems[index], context->handle, "");
    if (!mem)
        return FAIL(ERROR, "atomic counter %u has no memory: call calBindAtomicCounter first",
                    index);
    gpu_event last = gpu_context_last_event(context->gpu);
    if (gpu_context_wait(context->gpu, last) != GPU_DONE)
        return CAL_RESULT_ERROR;
    void *mapping = mem->resource->mapping;
    void *memory = mapping ? mapping : gpu_resource_map(mem->resource->gpu);
    if (!memory)
        return CAL_RESULT_ERROR;
    CALresult result = transfer(context->device, index, memory, mode);
    if (!mapping && !gpu_resource_unmap(mem->resource->gpu))
        return CAL_RESULT_ERROR;
    if (result == CAL_RESULT_OK)
        *event = event_handle(last);
    return result;
}
