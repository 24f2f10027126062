/* Fuzzes the reader of calvk's own images. */
#include "translate/image.h"
#include "base/hash.h"
#include "fuzz.h"

#include <stdlib.h>

enum {
    SIZE_OFFSET = 12,
    CHECKSUM_OFFSET = 16,
    CHECKED_OFFSET = 24,
};

static void read_image(const uint8_t *bytes, size_t size)
{
    static const uint32_t targets[] = {3, 5, 8, 15};
    void *image = image_read(bytes, size);
    if (!image)
        return;
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        il_free(image_load(image, targets[i], NULL));
    if (!image_free(image))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_image(data, size);

    /* Hardly any mutation passes the checksum, so try again with it and the length put right. */
    uint8_t *sealed = size >= CHECKED_OFFSET ? malloc(size) : NULL;
    if (!sealed)
        return 0;
    uint32_t length = (uint32_t)size;
    uint64_t checksum = hash_bytes(data + CHECKED_OFFSET, size - CHECKED_OFFSET);
    memcpy(sealed, data, size);
    memcpy(sealed + SIZE_OFFSET, &length, sizeof length);
    memcpy(sealed + CHECKSUM_OFFSET, &checksum, sizeof checksum);
    read_image(sealed, size);
    free(sealed);
    return 0;
}
