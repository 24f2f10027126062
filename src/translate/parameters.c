/* Splits a launch into its variant, its workgroups and its parameters. This runs at each launch. */
#include "translate/parameters.h"

#include <math.h>

enum {
    /* Leaves room for every other parameter that the most bindings can need. */
    MAX_INLINED_SLOTS = KERNEL_MAX_PARAMETERS / 4 / 2,
    BUSY_SIMD_THREADS = 256,
    PIXEL_GROUP_THREADS = 256,
    /* Loops want many registers, which smaller groups share out with less left over. */
    LOOPING_PIXEL_GROUP_THREADS = 128,
    USUAL_WIDTH_SHIFT = 4, /* of a pixel kernel's group, with elements of 16 bytes */
    LEAST_TILED_EXTENT = 16,
    LEAST_THREADS_PER_SIMD = 448, /* for a kernel that computes much */
    FULL_SIMD_THREADS = 2048,     /* for one that waits for memory */
    SPECIALIZED_SIMD_THREADS = 4096,
};

const parameter_kind_info parameter_kinds[PARAMETER_KIND_COUNT] = {
#define PARAMETER(id, name, of_binding, value) {#name, of_binding},
#include "translate/parameters.def"
};

static void choose_binding(const il_binding *binding, const kernel_view *view,
                           uint32_t *inlined_slots, kernel_binding_variant *variant)
{
    *variant = (kernel_binding_variant){0};
    if (binding->kind == IL_BINDING_SAMPLER) {
        variant->linear = view->sampler.linear;
        memcpy(variant->wrap, view->sampler.wrap, sizeof variant->wrap);
        return;
    }
    variant->tiled = binding->kind == IL_BINDING_GLOBAL && view->tiled;
    if (binding->formatted || binding->kind == IL_BINDING_OUTPUT || variant->tiled)
        variant->format = view->format;
    if (binding->kind == IL_BINDING_CONSTANT && view->memory.host && !binding->indexed &&
        binding->extent <= MAX_INLINED_SLOTS - *inlined_slots) {
        variant->in_parameters = true;
        *inlined_slots += binding->extent;
    }
    variant->aliased = view->aliased && !variant->in_parameters;
}

/* A thin domain is not staged, so a few long threads do best spread over many SIMDs. */
static uint32_t pixel_group_threads(const il_program *program, const device_profile *device,
                                    const kernel_launch *launch)
{
    uint64_t pixels = (uint64_t)launch->extent[0] * launch->extent[1];
    if (program->loops && device->tuning.stages && pixels &&
        MIN(launch->extent[0], launch->extent[1]) < LEAST_TILED_EXTENT &&
        pixels <= (uint64_t)launch->simd_count * IL_WAVEFRONT_SIZE)
        return IL_WAVEFRONT_SIZE;
    bool small = program->loops || device->facts.max_group_threads < PIXEL_GROUP_THREADS;
    return small ? LOOPING_PIXEL_GROUP_THREADS : PIXEL_GROUP_THREADS;
}

/* Whether computing a pixel twice does no harm, and it is quick enough for a branch to matter. */
static bool may_repeat_pixels(const il_program *program, const kernel_variant *variant)
{
    for (uint32_t i = 0; i < program->bindings.count; i++) {
        const il_binding *binding = &program->bindings.items[i];
        if (variant->bindings[i].aliased || binding->counted ||
            (binding->written && binding->kind != IL_BINDING_OUTPUT))
            return false;
    }
    return !program->compute && !program->loops && !program->shared_register_count &&
           !program->gds_bytes;
}

static bool has_large_extents(const il_program *program, const kernel_launch *launch)
{
    uint64_t farthest = 0;
    for (unsigned axis = 0; !program->compute && axis < 2; axis++)
        farthest = MAX(farthest, (uint64_t)launch->origin[axis] + launch->extent[axis]);
    for (uint32_t i = 0; i < program->bindings.count; i++)
        if (program->bindings.items[i].formatted)
            farthest = MAX(farthest, MAX(launch->views[i].width, launch->views[i].height));
    return farthest > KERNEL_SMALL_EXTENT;
}

/* Never for an empty domain, which stands for any when a shader is made ahead of its launch. */
static bool outputs_cover_domain(const il_program *program, const kernel_launch *launch)
{
    for (uint32_t i = 0; i < program->bindings.count; i++) {
        const il_binding *binding = &program->bindings.items[i];
        if (binding->kind == IL_BINDING_OUTPUT && binding->written &&
            ((uint64_t)launch->origin[0] + launch->extent[0] > launch->views[i].width ||
             (uint64_t)launch->origin[1] + launch->extent[1] > launch->views[i].height))
            return false;
    }
    return !program->compute && launch->extent[0] && launch->extent[1];
}

/* In bytes; 0 if the kernel has no formatted resource. */
static uint32_t widest_element(const il_program *program, const kernel_variant *variant)
{
    uint32_t size = 0;
    for (uint32_t i = 0; i < program->bindings.count; i++)
        if (program->bindings.items[i].formatted)
            size = MAX(size, formats[variant->bindings[i].format].size);
    return size;
}

