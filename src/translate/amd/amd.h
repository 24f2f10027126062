/* AMD's own images: an ELF container, and in it IL as binary tokens. The tokens are decoded to IL
 * text, so everything after is shared with text. A failure sets the error. */
#pragma once

#include "base/util.h"

bool amd_is_elf(const void *bytes, size_t size);
/* Returns an image in calvk's format with the same kernel, or NULL. It reads no further than the
 * ELF's headers say, so `size` may be SIZE_MAX where the length is unknown. */
void *amd_convert_image(const void *bytes, size_t size);

/* Whether the bytes start as a stream of tokens does. Radeon machine code never does. */
bool amd_starts_tokens(const void *bytes, size_t size);
/* Returns the text of a stream of tokens, for the caller to free, or NULL. */
char *amd_decode_tokens(const void *bytes, size_t size, size_t *text_size);
