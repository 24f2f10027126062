/* The compiler of the first device's driver, with no launch. A failure sets the error. */
#pragma once

#include "runtime/runtime.h"

typedef struct driver_compiler {
    const gpu_adapter *adapter;
    gpu_device *device;
    device_profile profile;
    bool executes; /* if not, the profile assumes that fma is fused */
} driver_compiler;

/* The caller has loaded the options, and closes the compiler even after a failure. */
bool driver_open(driver_compiler *compiler);
/* Fails if CALVK_VALIDATE found anything. */
bool driver_close(driver_compiler *compiler);

/* Compiles a shader with its redo. `prints` needs adapter->has_statistics, and shows them. */
bool driver_compile(const driver_compiler *compiler, const kernel_shader *shader, bool prints);
