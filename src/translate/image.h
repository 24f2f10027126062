/* A CALimage: one malloc block, identical to its serialised form, that holds IL text for each of
 * its targets. docs/images.md gives the format. A failure sets the error. */
#pragma once

#include "translate/il/program.h"

enum {
    IMAGE_MAX_ENTRIES = 64
};

typedef struct image_entry {
    uint32_t target; /* a CALtarget */
    uint32_t size;
    const char *text; /* in an image, a zero byte follows it */
} image_entry;

/* Fails for a number that is no CALtarget. */
bool image_target_generation(uint32_t target, il_generation *generation);
uint32_t image_first_target(il_generation generation);

/* Whether bytes start as an image does, of either kind. */
bool image_is_one(const void *bytes, size_t size);

/* Entries that repeat an earlier one are dropped. Two different texts for one target fail, and so
 * does a text that does not parse. */
void *image_create(const image_entry *entries, size_t count);
/* Checks `size` bytes, which may go on past the image's end, and copies the image. One of AMD's is
 * converted. If the machine code has been patched, the copy's IL says so. */
void *image_read(const void *bytes, size_t size);
/* The same for a CALimage, by the length that it states. Programs pass handles that they made
 * themselves, by reading a file into a malloc block, so every use of a handle starts with this. */
void *image_copy(const void *handle);
/* Fails, and frees nothing, if the block is no image. */
bool image_free(void *image);

/* What a CALobject points at: an image for one target, marked as not yet linked. No call tells a
 * program its size, so one that scans it reads on into `spare` bytes of zeros. */
typedef struct image_object {
    uint8_t *bytes; /* for the owner to free() */
    uint32_t size, spare;
} image_object;

/* `program` is the entry's text, parsed. */
bool image_create_object(image_entry entry, const il_program *program, image_object *object);
/* Reads it as image_read would. */
void *image_from_object(const image_object *object);

/* The rest take an image that one of the above has returned. */
uint32_t image_size(const void *image);
uint32_t image_entry_count(const void *image);
image_entry image_entry_at(const void *image, uint32_t index);

/* Finds the text for a device: that of its own target, or else one for the
 * latest generation that the device includes. The entry points into the image. */
bool image_find_entry(const void *image, uint32_t target, image_entry *entry);
/* Parses that text, for the caller to il_free. The program does not refer to the image.
 * `entry` may be NULL. */
il_program *image_load(const void *image, uint32_t target, image_entry *entry);
