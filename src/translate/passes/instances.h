/* Makes each thread of a pixel kernel compute several pixels. The copy of the kernel for one of
 * those pixels is called an instance.
 *
 * Threads beyond the domain must reach any barriers, so they run the kernel too, and only skip its
 * writes. */
#pragma once

#include "translate/passes/sharing.h"

/* The axes along which a value differs between instances. */
enum {
    ALONG_X = 1,
    ALONG_Y = 2,
    ALONG_BOTH = ALONG_X | ALONG_Y,
};

typedef struct tiling {
    const ir *ir; /* the kernel, for groups of a fixed width */
    sharing_analysis analysis;
    uint8_t *axes; /* for each node */
    uint8_t width_shift;
    /* A thread's pixels lie a group's width or height apart, so that neighbouring threads have
     * neighbouring pixels. With this, those of one column touch instead, and can share taps. */
    bool has_adjacent_rows;
} tiling;

/* Returns false if the instances, or the threads of a group, might part in a loop. */
bool begin_tiling(tiling *t, const ir *from, unsigned width_shift, bool has_adjacent_rows);
/* `shifts` has the log2 of the instances along each axis. */
ir *build_instances(const tiling *t, const unsigned shifts[2]);
