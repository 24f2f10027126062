/* The passes, in order. */
#include "base/error.h"
#include "translate/lower/lower.h"
#include "translate/spirv/emit.h"

#include <stdlib.h>

/* Without barriers, LDS or shared registers, no thread of a group can observe another. */
static bool threads_cooperate(const lowering *l)
{
    for (uint32_t i = 0; i < l->steps.count; i++)
        if (l->steps.items[i].synchronizes)
            return true;
    return l->lds_uses.count;
}

static void lower_afresh(lowering *l, arena *memory)
{
    *l = (lowering){.program = l->program,
                    .device = l->device,
                    .variant = l->variant,
                    .steps = l->steps,
                    .ir = ARENA_NEW(memory, ir, 1)};
    ir_init(l->ir, memory);
    lower_kernel(l);
}

static bool refuse_feature(const char *need, const char *feature)
{
    return error_set(
        "the kernel needs %s, and this device lacks Vulkan's %s; choose another device "
        "with CALVK_DEVICES",
        need, feature);
}

static bool fits_device(const lowering *l, const bool *live)
{
    const kernel_device *device = l->device;
    if (variant_threads(l->variant) > device->max_group_threads)
        return error_set("the kernel's groups have %u threads, and this device runs at most %u",
                         variant_threads(l->variant), device->max_group_threads);
    if (4 * l->group_dwords > device->workgroup_bytes)
        return error_set("the kernel needs %u bytes of LDS, and this device has %u",
                         4 * l->group_dwords, device->workgroup_bytes);
    for (ir_value value = 1; value < l->ir->nodes.count; value++) {
        const ir_node *node = &l->ir->nodes.items[value];
        if (live[value] && node->type == IR_F64 && !device->float64)
            return refuse_feature("doubles, for its own arithmetic or to round floats exactly",
                                  "shaderFloat64");
        if (live[value] && node->op == IR_CLOCK && !device->clock)
            return refuse_feature("a clock for Tmr", "shaderSubgroupClock");
    }
    return true;
}

static int compare_words(const void *first, const void *second)
{
    uint32_t x = *(const uint32_t *)first, y = *(const uint32_t *)second;
    return (x > y) - (x < y);
}

/* Sorting puts addresses first, where their two words make aligned pairs. */
static bool list_parameters(const lowering *l, const bool *live, kernel_shader *shader)
{
    uint32_t *packed = ARENA_NEW(l->ir->memory, uint32_t, l->ir->nodes.count), count = 0;
    for (ir_value value = 1; value < l->ir->nodes.count; value++)
        if (live[value] && l->ir->nodes.items[value].op == IR_PARAMETER)
            packed[count++] = l->ir->nodes.items[value].detail;
    qsort(packed, count, sizeof *packed, compare_words);
    for (uint32_t i = 0; i < count; i++)
        if (!i || packed[i] != packed[i - 1])
            LIST_APPEND(&shader->memory, shader->parameters, parameter_unpack(packed[i]));
    while (shader->parameters.count % 4)
        LIST_APPEND(&shader->memory, shader->parameters, (kernel_parameter){.kind = PARAMETER_TWO});
    shader->pushes_parameters = 4 * shader->parameters.count <= l->device->push_constant_bytes;
    return shader->parameters.count <= KERNEL_MAX_PARAMETERS ||
           error_set(
               "the kernel's bindings and constants take %u words to describe, and the limit is %d",
               shader->parameters.count, KERNEL_MAX_PARAMETERS);
}

static bool run_passes(lowering *l, arena *scratch, kernel_shader *shader)
{
    l->steps = inline_functions(l->program, scratch);
    lower_afresh(l, scratch);
    if (threads_cooperate(l)) {
        plan_lock_step(l->ir, l->lds_uses.items, variant_threads(l->variant), l->steps);
        lower_afresh(l, scratch);
    }
    const bool *live = find_live_nodes(l->ir);
    if (!fits_device(l, live) || !list_parameters(l, live, shader))
        return false;

    shader->takes_turns = l->takes_turns;
    shader->reports_loop_cut = l->reports_loop_cut;
    emit_request request = {
        l->ir, live, l->program, l->device, variant_threads(l->variant), l->group_dwords};
    emit_spirv(&request, shader);
    return true;
}

/* The arenas lie outside this frame, as a longjmp may lose changes to what lies in it. */
static kernel_shader *translate_or_run_out(lowering *l, arena *scratch, kernel_shader *draft)
{
    jmp_buf out_of_memory;
    if (setjmp(out_of_memory)) {
        error_set("out of memory while translating the kernel");
        return NULL;
    }
    scratch->out_of_memory = draft->memory.out_of_memory = &out_of_memory;
    kernel_shader *shader = ARENA_NEW(&draft->memory, kernel_shader, 1);
    bool translated = run_passes(l, scratch, draft);
    scratch->out_of_memory = draft->memory.out_of_memory = NULL;
    *shader = *draft;
    return translated ? shader : NULL;
}

kernel_shader *kernel_translate(const il_program *program, const kernel_device *device,
                                const kernel_variant *variant)
{
    lowering l = {.program = program, .device = device, .variant = variant};
    arena scratch = {0};
    kernel_shader draft = {0};
    kernel_shader *shader = translate_or_run_out(&l, &scratch, &draft);
    arena_free(&scratch);
    if (!shader)
        arena_free(&draft.memory);
    return shader;
}

void kernel_shader_free(kernel_shader *shader)
{
    if (!shader)
        return;
    arena memory = shader->memory;
    arena_free(&memory);
}
