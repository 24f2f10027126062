/* Checks an image of either version, and follows the patches in its machine code. */
#include "base/error.h"
#include "translate/amd/amd.h"
#include "translate/bytes.h"
#include "translate/image/format.h"

#include <stdlib.h>

static bool matches_at(const uint8_t *bytes, size_t available, size_t offset, const char *text,
                       size_t size)
{
    return available >= offset + size && !memcmp(bytes + offset, text, size);
}

/* Either mark will do, so that damage to the other is called damage. */
static bool is_own_elf(const void *bytes, size_t available)
{
    return matches_at(bytes, available, ELF_MARK_OFFSET, IMAGE_ELF_MARK, sizeof IMAGE_ELF_MARK) ||
           matches_at(bytes, available, ELF_HEADER_SIZE, IMAGE_MAGIC, sizeof IMAGE_MAGIC);
}

bool image_is_one(const void *bytes, size_t size)
{
    return amd_is_elf(bytes, size) || matches_at(bytes, size, 0, IMAGE_MAGIC, sizeof IMAGE_MAGIC);
}

static bool check_kind(const uint8_t *bytes, size_t available)
{
    if (!bytes) {
        error_set("the image is null: it comes from calclLink or calImageRead");
        return false;
    }
    if (memcmp(bytes, IMAGE_MAGIC, MIN(available, sizeof IMAGE_MAGIC)) != 0 &&
        memcmp(bytes, "\177ELF", MIN(available, 4)) != 0)
        return error_set("this is not an image, or one that has been freed: an image comes from "
                         "calclLink, and its bytes from calclImageWrite");
    if (available > ELF_TYPE_OFFSET && amd_is_elf(bytes, available) &&
        is_own_elf(bytes, available) && bytes[ELF_TYPE_OFFSET] == ELF_TYPE_OBJECT)
        return error_set("this is an object, not an image: pass it to calclLink");
    return true;
}

static bool check_header(const uint8_t *bytes, size_t available)
{
    if (available < HEADER_SIZE || available < image_header_offset(bytes) + HEADER_SIZE)
        return error_set("the image is truncated: %zu bytes do not hold its header", available);
    uint32_t version = load_word(bytes, image_header_offset(bytes) + HEADER_VERSION);
    if (version != (image_header_offset(bytes) ? 2 : 1))
        return error_set("the image has format version %u, which this calvk cannot read: update "
                         "calvk, or compile the kernel again",
                         version);
    uint32_t size = image_size(bytes);
    if (size > available)
        return error_set("the image is truncated: it has %zu of its %u bytes", available, size);
    if (size < image_header_offset(bytes) + HEADER_SIZE)
        return error_set("the image is damaged: it claims to have %u bytes", size);
    uint32_t count = image_entry_count(bytes);
    if (!count || count > IMAGE_MAX_ENTRIES || image_entry_offset(bytes, count) > size)
        return error_set("the image is damaged: it claims %u targets", count);
    return true;
}

/* Whether `size` bytes at the offset in a field of the entry lie after the entries, in the image.
 */
static bool is_inside(const uint8_t *image, uint32_t index, size_t field, uint64_t size)
{
    uint64_t start = load_word(image, image_entry_offset(image, index) + field);
    return start >= image_entry_offset(image, image_entry_count(image)) &&
           start + size <= image_size(image);
}

static bool check_entry(const uint8_t *image, uint32_t index)
{
    const uint8_t *fields = image + image_entry_offset(image, index);
    uint32_t text_size = load_word(fields, ENTRY_TEXT_SIZE);
    if (!is_inside(image, index, ENTRY_TEXT_OFFSET, (uint64_t)text_size + 1) ||
        image_entry_at(image, index).text[text_size] != '\0')
        return error_set("the image is damaged: the text of its entry %u is misplaced", index);
    if (!image_header_offset(image))
        return true;
    if (is_inside(image, index, ENTRY_CODE_OFFSET, load_word(fields, ENTRY_CODE_SIZE)) &&
        is_inside(image, index, ENTRY_SITES_OFFSET,
                  (uint64_t)load_word(fields, ENTRY_SITE_COUNT) * SITE_SIZE)) {
        machine_code code = image_code(image, index);
        if (code_is_sound(&code, text_size))
            return true;
    }
    return error_set("the image is damaged: the code of its entry %u is misplaced", index);
}

