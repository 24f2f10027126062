#include "translation.h"

#include "base/error.h"
#include "base/hash.h"
#include "tool/compile/offline.h"

#include <stdlib.h>

static uint32_t draw(uint64_t *state, uint32_t count)
{
    *state = hash_bytes(state, sizeof *state);
    return (uint32_t)(*state % count);
}

static void draw_launch(const il_program *program, uint64_t *state, offline_launch *drawn)
{
    static const kernel_interpolant interpolants[IL_MAX_INTERPOLANTS];
    kernel_launch *launch = &drawn->launch;
    offline_usual_launch(program, drawn);
    launch->exact = !draw(state, 3);
    launch->may_merge = launch->may_redo = draw(state, 4);
    launch->offers_scratch = draw(state, 4);
    drawn->options.annotates = draw(state, 2);
    if (!program->compute)
        launch->interpolants = draw(state, 2) ? interpolants : NULL;
    else
        launch->kept_lds_stride = draw(state, 4) ? 0 : IL_MAX_LDS_BYTES;
    if (program->compute && !program->group_size[0]) {
        launch->group_size[0] = 1 + draw(state, program->max_group_threads);
        launch->group_size[1] = 1 + draw(state, program->max_group_threads / launch->group_size[0]);
    }
    for (uint32_t i = 0; i < program->bindings.count; i++) {
        kernel_view *view = &drawn->views[i];
        view->format = (uint8_t)draw(state, FORMAT_COUNT);
        view->size = draw(state, 8) ? 4096 : UINT64_C(1) << 32;
        view->tiled = !draw(state, 4);
        view->aliased = !draw(state, 4);
        view->memory.host = draw(state, 4) ? view->memory.host : NULL;
        view->sampler.linear = !draw(state, 4);
        for (unsigned axis = 0; axis < 2; axis++)
            view->sampler.wrap[axis] = (uint8_t)draw(state, KERNEL_WRAP_MIRROR_BORDER + 1);
    }
}

void translate_for_input(il_program *program, const uint8_t *data, size_t size)
{
    if (!program)
        return;
    uint64_t state = hash_bytes(data, size);
    offline_launch launch;
    draw_launch(program, &state, &launch);
    device_profile device = offline_profile(draw(&state, OFFLINE_DEVICE_COUNT));
    device.facts.storage_buffer_bytes = draw(&state, 2) << 27;
    kernel_shader *shader = offline_translate(program, &device, &launch, NULL);
    if (!shader && (!*error_text() || strstr(error_text(), "invalid "))) {
        fprintf(stderr, "%s\n", error_text());
        abort();
    }
    kernel_shader_free(shader);
    il_free(program);
}
