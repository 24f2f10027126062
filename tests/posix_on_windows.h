/* Included first in every test for Windows: the few POSIX calls by which tests set up. */
#pragma once

#include <fcntl.h>
#include <io.h>
#include <stdlib.h>

#define setenv(name, value, overwrite) _putenv_s(name, value)
#define unsetenv(name) _putenv_s(name, "")
#define pipe(ends) _pipe(ends, 1 << 16, _O_BINARY)
