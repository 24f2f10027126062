#include "tool/sdk.h"

#include "base/error.h"
#include "base/process.h"

#include <stdio.h>

static void remove_last_name(char *path)
{
    char *slash = strrchr(path, '/');
    if (slash)
        *slash = '\0';
}

/* Without this check a program would quietly load some other CAL, or none. */
static bool has_library(const sdk *in, const char *name)
{
    char path[sizeof in->libraries + 32];
    snprintf(path, sizeof path, "%s/%s", in->libraries, name);
    FILE *library = fopen(path, "rb");
    if (!library)
        return error_set("%s is missing; build all of calvk, and keep bin/ beside lib/", path);
    fclose(library);
    return true;
}

bool sdk_select(sdk *found)
{
    if (!process_program_path(found->root))
        return false;
    remove_last_name(found->root); /* calvk */
    remove_last_name(found->root); /* bin */
    snprintf(found->libraries, sizeof found->libraries, "%s/%s", found->root, CALVK_SDK_LIBDIR);
    return has_library(found, "libaticalrt.so") && has_library(found, "libaticalcl.so") &&
           process_prefer_libraries(found->libraries);
}
