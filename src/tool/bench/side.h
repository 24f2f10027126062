/* A way to run jobs: through CAL, plain Vulkan or CUDA. cuda/ reads this as C++. */
#pragma once

#include "tool/bench/job.h"

enum {
    BENCH_UUID_SIZE = 16
};

/* Each side's own record of a job that is ready to run. */
typedef void bench_loaded;

/* Every call waits for its work. A failure sets the error. */
typedef struct bench_side {
    bool (*can_run)(const bench_job *job);
    bench_loaded *(*load)(const bench_job *job); /* the buffers' contents are undefined */
    bool (*write)(bench_loaded *loaded, uint32_t buffer, const void *bytes);
    bool (*read)(bench_loaded *loaded, uint32_t buffer, void *bytes);
    bool (*run)(bench_loaded *loaded, uint32_t repeats);
    void (*unload)(bench_loaded *loaded);
    void (*close)(void);
} bench_side;

/* The one export of the CUDA plug-in. Returns NULL if CUDA does not have this device. */
typedef const bench_side *bench_cuda_opener(const uint8_t uuid[BENCH_UUID_SIZE],
                                            bool (*set_error)(const char *format, ...));
