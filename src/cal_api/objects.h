/* The objects behind libaticalrt's handles, and the implementations of its functions.
 *
 * entry.c calls an implementation once the arguments have passed the checks of their kinds: no
 * pointer is null, outputs are cleared, and handles have become objects. */
#pragma once

#include "base/error.h"
#include "base/thread.h"
#include "cal_api/handles.h"
#include "observe/observe.h"
#include "runtime/runtime.h"

#include <stdatomic.h>

enum {
    API_APPEND_COUNTERS = 12, /* one for each UAV */
};

/* One for each ordinal, however often it is opened. */
typedef struct api_device {
    gpu_device *gpu;
    const gpu_adapter *adapter;
    uint32_t ordinal;
    uint32_t users; /* openings and contexts */
    mutex append_lock;
    gpu_resource *append_counters[API_APPEND_COUNTERS];
} api_device;

typedef struct api_opening {
    CALdevice handle;
    api_device *device;
} api_opening;

typedef struct api_resource {
    CALresource handle;
    gpu_resource *gpu;
    _Atomic uint32_t mem_count;
    void *_Atomic mapping; /* while the program has it mapped */
    observed_resource observed;
} api_resource;

typedef struct api_counter api_counter;

typedef struct api_context {
    CALcontext handle;
    api_device *device;
    gpu_context *gpu;
    mutex lock; /* guards the context's mems, modules and counters, and the issue of events */
    CALmem append_mems[API_APPEND_COUNTERS];
    bool timed, always_timed; /* now, and for the observers */
    mutex timing_lock;        /* guards what the runtime's reports of time reach */
    api_counter *counters;
    uint32_t running_counters; /* under `lock` */
    observed_context observed;
} api_context;

/* Holds its resource's handle. */
typedef struct api_mem {
    CALmem handle;
    api_resource *resource;
} api_mem;

/* One of a module's bindings. */
typedef struct api_name {
    CALname handle; /* 0 until it is asked for */
    struct api_module *module;
    CALmem mem;                                       /* stale once the mem is released */
    uint32_t sampler[CAL_SAMPLER_PARAM_BORDER_COLOR]; /* by parameter */
} api_name;

typedef struct api_module {
    CALmodule handle;
    CALfunc entry; /* 0 until it is asked for */
    gpu_module *gpu;
    const il_program *program;
    bool appends;          /* some binding is counted */
    gpu_binding *bindings; /* filled in by each launch, except for samplers */
    api_name names[];
} api_module;

/* For `return FAIL(BAD_HANDLE, "cause: cure")`. */
#define FAIL(result, ...) (error_set(__VA_ARGS__), CAL_RESULT_##result)

/* For what has set the error already. */
static inline CALresult api_result(bool succeeded)
{
    return succeeded ? CAL_RESULT_OK : CAL_RESULT_ERROR;
}

/* library.c */
CALresult library_start(void);
CALresult library_stop(void);
CALresult library_get_version(CALuint *major, CALuint *minor, CALuint *imp);
/* Between these two, calShutdown waits. The first fails outside calInit ... calShutdown. */
bool library_enter(void);
void library_leave(void);
bool library_has_stopped(void);
/* Makes calls fail once exit() nears the driver's handlers so far. Acts once for each flag. */
void library_watch_exit(bool *watching);
/* From now on, a child of fork() cannot use CAL: it would lack the driver's threads. */
void library_note_device(void);
bool library_is_forked(void);
/* Whether a refused poll or wait counts as done. Programs spin until one does, so at exit and in a
 * forked child only the first fails. */
bool library_pretends_done(const api_call *call);
/* Zeroed memory, or NULL with the error set. */
void *library_allocate(size_t size);

/* extension.c */
CALresult extension_check(CALextid extension);
CALresult extension_get_version(CALuint *major, CALuint *minor, CALextid extension);
CALresult extension_get_function(CALextproc *function, CALextid extension, const CALchar *name);

/* device.c */
CALresult device_get_count(CALuint *count);
CALresult device_open(CALdevice *handle, CALuint ordinal);
CALresult device_close(api_opening *opening);
const gpu_adapter *device_find_adapter(CALuint ordinal);
void device_add_user(api_device *device);
void device_remove_user(api_device *device);

/* identity.c */
CALresult identity_get_info(CALdeviceinfo *info, CALuint ordinal);
CALresult identity_get_attributes(CALdeviceattribs *attributes, CALuint ordinal);
CALresult identity_get_status(CALdevicestatus *status, api_opening *opening);
CALtarget identity_target(void);

