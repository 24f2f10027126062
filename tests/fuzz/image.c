/* Fuzzes the reader of calvk's own images, of both versions, and what it makes of patches. */
#include "fuzz.h"
#include "translate/bytes.h"
#include "translate/image/format.h"

#include <stdlib.h>

static void read_image(const uint8_t *bytes, size_t size)
{
    static const uint32_t targets[] = {3, 5, 8, 15};
    void *image = image_read(bytes, size);
    if (!image)
        return;
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        il_free(image_load(image, targets[i], NULL));
    /* What the reader gives, it takes again unchanged. */
    void *again = image_copy(image);
    if (!again || memcmp(again, image, image_size(image)) != 0 || !image_free(again) ||
        !image_free(image))
        abort();
}

/* Whether image_checksum stays within the bytes. */
static bool can_seal(const uint8_t *image, size_t size)
{
    if (!image_header_offset(image))
        return true;
    uint32_t count = image_entry_count(image);
    if (count > IMAGE_MAX_ENTRIES || image_entry_offset(image, count) > size)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t start = image_code_offset(image, i);
        if (start < image_entry_offset(image, count) ||
            start + load_word(image, image_entry_offset(image, i) + ENTRY_CODE_SIZE) > size)
            return false;
    }
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_image(data, size);

    /* Hardly any mutation passes the checksum, so try again with it and the length put right. */
    if (!size || size < image_header_offset(data) + HEADER_SIZE || !can_seal(data, size))
        return 0;
    uint8_t *sealed = malloc(2 * size);
    if (!sealed)
        return 0;
    size_t header = image_header_offset(data);
    memcpy(sealed, data, size);
    store_word(sealed, header + HEADER_IMAGE_SIZE, (uint32_t)size);
    store_long(sealed, header + HEADER_CHECKSUM,
               image_checksum(memcpy(sealed + size, sealed, size)));
    /* A block of its own lets the sanitizer see any read past the end. */
    uint8_t *exact = realloc(sealed, size);
    if (exact)
        read_image(exact, size);
    free(exact ? exact : sealed);
    return 0;
}
