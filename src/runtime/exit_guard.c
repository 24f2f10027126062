#include "base/clock.h"
#include "runtime/stream.h"

/* A kernel that never ends must not keep the process alive. */
static const uint64_t patience = 10000000000;

static struct {
    mutex lock;
    gpu_device *devices;
    uint32_t process; /* a forked child has none of the driver's threads to wait for */
} guard;

static void wait_for_devices(void)
{
    if (guard.process != process_id())
        return;
    uint64_t deadline = clock_now() + patience;
    mutex_lock(&guard.lock);
    for (gpu_device *device = guard.devices; device; device = device->next_open) {
        for (stream *each = device->streams; each; each = each->next) {
            uint64_t now = clock_now();
            stream_sleep(each, each->submitted, deadline - MIN(now, deadline));
        }
    }
    mutex_unlock(&guard.lock);
}

void exit_guard_add(gpu_device *device)
{
    if (!device->adapter->facts.features.software)
        return;
    mutex_lock(&guard.lock);
    guard.process = process_id();
    call_before_exit(wait_for_devices);
    device->next_open = guard.devices;
    guard.devices = device;
    mutex_unlock(&guard.lock);
}

void exit_guard_remove(gpu_device *device)
{
    mutex_lock(&guard.lock);
    gpu_device **link = &guard.devices;
    while (*link && *link != device)
        link = &(*link)->next_open;
    if (*link)
        *link = device->next_open;
    mutex_unlock(&guard.lock);
}
