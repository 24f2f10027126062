/* A case as the text of a test file. */
#include "tool/test/case.h"

#include <inttypes.h>

enum {
    BYTES_PER_LINE = 32
};

static void write_kernel(const char *text, FILE *file)
{
    fputs("kernel\n", file);
    while (*text) {
        size_t length = strcspn(text, "\n");
        fprintf(file, "%s%.*s\n", length ? "    " : "", (int)length, text);
        text += length + (text[length] == '\n');
    }
}

static void write_value(const test_value *value, FILE *file)
{
    switch ((test_match)value->match) {
    case TEST_MATCH_ANY: fputs("_", file); return;
    case TEST_MATCH_NAN: fputs("nan", file); break;
    case TEST_MATCH_BITS: fprintf(file, "0x%0*" PRIx64, 2 * value->size, value->bits); break;
    case TEST_MATCH_NEAR:
        fprintf(file, "%a",
                value->size == 8 ? double_from_bits(value->bits)
                                 : float_from_bits((uint32_t)value->bits));
        break;
    }
    fputs(value->size == 8 ? "L" : "", file);
}

/* How many values from `first` on can be written as one with a repeat count. */
static uint32_t run_length(const test_span *span, uint32_t first)
{
    const test_value *values = span->values.items;
    uint32_t end = first + 1;
    while (end < span->values.count && !values[first].alternative && !values[end].alternative &&
           values[end].bits == values[first].bits && values[end].size == values[first].size &&
           values[end].match == values[first].match)
        end++;
    bool last_has_alternative = end < span->values.count && values[end].alternative;
    return end - first - (last_has_alternative && end - first > 1);
}

static void write_span(const char *directive, const test_resource *resource, const test_span *span,
                       FILE *file)
{
    fprintf(file, "%s %s", directive, resource->names.items[0]);
    uint64_t element = span->offset / formats[resource->format].size;
    if (element)
        fprintf(file, " at %" PRIu64 ",%" PRIu64, element % resource->width,
                element / resource->width);
    unsigned size = 4;
    for (uint32_t i = 0; i < span->values.count; i++)
        size = MIN(size, span->values.items[i].size);
    if (size != test_value_size(resource))
        fprintf(file, " as %u", 8 * size);

    uint64_t line_bytes = BYTES_PER_LINE;
    for (uint32_t i = 0; i < span->values.count;) {
        const test_value *value = &span->values.items[i];
        bool breaks = line_bytes >= BYTES_PER_LINE && !value->alternative;
        fputs(value->alternative ? "|" : breaks ? "\n    " : " ", file);
        write_value(value, file);
        uint32_t count = run_length(span, i);
        if (count > 1)
            fprintf(file, "*%u", count);
        line_bytes = (breaks ? 0 : line_bytes) + (uint64_t)count * value->size;
        i += count;
    }
    fputc('\n', file);
}

static void write_resource(const test_resource *resource, FILE *file)
{
    for (uint32_t i = 0; i < resource->names.count; i++)
        fprintf(file, "%s%s", i ? "," : "resource ", resource->names.items[i]);
    fprintf(file, " %s %u", formats[resource->format].name, resource->width);
    if (resource->height)
        fprintf(file, "x%u", resource->height);
    fprintf(file, "%s%s\n", resource->global ? " global" : "", resource->remote ? " remote" : "");
    for (uint32_t i = 0; i < resource->data.count; i++)
        write_span("data", resource, &resource->data.items[i], file);
}

static void write_words(const void *words, unsigned count, FILE *file)
{
    for (unsigned i = 0; i < count; i++) {
        uint32_t word;
        memcpy(&word, (const uint8_t *)words + i * sizeof word, sizeof word);
        fprintf(file, " 0x%x", word);
    }
    fputc('\n', file);
}

