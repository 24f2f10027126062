/* What programs do to AMD's container: they read its symbols, and patch its machine code to reach
 * BFI_INT. The ELF is walked here as such a program would, with none of calvk's own code. */
#include "rig.h"

enum {
    BFE_UINT = 4,
    BFE_INT = 5,
    BFI_INT = 6,
    BIT_ALIGN_INT = 12,
    BYTE_ALIGN_INT = 13,
    OPCODE_SHIFT = 45,
};

/* Saved with a byte-order mark and CRLF, which move the mnemonics. */
static const char source[] = "\xef\xbb\xbfil_cs_2_0\r\n"
                             "dcl_num_thread_per_group 64\r\n"
                             "dcl_cb cb3[1]\r\n"
                             "dcl_literal l0, 0x12345608, 0xabcdef04, 0xffff0ff0, 0\r\n"
                             "IBIT_EXTRACT r0.x, l0.x, l0.y, l0.z ; _marker_\r\n"
                             "ubit_extract r0.y, l0.x, l0.y, l0.z\r\n"
                             "bytealign r0.zw, l0.z, l0.x, l0.y\r\n"
                             "mov g[0], r0\r\n"
                             "end\r\n";
static const uint32_t unpatched[] = {0xffffffff, 0xff, 0x12345608, 0x12345608};
static const uint32_t extracts_select = 0xabcd5f08, align_selects = 0x1234e604;

typedef struct span {
    uint8_t *bytes;
    uint32_t size;
} span;

static uint32_t word_at(const uint8_t *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static span last_section(uint8_t *elf, const char *name)
{
    const uint8_t *headers = elf + word_at(elf + 32);
    const char *names = (const char *)elf + word_at(headers + 40 * elf[50] + 16);
    span found = {elf, 0};
    for (const uint8_t *header = headers; header < headers + 40 * elf[48]; header += 40)
        if (!strcmp(names + word_at(header), name))
            found = (span){elf + word_at(header + 16), word_at(header + 20)};
    assert_int_not_equal(found.size, 0);
    return found;
}

/* Changes the opcode of up to `most` words, and returns how many. */
static unsigned patch(span code, uint64_t from, uint64_t to, unsigned most)
{
    unsigned count = 0;
    for (uint32_t at = 0; at + 8 <= code.size && count < most; at += 8) {
        uint64_t word;
        memcpy(&word, code.bytes + at, sizeof word);
        if ((word >> OPCODE_SHIFT & 31) != from)
            continue;
        word ^= (from ^ to) << OPCODE_SHIFT;
        memcpy(code.bytes + at, &word, sizeof word);
        count++;
    }
    return count;
}

static span write_and_free(CALimage image)
{
    span written;
    OK(calclImageGetSize(&written.size, image));
    written.bytes = malloc(written.size);
    OK(calclImageWrite(written.bytes, written.size, image));
    OK(calclFreeImage(image));
    return written;
}

static void assert_stores(CALimage image, const uint32_t expected[4])
{
    kernel loaded = {.context = rig.context};
    OK(calModuleLoad(&loaded.module, rig.context, image));
    OK(calModuleGetEntry(&loaded.func, rig.context, loaded.module, "main"));
    buffer results = buffer_create(LOCAL, 64, 1);
    kernel_bind(loaded, "g[]", results);
    event_await(rig.context, kernel_run(loaded, 1));
    assert_memory_equal(buffer_map(results), expected, 16);
    buffer_free(results);
    OK(calModuleUnload(rig.context, loaded.module));
}

static uint8_t *find(uint8_t *from, const char *text)
{
    while (memcmp(from, text, strlen(text)) != 0)
        from++;
    return from;
}

TEST(an_object_is_patched_by_scanning_it)
{
    CALobject object;
    CALimage image;
    OK(calclCompile(&object, CAL_LANGUAGE_IL, source, CAL_TARGET_CYPRESS));
    uint8_t *start = (uint8_t *)object, *next = find(start, "_marker_");
    for (int note = 0; note < 17; note++)
        next = find(next + 1, "ATI CAL");
    span rest = {next + 12, (uint32_t)(start + 200000 - next)};
    assert_int_equal(patch(rest, BFE_INT, BFI_INT, 100), 1);
    assert_int_equal(patch(rest, BFE_UINT, BFI_INT, 100), 1);
    OK(calclLink(&image, &object, 1));
    assert_stores(image,
                  (uint32_t[]){extracts_select, extracts_select, unpatched[2], unpatched[3]});
    OK(calclFreeImage(image));

    start[200000] = 1;
    assert_int_equal(calclLink(&image, &object, 1), CAL_RESULT_ERROR);
    ASSERT_WORDS(calclGetErrorString(), "changed at byte 200000");
    OK(calclFreeObject(object));
}

TEST(an_image_is_patched_a_word_at_a_time)
{
    span file = write_and_free(image_compile(source, CAL_TARGET_CYPRESS));
    uint32_t expected[4];
    memcpy(expected, unpatched, sizeof expected);
    assert_stores((CALimage)file.bytes, expected);
    for (size_t component = 2; component < 4; component++) {
        assert_int_equal(patch(last_section(file.bytes, ".text"), BYTE_ALIGN_INT, BFI_INT, 1), 1);
        expected[component] = align_selects;
        assert_stores((CALimage)file.bytes, expected);
        CALimage image;
        OK(calImageRead(&image, file.bytes, file.size));
        free(file.bytes);
        file = write_and_free(image);
        assert_stores((CALimage)file.bytes, expected);
    }
    assert_int_equal(patch(last_section(file.bytes, ".text"), BFI_INT, BFI_INT, 100), 2);
    free(file.bytes);
}

TEST(other_patches_are_refused)
{
    span file = write_and_free(image_compile(source, CAL_TARGET_CYPRESS));
    span code = last_section(file.bytes, ".text");
    CALimage image;
    patch(code, BYTE_ALIGN_INT, BIT_ALIGN_INT, 1);
    REFUSED(ERROR, "patched|word 34|component z on line 7|BFI_INT",
            calImageRead(&image, file.bytes, file.size));
    patch(code, BIT_ALIGN_INT, BYTE_ALIGN_INT, 1);
    patch((span){code.bytes + code.size - 8, 8}, 0, BFI_INT, 1);
    REFUSED(ERROR, "patched|stands for no IL", calImageRead(&image, file.bytes, file.size));
    free(file.bytes);
}

TEST(the_symbols_are_the_names_to_bind)
{
    span file = write_and_free(image_compile(source, CAL_TARGET_CYPRESS));
    span symbols = last_section(file.bytes, ".symtab");
    const char *strings = (const char *)last_section(file.bytes, ".strtab").bytes;
    assert_int_equal(symbols.size, 3 * 16);
    assert_string_equal(strings + word_at(symbols.bytes + 16), "cb3");
    assert_int_equal(word_at(symbols.bytes + 16 + 12) >> 16, 10);
    assert_string_equal(strings + word_at(symbols.bytes + 32), "g[]");
    free(file.bytes);
}

int main(void)
{
    const struct CMUnitTest cases[] = {
        CASE(an_object_is_patched_by_scanning_it),
        CASE(an_image_is_patched_a_word_at_a_time),
        CASE(other_patches_are_refused),
        CASE(the_symbols_are_the_names_to_bind),
    };
    return RUN_CASES(cases);
}
