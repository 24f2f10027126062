#include "tool/compile/offline.h"

const char *const offline_device_names[OFFLINE_DEVICE_COUNT] = {
    "portable", "capable", "lavapipe", "minimal", "swiftshader", "nvidia", "amd", "intel", "nvk"};

#define USUAL_FEATURES                                                                     \
    .int64 = true, .float64 = true, .keeps_denormals64 = true, .keeps_specials = true,     \
    .defines_domains = true, .clock = true, .narrow_storage = true, .int64_atomics = true, \
    .keeps_nan32 = true, .keeps_nan64 = true, .shuffles = true

device_profile offline_profile(offline_device device)
{
    static const struct {
        driver_identity driver;
        device_facts facts;
    } devices[OFFLINE_DEVICE_COUNT] = {
        [OFFLINE_PORTABLE] = {.facts = {128, IL_MAX_GROUP_THREADS, 32 << 10, .int64 = true,
                                        .float64 = true, .keeps_denormals64 = true, .clock = true}},
        [OFFLINE_CAPABLE] = {{DRIVER_NVIDIA, 580, 64},
                             {256, IL_MAX_GROUP_THREADS, 48 << 10, USUAL_FEATURES}},
        [OFFLINE_LAVAPIPE] = {{DRIVER_LAVAPIPE, 22, 64},
                              {128, IL_MAX_GROUP_THREADS, 32 << 10, USUAL_FEATURES,
                               .on_cpu = true}},
        [OFFLINE_MINIMAL] = {.facts = {128, IL_MAX_GROUP_THREADS, .workgroup_bytes = 16 << 10}},
        [OFFLINE_SWIFTSHADER] = {{DRIVER_SWIFTSHADER, 5, 64},
                                 {128, 256, 32 << 10, .keeps_nan32 = true, .keeps_specials = true}},
        [OFFLINE_AMD] = {{DRIVER_RADV, 25, 64},
                         {128, IL_MAX_GROUP_THREADS, 64 << 10, USUAL_FEATURES,
                          .float_controls2 = true, .fuses64 = true}},
        [OFFLINE_INTEL] = {{DRIVER_ANV, 25, 64},
                           {128, IL_MAX_GROUP_THREADS, 64 << 10, USUAL_FEATURES, .fuses32 = true}},
        [OFFLINE_NVK] = {{DRIVER_NVK, 25, 64},
                         {256, IL_MAX_GROUP_THREADS, 48 << 10, USUAL_FEATURES,
                          .float_controls2 = true, .fuses32 = true, .fuses64 = true}},
    };
    device = device == OFFLINE_NVIDIA ? OFFLINE_CAPABLE : device;
    device_profile profile = {.facts = devices[device].facts};
    profile.facts.float64 &= device != OFFLINE_INTEL;
    profile_complete(&profile, devices[device].driver);
    profile.quirks.cuts_loops = device == OFFLINE_LAVAPIPE;
    return profile;
}

enum {
    FLOAT32_4 = 13
};

void offline_usual_launch(const il_program *program, offline_launch *usual)
{
    *usual = (offline_launch){
        .launch.group_size = {MIN(program->max_group_threads, IL_WAVEFRONT_SIZE), 1, 1},
        .options.validates = true};
    if (program->group_size[0])
        memcpy(usual->launch.group_size, program->group_size, sizeof program->group_size);
    for (uint32_t i = 0; i < program->bindings.count; i++) {
        kernel_view *view = &usual->views[i];
        view->format = FLOAT32_4;
        view->sampler.wrap[0] = view->sampler.wrap[1] = KERNEL_WRAP_EDGE;
        /* Any host pointer makes the constants parameters. With a size of 0 it is not read. */
        if (program->bindings.items[i].kind == IL_BINDING_CONSTANT)
            view->memory.host = view;
    }
}

static bool is_valid(const kernel_shader *shader)
{
    return offline_validate(shader->spirv) &&
           (!shader->redo_spirv.count || offline_validate(shader->redo_spirv));
}

kernel_shader *offline_translate(const il_program *program, const device_profile *device,
                                 const offline_launch *launch, kernel_variant *variant)
{
    kernel_launch with_views = launch->launch;
    with_views.views = launch->views;
    kernel_variant chosen;
    kernel_choose_variant(program, device, &with_views, &chosen);
    if (variant)
        *variant = chosen;
    kernel_shader *shader = kernel_translate(program, device, &chosen, &launch->options);
    if (!shader || !CALVK_SPIRV_TOOLS || launch->unvalidated || is_valid(shader))
        return shader;
    kernel_shader_free(shader);
    return NULL;
}
