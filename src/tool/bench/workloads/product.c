#include "tool/bench/workloads/product.h"

enum {
    SMALL_ORDER = 256,
    TILE_ELEMENTS = 32, /* of 16 bytes: the width of an expert group's block of C */
    TILE_THREADS = 16,  /* along each axis */
};

static double entry(const bench_buffer *matrix, bool is_transposed, uint32_t row, uint32_t column)
{
    return number_at(matrix, is_transposed ? (size_t)column * matrix->height + row
                                           : (size_t)row * matrix->height + column);
}

bench_value product_at(const bench_job *job, uint32_t row, uint32_t column)
{
    const product_layout *layout = job->answer;
    const bench_buffer *a = &job->buffers[0], *b = &job->buffers[1];
    bench_value value = {0};
    for (uint32_t i = 0; i < bench_components(a->element); i++) {
        double sum = 0;
        for (uint32_t k = 0; k < a->height; k++)
            sum += entry(a, layout->is_a_transposed, row, k) *
                   entry(b, layout->is_b_transposed, k, column + i);
        set_component(&value, a->element, i, sum);
    }
    return value;
}

static bench_value expect_rows(const bench_job *job, uint32_t buffer, uint32_t index)
{
    const bench_buffer *c = &job->buffers[buffer];
    uint32_t count = job->buffers[0].height / c->height;
    return product_at(job, index / c->width * count + buffer - 2,
                      index % c->width * bench_components(c->element));
}

bench_buffer add_factors(bench_builder *b, product_layout layout)
{
    uint32_t order = b->is_large ? layout.order : SMALL_ORDER;
    bench_buffer shape = {layout.element, order / bench_components(layout.element), order,
                          .is_on_host = layout.is_remote};
    add_random_buffer(b, shape);
    add_random_buffer(b, shape);
    product_layout *kept = ARENA_NEW(&b->memory, product_layout, 1);
    *kept = layout;
    b->job.answer = kept;
    b->job.samples = 64;
    b->job.tolerance = layout.element == BENCH_DOUBLE2 ? 1e-11 : 2e-3;
    b->job.work = 2.0 * order * order * order;
    return shape;
}

void add_product_results(bench_builder *b, uint32_t count, bool is_global)
{
    const bench_buffer *a = &b->job.buffers[0];
    for (uint32_t i = 0; i < count; i++)
        add_buffer(b, (bench_buffer){a->element, a->width, a->height / count,
                                     .is_global = is_global, .is_result = true});
    b->job.expect = expect_rows;
}

bench_step step_with_all_buffers(const bench_builder *b)
{
    bench_step step = {0};
    for (uint32_t i = 0; i < b->job.buffer_count; i++)
        step.buffers[i] = (uint8_t)i;
    return step;
}

void add_expert_product(bench_builder *b, const char *baseline)
{
    const bench_buffer *a = &b->job.buffers[0];
    uint32_t width = (uint32_t)(a->width * bench_element_size(a) / sizeof(bench_value));
    bench_step step = step_with_all_buffers(b);
    /* An expert first copies remote factors to the device. */
    for (uint8_t i = 0; i < 2 && a->is_on_host; i++) {
        step.buffers[i] = (uint8_t)b->job.buffer_count;
        add_buffer(b, (bench_buffer){.element = a->element, a->width, a->height});
        add_expert_step(b, (bench_step){.buffers = {i, step.buffers[i]}});
    }
    step.kernel = add_expert_kernel(b, baseline, TILE_THREADS, TILE_THREADS);
    step.threads[0] = step.threads[1] = width / TILE_ELEMENTS * TILE_THREADS;
    step.constants = (bench_constants){.words = {a->height, width}};
    add_expert_step(b, step);
}
