#include "tool/bench/verify.h"

#include "base/error.h"

#include <math.h>
#include <stdlib.h>

static double component_of(const bench_value *value, bench_element element, uint32_t component)
{
    switch (element) {
    case BENCH_FLOAT:
    case BENCH_FLOAT4: return value->floats[component];
    case BENCH_DOUBLE2: return value->doubles[component];
    default: return value->words[component];
    }
}

static bool compare(const bench_job *job, uint32_t buffer, uint32_t index, const void *results,
                    const void *expected, const char *judge)
{
    const bench_buffer *shape = &job->buffers[buffer];
    size_t size = bench_element_size(shape);
    bench_value got = {0}, wanted = {0};
    memcpy(&got, (const uint8_t *)results + index * size, size);
    memcpy(&wanted, expected, size);
    for (uint32_t component = 0; component < bench_components(shape->element); component++) {
        double a = component_of(&got, shape->element, component),
               b = component_of(&wanted, shape->element, component);
        if (!(fabs(a - b) <= job->tolerance))
            return error_set(
                "wrong result: buffer %u has %.12g in component %u at (%u, %u), but %s has "
                "%.12g",
                buffer, a, component, index % shape->width, index / shape->width, judge, b);
    }
    return true;
}

static bool compare_with_cpu(const bench_job *job, uint32_t buffer, const void *results)
{
    uint32_t count = job->buffers[buffer].width * job->buffers[buffer].height;
    uint32_t samples = MIN(job->samples, count);
    for (uint32_t i = 0; i < samples; i++) {
        /* From the first element to the last, in strides that are no power of two. */
        uint32_t index = (uint32_t)((uint64_t)i * (count - 1) / MAX(samples - 1, 1));
        bench_value expected = job->expect(job, buffer, index);
        if (!compare(job, buffer, index, results, &expected, "the CPU"))
            return false;
    }
    return true;
}

static bool compare_with_witness(const bench_job *job, uint32_t buffer, const void *results,
                                 const uint8_t *witness)
{
    const bench_buffer *shape = &job->buffers[buffer];
    if (!memcmp(results, witness, bench_buffer_size(shape)))
        return true;
    for (uint32_t i = 0; i < shape->width * shape->height; i++) {
        if (!compare(job, buffer, i, results, witness + i * bench_element_size(shape),
                     "an earlier implementation"))
            return false;
    }
    return true;
}

static bool check_result(const bench_side *side, bench_loaded *loaded, const bench_job *job,
                         uint32_t buffer, bench_witness *witness)
{
    void *results = witness->scratch, **first = &witness->results[buffer];
    if (!side->read(loaded, buffer, results) || !compare_with_cpu(job, buffer, results))
        return false;
    if (*first)
        return compare_with_witness(job, buffer, results, *first);
    size_t size = bench_buffer_size(&job->buffers[buffer]);
    if (!(*first = malloc(size)))
        return error_set("out of memory");
    memcpy(*first, results, size);
    return true;
}

static bool reserve_scratch(const bench_job *job, bench_witness *witness)
{
    size_t size = sizeof(bench_value);
    for (uint32_t i = 0; i < job->buffer_count; i++)
        size = MAX(size, bench_buffer_size(&job->buffers[i]));
    if (!witness->scratch)
        witness->scratch = malloc(size);
    return witness->scratch || error_set("out of memory");
}

static const void *contents_of(const bench_buffer *buffer, void *scratch)
{
    return buffer->contents ? buffer->contents : memset(scratch, 0, bench_buffer_size(buffer));
}

bench_loaded *bench_load_verified(const bench_side *side, const bench_job *job,
                                  bench_witness *witness)
{
    bench_loaded *loaded = reserve_scratch(job, witness) ? side->load(job) : NULL;
    if (!loaded)
        return NULL;
    bool is_right = true;
    for (uint32_t i = 0; is_right && i < job->buffer_count; i++)
        is_right = side->write(loaded, i, contents_of(&job->buffers[i], witness->scratch));
    is_right = is_right && side->run(loaded, 1);
    for (uint32_t i = 0; is_right && i < job->buffer_count; i++) {
        if (job->buffers[i].is_result)
            is_right = check_result(side, loaded, job, i, witness);
    }
    if (is_right)
        return loaded;
    side->unload(loaded);
    return NULL;
}

bool bench_check_once(const bench_side *side, const bench_job *job)
{
    bench_witness witness = {0};
    bench_loaded *loaded = bench_load_verified(side, job, &witness);
    if (loaded)
        side->unload(loaded);
    bench_witness_free(&witness);
    return loaded != NULL;
}

void bench_witness_free(bench_witness *witness)
{
    for (int i = 0; i < BENCH_MAX_BUFFERS; i++)
        free(witness->results[i]);
    free(witness->scratch);
    *witness = (bench_witness){0};
}
