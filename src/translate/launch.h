/* Everything one launch of a kernel sees. The runtime fills in device addresses for a shader, and
 * the interpreter is given host pointers.
 *
 * The runtime may split a launch into several dispatches. Each runs a "box" of workgroups. */
#pragma once

#include "translate/format.h"
#include "translate/il/program.h"

enum {
    KERNEL_TILE_SIDE = 8,
    KERNEL_MAX_SIMDS = 0xffff,
    KERNEL_MAX_LOOP_BOUNDS = 4,
    /* On one SIMD. How the registers lie in their memory is up to whoever runs the kernel. */
    KERNEL_SHARED_REGISTER_BYTES = IL_WAVEFRONT_SIZE * 16,
    KERNEL_SIMD_BYTES = IL_MAX_SHARED_REGISTERS * KERNEL_SHARED_REGISTER_BYTES,
};

/* Both are multiples of 16. */
typedef struct kernel_memory {
    uint64_t address;
    void *host;
} kernel_memory;

/* In the order of CALsamplerParamWrapMode. */
typedef enum kernel_wrap {
    KERNEL_WRAP_REPEAT,
    KERNEL_WRAP_MIRRORED_REPEAT,
    KERNEL_WRAP_EDGE,
    KERNEL_WRAP_MIRROR_EDGE,
    KERNEL_WRAP_HALF_BORDER, /* the coordinate stops at the edge; filtering blends in the border */
    KERNEL_WRAP_MIRROR_HALF_BORDER,
    KERNEL_WRAP_BORDER,
    KERNEL_WRAP_MIRROR_BORDER,
} kernel_wrap;

typedef struct kernel_sampler {
    bool linear;
    uint8_t wrap[2]; /* kernel_wrap, for x and y */
    uint32_t border[IL_COMPONENTS];
} kernel_sampler;

/* What is bound to one il_binding. Rows always lie one after another, `pitch` elements apart. */
typedef struct kernel_view {
    /* For a cb#, a host pointer means that the constants are copied from there now. */
    kernel_memory memory;
    uint64_t size; /* bytes that cb#, g[] and raw accesses reach; a multiple of 16 */
    uint32_t width, height, pitch;
    uint8_t format;
    /* g[] sees the elements in tiled order. The pitch and the rows in `size` fill whole tiles. */
    bool tiled;
    bool aliased;           /* this launch writes the same memory under another name */
    kernel_memory counter;  /* one dword, where the binding is counted */
    kernel_sampler sampler; /* for a sampler's binding, which has nothing else */
} kernel_view;

/* A pixel kernel's v#: upper left + across * (lower right - lower left) + down * (lower left -
 * upper left), where across is (x - domain x + 0.5) / domain width, and down likewise. */
typedef struct kernel_interpolant {
    float upper_left[IL_COMPONENTS], lower_left[IL_COMPONENTS], lower_right[IL_COMPONENTS];
} kernel_interpolant;

/* The words of constant buffers that say how long a kernel's short loops are. */
typedef struct kernel_loop_bounds {
    uint32_t parameters[KERNEL_MAX_LOOP_BOUNDS]; /* packed; 0 after the last */
} kernel_loop_bounds;

typedef struct kernel_launch {
    const kernel_view *views; /* one for each of the program's bindings */
    bool exact;               /* CALVK_MATH=exact */
    bool native;              /* CALVK_MATH=native */

    uint32_t group_size[3], group_count[3]; /* of a compute kernel */
    /* The domain of a pixel kernel. An o# is stored only where the pixel lies inside it. */
    uint32_t origin[2], extent[2];
    const kernel_interpolant *interpolants; /* NULL, or IL_MAX_INTERPOLANTS of them */

    uint32_t simd_count;
    /* KERNEL_SIMD_BYTES for each SIMD; a shader touches only as many as its registers take. */
    kernel_memory shared_registers;
    bool paired_registers; /* some kernel of the grid array has `writes_shared_pairs` */
    kernel_memory gds;     /* IL_MAX_GDS_BYTES, if the program has any */
    /* In a grid array, group n starts with the LDS at n * kept_lds_stride, and leaves its own
     * there. The stride is 0 outside one. */
    kernel_memory kept_lds;
    uint32_t kept_lds_stride;
    kernel_memory loop_cut; /* one dword that a shader sets if the driver cut a loop short */

    /* Allows a shader whose workgroups each run several groups: see kernel_merged_groups. */
    bool may_merge;

    /* Allows a shader that has the values of these words compiled in. */
    kernel_loop_bounds loop_bounds;

    /* Allows a shader that keeps long arrays in device memory. It then needs the next two. */
    bool offers_scratch;
    kernel_memory scratch;    /* scratch_bytes for each group of a box */
    kernel_memory immediates; /* a copy of the icb */

    /* Allows a shader that comes with a redo. Each box of workgroups then needs the next two. */
    bool may_redo;
    kernel_memory redo_size;  /* three zeros, which may become the box's counts of workgroups */
    kernel_memory redo_marks; /* a zero bit for each thread of the box; they end up zero again */
} kernel_launch;

static inline uint32_t launch_group_threads(const kernel_launch *launch)
{
    return launch->group_size[0] * launch->group_size[1] * launch->group_size[2];
}
