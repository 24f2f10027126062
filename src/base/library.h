/* Shared libraries in this process. */
#pragma once

typedef void library_function(void);

/* Finds a function in the library with this plain name, such as "aticalrt", if the process has
 * loaded it. Returns NULL otherwise, and loads nothing. The library must be one that stays. */
library_function *library_find_loaded(const char *name, const char *function);