static bool stays_full(const kernel_launch *launch, unsigned shift, uint32_t threads_per_simd)
{
    return MIN(launch->extent[0], launch->extent[1]) >> (shift + 1) / 2 >= LEAST_TILED_EXTENT &&
           (uint64_t)launch->extent[0] * launch->extent[1] >> shift >=
               (uint64_t)launch->simd_count * threads_per_simd;
}

/* Some levels are left out, so that few sizes of domain need shaders of their own. */
static uint8_t tile_level(const il_program *program, const kernel_variant *variant,
                          const kernel_launch *launch)
{
    if (program->compute || MIN(launch->extent[0], launch->extent[1]) < LEAST_TILED_EXTENT)
        return 0;
    if (!program->loops) {
        uint32_t size = widest_element(program, variant), shift = size > 4 ? 1 : 2;
        return size < 16 && stays_full(launch, shift, FULL_SIMD_THREADS) ? (uint8_t)(1 + shift) : 0;
    }
    unsigned shift = KERNEL_MAX_MERGE_SHIFT;
    while (shift && !stays_full(launch, shift, LEAST_THREADS_PER_SIMD))
        shift -= shift > 2 ? 2 : 1;
    return (uint8_t)(1 + shift);
}

static void choose_descriptors(const il_program *program, const device_profile *device,
                               const kernel_launch *launch, kernel_variant *variant)
{
    uint8_t count = 0;
    for (uint32_t i = 0; i < program->bindings.count && count < KERNEL_MAX_DESCRIPTORS; i++) {
        const il_binding *binding = &program->bindings.items[i];
        if (binding->kind < IL_BINDING_SAMPLER && (binding->read || binding->written) &&
            !variant->bindings[i].in_parameters &&
            launch->views[i].size <= device->facts.storage_buffer_bytes)
            variant->bindings[i].descriptor = ++count;
    }
}

static uint32_t word_at(const void *bytes, uint64_t size, unsigned index)
{
    uint32_t word = 0;
    if (index < size / sizeof word)
        memcpy(&word, (const uint8_t *)bytes + index * sizeof word, sizeof word);
    return word;
}

/* As an integer, or as a float that is a multiple of 1/2. */
static bool is_small_number(uint32_t word)
{
    float halves = 2 * float_from_bits(word);
    return word + KERNEL_LONGEST_SHORT_LOOP <= 2 * KERNEL_LONGEST_SHORT_LOOP ||
           (fabsf(halves) <= 2 * KERNEL_LONGEST_SHORT_LOOP && halves == floorf(halves));
}

/* Only a large launch repays a shader of its own. Exact math gets none, since a driver may round a
 * function of a constant differently, and its bits must not depend on earlier launches. */
static void choose_known_words(const kernel_launch *launch, double threads, kernel_variant *variant)
{
    uint32_t values[KERNEL_MAX_LOOP_BOUNDS] = {0};
    bool knows = !launch->exact && threads >= (double)launch->simd_count * SPECIALIZED_SIMD_THREADS;
    for (unsigned i = 0; knows && i < KERNEL_MAX_LOOP_BOUNDS && launch->loop_bounds.parameters[i];
         i++) {
        kernel_parameter word = parameter_unpack(launch->loop_bounds.parameters[i]);
        const kernel_view *view = &launch->views[word.binding];
        knows = variant->bindings[word.binding].in_parameters &&
                is_small_number(values[i] = word_at(view->memory.host, view->size, word.index));
    }
    variant->known = knows ? launch->loop_bounds : (kernel_loop_bounds){0};
    for (unsigned i = 0; i < KERNEL_MAX_LOOP_BOUNDS; i++)
        variant->known_values[i] = knows ? values[i] : 0;
}

static double count_threads(const il_program *program, const kernel_launch *launch)
{
    const uint32_t *counts = launch->group_count;
    return program->compute
               ? (double)counts[0] * counts[1] * counts[2] * launch_group_threads(launch)
               : (double)launch->extent[0] * launch->extent[1];
}

