/* Work of any length whose result the CPU can still check at once: every thread steps four random
 * number generators in place, and a generator can be jumped ahead in logarithmic time. */
#pragma once

#include "example.h"

typedef struct busy {
    gpu gpu;
    kernel kernel;
    buffer states;
    const uint32_t *seeds;
    uint64_t steps; /* queued so far */
} busy;

busy busy_create(const gpu *on, CALuint group_count);
/* Queues as many launches as the steps need, and returns the last one's event. */
CALevent busy_run(busy *work, uint64_t steps);
void busy_verify(const busy *work);

/* The generator on the CPU: one step, and many at once. */
static inline uint32_t busy_step(uint32_t state)
{
    return state * 1664525U + 1013904223U;
}
uint32_t busy_jump(uint32_t state, uint64_t steps);
