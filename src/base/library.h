/* Shared libraries in this process. */
#pragma once

/* The file that holds a library of ours. */
#if defined(_WIN64)
#define LIBRARY_FILE(name) name "64.dll"
#elif defined(_WIN32)
#define LIBRARY_FILE(name) name ".dll"
#else
#define LIBRARY_FILE(name) "lib" name ".so"
#endif

typedef void library_function(void);

/* Finds a function in the library with this plain name, such as "aticalrt", if the process has
 * loaded it. Returns NULL otherwise, and loads nothing. The library must be one that stays. */
library_function *library_find_loaded(const char *name, const char *function);
