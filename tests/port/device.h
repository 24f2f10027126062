/* A GPU API that runs ports: opencl.c or cuda.c. A failure sets the error. */
#pragma once

#include "tool/port/port.h"

typedef struct device_buffer {
    void *bytes; /* copied to the device before the launch, and back after it */
    size_t size;
} device_buffer;

typedef struct device_argument {
    uint32_t words[PORT_MAX_ARGUMENT_WORDS];
    unsigned word_count; /* 0 for a pointer to `buffer` */
    uint32_t buffer;
} device_argument;

typedef struct device_launch {
    const char *source, *name;
    uint32_t groups[3], group_size[3];
    LIST(device_buffer) buffers;
    LIST(device_argument) arguments;
} device_launch;

extern const port_language device_language;

bool device_open(void);
bool device_run(arena *memory, const device_launch *launch);
