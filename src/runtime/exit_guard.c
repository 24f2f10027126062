#include "base/clock.h"
#include "runtime/stream.h"

static struct {
    mutex lock;
    gpu_device *devices;
    uint32_t process; /* a forked child has none of the driver's threads to wait for */
    /* For all calls together. A kernel that never ends must not keep the process alive. */
    uint64_t nanoseconds_left;
    void (*timeout_handler)(void);
} guard = {.nanoseconds_left = 10000000000};

void gpu_on_exit_timeout(void (*handler)(void))
{
    guard.timeout_handler = handler;
}

static void wait_for_stream(stream *self)
{
    uint64_t start = clock_now();
    if (stream_sleep(self, self->submitted, guard.nanoseconds_left)) {
        uint64_t spent = clock_now() - start;
        guard.nanoseconds_left -= MIN(spent, guard.nanoseconds_left);
        return;
    }
    guard.nanoseconds_left = 0;
    if (guard.timeout_handler)
        guard.timeout_handler();
}

static void wait_for_devices(void)
{
    if (guard.process != process_id())
        return;
    background_wait_for_all();
    mutex_lock(&guard.lock);
    for (gpu_device *device = guard.devices; device; device = device->next_open) {
        for (stream *each = device->streams; each; each = each->next)
            wait_for_stream(each);
    }
    mutex_unlock(&guard.lock);
}

void exit_guard_add(gpu_device *device)
{
    const device_profile *profile = &device->adapter->profile;
    if (!profile->facts.on_cpu && !profile->tuning.compiles_ahead)
        return;
    mutex_lock(&guard.lock);
    guard.process = process_id();
    call_before_exit(wait_for_devices);
    if (profile->facts.on_cpu) {
        device->next_open = guard.devices;
        guard.devices = device;
    }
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
