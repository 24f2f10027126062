/* The container that AMD's calclLink wrote. Each target has a .text section of machine code, and
 * usually one of IL tokens before it. */
#include "base/error.h"
#include "translate/amd/amd.h"
#include "translate/bytes.h"
#include "translate/image.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    CLASS_OFFSET = 4,
    BYTE_ORDER_OFFSET = 5,
    MACHINE_OFFSET = 18,
    SECTIONS_OFFSET = 32,
    SECTION_BYTES_OFFSET = 46,
    SECTION_COUNT_OFFSET = 48,
    NAMES_INDEX_OFFSET = 50,
    HEADER_BYTES = 52,
    CAL_MACHINE = 0x7d,

    SECTION_NAME = 0,
    SECTION_TYPE = 4,
    SECTION_START = 16,
    SECTION_SIZE = 20,
    SECTION_BYTES = 40,
    TYPE_NULL = 0,
    TYPE_NO_BITS = 8,
};

typedef struct section {
    uint32_t name, start, size;
} section;

typedef struct conversion {
    const uint8_t *bytes;
    size_t size;
    /* The first kernel that needs each generation. Their texts are allocated. */
    image_entry entries[IL_GENERATION_EVERGREEN + 1];
    size_t entry_count;
} conversion;

bool amd_is_elf(const void *bytes, size_t size)
{
    return size >= 4 && !memcmp(bytes, "\177ELF", 4);
}

static bool require_bytes(const conversion *elf, uint64_t end)
{
    return end <= elf->size || error_set("AMD's image is truncated or damaged: it has %zu bytes, "
                                         "but its headers reach to %llu",
                                         elf->size, (unsigned long long)end);
}

static bool check_header(const conversion *elf)
{
    const uint8_t *bytes = elf->bytes;
    if (!require_bytes(elf, HEADER_BYTES))
        return false;
    if (bytes[CLASS_OFFSET] != 1 || bytes[BYTE_ORDER_OFFSET] != 1 ||
        load_half(bytes, MACHINE_OFFSET) != CAL_MACHINE)
        return error_set("this ELF file is not a CAL image. If it is an OpenCL binary, each of its "
                         "__OpenCL_*_kernel symbols is one");
    uint32_t count = load_half(bytes, SECTION_COUNT_OFFSET);
    if (load_half(bytes, SECTION_BYTES_OFFSET) != SECTION_BYTES ||
        load_half(bytes, NAMES_INDEX_OFFSET) >= count)
        return error_set("AMD's image is damaged: its table of sections makes no sense");
    return require_bytes(elf, (uint64_t)load_word(bytes, SECTIONS_OFFSET) + count * SECTION_BYTES);
}

static bool read_section(const conversion *elf, uint32_t index, section *found)
{
    const uint8_t *header =
        elf->bytes + load_word(elf->bytes, SECTIONS_OFFSET) + (size_t)index * SECTION_BYTES;
    uint32_t type = load_word(header, SECTION_TYPE);
    *found = (section){0};
    if (type != TYPE_NULL && type != TYPE_NO_BITS)
        *found = (section){load_word(header, SECTION_NAME), load_word(header, SECTION_START),
                           load_word(header, SECTION_SIZE)};
    return require_bytes(elf, (uint64_t)found->start + found->size);
}

static bool is_text(const conversion *elf, section names, section candidate)
{
    static const char name[] = ".text";
    return candidate.size && (uint64_t)candidate.name + sizeof name <= names.size &&
           !memcmp(elf->bytes + names.start + candidate.name, name, sizeof name);
}

/* The container's machine numbers are not CALtargets, so the IL itself decides. */
static bool find_oldest_target(image_entry *entry)
{
    for (il_generation generation = 0; generation <= IL_GENERATION_EVERGREEN; generation++) {
        il_program *program = il_parse(entry->text, entry->size, generation);
        if (program) {
            il_free(program);
            entry->target = image_first_target(generation);
            return true;
        }
    }
    return error_set("in the IL of AMD's image, at %s", error_text());
}

static bool add_kernel(conversion *elf, section tokens)
{
    size_t size;
    char *text = amd_decode_tokens(elf->bytes + tokens.start, tokens.size, &size);
    if (!text)
        return false;
    image_entry entry = {.size = (uint32_t)size, .text = text};
    bool parsed = find_oldest_target(&entry), is_new = parsed;
    for (size_t i = 0; i < elf->entry_count; i++)
        is_new &= elf->entries[i].target != entry.target;
    if (is_new)
        elf->entries[elf->entry_count++] = entry;
    else
        free(text);
    return parsed;
}

static bool add_kernels(conversion *elf)
{
    section names, found;
    if (!check_header(elf) || !read_section(elf, load_half(elf->bytes, NAMES_INDEX_OFFSET), &names))
        return false;
    uint64_t code_end = 0;
    for (uint32_t i = 0; i < load_half(elf->bytes, SECTION_COUNT_OFFSET); i++) {
        if (!read_section(elf, i, &found))
            return false;
        if (!is_text(elf, names, found))
            continue;
        /* This also keeps the work in proportion to the file. */
        if (found.start < code_end)
            return error_set("AMD's image is damaged: its code sections overlap");
        code_end = (uint64_t)found.start + found.size;
        if (amd_starts_tokens(elf->bytes + found.start, found.size) && !add_kernel(elf, found))
            return false;
    }
    if (!code_end)
        return error_set("AMD's image is damaged: it holds no code");
    return elf->entry_count ||
           error_set("this image holds only Radeon machine code, which calvk cannot run: it needs "
                     "the kernel's IL, as text or in an image that has kept it");
}

void *amd_convert_image(const void *bytes, size_t size)
{
    conversion elf = {.bytes = bytes, .size = size};
    /* Trying the older generations sets errors that are nobody's failure. */
    char earlier_error[ERROR_SIZE];
    snprintf(earlier_error, sizeof earlier_error, "%s", error_text());
    void *image = add_kernels(&elf) ? image_create(elf.entries, elf.entry_count) : NULL;
    for (size_t i = 0; i < elf.entry_count; i++)
        free((char *)elf.entries[i].text);
    if (image)
        error_set("%s", earlier_error);
    return image;
}
