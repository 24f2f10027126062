#include "tool/sdk.h"

#include "base/error.h"
#include "base/library.h"
#include "base/process.h"

#include <stdio.h>

enum {
    OWN_BITS = sizeof(void *) * 8,
    OTHER_BITS = 32 + 64 - OWN_BITS,
};

static void remove_last_name(char *path)
{
    char *slash = strrchr(path, '/');
    if (slash)
        *slash = '\0';
}

/* Without this check a program would quietly load some other CAL, or none. */
static bool has_libraries(const sdk *in, unsigned bits)
{
    static const char *const names[] = {"aticalrt", "aticalcl"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char path[sizeof in->root + 64];
        snprintf(path, sizeof path, "%s/%s/" LIBRARY_PATTERN, in->root, library_folder(bits),
                 names[i], library_suffix(bits));
        FILE *library = fopen(path, "rb");
        if (!library)
            return error_set("%s is missing", path);
        fclose(library);
    }
    return true;
}

static bool prefer_libraries(sdk *found, unsigned bits)
{
    snprintf(found->libraries, sizeof found->libraries, "%s/%s", found->root, library_folder(bits));
    return process_prefer_libraries(found->libraries);
}

bool sdk_select(sdk *found)
{
    if (!process_program_path(found->root))
        return false;
    remove_last_name(found->root); /* calvk */
    remove_last_name(found->root); /* bin */
    if (!has_libraries(found, OWN_BITS))
        return error_set("%s; build all of calvk, and keep bin/ beside lib/", error_text());
    if (has_libraries(found, OTHER_BITS) && !prefer_libraries(found, OTHER_BITS))
        return false;
    return prefer_libraries(found, OWN_BITS);
}

bool sdk_can_serve(const sdk *found, const char *program)
{
    /* A 64-bit one may be only a shell on the way to the real program. */
    return process_program_bits(program) != 32 || has_libraries(found, 32) ||
           error_set("%s is a 32-bit program, and %s; platforms.md in calvk's manual says how to "
                     "add the 32-bit libraries",
                     program, error_text());
}
