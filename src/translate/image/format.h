/* What the reader and the writer of images share. docs/images.md describes the format. */
#pragma once

#include "translate/image.h"

static const char IMAGE_MAGIC[8] = {'C', 'A', 'L', 'V', 'K', 'I', 'M', 'G'};
static const char IMAGE_ELF_MARK[5] = {'c', 'a', 'l', 'v', 'k'};

/* The ELF header of version 2. calvk's own header follows it; in version 1 that comes first. */
enum {
    ELF_MARK_OFFSET = 9,
    ELF_TYPE_OFFSET = 16,
    ELF_TYPE_OBJECT = 1,
    ELF_TYPE_IMAGE = 2,
    ELF_HEADER_SIZE = 52,
};

/* calvk's header, and the entries after it. Version 1 has only an entry's first three words. */
enum {
    HEADER_VERSION = 8,
    HEADER_IMAGE_SIZE = 12,
    HEADER_CHECKSUM = 16,
    HEADER_COUNT = 24,
    HEADER_SIZE = 28,

    ENTRY_TARGET = 0,
    ENTRY_TEXT_OFFSET = 4,
    ENTRY_TEXT_SIZE = 8,
    ENTRY_SIZE_IN_VERSION_1 = 12,
    ENTRY_CODE_OFFSET = 12,
    ENTRY_CODE_SIZE = 16,
    ENTRY_SITES_OFFSET = 20,
    ENTRY_SITE_COUNT = 24,
    ENTRY_SIZE = 28,
};

/* A site says which component of which statement one ALU word stands for. */
enum {
    SITE_MNEMONIC_END = 0,
    SITE_OPCODE = 4,
    SITE_COMPONENT = 5,
    SITE_SIZE = 8,
};

/* The machine code for one target. Its words follow from the target, the size and the sites. */
typedef struct machine_code {
    uint32_t target, size;
    const uint8_t *sites;
    uint32_t site_count;
} machine_code;

/* ../image.c */

/* Of calvk's header: 0 in version 1. */
size_t image_header_offset(const uint8_t *image);
size_t image_entry_offset(const uint8_t *image, uint32_t index);
/* These two are for version 2. */
machine_code image_code(const uint8_t *image, uint32_t index);
uint32_t image_code_offset(const uint8_t *image, uint32_t index);
/* In version 2 it first clears what the checksum leaves out: the machine code, and itself. */
uint64_t image_checksum(uint8_t *image);

/* code.c */

/* Returns the code with no `sites` yet. */
machine_code code_measure(uint32_t target, const il_program *program);
void code_write_sites(const machine_code *code, const il_program *program, uint8_t *sites);
void code_write(const machine_code *code, uint8_t *words);
/* Whether the sites fit the code, and lie in order within a text of this size. */
bool code_is_sound(const machine_code *code, uint32_t text_size);
/* Compares `words` with what code_write gave. If some have become BFI_INT, sets `patched` to a new
 * text that says so, for the caller to free. Any other change sets the error and returns false. */
bool code_read_patches(const machine_code *code, const uint8_t *words, image_entry *entry,
                       char **patched);
bool code_is_vliw(uint32_t target);

/* elf.c */

/* Writes version 2 for entries of different targets, but leaves the machine code and the checksum
 * as zeros. The block has `spare` zeros after its end. */
uint8_t *image_write_elf(const image_entry *entries, const il_program *const *programs,
                         uint32_t count, size_t spare);
