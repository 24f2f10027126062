/* The resources of a kernel: their declarations, formats, sizes and data. */
#include "generator.h"

#include "interpret/element.h"

enum {
    FORMAT_FLOAT_4 = 13,
    PITCH = 64, /* rows of this many elements have no padding */
};

test_resource *add_resource(generator *self, const char *name, unsigned format, unsigned width,
                            unsigned height)
{
    test_resource resource = {.format = (uint8_t)format, .width = width, .height = height};
    LIST_APPEND(self->memory, resource.names, name);
    LIST_APPEND(self->memory, self->test->resources, resource);
    return &self->test->resources.items[self->test->resources.count - 1];
}

static void fill(generator *self, test_resource *resource, value_class type)
{
    const format_info *format = &formats[resource->format];
    size_t count = (size_t)resource->width * MAX(resource->height, 1) * format->size / 4;
    il_vector *vectors = ARENA_NEW(self->memory, il_vector, count / IL_COMPONENTS + 1);
    for (size_t i = 0; i <= count / IL_COMPONENTS; i++)
        vectors[i] = random_vector(self, format->bits[0] == 32 ? type : CLASS_INTEGER);
    if (count)
        test_add_words(self->memory, resource, (const uint32_t *)vectors, count);
}

/* Most have a 32-bit channel for each component in use. */
static unsigned choose_format(generator *self, value_class type)
{
    bool plain = self->grid_array || random_chance(self, 70);
    for (;;) {
        unsigned number = random_below(self, FORMAT_COUNT);
        const format_info *format = &formats[number];
        if (format_is_integer(format) != (type == CLASS_FLOAT) &&
            (!plain || (format->bits[0] == 32 && format->channels == self->components)))
            return number;
    }
}

static void add_tables(generator *self)
{
    for (value_class type = 0; type < CLASS_INEXACT; type++) {
        if (!self->count[type])
            continue;
        emit(self, "dcl_cb cb%u[%d]", type, TABLE_ELEMENTS);
        const char *name = arena_format(self->memory, "cb%u", type);
        fill(self, add_resource(self, name, FORMAT_FLOAT_4, TABLE_ELEMENTS, 0), type);
    }
    if (!self->weights[STATEMENT_ARRAY])
        return;
    const char *words = "";
    for (unsigned i = 0; i < TABLE_ELEMENTS * IL_COMPONENTS; i++)
        words = arena_format(self->memory, "%s, <0..999>", words);
    emit(self, "dcl_indexed_temp_array x0[%d]\ndcl_cb icb[%d]%s", TABLE_ELEMENTS, TABLE_ELEMENTS,
         words);
}

static void add_sampler(generator *self, unsigned id)
{
    test_sampler sampler = {.number = id};
    sampler.state.linear = self->test->math == TEST_MATH_EXACT && random_chance(self, 40);
    for (unsigned axis = 0; axis < 2; axis++)
        sampler.state.wrap[axis] = (uint8_t)random_below(self, KERNEL_WRAP_MIRROR_BORDER + 1);
    il_vector border = random_vector(self, CLASS_FLOAT);
    memcpy(sampler.state.border, border.components, sizeof border);
    LIST_APPEND(self->memory, self->test->samplers, sampler);
}

/* Some are larger than the launch, so that every coordinate may be in range. */
static void add_textures(generator *self)
{
    for (unsigned id = 0; id < TEXTURE_COUNT; id++) {
        value_class type = id ? CLASS_FLOAT : CLASS_INTEGER;
        bool flat = random_chance(self, 15);
        emit(self, "dcl_resource_id(%u)_type(%s{,unnorm|,unnorm|,unnorm|,unnorm|})_fmtx(float)", id,
             flat ? "{1d|2d}" : "2d");
        unsigned most = random_chance(self, is_large(self) ? 50 : 75) ? 8 : 40;
        unsigned width = 1 + random_below(self, most);
        unsigned height = flat ? 0 : 1 + random_below(self, most);
        test_resource *texture = add_resource(self, arena_format(self->memory, "i%u", id),
                                              choose_format(self, type), width, height);
        texture->remote = random_chance(self, 15);
        fill(self, texture, type);
        if (random_chance(self, 15))
            add_sampler(self, id);
    }
}

