#include "base/system.h"

#include <errno.h>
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
