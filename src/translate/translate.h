/* IL to SPIR-V. A shader is specialised for a variant: the part of a launch that shapes code.
 * The rest of the launch reaches it as parameters, a block of 32-bit words. */
#pragma once

#include "translate/launch.h"
#include "translate/notes.h"
#include "translate/profile.h"

#include <stdio.h>

enum {
    KERNEL_MAX_PARAMETERS = 4096, /* 16 KiB, the smallest uniform range that Vulkan allows */
    KERNEL_MAX_DESCRIPTORS = 32,
    KERNEL_MAX_MERGE_SHIFT = 6,
    KERNEL_LONGEST_SHORT_LOOP = 31, /* in iterations */
    KERNEL_SMALL_EXTENT = 1 << 22,
    KERNEL_MAX_REDO_THREADS = 1 << 28,  /* in one box of a shader that has a redo */
    KERNEL_MAX_SCRATCH_BYTES = 1 << 28, /* for one box */
};

/* The capability of SPV_KHR_float_controls2, which is newer than Debian 12's headers. */
#define SPIRV_FLOAT_CONTROLS_2 6029

typedef struct kernel_binding_variant {
    uint8_t format;
    bool tiled, aliased;
    bool in_parameters; /* a cb# whose words are parameters */
    /* n + 1 where the shader uses the storage buffer at set 1, binding n, and not an address. */
    uint8_t descriptor;
    bool linear;
    uint8_t wrap[2];
} kernel_binding_variant;

/* Has no padding, so two are equal when their first `size` bytes are. */
typedef struct kernel_variant {
    kernel_loop_bounds known; /* the words that have these values */
    uint32_t known_values[KERNEL_MAX_LOOP_BOUNDS];
    uint16_t size;
    uint16_t group_size[3];
    bool exact, interpolated, keeps_lds, may_redo, paired_registers;
    bool large_extents; /* the domain or a resource is wider or higher than KERNEL_SMALL_EXTENT */
    bool outputs_cover_domain, has_scratch;
    /* 0, or if the domain suits groups of a fixed shape, 1 plus the log2 of the most pixels that a
     * thread may compute while the device stays full. */
    uint8_t tile_level;
    bool repeats_pixels; /* threads beyond the domain do as those at its edge */
    bool native, merges_groups;
    bool has_many_small_groups; /* each is less than a wavefront, and together they fill the GPU */
    kernel_binding_variant bindings[IL_MAX_BINDINGS];
} kernel_variant;

typedef LIST(uint32_t) word_list;

/* The threads in a pixel kernel's workgroup, and the log2 of its width in a large domain. */
typedef struct pixel_group {
    uint32_t threads, usual_shift;
    bool is_fixed;           /* it has that width in any domain */
    uint8_t merge_shifts[2]; /* the log2 of the pixels that a thread computes along each axis */
    bool is_row;             /* it is as wide as the domain allows with few idle threads */
} pixel_group;

/* A member that launches read must also be listed in runtime/cache_entry.c. */
typedef struct kernel_shader {
    arena memory; /* holds the shader itself too */
    word_list spirv;
    /* Unless this is empty, it must follow each dispatch of `spirv`, after a barrier: with the same
     * parameters, and dispatched indirectly by redo_size. It repeats the threads in which fast
     * arithmetic may have gone wrong, nearly always none. */
    word_list redo_spirv;
    LIST(struct kernel_parameter) parameters;
    /* The parameters are push constants, or else the uniform buffer at set 0, binding 0. The block
     * is a whole number of 16-byte slots. */
    bool pushes_parameters;
    /* Groups that share a SIMD must not run together: dispatch at most simd_count groups of one
     * row at a time, with a barrier between. */
    bool serializes_groups;
    pixel_group pixels;
    uint32_t threads;       /* in a workgroup */
    bool reports_loop_cut;  /* the launch needs loop_cut */
    bool reads_immediates;  /* the launch needs immediates */
    uint32_t merged_groups; /* how many of IL's groups a workgroup runs */
    /* For each group. Unless this is 0, boxes share the launch's scratch, and need a barrier
     * between them. */
    uint32_t scratch_bytes;
    /* For reports: all arithmetic on doubles is in integers, or just dmad is made of other
     * operations. */
    bool emulates_doubles, emulates_dmad;
    /* An estimate of what a thread reads of each binding that nothing writes meanwhile. */
    uint16_t read_bytes[IL_MAX_BINDINGS];
    kernel_notes notes; /* of `spirv` */
} kernel_shader;

/* A cb# that is not among the parameters is read through its view's address. */
void kernel_choose_variant(const il_program *program, const device_profile *device,
                           const kernel_launch *launch, kernel_variant *variant);

/* The variant stands for any launch. Finds none for a kernel that would not gain, and cannot fail.
 */
kernel_loop_bounds kernel_find_loop_bounds(const il_program *program,
                                           const kernel_variant *variant);

/* All zero translates as usual. */
typedef struct kernel_options {
    const char *disabled; /* names of passes and quirks, separated by commas */
    bool annotates;       /* the SPIR-V names its variables and IL lines */
    bool validates;       /* the IR is checked after each pass */
    /* Prints the IR after the pass of this name, or with "all" after each that changes it. */
    const char *print_after;
    FILE *print_stream;
} kernel_options;

/* What the CALVK_* variables ask for. */
kernel_options kernel_usual_options(void);

/* On failure returns NULL and sets the error. Safe to call from several threads. */
kernel_shader *kernel_translate(const il_program *program, const device_profile *device,
                                const kernel_variant *variant, const kernel_options *chosen);
/* See probe.h. */
kernel_shader *kernel_translate_probe(const device_profile *device);
void kernel_shader_free(kernel_shader *shader);

/* The workgroups that cover a launch. They may be dispatched in any number of boxes. */
void kernel_count_groups(const il_program *program, const kernel_shader *shader,
                         const kernel_launch *launch, uint32_t counts[3]);

/* How many of those, side by side along an axis, one of the shader's own workgroups stands for. */
uint32_t kernel_merged_groups(const kernel_shader *shader, const kernel_launch *launch,
                              unsigned axis);

/* Writes parameters.count words for the box of workgroups that starts at `first_group`. */
void kernel_write_parameters(const kernel_shader *shader, const kernel_launch *launch,
                             const uint32_t first_group[3], uint32_t *words);