/* Returns a copy, if the checksum is right. */
static uint8_t *copy_checked(const uint8_t *image)
{
    uint32_t size = image_size(image);
    uint8_t *copy = malloc(size);
    if (!copy) {
        error_set("out of memory for an image of %u bytes", size);
        return NULL;
    }
    memcpy(copy, image, size);
    if (image_checksum(copy) == load_long(image, image_header_offset(image) + HEADER_CHECKSUM))
        return memcpy(copy, image, size);
    free(copy);
    error_set("the image is damaged: its checksum is wrong. Was its file written or read in text "
              "mode, or patched outside its machine code? Compile the kernel again");
    return NULL;
}

/* Returns the image itself, or frees it and returns one whose IL has the patches, or NULL. */
static void *follow_patches(uint8_t *image)
{
    image_entry entries[IMAGE_MAX_ENTRIES];
    char *texts[IMAGE_MAX_ENTRIES] = {0};
    uint32_t count = image_entry_count(image);
    bool sound = true, patched = false;
    for (uint32_t i = 0; sound && i < count; i++) {
        machine_code code = image_code(image, i);
        entries[i] = image_entry_at(image, i);
        sound =
            code_read_patches(&code, image + image_code_offset(image, i), &entries[i], &texts[i]);
        patched |= texts[i] != NULL;
    }
    if (sound && !patched)
        return image;
    void *rebuilt = sound ? image_create(entries, count) : NULL;
    for (uint32_t i = 0; i < count; i++)
        free(texts[i]);
    free(image);
    return rebuilt;
}

static void *read_own(const uint8_t *bytes, size_t available)
{
    if (!check_header(bytes, available))
        return NULL;
    for (uint32_t i = 0; i < image_entry_count(bytes); i++)
        if (!check_entry(bytes, i))
            return NULL;
    uint8_t *copy = copy_checked(bytes);
    return copy && image_header_offset(copy) ? follow_patches(copy) : copy;
}

void *image_read(const void *bytes, size_t size)
{
    if (!check_kind(bytes, size))
        return NULL;
    if (amd_is_elf(bytes, size) && !is_own_elf(bytes, size))
        return amd_convert_image(bytes, size);
    return read_own(bytes, size);
}

void *image_copy(const void *handle)
{
    return image_read(handle, SIZE_MAX);
}

void *image_from_object(const image_object *object)
{
    for (size_t i = object->size; i < object->size + object->spare; i++) {
        if (object->bytes[i]) {
            error_set("the object has been changed at byte %zu, beyond its %u bytes", i,
                      object->size);
            return NULL;
        }
    }
    if (!amd_is_elf(object->bytes, object->size) ||
        object->bytes[ELF_TYPE_OFFSET] != ELF_TYPE_OBJECT) {
        error_set("the object is damaged: its ELF header has been changed");
        return NULL;
    }
    uint8_t *bytes = malloc(object->size);
    if (!bytes) {
        error_set("out of memory for an image of %u bytes", object->size);
        return NULL;
    }
    memcpy(bytes, object->bytes, object->size);
    bytes[ELF_TYPE_OFFSET] = ELF_TYPE_IMAGE;
    void *image = read_own(bytes, object->size);
    free(bytes);
    return image;
}

bool image_free(void *image)
{
    if (!check_kind(image, SIZE_MAX))
        return false;
    /* So that a stale handle is likely to be refused. The compiler would drop a plain store. */
    *(volatile char *)image = 0;
    free(image);
    return true;
}
