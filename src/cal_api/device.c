/* Opening and closing devices. A device stays open while any opening or context uses it. */
#include "cal_api/objects.h"

#include <stdlib.h>

static struct {
    mutex lock; /* guards the list, and each device's count of users */
    api_device *by_ordinal[GPU_MAX_ADAPTERS];
} devices;

CALresult device_get_count(CALuint *count)
{
    for (*count = 0; *count < GPU_MAX_ADAPTERS && gpu_adapter_chosen(*count);)
        ++*count;
    return CAL_RESULT_OK;
}

const gpu_adapter *device_find_adapter(CALuint ordinal)
{
    CALuint count;
    device_get_count(&count);
    if (ordinal < count)
        return gpu_adapter_chosen(ordinal);
    error_set("there is no device %u: the ordinals run from 0 to %u. CALVK_DEVICES chooses the "
              "devices, and can list one twice",
              ordinal, count - 1);
    return NULL;
}

static api_device *create_device(CALuint ordinal)
{
    api_device *device = library_allocate(sizeof *device);
    if (!device)
        return NULL;
    device->ordinal = ordinal;
    device->adapter = gpu_adapter_chosen(ordinal);
    device->gpu = gpu_device_open(device->adapter);
    if (device->gpu)
        return device;
    free(device);
    return NULL;
}

void device_add_user(api_device *device)
{
    mutex_lock(&devices.lock);
    device->users++;
    mutex_unlock(&devices.lock);
}

void device_remove_user(api_device *device)
{
    mutex_lock(&devices.lock);
    bool last = --device->users == 0;
    if (last)
        devices.by_ordinal[device->ordinal] = NULL;
    mutex_unlock(&devices.lock);
    if (!last)
        return;
    for (size_t i = 0; i < API_APPEND_COUNTERS; i++)
        if (device->append_counters[i])
            gpu_resource_free(device->append_counters[i]);
    gpu_device_close(device->gpu);
    free(device);
}

static void destroy_opening(void *object)
{
    api_opening *opening = object;
    device_remove_user(opening->device);
    free(opening);
}

CALresult device_open(CALdevice *handle, CALuint ordinal)
{
    if (!device_find_adapter(ordinal))
        return CAL_RESULT_INVALID_PARAMETER;
    api_opening *opening = library_allocate(sizeof *opening);
    if (!opening)
        return CAL_RESULT_ERROR;
    library_note_device();
    mutex_lock(&devices.lock);
    if (!devices.by_ordinal[ordinal])
        devices.by_ordinal[ordinal] = create_device(ordinal);
    opening->device = devices.by_ordinal[ordinal];
    if (opening->device)
        opening->device->users++;
    static bool watching; /* the first device may have added exit handlers of the driver's */
    library_watch_exit(&watching);
    mutex_unlock(&devices.lock);
    if (!opening->device) {
        free(opening);
        return CAL_RESULT_ERROR;
    }
    return api_result(
        handle_create(HANDLE_DEVICE, 0, opening, destroy_opening, &opening->handle, handle));
}

CALresult device_close(api_opening *opening)
{
    handle_retire(opening->handle);
    return CAL_RESULT_OK;
}
