/* The instructions that only tokens have, run on the interpreter and judged by C's library. */
#include "amd_writer.h"
#include "interpret/interpret.h"
#include "translate/image.h"

#include "il_support.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum {
    DTOI = 443,
    DTOU = 444,
    ITOD = 445,
    UTOD = 446,
    DCLASS = 459,
    DTRIG_PREOP = 479,
    DABS = 550,
    CYPRESS = 8,
};

/* The kernel is `op g[0], g[0]`, or `op g[0], g[0], g[0].z`. */
static il_program *load(uint32_t opcode)
{
    const uint32_t element = 0x00260000, swizzled = 0x00660000;
    words tokens = {0};
    WORDS_ADD(&tokens, 0, 0x00030200, opcode, element, element);
    if (opcode == DCLASS || opcode == DTRIG_PREOP)
        WORDS_ADD(&tokens, swizzled, 0x2222);
    words_add(&tokens, 40);
    words elf = write_elf(&tokens, 1);
    void *image = image_read(elf.items, 4 * elf.count);
    if (!image)
        fail_msg("%s", error_text());
    il_program *program = image_load(image, CYPRESS, NULL);
    image_free(image);
    free(elf.items);
    free(tokens.items);
    return program;
}

static uint64_t run(const il_program *program, uint64_t a, uint32_t b)
{
    _Alignas(16) uint64_t slot[2] = {a, b};
    kernel_view views[2] = {{.memory.host = slot, .size = sizeof slot}};
    views[1] = views[0];
    kernel_launch launch = {
        .views = views, .group_size = {1, 1, 1}, .group_count = {1, 1, 1}, .simd_count = 1};
    assert_true(interpret_run(program, &launch, NULL));
    assert_int_equal(slot[0], slot[1]);
    return slot[0];
}

static uint64_t in_both_words(uint32_t word)
{
    return (uint64_t)word << 32 | word;
}

static void conversions(void **state)
{
    (void)state;
    static const double values[] = {0,
                                    0.99,
                                    1,
                                    1.5,
                                    2.5,
                                    65536.75,
                                    2147483647.5,
                                    2147483648.0,
                                    2147483649.0,
                                    4294967294.9,
                                    4294967296.0,
                                    1e300,
                                    DBL_TRUE_MIN,
                                    INFINITY};
    il_program *dtoi = load(DTOI), *dtou = load(DTOU), *itod = load(ITOD), *utod = load(UTOD),
               *dabs = load(DABS);
    for (size_t i = 0; i < 2 * COUNT_OF(values); i++) {
        double value = i % 2 ? -values[i / 2] : values[i / 2];
        int32_t whole = (int32_t)fmin(fmax(value, INT32_MIN), INT32_MAX);
        uint32_t natural = (uint32_t)fmin(fmax(value, 0), UINT32_MAX);
        assert_int_equal(run(dtoi, double_bits(value), 0), in_both_words((uint32_t)whole));
        assert_int_equal(run(dtou, double_bits(value), 0), in_both_words(natural));
        assert_int_equal(run(itod, in_both_words((uint32_t)whole), 0), double_bits(whole));
        assert_int_equal(run(utod, in_both_words(natural), 0), double_bits(natural));
        assert_int_equal(run(dabs, double_bits(value), 0), double_bits(values[i / 2]));
    }
    assert_int_equal(run(dtoi, double_bits(NAN), 0), 0);
    assert_int_equal(run(dtou, double_bits(NAN), 0), 0);
    il_program *programs[] = {dtoi, dtou, itod, utod, dabs};
    for (size_t i = 0; i < COUNT_OF(programs); i++)
        il_free(programs[i]);
}

static void classes(void **state)
{
    (void)state;
    /* The least and the greatest member of each class. */
    static const uint64_t members[][2] = {
        {0x7ff0000000000001, 0xfff7ffffffffffff},
        {0x7ff8000000000000, 0xffffffffffffffff},
        {0xfff0000000000000, 0xfff0000000000000},
        {0x8010000000000000, 0xffefffffffffffff},
        {0x8000000000000001, 0x800fffffffffffff},
        {0x8000000000000000, 0x8000000000000000},
        {0, 0},
        {1, 0x000fffffffffffff},
        {0x0010000000000000, 0x7fefffffffffffff},
        {0x7ff0000000000000, 0x7ff0000000000000},
    };
    il_program *dclass = load(DCLASS);
    for (unsigned i = 0; i < 2 * COUNT_OF(members); i++) {
        assert_int_equal(run(dclass, members[i / 2][i % 2], 1U << i / 2), UINT64_MAX);
        assert_int_equal(run(dclass, members[i / 2][i % 2], ~(1U << i / 2)), 0);
    }
    il_free(dclass);
}

/* Three segments of 2/pi reduce any argument. For a power of two, each product is exact. */
static void segments_reduce_arguments(void **state)
{
    (void)state;
    il_program *segment = load(DTRIG_PREOP);
    for (int exponent = 0; exponent < DBL_MAX_EXP; exponent++) {
        double x = ldexp(1, exponent), scaled = exponent < 945 ? x : ldexp(x, -128), quarters = 0;
        for (uint32_t i = 0; i < 3; i++)
            quarters += fmod(scaled * double_from_bits(run(segment, double_bits(x), i)), 4);
        double sine = sin(quarters * M_PI_2);
        if (fabs(sine - sin(x)) > 1e-14)
            fail_msg("the sine of 2^%d came to %.17g", exponent, sine);
    }
    il_free(segment);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(conversions),
        cmocka_unit_test(classes),
        cmocka_unit_test(segments_reduce_arguments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
