#include "translate/image.h"

#include "base/error.h"
#include "base/hash.h"
#include "translate/amd/amd.h"
#include "translate/bytes.h"
#include "translate/il/mnemonics.h"

#include <stdlib.h>

static const char magic[8] = {'C', 'A', 'L', 'V', 'K', 'I', 'M', 'G'};

enum {
    FORMAT_VERSION = 1,

    VERSION_OFFSET = 8,
    SIZE_OFFSET = 12,
    CHECKSUM_OFFSET = 16,
    COUNT_OFFSET = 24, /* the checksum covers everything from here on */
    HEADER_SIZE = 28,

    ENTRY_TARGET = 0,
    ENTRY_TEXT_OFFSET = 4,
    ENTRY_TEXT_SIZE = 8,
    ENTRY_SIZE = 12,
};

/* The CALtarget numbers at which each generation starts. */
enum {
    TARGET_7XX = 4,
    TARGET_CYPRESS = 8,
    TARGET_COUNT = 27,
};

static size_t entry_offset(size_t index)
{
    return HEADER_SIZE + index * ENTRY_SIZE;
}

static uint64_t checksum_of(const void *image)
{
    return hash_bytes((const uint8_t *)image + COUNT_OFFSET, image_size(image) - COUNT_OFFSET);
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
    return load_word(image, SIZE_OFFSET);
}

uint32_t image_entry_count(const void *image)
{
    return load_word(image, COUNT_OFFSET);
}

image_entry image_entry_at(const void *image, uint32_t index)
{
    size_t entry = entry_offset(index);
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

/* Where the entries and their texts will lie. Equal texts are stored once. */
typedef struct layout {
    const image_entry *entries[TARGET_COUNT];
    uint32_t text_offsets[TARGET_COUNT]; /* from the first text */
    uint32_t count, text_bytes;
} layout;

static bool place_entry(layout *plan, const image_entry *entry)
{
    il_generation generation;
    if (!image_target_generation(entry->target, &generation))
        return false;
    if (entry->size > IL_MAX_SOURCE_BYTES)
        return error_set("the IL text is longer than the limit of %d MiB",
                         IL_MAX_SOURCE_BYTES >> 20);

    uint32_t offset = plan->text_bytes;
    for (uint32_t i = 0; i < plan->count; i++) {
        bool shared = same_text(plan->entries[i], entry);
        if (plan->entries[i]->target == entry->target)
            return shared || error_set("two different kernels are for target %u, but an image "
                                       "holds one: link each into an image of its own",
                                       entry->target);
        if (shared)
            offset = plan->text_offsets[i];
    }
    if (offset == plan->text_bytes)
        plan->text_bytes += entry->size + 1;
    plan->entries[plan->count] = entry;
    plan->text_offsets[plan->count++] = offset;
    return true;
}

static uint8_t *allocate(uint32_t size)
{
    uint8_t *image = calloc(1, size);
    if (!image)
        error_set("out of memory for an image of %u bytes", size);
    return image;
}

void *image_create(const image_entry *entries, size_t count)
{
    if (!count) {
        error_set("an image needs at least one object");
        return NULL;
    }
    layout plan = {0};
    for (size_t i = 0; i < count; i++)
        if (!place_entry(&plan, &entries[i]))
            return NULL;

    uint32_t first_text = (uint32_t)entry_offset(plan.count);
    uint8_t *image = allocate(first_text + plan.text_bytes);
    if (!image)
        return NULL;
    memcpy(image, magic, sizeof magic);
    store_word(image, VERSION_OFFSET, FORMAT_VERSION);
    store_word(image, SIZE_OFFSET, first_text + plan.text_bytes);
    store_word(image, COUNT_OFFSET, plan.count);
    for (uint32_t i = 0; i < plan.count; i++) {
        const image_entry *entry = plan.entries[i];
        uint32_t text_offset = first_text + plan.text_offsets[i];
        store_word(image, entry_offset(i) + ENTRY_TARGET, entry->target);
        store_word(image, entry_offset(i) + ENTRY_TEXT_OFFSET, text_offset);
        store_word(image, entry_offset(i) + ENTRY_TEXT_SIZE, entry->size);
        memcpy(image + text_offset, entry->text, entry->size);
    }
    uint64_t checksum = checksum_of(image);
    store_word(image, CHECKSUM_OFFSET, (uint32_t)checksum);
    store_word(image, CHECKSUM_OFFSET + 4, (uint32_t)(checksum >> 32));
    return image;
}

bool image_is_one(const void *bytes, size_t size)
{
    return amd_is_elf(bytes, size) || (size >= sizeof magic && !memcmp(bytes, magic, sizeof magic));
}

static bool check_magic(const void *bytes, size_t size)
{
    if (!bytes) {
        error_set("the image is null: it comes from calclLink or calImageRead");
        return false;
    }
    if (memcmp(bytes, magic, MIN(size, sizeof magic)) != 0)
        return error_set("this is not an image, or one that has been freed: an image comes from "
                         "calclLink, and its bytes from calclImageWrite");
    return true;
}

static bool check_entries(const void *image)
{
    uint32_t size = image_size(image);
    uint32_t count = image_entry_count(image);
    if (!count || count > IMAGE_MAX_ENTRIES || entry_offset(count) > size)
        return error_set("the image is damaged: it claims %u targets", count);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t start = load_word(image, entry_offset(i) + ENTRY_TEXT_OFFSET);
        uint64_t end = start + load_word(image, entry_offset(i) + ENTRY_TEXT_SIZE);
        if (start < entry_offset(count) || end >= size || ((const char *)image)[end] != '\0')
            return error_set("the image is damaged: the text of its entry %u is misplaced", i);
    }
    return true;
}

static bool check(const void *bytes, size_t available)
{
    if (!check_magic(bytes, available))
        return false;
    if (available < HEADER_SIZE)
        return error_set("the image is truncated: %zu bytes do not hold its header", available);
    uint32_t version = load_word(bytes, VERSION_OFFSET);
    if (version != FORMAT_VERSION)
        return error_set("the image has format version %u, and this calvk reads version %d: "
                         "update calvk, or compile the kernel again",
                         version, FORMAT_VERSION);
    uint32_t size = image_size(bytes);
    if (size > available)
        return error_set("the image is truncated: it has %zu of its %u bytes", available, size);
    uint64_t stored =
        load_word(bytes, CHECKSUM_OFFSET) | (uint64_t)load_word(bytes, CHECKSUM_OFFSET + 4) << 32;
    if (size < HEADER_SIZE || stored != checksum_of(bytes))
        return error_set("the image is damaged: its checksum is wrong. Was its file written or "
                         "read in text mode? Compile the kernel again");
    return check_entries(bytes);
}

void *image_read(const void *bytes, size_t size)
{
    if (bytes && amd_is_elf(bytes, size))
        return amd_convert_image(bytes, size);
    if (!check(bytes, size))
        return NULL;
    uint8_t *image = allocate(image_size(bytes));
    return image ? memcpy(image, bytes, image_size(bytes)) : NULL;
}

void *image_copy(const void *handle)
{
    return image_read(handle, SIZE_MAX);
}

bool image_free(void *image)
{
    if (!(image && amd_is_elf(image, SIZE_MAX)) && !check_magic(image, SIZE_MAX))
        return false;
    /* So that a stale handle is likely to be refused. The compiler would drop a plain store. */
    *(volatile char *)image = 0;
    free(image);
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