/* resource.c */
CALresult resource_create_local(CALresource *handle, api_opening *opening, CALuint width,
                                CALuint height, CALformat format, CALuint flags);
CALresult resource_create_local_1d(CALresource *handle, api_opening *opening, CALuint width,
                                   CALformat format, CALuint flags);
CALresult resource_create_remote(CALresource *handle, const CALdevice *devices, CALuint count,
                                 CALuint width, CALuint height, CALformat format, CALuint flags);
CALresult resource_create_remote_1d(CALresource *handle, const CALdevice *devices, CALuint count,
                                    CALuint width, CALformat format, CALuint flags);
CALresult resource_wrap(CALresource *handle, api_opening *opening, void *memory, CALuint width,
                        CALuint height, CALformat format, CALuint size, CALuint flags);
CALresult resource_wrap_1d(CALresource *handle, api_opening *opening, void *memory, CALuint width,
                           CALformat format, CALuint size, CALuint flags);
CALresult resource_free(api_resource *resource);
CALresult resource_map(void **pointer, CALuint *pitch, api_resource *resource, CALuint flags);
CALresult resource_unmap(api_resource *resource);

/* context.c */
CALresult context_create(CALcontext *handle, api_opening *opening);
CALresult context_destroy(api_context *context);
CALresult context_get_mem(CALmem *handle, api_context *context, api_resource *resource);
CALresult context_release_mem(api_context *context, api_mem *mem);

/* module.c */
CALresult module_read_image(CALimage *image, const void *bytes, CALuint size);
CALresult module_free_image(CALimage image);
CALresult module_load(CALmodule *handle, api_context *context, CALimage image);
CALresult module_unload(api_context *context, api_module *module);
CALresult module_get_entry(CALfunc *handle, api_context *context, api_module *module,
                           const char *entry);
CALresult module_get_name(CALname *handle, api_context *context, api_module *module,
                          const char *variable);
CALresult module_bind(api_context *context, api_name *name, api_mem *mem);
CALresult module_get_info(CALfuncInfo *info, api_context *context, api_module *module,
                          api_module *entry);

/* sampler.c */
CALresult sampler_set(api_context *context, api_name *name, CALsamplerParameter parameter,
                      const void *values);
CALresult sampler_get(api_context *context, api_name *name, CALsamplerParameter parameter,
                      void *values);
void sampler_reset(api_name *sampler);

/* launch.c */
CALresult launch_domain(CALevent *event, api_context *context, api_module *module,
                        const CALdomain *domain);
CALresult launch_domain_with_corners(CALevent *event, api_context *context, api_module *module,
                                     const CALdomain *domain, const CALdomainparam *corners);
CALresult launch_grid(CALevent *event, api_context *context, const CALprogramGrid *grid);
CALresult launch_grid_array(CALevent *event, api_context *context,
                            const CALprogramGridArray *array);

/* copy.c */
CALresult copy_within_context(CALevent *event, api_context *context, api_mem *source,
                              api_mem *destination, CALuint flags);
CALresult copy_between_contexts(CALevent *event, api_context *source_context, api_mem *source,
                                api_context *context, api_mem *destination, CALuint flags);

/* event.c */
CALresult event_flush(api_context *context);
CALresult event_poll(api_context *context, CALevent event);
CALresult event_wait(api_context *context, const CALevent *events, CALuint count, CALuint flags);
CALevent event_handle(gpu_event event);

/* counter.c */
CALresult counter_create(CALcounter *handle, api_context *context, CALcountertype type);
CALresult counter_destroy(api_context *context, api_counter *counter);
CALresult counter_begin(api_context *context, api_counter *counter);
CALresult counter_end(api_context *context, api_counter *counter);
CALresult counter_get(CALfloat *value, api_context *context, api_counter *counter);
/* Has the runtime time the context's work if a counter or a trace needs that, and not otherwise. */
bool counter_update_timing(api_context *context);

/* append.c */
CALresult append_read(api_opening *opening, CALuint index, CALuint *value);
CALresult append_write(api_opening *opening, CALuint index, CALuint value);
CALresult append_bind(api_context *context, CALuint index, api_mem *mem);
CALresult append_synchronize(CALevent *event, api_context *context, CALuint index,
                             CalAtomicCounterSyncMode mode);
/* Creates the counter at its first use. The caller holds the device's append_lock. */
gpu_resource *append_find_counter(api_device *device, uint32_t index);
