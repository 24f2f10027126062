#include "base/system.h"

#include "base/file.h"

#include <direct.h>
#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <windows.h>

/* msvcrt's fopen has no mode for an exclusive file. */
static FILE *open_stream(const char *path, int flags, const char *mode)
{
    int file = _open(path, flags | _O_BINARY | _O_NOINHERIT, _S_IREAD | _S_IWRITE);
    if (file < 0)
        return NULL;
    FILE *stream = _fdopen(file, mode);
    if (!stream)
        _close(file);
    return stream;
}

FILE *system_open_file(const char *path)
{
    return open_stream(path, _O_RDONLY, "rb");
}

FILE *system_create_file(const char *path)
{
    return open_stream(path, _O_WRONLY | _O_CREAT | _O_EXCL, "wb");
}

bool system_rename(const char *from, const char *to)
{
    if (MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING))
        return true;
    errno = GetLastError() == ERROR_FILE_NOT_FOUND ? ENOENT : EACCES;
    return false;
}

bool system_absolute_path(const char *path, char *absolute)
{
    return _fullpath(absolute, path, FILE_PATH_SIZE) != NULL;
}

bool system_create_folder(const char *path)
{
    /* Drives and shares cannot be created, and do not say that they exist. */
    return _mkdir(path) == 0 || errno == EEXIST ||
           GetFileAttributesA(path) != INVALID_FILE_ATTRIBUTES;
}

bool system_is_separator(char letter)
{
    return letter == '/' || letter == '\\';
}

bool system_set_variable(const char *name, const char *value)
{
    return _putenv_s(name, value) == 0;
}

uint64_t system_change_time(const struct stat *status)
{
    return (uint64_t)status->st_mtime;
}

bool system_cache_folder(char *path, size_t size)
{
    const char *local = getenv("LOCALAPPDATA");
    return local && *local && (size_t)snprintf(path, size, "%s", local) < size;
}

/* msvcrt has one locale for the whole process. */
void *system_use_locale(void *locale)
{
    return locale;
}
