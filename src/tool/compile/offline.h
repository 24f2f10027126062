/* Translation with no GPU at hand, for calvk compile, the tests and the fuzzers. A failure sets the
 * error. */
#pragma once

#include "translate/translate.h"

#include <stdio.h>

/* launch.c: stand-ins for a device and a launch */
typedef enum offline_device {
    OFFLINE_PORTABLE, /* doubles and a clock, and nothing else that is optional */
    OFFLINE_CAPABLE,  /* an H100, with NVIDIA's driver */
    OFFLINE_LAVAPIPE, /* Debian 12's */
    OFFLINE_MINIMAL,  /* the least that Vulkan 1.2 allows, but for the size of a group */
    OFFLINE_SWIFTSHADER,
    OFFLINE_NVIDIA, /* the same as OFFLINE_CAPABLE */
    OFFLINE_AMD,    /* RADV 25, on any GPU from Polaris on */
    OFFLINE_INTEL,  /* ANV 25, on a GPU without doubles, as most are */
    OFFLINE_NVK,    /* NVK 25, on Turing or later */
    OFFLINE_DEVICE_COUNT
} offline_device;

extern const char *const offline_device_names[OFFLINE_DEVICE_COUNT];
device_profile offline_profile(offline_device device);

typedef struct offline_launch {
    kernel_launch launch; /* its views are set when it is translated */
    bool unvalidated;     /* the validator can take minutes over thousands of branches */
    kernel_options options;
    kernel_view views[IL_MAX_BINDINGS];
} offline_launch;

/* Linear float32_4 resources, constants as parameters, samplers as they start, and the declared
 * group or else one wavefront. */
void offline_usual_launch(const il_program *program, offline_launch *usual);
/* The shader, with any redo, has passed the validator, in a build that has SPIRV-Tools. `variant`
 * may be NULL. */
kernel_shader *offline_translate(const il_program *program, const device_profile *device,
                                 const offline_launch *launch, kernel_variant *variant);

/* spirv_tools.c */
enum {
    SPIRV_HEADER_WORDS = 5
};

bool offline_validate(word_list spirv);
bool offline_disassemble(word_list spirv, FILE *stream);

/* export.c */
const char *offline_binding_kind(const il_binding *binding);
/* Writes the JSON that docs/compile.md describes. */
void offline_describe(const il_program *program, const kernel_variant *variant,
                      const kernel_shader *shader, FILE *stream);
