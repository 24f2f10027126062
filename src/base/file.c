#include "base/file.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/system.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utime.h>

static bool fail(const char *action, const char *path)
{
    return error_set("cannot %s %s: %s", action, path, strerror(errno));
}

/* Reads to the end without asking for the size, which a pipe does not have. */
static char *read_stream(FILE *stream, size_t limit, size_t *size)
{
    char *bytes = NULL;
    *size = 0;
    for (size_t capacity = 65536;; capacity *= 2) {
        char *grown = realloc(bytes, capacity + 1);
        if (!grown)
            break;
        bytes = grown;
        *size += fread(bytes + *size, 1, capacity - *size, stream);
        if (ferror(stream) || *size > limit)
            break;
        if (*size < capacity) {
            bytes[*size] = '\0';
            return bytes;
        }
    }
    free(bytes);
    return NULL;
}

char *file_read(const char *path, size_t limit, size_t *size)
{
    FILE *stream = system_open_file(path);
    if (!stream) {
        fail("read", path);
        return NULL;
    }
    char *bytes = read_stream(stream, limit, size);
    if (*size > limit)
        error_set("cannot read %s: it is longer than the limit of %zu bytes", path, limit);
    else if (!bytes)
        fail("read", path);
    fclose(stream);
    return bytes;
}

bool file_replace(const char *path, const void *bytes, size_t size)
{
    char temporary[FILE_PATH_SIZE + 64];
    snprintf(temporary, sizeof temporary, "%s.%d-%llx.tmp", path, (int)getpid(),
             (unsigned long long)clock_now());
    FILE *stream = system_create_file(temporary);
    if (!stream)
        return fail("write", path);
    bool written = fwrite(bytes, 1, size, stream) == size;
    if (fclose(stream) == 0 && written && system_rename(temporary, path))
        return true;
    fail("write", path);
    remove(temporary);
    return false;
}

bool file_check_replaceable(const char *path)
{
    if (!*path)
        return error_set("the name of the file to write is empty");
    struct stat status;
    return stat(path, &status) != 0 || S_ISREG(status.st_mode) ||
           error_set("cannot write %s: it is a folder, pipe or device; name a plain file", path);
}

bool file_rename(const char *from, const char *to)
{
    return system_rename(from, to) ||
           error_set("cannot rename %s to %s: %s", from, to, strerror(errno));
}

bool file_absolute_path(const char *path, char absolute[FILE_PATH_SIZE])
{
    return system_absolute_path(path, absolute) ||
           error_set("cannot find %s: %s", path, strerror(errno));
}

FILE *file_create_numbered(const char *prefix)
{
    for (unsigned number = 0;; number++) {
        char path[FILE_PATH_SIZE];
        snprintf(path, sizeof path, "%s.%u", prefix, number);
        FILE *file = system_create_file(path);
        if (file)
            return file;
        if (errno != EEXIST) {
            error_set("cannot create %s: %s", path, strerror(errno));
            return NULL;
        }
    }
}

bool folder_create(const char *path)
{
    char part[FILE_PATH_SIZE];
    size_t length = MIN(strlen(path), sizeof part - 1);
    /* A parent that cannot be created may be no folder at all, as in //server/share. */
    for (size_t end = 1; end < length; end++) {
        if (!system_is_separator(path[end]))
            continue;
        memcpy(part, path, end);
        part[end] = '\0';
        system_create_folder(part);
    }
    return system_create_folder(path) || fail("create the folder", path);
}

bool file_touch(const char *path)
{
    return utime(path, NULL) == 0 || fail("touch", path);
}

bool folder_list(const char *path, void (*visit)(void *user, const file_facts *file), void *user)
{
    DIR *folder = opendir(path);
    if (!folder)
        return fail("list", path);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        char whole[2 * FILE_PATH_SIZE];
        struct stat status;
        snprintf(whole, sizeof whole, "%s/%s", path, entry->d_name);
        if (stat(whole, &status) == 0 && S_ISREG(status.st_mode))
            visit(user, &(file_facts){entry->d_name, (uint64_t)status.st_size,
                                      system_change_time(&status)});
    }
    closedir(folder);
    return true;
}

bool folder_of_caches(char path[FILE_PATH_SIZE])
{
    return system_cache_folder(path, FILE_PATH_SIZE) ||
           error_set("the environment names no home folder");
}

/* Windows gives every file the number 0, so there the size and the time decide. */
bool file_is_same(const char *first, const char *second)
{
    struct stat a, b;
    return !stat(first, &a) && !stat(second, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino &&
           a.st_size == b.st_size && a.st_mtime == b.st_mtime;
}
