/* The folder that this copy of calvk lies in. Built or installed, it is laid out as AMD's SDK. */
#pragma once

#include "base/file.h"

typedef struct sdk {
    char root[FILE_PATH_SIZE];
    char libraries[FILE_PATH_SIZE + sizeof CALVK_SDK_LIBDIR];
} sdk;

/* Finds it, and puts its libraries first on the library path. */
bool sdk_select(sdk *found);
