#include "tool/test/case.h"

const char *const test_target_names[TEST_TARGET_COUNT] = {"cypress", "rv670", "rv770", "cayman"};
const char *const test_math_names[TEST_MATH_COUNT] = {"both", "fast", "exact"};
const char *const test_wrap_names[TEST_WRAP_COUNT] = {
    "repeat",      "mirrored_repeat",    "edge",   "mirror_edge",
    "half_border", "mirror_half_border", "border", "mirror_border",
};

static uint64_t row_bytes(const test_resource *resource)
{
    return (uint64_t)resource->width * formats[resource->format].size;
}

uint64_t test_resource_bytes(const test_resource *resource)
{
    return row_bytes(resource) * MAX(resource->height, 1);
}

unsigned test_value_size(const test_resource *resource)
{
    const format_info *format = &formats[resource->format];
    return format->kind == FORMAT_PACKED_UNORM ? format->size : format->bits[0] / 8U;
}

uint64_t test_span_bytes(const test_span *span)
{
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < span->values.count; i++)
        bytes += span->values.items[i].alternative ? 0 : span->values.items[i].size;
    return bytes;
}

test_resource *test_find_resource(const test_case *test, const char *name)
{
    for (uint32_t i = 0; i < test->resources.count; i++) {
        test_resource *resource = &test->resources.items[i];
        for (uint32_t n = 0; n < resource->names.count; n++) {
            if (!strcmp(resource->names.items[n], name))
                return resource;
        }
    }
    return NULL;
}

const kernel_sampler *test_find_sampler(const test_case *test, uint32_t number)
{
    for (uint32_t i = 0; i < test->samplers.count; i++) {
        if (test->samplers.items[i].number == number)
            return &test->samplers.items[i].state;
    }
    return NULL;
}

uint32_t test_simd_count(const test_case *test)
{
    return test->simd_count ? test->simd_count : TEST_DEFAULT_SIMD_COUNT;
}

uint32_t test_array_end(const test_case *test, uint32_t first)
{
    uint32_t end = first + 1;
    while (end < test->launches.count && test->launches.items[end].chained)
        end++;
    return end;
}

il_program *test_parse_kernel(const test_case *test, uint32_t kernel)
{
    il_generation generation = test->target == TEST_TARGET_RV670   ? IL_GENERATION_R600
                               : test->target == TEST_TARGET_RV770 ? IL_GENERATION_R700
                                                                   : IL_GENERATION_EVERGREEN;
    const char *text = test->kernels.items[kernel];
    return il_parse(text, strlen(text), generation);
}

void test_add_words(arena *memory, test_resource *resource, const uint32_t *words, size_t count)
{
    test_span span = {0};
    for (size_t i = 0; i < count; i++)
        LIST_APPEND(memory, span.values, (test_value){.bits = words[i], .size = 4});
    LIST_APPEND(memory, resource->data, span);
}

/* How many of `size` bytes from `offset` lie in one row, and where. */
static size_t locate(const test_resource *resource, const test_rows *rows, uint64_t offset,
                     size_t size, uint8_t **bytes)
{
    uint64_t width = row_bytes(resource);
    *bytes = rows->bytes + offset / width * rows->pitch + offset % width;
    return (size_t)MIN(size, width - offset % width);
}

void test_store_data(const test_resource *resource, const test_rows *rows)
{
    for (uint32_t s = 0; s < resource->data.count; s++) {
        const test_span *span = &resource->data.items[s];
        uint64_t offset = span->offset;
        for (uint32_t i = 0; i < span->values.count; i++) {
            const test_value *value = &span->values.items[i];
            for (size_t done = 0; done < value->size && value->match != TEST_MATCH_ANY;) {
                uint8_t *bytes;
                size_t size = locate(resource, rows, offset + done, value->size - done, &bytes);
                memcpy(bytes, (const uint8_t *)&value->bits + done, size);
                done += size;
            }
            offset += value->size;
        }
    }
}

uint64_t test_load_value(const test_resource *resource, const test_rows *rows, uint64_t offset,
                         unsigned size)
{
    uint64_t bits = 0;
    for (size_t done = 0; done < size;) {
        uint8_t *bytes;
        size_t part = locate(resource, rows, offset + done, size - done, &bytes);
        memcpy((uint8_t *)&bits + done, bytes, part);
        done += part;
    }
    return bits;
}
