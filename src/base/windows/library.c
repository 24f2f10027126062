#include "base/library.h"

#include <stdio.h>
#include <windows.h>

library_function *library_find_loaded(const char *name, const char *function)
{
    char file[64];
    snprintf(file, sizeof file, LIBRARY_FILE("%s"), name);
    HMODULE library = GetModuleHandleA(file);
    return library ? (library_function *)GetProcAddress(library, function) : NULL;
}
