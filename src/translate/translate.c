/* From a program to a shader: the pipeline of passes, the device's limits, and the emitter. */
#include "base/error.h"
#include "base/options.h"
#include "translate/ir/analysis.h"
#include "translate/lower/lower.h"
#include "translate/lower/recursion.h"
#include "translate/parameters.h"
#include "translate/passes/chunks.h"
#include "translate/passes/pipeline.h"
#include "translate/probe.h"
#include "translate/spirv/emit.h"

#include <stdlib.h>

typedef struct translation {
    const il_program *program;
    const device_profile *device;
    const kernel_variant *variant; /* NULL for the probe */
    const kernel_options *options;
    ir_pool pool;
    kernel_shader shader;
} translation;

kernel_options kernel_usual_options(void)
{
    const options *chosen = options_get();
    return (kernel_options){.disabled = chosen->disable,
                            .annotates = chosen->dump[0] != '\0',
                            .validates = chosen->validate || chosen->validate_ir};
}

static bool fits_device(const ir *b, const device_facts *device)
{
    if (b->properties.threads > device->max_group_threads)
        return error_set("the kernel's groups have %u threads, and this device runs at most %u",
                         b->properties.threads, device->max_group_threads);
    if (4 * b->properties.workgroup_dwords > device->workgroup_bytes)
        return error_set("the kernel needs %u bytes of LDS, and this device has %u",
                         4 * b->properties.workgroup_dwords, device->workgroup_bytes);
    return device->clock || !b->op_counts[IR_CLOCK] ||
           error_set("the kernel needs a clock for Tmr, and this device lacks Vulkan's "
                     "shaderSubgroupClock; choose another device with CALVK_DEVICES");
}

static int compare_words(const void *first, const void *second)
{
    uint32_t x = *(const uint32_t *)first, y = *(const uint32_t *)second;
    return (x > y) - (x < y);
}

static void collect_parameters(const ir *b, arena *memory, word_list *packed)
{
    for (ir_walk at = {0}; b && ir_step(b, &at);)
        if (at.node->op == IR_PARAMETER)
            LIST_APPEND(memory, *packed, at.node->detail);
}

/* Sorting puts addresses first, where their two words make aligned pairs. */
static bool list_parameters(const device_facts *device, uint32_t *packed, uint32_t count,
                            kernel_shader *shader)
{
    if (count)
        qsort(packed, count, sizeof *packed, compare_words);
    for (uint32_t i = 0; i < count; i++) {
        if (!i || packed[i] != packed[i - 1])
            LIST_APPEND(&shader->memory, shader->parameters, parameter_unpack(packed[i]));
        shader->reads_immediates |= parameter_unpack(packed[i]).kind == PARAMETER_IMMEDIATES;
    }
    while (shader->parameters.count % 4)
        LIST_APPEND(&shader->memory, shader->parameters,
                    (kernel_parameter){.kind = PARAMETER_OPAQUE});
    shader->pushes_parameters = 4 * shader->parameters.count <= device->push_constant_bytes;
    return shader->parameters.count <= KERNEL_MAX_PARAMETERS ||
           error_set(
               "the kernel's bindings and constants take %u words to describe, and the limit is %d",
               shader->parameters.count, KERNEL_MAX_PARAMETERS);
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

static bool emit_shader(translation *t, pipeline_result built)
{
    const device_facts *facts = &t->device->facts;
    if (!built.first || !fits_device(built.first, facts))
        return false;
    kernel_shader *shader = &t->shader;
    word_list parameters = {0};
    collect_parameters(built.first, &t->pool.memory, &parameters);
    collect_parameters(built.redo, &t->pool.memory, &parameters);
    if (!list_parameters(facts, parameters.items, parameters.count, shader))
        return false;

    const ir_properties *properties = &built.first->properties;
    pixel_tile tile = properties->tile;
    if (tile.width_shift)
        shader->pixels =
            (pixel_group){.threads = properties->threads,
                          .usual_shift = tile.width_shift,
                          .is_fixed = true,
                          .merge_shifts = {tile.merge_shifts[0], tile.merge_shifts[1]}};
    shader->serializes_groups = properties->serializes_groups;
    shader->notes = properties->notes;
    shader->reports_loop_cut = properties->reports_loop_cut;
    shader->threads = properties->threads;
    shader->merged_groups =
        t->program->compute ? properties->threads / variant_threads(t->variant) : 1;
    shader->emulates_doubles = properties->emulates_doubles;
    shader->emulates_dmad = properties->emulates_dmad;
    shader->scratch_bytes = 16 * properties->scratch_elements * properties->threads;
    shader->spirv = emit_spirv(built.first, t->program, facts, t->options->annotates, shader);
    if (built.redo)
        shader->redo_spirv =
            emit_spirv(built.redo, t->program, facts, t->options->annotates, shader);
    return (fits_spirv(shader->spirv) && fits_spirv(shader->redo_spirv)) || refuse_size();
}

static pipeline_result build_shader(translation *t)
{
    if (!t->variant)
        return (pipeline_result){.first = probe_build(&t->pool, t->device)};
    t->program = remove_recursion(t->program, &t->pool.memory);
    t->shader.pixels = choose_pixel_group(t->program, t->device, t->variant);
    return run_pipeline(&t->pool, t->program, t->device, t->variant, t->options,
                        t->shader.read_bytes);
}

/* The translation lies outside this frame, as a longjmp may lose changes to what lies in it. */
static kernel_shader *translate_or_run_out(translation *t)
{
    jmp_buf out_of_memory;
    switch (setjmp(out_of_memory)) {
    case 0: break;
    case IR_JUMP_TOO_LARGE: refuse_size(); return NULL;
    default: error_set("out of memory while translating the kernel"); return NULL;
    }
    t->pool.memory.out_of_memory = t->shader.memory.out_of_memory = &out_of_memory;
    kernel_shader *shader = ARENA_NEW(&t->shader.memory, kernel_shader, 1);
    bool translated = emit_shader(t, build_shader(t));
    t->pool.memory.out_of_memory = t->shader.memory.out_of_memory = NULL;
    *shader = t->shader;
    return translated ? shader : NULL;
}

kernel_shader *kernel_translate(const il_program *program, const device_profile *device,
                                const kernel_variant *variant, const kernel_options *chosen)
{
    translation t = {.program = program, .device = device, .variant = variant, .options = chosen};
    kernel_shader *shader = translate_or_run_out(&t);
    ir_pool_free(&t.pool);
    if (!shader)
        arena_free(&t.shader.memory);
    return shader;
}

static void find_bounds_or_run_out(translation *t, kernel_loop_bounds *found)
{
    jmp_buf out_of_memory;
    if (setjmp(out_of_memory))
        return;
    t->pool.memory.out_of_memory = &out_of_memory;
    *found = find_loop_bounds(
        lower_kernel(&t->pool, remove_recursion(t->program, &t->pool.memory), t->variant, false));
}

kernel_loop_bounds kernel_find_loop_bounds(const il_program *program, const kernel_variant *variant)
{
    translation t = {.program = program, .variant = variant};
    kernel_loop_bounds found = {0};
    find_bounds_or_run_out(&t, &found);
    ir_pool_free(&t.pool);
    return found;
}

kernel_shader *kernel_translate_probe(const device_profile *device)
{
    return kernel_translate(&(il_program){0}, device, NULL, &(kernel_options){0});
}

void kernel_shader_free(kernel_shader *shader)
{
    if (!shader)
        return;
    arena memory = shader->memory;
    arena_free(&memory);
}