/* The last threads' slots sometimes pass the end. */
static void add_slots(generator *self)
{
    unsigned rows = (unsigned)divide_up(self->threads * THREAD_SLOTS, PITCH);
    if (rows > 1 && random_chance(self, 25))
        rows--;
    test_resource *slots =
        add_resource(self, self->has_global ? "g[]" : "uav0", FORMAT_UINT_4, PITCH, rows);
    slots->global = true;
    slots->remote = random_chance(self, 15);
    fill(self, slots, CLASS_INTEGER);
    if (self->has_global && self->has_uavs)
        LIST_APPEND(self->memory, slots->names, "uav0");
    if (self->has_uavs)
        LIST_APPEND(self->memory, slots->names, "uav8");
    if (self->weights[STATEMENT_ALIAS]) {
        emit(self, "dcl_raw_srv_id(3)");
        LIST_APPEND(self->memory, slots->names, "i3");
    }
}

static void add_uavs(generator *self)
{
    emit(self, "dcl_raw_uav_id(0)\ndcl_arena_uav_id(8)");
    if (!self->weights[STATEMENT_UAV])
        return;
    emit(self, "dcl_struct_uav_id(1) 32\ndcl_uav_id(2)_type(2d)_fmtx(uint)\ndcl_raw_uav_id(3)");
    unsigned width = (unsigned)round_up(2 * self->threads, PITCH);
    fill(self, add_resource(self, "uav1", FORMAT_UINT_4, width, 0), CLASS_INTEGER);
    choose_moved(self);
    unsigned format = choose_format(self, self->moved);
    fill(self, add_resource(self, "uav2", format, 15, self->threads / 16 + 1), self->moved);
    fill(self, add_resource(self, "uav3", FORMAT_UINT_4, PITCH, 0), CLASS_INTEGER);
}

static void add_outputs(generator *self, const test_launch *launch)
{
    for (unsigned number = 0; number < self->outputs; number++) {
        value_class type = number < self->first[CLASS_FLOAT] ? CLASS_INTEGER : CLASS_FLOAT;
        unsigned format = choose_format(self, type);
        test_resource *output = add_resource(self, arena_format(self->memory, "o%u", number),
                                             format, launch->origin[0] + launch->extent[0] + 1,
                                             launch->origin[1] + launch->extent[1] + 1);
        fill(self, output, type);
        if (!number && self->weights[STATEMENT_ALIAS] && !self->has_global && !self->has_uavs) {
            emit(self, "dcl_resource_id(3)_type(2d,unnorm)_fmtx(float)");
            LIST_APPEND(self->memory, output->names, "i3");
        }
    }
}

static void add_state(generator *self)
{
    if (self->weights[STATEMENT_GDS])
        emit(self, "dcl_gds_id(0) %u", SHARED_GDS_BYTES + 4 * self->threads);
    if (self->weights[STATEMENT_SHARED])
        emit(self, "dcl_shared_temp sr2");
    if (self->weights[STATEMENT_APPEND]) {
        emit(self, "dcl_raw_uav_id(4)");
        add_resource(self, "uav4", FORMAT_UINT_4, 16 * PITCH, 0);
    }
    if (self->lds == LDS_OWNED) {
        emit(self, "dcl_lds_size_per_thread 8\ndcl_lds_sharing_mode _wavefrontRel");
    } else if (self->lds == LDS_RAW) {
        unsigned wavefronts = (unsigned)divide_up(self->group_threads, IL_WAVEFRONT_SIZE);
        emit(self, "dcl_lds_id(0) %u",
             random_chance(self, 90) ? wavefronts * WAVEFRONT_LDS_BYTES : IL_MAX_LDS_BYTES);
    }
}

void add_resources(generator *self)
{
    add_tables(self);
    if (self->has_textures)
        add_textures(self);
    add_outputs(self, self->test->launches.items);
    if (self->has_global || self->has_uavs)
        add_slots(self);
    if (self->has_uavs)
        add_uavs(self);
    add_state(self);
}
