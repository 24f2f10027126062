#include "tool/bench/workload.h"

#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

const bench_workload bench_workloads[WORKLOAD_COUNT] = {
#define WORKLOAD(name, kind, unit) {#name, kind, unit, build_##name},
#include "tool/bench/workloads.def"
#undef WORKLOAD
};

const bench_shape bench_shapes[SHAPE_COUNT] = {
#define SHAPE(name, size, unit) {#name, size, unit, build_##name},
#include "tool/bench/shapes.def"
#undef SHAPE
};

bool bench_build(bench_builder *builder, void (*build)(bench_builder *builder))
{
    jmp_buf out_of_memory;
    builder->memory.out_of_memory = &out_of_memory;
    volatile bool is_built = false;
    if (!setjmp(out_of_memory)) {
        build(builder);
        is_built = true;
    }
    builder->memory.out_of_memory = NULL;
    return is_built || error_set("out of memory");
}

void add_il(bench_builder *b, const char *format, ...)
{
    va_list values, again;
    va_start(values, format);
    va_copy(again, values);
    uint32_t length = (uint32_t)vsnprintf(NULL, 0, format, values);
    va_end(values);
    while (b->il.capacity - b->il.count <= length)
        b->il.items = arena_grow(&b->memory, b->il.items, &b->il.capacity, 1);
    vsnprintf(b->il.items + b->il.count, length + 1, format, again);
    va_end(again);
    b->il.count += length;
}

const bench_kernel *add_kernel(bench_builder *b, bench_kernel kernel)
{
    bench_kernel *kept = ARENA_NEW(&b->memory, bench_kernel, 1);
    *kept = kernel;
    kept->il = b->il.items;
    memset(&b->il, 0, sizeof b->il);
    return kept;
}

void add_step(bench_builder *b, bench_step step)
{
    LIST_APPEND(&b->memory, b->steps, step);
    b->job.steps = b->steps.items;
    b->job.step_count = b->steps.count;
}

const bench_kernel *add_expert_kernel(bench_builder *b, const char *baseline, uint32_t group_width,
                                      uint32_t group_height)
{
    bench_kernel *kernel = ARENA_NEW(&b->memory, bench_kernel, 1);
    *kernel = (bench_kernel){.baseline = baseline, .group = {group_width, group_height}};
    return kernel;
}

void add_expert_step(bench_builder *b, bench_step step)
{
    LIST_APPEND(&b->memory, b->expert_steps, step);
    b->job.expert_steps = b->expert_steps.items;
    b->job.expert_step_count = b->expert_steps.count;
}

void add_buffer(bench_builder *b, bench_buffer buffer)
{
    b->job.buffers[b->job.buffer_count++] = buffer;
}

/* The high half of a linear congruential generator, with Knuth's constants. */
uint32_t random_word(bench_builder *b)
{
    b->random = b->random * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(b->random >> 32);
}

static double random_real(bench_builder *b)
{
    return random_word(b) * 0x1p-31 - 1;
}

void add_random_buffer(bench_builder *b, bench_buffer buffer)
{
    size_t count = bench_buffer_size(&buffer) / sizeof(bench_value);
    bench_value *values = ARENA_NEW(&b->memory, bench_value, count);
    for (size_t i = 0; i < count; i++) {
        for (int component = 0; component < 4; component++) {
            if (buffer.element == BENCH_FLOAT || buffer.element == BENCH_FLOAT4)
                values[i].floats[component] = (float)random_real(b);
            else if (buffer.element != BENCH_DOUBLE2)
                values[i].words[component] = random_word(b);
            else if (component < 2)
                values[i].doubles[component] = random_real(b);
        }
    }
    buffer.contents = values;
    add_buffer(b, buffer);
}

const bench_value *element_at(const bench_buffer *buffer, int x, int y)
{
    uint32_t column = MIN((uint32_t)MAX(x, 0), buffer->width - 1);
    uint32_t row = MIN((uint32_t)MAX(y, 0), buffer->height - 1);
    return (const bench_value *)buffer->contents + (size_t)row * buffer->width + column;
}

double number_at(const bench_buffer *buffer, size_t position)
{
    const bench_value *values = buffer->contents;
    return buffer->element == BENCH_DOUBLE2 ? values[position / 2].doubles[position % 2]
                                            : values[position / 4].floats[position % 4];
}

void set_component(bench_value *value, bench_element element, uint32_t component, double number)
{
    if (element == BENCH_DOUBLE2)
        value->doubles[component] = number;
    else
        value->floats[component] = (float)number;
}

bench_value expect_answer(const bench_job *job, uint32_t buffer, uint32_t index)
{
    size_t size = bench_element_size(&job->buffers[buffer]);
    bench_value value = {0};
    memcpy(&value, (const uint8_t *)job->answer + index * size, size);
    return value;
}
