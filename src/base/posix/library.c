#include "base/library.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

const char *library_suffix(unsigned bits)
{
    (void)bits;
    return "";
}

const char *library_folder(unsigned bits)
{
    return bits == 32 ? "lib/x86" : CALVK_SDK_LIBDIR_64;
}

library_function *library_find_loaded(const char *name, const char *function)
{
    char file[64];
    snprintf(file, sizeof file, LIBRARY_PATTERN, name, "");
    void *library = dlopen(file, RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return NULL;
    void *address = dlsym(library, function);
    dlclose(library);
    library_function *found;
    memcpy(&found, &address, sizeof found);
    return found;
}

library_function *library_load(const char *name, const char *function)
{
    char file[64];
    snprintf(file, sizeof file, LIBRARY_PATTERN, name, library_suffix(sizeof(void *) * 8));
    return dlopen(file, RTLD_NOW) ? library_find_loaded(name, function) : NULL;
}
