/* A shader that shows what no Vulkan query tells about a driver. It is emitted as kernels are,
 * since a compiler may treat the same operation differently under other decorations and modes. */
#pragma once

#include "translate/ir/ir.h"
#include "translate/profile.h"

enum {
    PROBE_MAX_QUESTIONS = 32
};

/* The shader's only memory. Its address is the first two parameters. */
typedef struct probe_memory {
    uint32_t iterations, state;
    uint64_t values[PROBE_MAX_QUESTIONS][4]; /* the bits of three operands and a result */
} probe_memory;

/* Returns a finished IR, for one thread. kernel_translate_probe makes a shader of it. */
const ir *probe_build(ir_pool *pool, const device_profile *device);
void probe_prepare(probe_memory *memory);
/* Adds the answers to the profile that the shader was built for. */
void probe_conclude(const probe_memory *memory, device_profile *device);
