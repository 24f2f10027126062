#include "base/file.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/system.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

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
