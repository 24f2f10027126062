/* CALVK_REPLACE: edited IL that runs in place of a program's own. */
#pragma once

#include "base/file.h"
#include "translate/il/program.h"

typedef struct replacement {
    char *text; /* for the caller to free; NULL if the kernel stays as it is */
    size_t size;
    char path[FILE_PATH_SIZE];
} replacement;

/* Fails, and sets the error, if the folder or the file cannot be read, or if the file's kernel does
 * not compile or would not fit the program's calls. */
bool replacement_find(const char *text, size_t size, il_generation generation, replacement *found);
