#include "tool/test/verify.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>

enum {
    MAX_REPORTED = 5
};

static double real_of(uint64_t bits, unsigned size)
{
    return size == 8 ? double_from_bits(bits) : float_from_bits((uint32_t)bits);
}

static bool is_nan(uint64_t bits, unsigned size)
{
    return size == 2 ? (bits & 0x7fff) > 0x7c00 : isnan(real_of(bits, size));
}

static uint64_t ulps_between(uint64_t a, uint64_t b, unsigned size)
{
    uint64_t sign = UINT64_C(1) << (8 * size - 1);
    if ((a ^ b) & sign)
        return (a & ~sign) + (b & ~sign);
    return MAX(a, b) - MIN(a, b);
}

static bool is_near(const test_value *value, uint64_t bits, const test_tolerance *tolerance)
{
    double expected = real_of(value->bits, value->size);
    double found = real_of(bits, value->size);
    if (!isfinite(expected) || !isfinite(found))
        return false;
    return (tolerance->ulps && ulps_between(value->bits, bits, value->size) <= tolerance->ulps) ||
           (tolerance->absolute > 0 && fabs(found - expected) <= tolerance->absolute);
}

static bool matches(const test_value *value, uint64_t bits, const test_tolerance *tolerance)
{
    switch ((test_match)value->match) {
    case TEST_MATCH_ANY: return true;
    case TEST_MATCH_NAN: return is_nan(bits, value->size);
    case TEST_MATCH_NEAR: return bits == value->bits || is_near(value, bits, tolerance);
    case TEST_MATCH_BITS: break;
    }
    return bits == value->bits;
}

/* The bits, and the number that they most likely stand for. */
static void report_value(test_verifier *verifier, uint64_t bits, unsigned size)
{
    TEXT_APPEND(verifier->report, "0x%0*" PRIx64, 2 * (int)size, bits);
    if (size < 4 || fabs(real_of(bits, size)) < (size == 8 ? 0x1p-1022 : 0x1p-126))
        TEXT_APPEND(verifier->report, " (%" PRIu64 ")", bits);
    else
        TEXT_APPEND(verifier->report, " (%.*g)", size == 8 ? 17 : 9, real_of(bits, size));
}

static void report_mismatch(test_verifier *verifier, const test_resource *resource,
                            const test_span *span, uint64_t offset, const test_value *value,
                            uint64_t bits)
{
    unsigned element_size = formats[resource->format].size;
    uint64_t element = offset / element_size;
    uint64_t lane = offset % element_size / MIN(value->size, test_value_size(resource));
    TEXT_APPEND(verifier->report, "\n  ");
    if (span->line)
        TEXT_APPEND(verifier->report, "line %u: ", span->line);
    if (span->label)
        TEXT_APPEND(verifier->report, "%s\n    lane", span->label);
    else
        TEXT_APPEND(verifier->report, "%s at %" PRIu64 ",%" PRIu64 " lane",
                    resource->names.items[0], element % resource->width, element / resource->width);
    if (lane < IL_COMPONENTS)
        TEXT_APPEND(verifier->report, " %c is ", "xyzw"[lane]);
    else
        TEXT_APPEND(verifier->report, " %" PRIu64 " is ", lane);
    report_value(verifier, bits, value->size);
    TEXT_APPEND(verifier->report, ", expected ");
    if (value->match == TEST_MATCH_NAN)
        TEXT_APPEND(verifier->report, "a NaN");
    else
        report_value(verifier, value->bits, value->size);
}

static void verify_span(test_verifier *verifier, const test_resource *resource,
                        const test_rows *rows, const test_span *span)
{
    bool exact = verifier->math == TEST_MATH_EXACT;
    test_tolerance tolerance =
        exact && span->tolerance.fast_math_only ? (test_tolerance){0} : span->tolerance;
    const test_value *values = span->values.items;
    uint64_t offset = span->offset;
    bool reported = false;
    for (uint32_t i = 0; i < span->values.count;) {
        const test_value *value = &values[i];
        uint64_t bits = test_load_value(resource, rows, offset, value->size);
        bool right = matches(value, bits, &tolerance);
        for (i++; i < span->values.count && values[i].alternative; i++)
            right |= !exact && matches(&values[i], bits, &tolerance);
        /* The lanes of a table's row count as one. */
        if (!right && !(reported && span->label) && verifier->wrong++ < MAX_REPORTED)
            report_mismatch(verifier, resource, span, offset, value, bits);
        reported |= !right;
        offset += value->size;
    }
}

void test_verify(test_verifier *verifier, const test_resource *resource, const test_rows *rows)
{
    for (uint32_t i = 0; i < resource->expected.count; i++)
        verify_span(verifier, resource, rows, &resource->expected.items[i]);
}
