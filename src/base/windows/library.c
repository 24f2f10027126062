#include "base/library.h"

#include <stdio.h>
#include <windows.h>

const char *library_suffix(unsigned bits)
{
    return bits == 32 ? "" : "64";
}

const char *library_folder(unsigned bits)
{
    (void)bits;
    return "bin";
}

library_function *library_find_loaded(const char *name, const char *function)
{
    char file[64];
    snprintf(file, sizeof file, LIBRARY_PATTERN, name, library_suffix(sizeof(void *) * 8));
    HMODULE library = GetModuleHandleA(file);
    return library ? (library_function *)GetProcAddress(library, function) : NULL;
}

library_function *library_load(const char *name, const char *function)
{
    char file[64];
    snprintf(file, sizeof file, LIBRARY_PATTERN, name, library_suffix(sizeof(void *) * 8));
    return LoadLibraryA(file) ? library_find_loaded(name, function) : NULL;
}
