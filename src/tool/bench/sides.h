/* The sides that are part of the tool. Each opens one device for the whole process. */
#pragma once

#include "tool/bench/side.h"

enum {
    BENCH_NAME_SIZE = 256
};

typedef struct bench_device {
    /* From CAL. */
    char name[BENCH_NAME_SIZE];
    uint32_t simd_count;
    /* From Vulkan. */
    uint32_t vulkan_index;
    uint8_t uuid[BENCH_UUID_SIZE];
    bool is_software;
} bench_device;

/* Opens CAL's first device. */
bool bench_cal_open(bench_device *device);
extern const bench_side bench_cal;
/* Maps a loaded job's first buffer, and unmaps it. Gives the time of the map. */
bool bench_cal_time_map(bench_loaded *loaded, uint64_t *nanoseconds);

/* Opens the device of this name or, if the name is empty, of this index. */
bool bench_vulkan_open(bench_device *device);
/* Which way of reaching buffers is faster depends on the driver and the kernel. Closing either
 * side closes both. */
extern const bench_side bench_vulkan_bindings, bench_vulkan_addresses;
