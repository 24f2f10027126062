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
                    .holds_double = l->holds_double,
                    .cooperates = l->cooperates,
                    .redoes = l->redoes,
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
    if (device->software && measure_nesting(l->ir) > SOFTWARE_MAX_NESTING)
        return error_set("the kernel's loops nest too deeply for a software driver, which follows "
                         "about %d: use a hardware GPU",
                         SOFTWARE_MAX_NESTING);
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

static void collect_parameters(const emit_request *request, word_list *packed)
{
    const ir *b = request->ir;
    for (ir_value value = 1; value < b->nodes.count; value++) {
        const ir_node *node = &b->nodes.items[value];
        if (request->live[value] && node->op == IR_PARAMETER)
            LIST_APPEND(b->memory, *packed, node->detail);
        else if (request->live[value] && is_mistaken_for_true(request->device, node))
            LIST_APPEND(b->memory, *packed, parameter_pack(PARAMETER_TWO, 0, 0));
    }
}

/* Sorting puts addresses first, where their two words make aligned pairs. */
static bool list_parameters(const lowering *l, uint32_t *packed, uint32_t count,
                            kernel_shader *shader)
{
    if (count)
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

static emit_request prepare_emission(const lowering *l)
{
    const bool *live = find_live_nodes(l->ir);
    bool may_redo = l->variant->may_redo && l->device->preserves_nan && !l->redoes;
    node_roles roles = plan_fast_products(l->ir, live, l->cooperates, may_redo);
    if (l->device->tuned_for_cpu)
        plan_hoisting(l->ir, live, &roles);
    else if (!l->redoes)
        plan_prefetches(l->ir, live, roles.roles);
    return (emit_request){.ir = l->ir,
                          .live = live,
                          .roles = roles,
                          .program = l->program,
                          .device = l->device,
                          .threads = variant_threads(l->variant),
                          .cleared_arrays = l->cleared_arrays,
                          .group_dwords = l->group_dwords};
}

static bool refuse_size(void)
{
    return error_set("with its calls inlined, the kernel takes more than the %d operations that a "
                     "shader can hold: put repeated code in a loop, or split the kernel",
                     IR_MAX_NODES);
}

static bool fits_spirv(word_list module)
{
    enum {
        ID_BOUND_WORD = 3
    };
    return !module.count || module.items[ID_BOUND_WORD] <= IR_MAX_NODES;
}

static bool run_passes(lowering *l, arena *scratch, kernel_shader *shader)
{
    l->steps = inline_functions(l->program, scratch);
    l->holds_double = find_double_registers(l->program, scratch);
    lower_afresh(l, scratch);
    l->cooperates = threads_cooperate(l);
    if (l->cooperates)
        plan_lock_step(l->ir, l->lds_uses.items, variant_threads(l->variant), l->steps);
    if (find_aligned_steps(l->ir, l->steps) || l->cooperates)
        lower_afresh(l, scratch);
    if (l->device->software && measure_nesting(l->ir) > SOFTWARE_SAFE_NESTING) {
        flatten_steps(l->steps);
        lower_afresh(l, scratch);
    }
    emit_request first = prepare_emission(l), redo = {0};
    /* A suspect thread must not write for its neighbour, and masks would part the stores. */
    if (l->device->shuffles && !l->device->tuned_for_cpu && !l->cooperates &&
        !first.roles.needs_redo && pair_global_stores(l->ir, l->global_stores, l->steps)) {
        lower_afresh(l, scratch);
        first = prepare_emission(l);
    }
    if (!fits_device(l, first.live))
        return false;

    word_list parameters = {0};
    if (first.roles.needs_redo) {
        mark_suspect_threads(l);
        first.live = find_live_nodes(l->ir);
        l->redoes = true;
        lower_afresh(l, scratch);
        redo = prepare_emission(l);
        collect_parameters(&redo, &parameters);
    }
    collect_parameters(&first, &parameters);
    if (!list_parameters(l, parameters.items, parameters.count, shader))
        return false;

    shader->pixels = choose_pixel_group(l->program, l->variant);
    shader->takes_turns = l->takes_turns;
    shader->reports_loop_cut = l->reports_loop_cut;
    shader->spirv = emit_spirv(&first, shader);
    if (redo.ir)
        shader->redo_spirv = emit_spirv(&redo, shader);
    return (fits_spirv(shader->spirv) && fits_spirv(shader->redo_spirv)) || refuse_size();
}

/* The arenas lie outside this frame, as a longjmp may lose changes to what lies in it. */
static kernel_shader *translate_or_run_out(lowering *l, arena *scratch, kernel_shader *draft)
{
    jmp_buf out_of_memory;
    switch (setjmp(out_of_memory)) {
    case 0: break;
    case IR_JUMP_TOO_LARGE: refuse_size(); return NULL;
    default: error_set("out of memory while translating the kernel"); return NULL;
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