void kernel_choose_variant(const il_program *program, const device_profile *device,
                           const kernel_launch *launch, kernel_variant *variant)
{
    const uint32_t pixel_size[3] = {pixel_group_threads(program, device, launch), 1, 1};
    variant->size = (uint16_t)(offsetof(kernel_variant, bindings) +
                               program->bindings.count * sizeof variant->bindings[0]);
    for (unsigned axis = 0; axis < 3; axis++)
        variant->group_size[axis] =
            (uint16_t)(program->compute ? launch->group_size : pixel_size)[axis];
    variant->exact = launch->exact;
    variant->native = launch->native;
    variant->interpolated = launch->interpolants;
    variant->keeps_lds = launch->kept_lds_stride && program->lds_bytes;
    variant->may_redo = launch->may_redo && !launch->exact;
    variant->paired_registers =
        launch->paired_registers && program->shared_register_count && device->facts.int64_atomics;
    variant->has_scratch = launch->offers_scratch;
    variant->large_extents = has_large_extents(program, launch);
    variant->outputs_cover_domain = outputs_cover_domain(program, launch);
    variant->merges_groups = launch->may_merge && device->tuning.merges_groups && program->compute;
    variant->has_many_small_groups =
        variant->merges_groups && !program->lds_bytes &&
        variant_threads(variant) <= IL_WAVEFRONT_SIZE / 2 &&
        count_threads(program, launch) > (double)BUSY_SIMD_THREADS * launch->simd_count;
    uint32_t inlined_slots = 0;
    for (uint32_t i = 0; i < program->bindings.count; i++)
        choose_binding(&program->bindings.items[i], &launch->views[i], &inlined_slots,
                       &variant->bindings[i]);
    choose_known_words(launch, count_threads(program, launch), variant);
    variant->tile_level = device->tuning.stages ? tile_level(program, variant, launch) : 0;
    variant->repeats_pixels = device->tuning.repeats_pixels && may_repeat_pixels(program, variant);
    if (profile_uses_descriptors(device))
        choose_descriptors(program, device, launch, variant);
}

/* A pixel kernel's group has its usual width, unless the domain is too narrow or too low for that.
 */
static uint32_t tile_shift(pixel_group group, const kernel_launch *launch)
{
    uint32_t shift = group.usual_shift;
    if (group.is_fixed)
        return shift;
    uint64_t width = launch->extent[0];
    while (group.is_row && shift > USUAL_WIDTH_SHIFT &&
           divide_up(width, 1U << shift) << shift > width + width / 8)
        shift--;
    while (shift > 0 && width <= 1U << (shift - 1))
        shift--;
    while (1U << shift < group.threads && width > 1U << shift &&
           launch->extent[1] <= group.threads >> (shift + 1))
        shift++;
    return shift;
}

pixel_group choose_pixel_group(const il_program *program, const device_profile *device,
                               const kernel_variant *variant)
{
    pixel_group group = {.threads = variant->group_size[0],
                         .usual_shift = USUAL_WIDTH_SHIFT,
                         .is_row = !program->compute && device->tuning.pixels_in_rows};
    uint32_t size = widest_element(program, variant);
    if (group.is_row)
        group.usual_shift = highest_bit(group.threads);
    else if (size && size <= 8)
        group.usual_shift += size == 8 ? 1 : 2;
    return group;
}

void kernel_count_groups(const il_program *program, const kernel_shader *shader,
                         const kernel_launch *launch, uint32_t counts[3])
{
    if (program->compute) {
        memcpy(counts, launch->group_count, sizeof launch->group_count);
        return;
    }
    uint32_t shift = tile_shift(shader->pixels, launch);
    counts[0] =
        (uint32_t)divide_up(launch->extent[0], 1U << shift << shader->pixels.merge_shifts[0]);
    counts[1] = (uint32_t)divide_up(launch->extent[1], shader->pixels.threads >>
                                                           shift << shader->pixels.merge_shifts[1]);
    counts[2] = 1;
}

/* The first axis on which few threads are left over, or else the longest. */
uint32_t kernel_merged_groups(const kernel_shader *shader, const kernel_launch *launch,
                              unsigned axis)
{
    const uint32_t *counts = launch->group_count, merged = shader->merged_groups;
    if (merged == 1)
        return 1;
    unsigned chosen = 0;
    for (unsigned next = 1; next < 3 && counts[chosen] % merged && counts[chosen] < 8 * merged;
         next++)
        chosen = counts[next] > counts[chosen] ? next : chosen;
    return axis == chosen ? merged : 1;
}

static uint32_t address_word(kernel_memory memory, unsigned index)
{
    return (uint32_t)(memory.address >> 32 * index);
}

static uint32_t parameter_value(const kernel_shader *shader, kernel_parameter parameter,
                                const kernel_launch *launch, const uint32_t first_group[3])
{
    const kernel_view *views = launch->views;
    unsigned binding = parameter.binding, index = parameter.index;
#define PARAMETER(id, name, of_binding, value) \
    if (parameter.kind == PARAMETER_##id)      \
        return value;
#include "translate/parameters.def"
    return 0;
}

void kernel_write_parameters(const kernel_shader *shader, const kernel_launch *launch,
                             const uint32_t first_group[3], uint32_t *words)
{
    for (uint32_t i = 0; i < shader->parameters.count; i++)
        words[i] = parameter_value(shader, shader->parameters.items[i], launch, first_group);
}

uint32_t parameter_position(const kernel_shader *shader, uint32_t packed)
{
    uint32_t low = 0, high = shader->parameters.count - 1;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        kernel_parameter found = shader->parameters.items[middle];
        if (parameter_pack(found.kind, found.binding, found.index) < packed)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
