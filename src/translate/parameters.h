/* The words of a launch that a shader can ask for. */
#pragma once

#include "translate/translate.h"

typedef enum parameter_kind {
    /* Addresses: `index` 0 is the low word and 1 the high one. */
    PARAMETER_ADDRESS,
    PARAMETER_COUNTER,
    PARAMETER_SHARED_REGISTERS,
    PARAMETER_GDS,
    PARAMETER_KEPT_LDS,
    PARAMETER_LOOP_CUT,
    PARAMETER_REDO_SIZE,
    PARAMETER_REDO_MARKS,
    PARAMETER_SCRATCH,
    PARAMETER_IMMEDIATES,
    /* Of a binding. */
    PARAMETER_SLOTS,  /* its size in 16 bytes */
    PARAMETER_EXTENT, /* width or height */
    PARAMETER_PITCH,
    PARAMETER_CONSTANT, /* a word of a cb# */
    PARAMETER_BORDER,
    /* Of the launch; `index` is the axis where there are several. */
    PARAMETER_FIRST_GROUP,
    PARAMETER_GROUP_COUNT,
    PARAMETER_MERGED_GROUPS,
    PARAMETER_DOMAIN_ORIGIN,
    PARAMETER_DOMAIN_EXTENT,
    PARAMETER_TILE_SHIFT,  /* the log2 of the width of a pixel kernel's group */
    PARAMETER_INTERPOLANT, /* `binding` is which one, `index` a word of it */
    PARAMETER_SIMD_COUNT,
    PARAMETER_KEPT_LDS_STRIDE,
    PARAMETER_OPAQUE, /* always PARAMETER_OPAQUE_VALUE, which the driver's compiler cannot know */
    PARAMETER_KIND_COUNT
} parameter_kind;

enum {
    PARAMETER_OPAQUE_VALUE = 2
};

typedef struct parameter_kind_info {
    const char *name;
    bool of_binding;
} parameter_kind_info;

extern const parameter_kind_info parameter_kinds[PARAMETER_KIND_COUNT];

typedef struct kernel_parameter {
    uint8_t kind;
    uint8_t binding;
    uint16_t index;
} kernel_parameter;

static inline uint32_t parameter_pack(parameter_kind kind, uint32_t binding, uint32_t index)
{
    return (uint32_t)kind << 24 | binding << 16 | index;
}

static inline kernel_parameter parameter_unpack(uint32_t packed)
{
    return (kernel_parameter){(uint8_t)(packed >> 24), (uint8_t)(packed >> 16), (uint16_t)packed};
}

pixel_group choose_pixel_group(const il_program *program, const kernel_variant *variant);

/* Where a shader has a parameter that it uses. Its list is in the order of the packed values. */
uint32_t parameter_position(const kernel_shader *shader, uint32_t packed);

static inline uint32_t variant_threads(const kernel_variant *variant)
{
    return (uint32_t)variant->group_size[0] * variant->group_size[1] * variant->group_size[2];
}