static void write_sampler(const test_sampler *sampler, FILE *file)
{
    const kernel_sampler *state = &sampler->state;
    fprintf(file, "sampler s%u %s %s %s color", sampler->number,
            state->linear ? "linear" : "nearest", test_wrap_names[state->wrap[0]],
            test_wrap_names[state->wrap[1]]);
    write_words(state->border, IL_COMPONENTS, file);
}

static void write_launch(const test_launch *launch, FILE *file)
{
    if (launch->compute) {
        fprintf(file, "grid %ux%ux%u of %ux%ux%u%s\n", launch->group_count[0],
                launch->group_count[1], launch->group_count[2], launch->group_size[0],
                launch->group_size[1], launch->group_size[2], launch->chained ? " chained" : "");
        return;
    }
    fprintf(file, "domain %ux%u at %u,%u\n", launch->extent[0], launch->extent[1],
            launch->origin[0], launch->origin[1]);
    for (unsigned i = 0; launch->interpolants && i < IL_MAX_INTERPOLANTS; i++) {
        fprintf(file, "corners v%u", i);
        write_words(&launch->interpolants[i], 3 * IL_COMPONENTS, file);
    }
}

/* A launch runs the kernel above it, so one that returns to an earlier kernel repeats the text. */
static void write_kernels_and_launches(const test_case *test, FILE *file)
{
    uint32_t next = 0;
    for (uint32_t i = 0; i < test->launches.count; i++) {
        const test_launch *launch = &test->launches.items[i];
        if (launch->kernel < next && launch->kernel != launch[-1].kernel)
            write_kernel(test->kernels.items[launch->kernel], file);
        for (; next <= launch->kernel; next++)
            write_kernel(test->kernels.items[next], file);
        write_launch(launch, file);
    }
    for (; next < test->kernels.count; next++)
        write_kernel(test->kernels.items[next], file);
}

static void write_tolerance(const test_tolerance *tolerance, test_tolerance *current, FILE *file)
{
    if (tolerance->ulps == current->ulps && tolerance->absolute == current->absolute &&
        tolerance->fast_math_only == current->fast_math_only)
        return;
    *current = *tolerance;
    if (!tolerance->ulps && tolerance->absolute == 0)
        fputs("tolerance none\n", file);
    else
        fprintf(file, "tolerance ulp %u abs %.8e%s\n", tolerance->ulps, tolerance->absolute,
                tolerance->fast_math_only ? " fast" : "");
}

static void write_message(const char *directive, const test_message *message, FILE *file)
{
    if (message->text && message->line)
        fprintf(file, "%s at %u:%u %s\n", directive, message->line, message->column, message->text);
    else if (message->text)
        fprintf(file, "%s %s\n", directive, message->text);
}

void test_write(const test_case *test, FILE *file)
{
    fprintf(file, "test %s\n", test->name ? test->name : "unnamed");
    if (test->target != TEST_TARGET_CYPRESS)
        fprintf(file, "target %s\n", test_target_names[test->target]);
    if (test->math != TEST_MATH_BOTH)
        fprintf(file, "math %s\n", test_math_names[test->math]);
    if (test->simd_count)
        fprintf(file, "simds %u\n", test->simd_count);
    if (test->needs_double_denormals)
        fputs("needs double_denormals\n", file);
    write_kernels_and_launches(test, file);
    for (uint32_t i = 0; i < test->samplers.count; i++)
        write_sampler(&test->samplers.items[i], file);

    test_tolerance tolerance = {0};
    for (uint32_t i = 0; i < test->resources.count; i++) {
        const test_resource *resource = &test->resources.items[i];
        write_resource(resource, file);
        for (uint32_t s = 0; s < resource->expected.count; s++) {
            write_tolerance(&resource->expected.items[s].tolerance, &tolerance, file);
            write_span("expect", resource, &resource->expected.items[s], file);
        }
    }
    write_message("error", &test->error, file);
    write_message("warning", &test->warning, file);
    write_message("excuse", &test->excuse, file);
}
