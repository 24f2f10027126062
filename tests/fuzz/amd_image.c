/* Fuzzes the reader of AMD's images, through to validated SPIR-V. An input that is not an ELF file
 * is taken as tokens and put in one, so that they can grow and shrink freely. */
#include "amd_writer.h"
#include "fuzz.h"
#include "translate/amd/amd.h"
#include "translate/image.h"
#include "translation.h"

#include <stdlib.h>

static void read_image(const uint8_t *bytes, size_t size)
{
    void *image = image_read(bytes, size);
    if (!image)
        return;
    /* The reader has parsed the IL, so this cannot fail. */
    il_program *program = image_load(image, image_entry_at(image, 0).target, NULL);
    if (!program)
        abort();
    translate_for_input(program, bytes, size);
    image_free(image);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (amd_is_elf(data, size)) {
        read_image(data, size);
        return 0;
    }
    /* libFuzzer's inputs come from malloc, and so are aligned. */
    words elf = write_elf(&(words){.items = (uint32_t *)data, .count = size / 4}, 1);
    read_image((const uint8_t *)elf.items, 4 * elf.count);
    free(elf.items);
    return 0;
}
