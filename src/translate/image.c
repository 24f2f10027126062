#include "translate/image.h"

#include "base/error.h"
#include "base/hash.h"
#include "translate/bytes.h"
#include "translate/il/mnemonics.h"
#include "translate/image/format.h"

#include <stdlib.h>

enum {
    /* More than the machine code of any kernel that is worth patching. */
    OBJECT_SPARE_BYTES = 256 * 1024
};

/* The CALtarget numbers at which each generation starts. */
enum {
    TARGET_7XX = 4,
    TARGET_CYPRESS = 8,
    TARGET_COUNT = 27,
};

size_t image_header_offset(const uint8_t *image)
{
    return image[0] == (uint8_t)IMAGE_MAGIC[0] ? 0 : ELF_HEADER_SIZE;
}

size_t image_entry_offset(const uint8_t *image, uint32_t index)
{
    size_t header = image_header_offset(image);
    return header + HEADER_SIZE + (size_t)index * (header ? ENTRY_SIZE : ENTRY_SIZE_IN_VERSION_1);
}

machine_code image_code(const uint8_t *image, uint32_t index)
{
    const uint8_t *entry = image + image_entry_offset(image, index);
    return (machine_code){.target = load_word(entry, ENTRY_TARGET),
                          .size = load_word(entry, ENTRY_CODE_SIZE),
                          .sites = image + load_word(entry, ENTRY_SITES_OFFSET),
                          .site_count = load_word(entry, ENTRY_SITE_COUNT)};
}

uint32_t image_code_offset(const uint8_t *image, uint32_t index)
{
    return load_word(image, image_entry_offset(image, index) + ENTRY_CODE_OFFSET);
}

uint64_t image_checksum(uint8_t *image)
{
    if (!image_header_offset(image))
        return hash_bytes(image + HEADER_COUNT, image_size(image) - HEADER_COUNT);
    store_long(image, ELF_HEADER_SIZE + HEADER_CHECKSUM, 0);
    for (uint32_t i = 0; i < image_entry_count(image); i++)
        memset(image + image_code_offset(image, i), 0, image_code(image, i).size);
    return hash_bytes(image, image_size(image));
}

static il_generation generation_of(uint32_t target)
{
    if (target >= TARGET_CYPRESS)
        return IL_GENERATION_EVERGREEN;
    return target >= TARGET_7XX ? IL_GENERATION_R700 : IL_GENERATION_R600;
}

uint32_t image_first_target(il_generation generation)
{
    static const uint32_t targets[] = {0, TARGET_7XX, TARGET_CYPRESS};
    return targets[generation];
}

bool image_target_generation(uint32_t target, il_generation *generation)
{
    *generation = generation_of(target);
    return target < TARGET_COUNT ||
           error_set("%u is not a CALtarget: pass the target that calDeviceGetInfo reports",
                     target);
}

uint32_t image_size(const void *image)
{
    return load_word(image, image_header_offset(image) + HEADER_IMAGE_SIZE);
}

uint32_t image_entry_count(const void *image)
{
    return load_word(image, image_header_offset(image) + HEADER_COUNT);
}

image_entry image_entry_at(const void *image, uint32_t index)
{
    size_t entry = image_entry_offset(image, index);
    return (image_entry){
        .target = load_word(image, entry + ENTRY_TARGET),
        .size = load_word(image, entry + ENTRY_TEXT_SIZE),
        .text = (const char *)image + load_word(image, entry + ENTRY_TEXT_OFFSET),
    };
}

static bool same_text(const image_entry *a, const image_entry *b)
{
    return a->size == b->size && !memcmp(a->text, b->text, a->size);
}

static uint8_t *write_image(const image_entry *entries, const il_program *const *programs,
                            uint32_t count, size_t spare)
{
    uint8_t *image = image_write_elf(entries, programs, count, spare);
    if (!image)
        return NULL;
    store_long(image, ELF_HEADER_SIZE + HEADER_CHECKSUM, image_checksum(image));
    for (uint32_t i = 0; i < count; i++) {
        machine_code code = image_code(image, i);
        code_write(&code, image + image_code_offset(image, i));
    }
    return image;
}

typedef struct kernels {
    image_entry entries[TARGET_COUNT];
    il_program *programs[TARGET_COUNT];
    uint32_t count;
} kernels;

static bool add_kernel(kernels *all, const image_entry *entry)
{
    il_generation generation;
    if (!image_target_generation(entry->target, &generation))
        return false;
    for (uint32_t i = 0; i < all->count; i++) {
        if (all->entries[i].target == entry->target)
            return same_text(&all->entries[i], entry) ||
                   error_set("two different kernels are for target %u, but an image holds one: "
                             "link each into an image of its own",
                             entry->target);
    }
    il_program *program = il_parse(entry->text, entry->size, generation);
    if (!program)
        return false;
    all->entries[all->count] = *entry;
    all->programs[all->count++] = program;
    return true;
}

void *image_create(const image_entry *entries, size_t count)
{
    kernels all = {.count = 0};
    bool sound = count || error_set("an image needs at least one object");
    for (size_t i = 0; sound && i < count; i++)
        sound = add_kernel(&all, &entries[i]);
    void *image =
        sound ? write_image(all.entries, (const il_program *const *)all.programs, all.count, 0)
              : NULL;
    for (uint32_t i = 0; i < all.count; i++)
        il_free(all.programs[i]);
    return image;
}

bool image_create_object(image_entry entry, const il_program *program, image_object *object)
{
    object->spare = program->patchable.count ? OBJECT_SPARE_BYTES : 0;
    object->bytes = write_image(&entry, &program, 1, object->spare);
    if (!object->bytes)
        return false;
    object->bytes[ELF_TYPE_OFFSET] = ELF_TYPE_OBJECT;
    object->size = image_size(object->bytes);
    return true;
}

bool image_find_entry(const void *image, uint32_t target, image_entry *entry)
{
    il_generation generation;
    if (!image_target_generation(target, &generation))
        return false;
    bool found = false;
    for (uint32_t i = 0; i < image_entry_count(image); i++) {
        image_entry candidate = image_entry_at(image, i);
        il_generation needed = generation_of(candidate.target);
        if (candidate.target == target) {
            *entry = candidate;
            return true;
        }
        if (needed <= generation && (!found || needed > generation_of(entry->target))) {
            *entry = candidate;
            found = true;
        }
    }
    uint32_t first = image_entry_at(image, 0).target;
    return found || error_set("the image is for target %u (%s), which is later than the device's "
                              "target %u (%s): compile for the device, or set CALVK_TARGET",
                              first, il_generation_name(generation_of(first)), target,
                              il_generation_name(generation));
}

il_program *image_load(const void *image, uint32_t target, image_entry *entry)
{
    image_entry found = {0};
    if (!image_find_entry(image, target, &found))
        return NULL;
    if (entry)
        *entry = found;
    return il_parse(found.text, found.size, generation_of(found.target));
}
