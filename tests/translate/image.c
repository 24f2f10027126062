/* The image container. */
#include "translate/image.h"
#include "base/file.h"
#include "base/hash.h"
#include "il_support.h"

#include <stdlib.h>

enum {
    RV670 = 3,
    RV770 = 5,
    RV730 = 7,
    CYPRESS = 8,
    CAYMAN = 15,
};

#define PIXEL "il_ps\nend\n"
#define COMPUTE "il_cs\nend\n"
#define HASHING "il_cs\ndcl_raw_uav_id(1)\nbytealign r0.xy, r1, r2, r3\nmov g[0], r0\nend\n"
#define ENTRY(target, source)              \
    {                                      \
        target, sizeof(source) - 1, source \
    }

static const image_entry entries[] = {
    ENTRY(RV770, PIXEL),
    ENTRY(CYPRESS, COMPUTE),
    ENTRY(RV730, PIXEL),
};

/* Users keep images on disk, so these bytes must always load. They hold the entries above. */
static const char version_1[] = "CALVKIMG\1\0\0\0\x56\0\0\0"
                                "\x5f\x86\x08\x45\x77\x94\x67\xe6"
                                "\3\0\0\0"
                                "\5\0\0\0\x40\0\0\0\x0a\0\0\0"
                                "\x08\0\0\0\x4b\0\0\0\x0a\0\0\0"
                                "\7\0\0\0\x40\0\0\0\x0a\0\0\0" PIXEL "\0" COMPUTE;

/* Likewise. It holds PIXEL for RV770, and HASHING for Cypress. */
static uint8_t *read_version_2(size_t *size)
{
    uint8_t *bytes = (uint8_t *)file_read(FIXTURES "/version-2.image", 1 << 20, size);
    assert_non_null(bytes);
    return bytes;
}

static void writes_version_2(void **state)
{
    (void)state;
    size_t size;
    uint8_t *kept = read_version_2(&size);
    void *image = image_create((image_entry[]){ENTRY(RV770, PIXEL), ENTRY(CYPRESS, HASHING)}, 2);
    assert_int_equal(image_size(image), size);
    assert_memory_equal(image, kept, size);
    assert_true(image_free(image));
    free(kept);
}

static void check_choice(const void *image, uint32_t device, uint32_t chosen, bool compute)
{
    image_entry entry = {0};
    il_program *program = image_load(image, device, &entry);
    assert_true(program && program->compute == compute);
    assert_int_equal(entry.target, chosen);
    il_free(program);
}

static void reads_version_1(void **state)
{
    (void)state;
    char padded[1 + sizeof version_1 + 9] = {0};
    memcpy(padded + 1, version_1, sizeof version_1);
    void *image = image_read(padded + 1, sizeof padded - 1);
    assert_non_null(image);
    check_choice(image, RV770, RV770, false);
    check_choice(image, RV730, RV730, false);
    check_choice(image, CYPRESS, CYPRESS, true);
    check_choice(image, CAYMAN, CYPRESS, true);
    assert_null(image_load(image, RV670, NULL));
    assert_non_null(strstr(error_text(), "CALVK_TARGET"));
    assert_true(image_free(image));
}

static void reads_version_2(void **state)
{
    (void)state;
    size_t size;
    uint8_t *kept = read_version_2(&size);
    void *image = image_read(kept, size);
    assert_non_null(image);
    assert_string_equal(image_entry_at(image, 1).text, HASHING);
    check_choice(image, RV730, RV770, false);
    check_choice(image, CAYMAN, CYPRESS, true);
    assert_true(image_free(image));
    free(kept);
}

static void must_not_read(const void *bytes, size_t size, const char *cause)
{
    /* In a block of its own, so that a sanitizer sees any read past the end. */
    void *copy = malloc(MAX(size, 1));
    assert_null(image_read(copy ? memcpy(copy, bytes, size) : NULL, size));
    free(copy);
    if (!strstr(error_text(), cause))
        fail_msg("wanted '%s', not: %s", cause, error_text());
}

static void refuses_every_truncation(void **state)
{
    (void)state;
    for (size_t size = 0; size < sizeof version_1; size++)
        must_not_read(version_1, size, "truncated");
}

static void refuses_every_flipped_bit(void **state)
{
    (void)state;
    for (size_t byte = 0; byte < sizeof version_1; byte++) {
        const char *cause = "damaged";
        if (byte < 16)
            cause = byte < 8 ? "not an image" : byte < 12 ? "format version" : "the image is";
        for (unsigned bit = 0; bit < 8; bit++) {
            uint8_t bytes[sizeof version_1];
            memcpy(bytes, version_1, sizeof bytes);
            bytes[byte] ^= (uint8_t)(1 << bit);
            must_not_read(bytes, sizeof bytes, cause);
        }
    }
}

/* No single bit turns an opcode of the fixture into BFI_INT. */
static void refuses_damage_anywhere_in_version_2(void **state)
{
    (void)state;
    size_t size;
    uint8_t *bytes = read_version_2(&size);
    for (size_t at = 0; at < size; at++) {
        if (at < 200 || at % 61 == 0)
            must_not_read(bytes, at, "truncated");
        bytes[at] ^= (uint8_t)(1 << at % 8);
        must_not_read(bytes, size, at < 68 ? "image" : "damaged");
        bytes[at] ^= (uint8_t)(1 << at % 8);
    }
    free(bytes);
}

static void refuses_bad_entries_under_a_good_checksum(void **state)
{
    (void)state;
    static const struct {
        size_t offset;
        uint8_t value;
    } changes[] = {{24, 0},    {24, 9}, {27, 0xff}, {32, 0},
                   {35, 0xff}, {36, 9}, {39, 0xff}, {48, 11}};
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        uint8_t bytes[sizeof version_1];
        memcpy(bytes, version_1, sizeof bytes);
        bytes[changes[i].offset] = changes[i].value;
        uint64_t checksum = hash_bytes(bytes + 24, sizeof bytes - 24);
        for (unsigned byte = 0; byte < 8; byte++)
            bytes[16 + byte] = (uint8_t)(checksum >> 8 * byte);
        must_not_read(bytes, sizeof bytes, changes[i].offset < 28 ? "claims" : "misplaced");
    }
}

static void one_kernel_for_each_target(void **state)
{
    (void)state;
    void *image = image_create((image_entry[]){entries[0], entries[0]}, 2);
    assert_int_equal(image_entry_count(image), 1);
    assert_true(image_free(image));
    assert_null(image_create((image_entry[]){entries[0], ENTRY(RV770, COMPUTE)}, 2));
    assert_non_null(strstr(error_text(), "two different kernels"));
    assert_null(image_create((image_entry[]){ENTRY(27, PIXEL)}, 1));
    assert_non_null(strstr(error_text(), "not a CALtarget"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(writes_version_2),
        cmocka_unit_test(reads_version_1),
        cmocka_unit_test(reads_version_2),
        cmocka_unit_test(refuses_damage_anywhere_in_version_2),
        cmocka_unit_test(refuses_every_truncation),
        cmocka_unit_test(refuses_every_flipped_bit),
        cmocka_unit_test(refuses_bad_entries_under_a_good_checksum),
        cmocka_unit_test(one_kernel_for_each_target),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
