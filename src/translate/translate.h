/* IL to SPIR-V. A shader is specialised for a variant: the part of a launch that shapes code.
 * The rest of the launch reaches it as parameters, a block of 32-bit words. */
#pragma once

#include "translate/launch.h"

enum {
    KERNEL_MAX_PARAMETERS = 4096, /* 16 KiB, the smallest uniform range that Vulkan allows */
    KERNEL_MAX_DESCRIPTORS = 32,
    KERNEL_MODEST_EXTENT = 1 << 22,
    KERNEL_MAX_REDO_THREADS = 1 << 28, /* in one box of a shader that has a redo */
};

/* What a device offers beyond Vulkan 1.2 with shaderInt64 and bufferDeviceAddress. */
typedef struct kernel_device {
    uint16_t push_constant_bytes;
    uint16_t max_group_threads;
    uint32_t workgroup_bytes;
    bool float64;
    bool narrow_storage; /* storageBuffer8BitAccess and storageBuffer16BitAccess */
    bool int64_atomics;  /* shaderBufferInt64Atomics */
    bool clock;          /* shaderSubgroupClock */
    bool preserves_nan;  /* shaderSignedZeroInfNanPreserve, for 32 and 64 bits */
    bool fuses;          /* Fma rounds once, for 32 and 64 bits */
    bool cuts_loops;     /* loops stop silently after a number of turns */
    bool software;       /* runs on the CPU */
    bool shuffles;       /* subgroups of several threads have ballots and shuffles */
    bool tuned_for_cpu;  /* chooses between forms that give the same results */
    /* Where storage buffers are faster than addresses: the most that one can reach. Else 0. */
    uint32_t descriptor_bytes;
} kernel_device;

typedef struct kernel_binding_variant {
    uint8_t format;
    bool tiled, aliased;
    bool captured; /* a cb# whose words are parameters */
    /* n + 1 where the shader uses the storage buffer at set 1, binding n, and not an address. */
    uint8_t descriptor;
    bool linear;
    uint8_t wrap[2];
} kernel_binding_variant;

/* Has no padding, so two are equal when their first `size` bytes are. */
typedef struct kernel_variant {
    uint16_t size;
    uint16_t group_size[3];
    bool exact, interpolated, keeps_lds, may_redo, paired_registers;
    bool vast; /* the domain or a resource reaches past KERNEL_MODEST_EXTENT along an axis */
    bool outputs_cover_domain;
    kernel_binding_variant bindings[IL_MAX_BINDINGS];
} kernel_variant;

typedef LIST(uint32_t) word_list;

/* The threads in a pixel kernel's workgroup, and the log2 of its width in a large domain. */
typedef struct pixel_group {
    uint32_t threads, usual_shift;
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
    bool takes_turns;
    pixel_group pixels;
    bool reports_loop_cut; /* the launch needs loop_cut */
} kernel_shader;

/* A cb# that the variant does not mark as captured is read through its view's address. */
void kernel_choose_variant(const il_program *program, const kernel_device *device,
                           const kernel_launch *launch, kernel_variant *variant);

/* On failure returns NULL and sets the error. Safe to call from several threads. */
kernel_shader *kernel_translate(const il_program *program, const kernel_device *device,
                                const kernel_variant *variant);
void kernel_shader_free(kernel_shader *shader);

/* The workgroups that cover a launch. They may be dispatched in any number of boxes. */
void kernel_count_groups(const il_program *program, const kernel_variant *variant,
                         const kernel_launch *launch, uint32_t counts[3]);

/* Writes parameters.count words for the box of workgroups that starts at `first_group`. */
void kernel_write_parameters(const kernel_shader *shader, const kernel_launch *launch,
                             const uint32_t first_group[3], uint32_t *words);
