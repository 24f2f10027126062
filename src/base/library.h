/* Shared libraries in this process, and where calvk keeps its own. */
#pragma once

/* A library's file, to be filled with its plain name, such as "aticalrt", and library_suffix(). */
#ifdef _WIN32
#define LIBRARY_PATTERN "%s%s.dll"
#else
#define LIBRARY_PATTERN "lib%s%s.so"
#endif

/* Both are for programs of 32 or of 64 bits. The folder is relative to calvk's root. */
const char *library_suffix(unsigned bits);
const char *library_folder(unsigned bits);

typedef void library_function(void);

/* Finds a function in the library with this plain name, if the process has loaded it. Returns NULL
 * otherwise, and loads nothing. The library must be one that stays. */
library_function *library_find_loaded(const char *name, const char *function);
/* The same, but loads the library, for good, from where the system looks for this program's. */
library_function *library_load(const char *name, const char *function);
