/* The folder that this copy of calvk lies in. Built or installed, it is laid out as AMD's SDK. */
#pragma once

#include "base/file.h"

typedef struct sdk {
    char root[FILE_PATH_SIZE];
    char libraries[FILE_PATH_SIZE + 32]; /* those of the tool's own word size */
} sdk;

/* Finds it, and puts its libraries first on the library path: those of both word sizes if it has
 * them, as the loader skips the wrong ones. */
bool sdk_select(sdk *found);
/* Fails if `program` is 32-bit, and there are no such libraries. */
bool sdk_can_serve(const sdk *found, const char *program);
