/* Each distinct kernel of a capture, with one launch of it: what the launch saw, and what it left.
 *
 * A capture holds only the data that the program gave and got. So this replays it, on the device
 * that CALVK_DEVICES chooses, and copies the resources around the kernel's largest launch (the
 * first, among equals). Launches with no threads are left out. */
#pragma once

#include "tool/replay/replay.h"
#include "translate/launch.h"

/* Bindings that name the same resource share one of these. */
typedef struct recorded_resource {
    uint32_t width, height, pitch; /* in elements */
    uint8_t format;
    bool remote;
    bool tiled;      /* g[] would see it in tiled order */
    size_t size;     /* of each copy: whole tiles, and a multiple of 16 */
    uint8_t *before; /* rows lie `pitch` elements apart */
    uint8_t *after;  /* NULL unless the launch writes it */
} recorded_resource;

/* What one il_binding was bound to. */
typedef struct recorded_binding {
    recorded_resource *resource;            /* NULL unless the kernel reads or writes it */
    uint32_t counter_before, counter_after; /* where it is counted */
} recorded_binding;

typedef struct recorded_kernel {
    uint64_t hash; /* its name in traces and under CALVK_DUMP */
    const char *text;
    uint32_t size;
    il_generation generation;
    il_program *program;
    recorded_binding *bindings; /* one for each of the program's */
    /* The grid or domain, the math, the SIMD count, and each binding's view with its sampler and
     * aliasing. Host pointers lead to `before` and `counter_before`, so copy those before running
     * it. It has no memory for shared registers, GDS or kept LDS. */
    kernel_launch launch;
} recorded_kernel;

typedef struct recorded_launch {
    arena memory;
    /* More than one make a grid array, in which LDS and shared registers persist. */
    LIST(recorded_kernel) kernels;
    LIST(recorded_resource *) resources;
    uint64_t threads;
    uint64_t number; /* among all the capture's launches, from 1 */
    uint64_t count;  /* of the launches of these kernels */
    /* It uses GDS after another launch has. GDS cannot be read, so its contents are not known. */
    bool inherits_gds;
} recorded_launch;

typedef struct recorded_launches {
    recorded_launch *items; /* in the order in which they first ran */
    uint32_t count;
    replay_totals totals; /* with `differences`, this device's results are not those recorded */
} recorded_launches;

/* A name is the kernel's hash, and for a grid array how many kernels follow that one. */
void launches_describe(const recorded_launch *launch, char name[40], char shape[64]);

/* Whether the file starts as a capture does. */
bool launches_is_capture(const char *path);
/* `settings` are as for replay_run, with call_invoke. On failure sets the error. Free the launches
 * in either case. */
bool launches_read(const char *path, replay_settings settings, recorded_launches *launches);
void launches_free(recorded_launches *launches);
