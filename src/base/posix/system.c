#include "base/system.h"

#include <errno.h>
#include <locale.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>

FILE *system_open_file(const char *path)
{
    return fopen(path, "rbe");
}

FILE *system_create_file(const char *path)
{
    return fopen(path, "wbxe");
}

bool system_rename(const char *from, const char *to)
{
    return rename(from, to) == 0;
}

bool system_absolute_path(const char *path, char *absolute)
{
    return realpath(path, absolute) != NULL;
}

bool system_create_folder(const char *path)
{
    return mkdir(path, 0777) == 0 || errno == EEXIST;
}

bool system_is_separator(char letter)
{
    return letter == '/';
}

bool system_set_variable(const char *name, const char *value)
{
    return setenv(name, value, 1) == 0;
}

uint64_t system_change_time(const struct stat *status)
{
    return (uint64_t)status->st_mtim.tv_sec * 1000000000 + (uint64_t)status->st_mtim.tv_nsec;
}

bool system_cache_folder(char *path, size_t size)
{
    /* The XDG specification says to ignore a relative path. */
    const char *caches = getenv("XDG_CACHE_HOME");
    if (caches && *caches == '/')
        return (size_t)snprintf(path, size, "%s", caches) < size;
    const char *home = getenv("HOME");
    return home && *home && (size_t)snprintf(path, size, "%s/.cache", home) < size;
}

void *system_use_locale(void *locale)
{
    static _Atomic locale_t plain;
    if (!locale && !plain)
        plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return uselocale(locale ? locale : plain);
}
