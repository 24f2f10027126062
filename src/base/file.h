/* Whole files and folders. A failure sets the error, with the path and the system's reason. */
#pragma once

#include "base/util.h"

#include <stdio.h>

enum {
    FILE_PATH_SIZE = 4096
};

/* Returns the contents followed by a zero byte, for the caller to free, or NULL. A file longer
 * than `limit` is refused. */
char *file_read(const char *path, size_t limit, size_t *size);
/* Others see the old file or the whole new one, whenever this process is killed. */
bool file_replace(const char *path, const void *bytes, size_t size);
/* Fails if the path is empty, or names a folder, pipe or device, which no rename should replace. */
bool file_check_replaceable(const char *path);
/* Replaces any file at `to`. */
bool file_rename(const char *from, const char *to);
/* The file must exist. */
bool file_absolute_path(const char *path, char absolute[FILE_PATH_SIZE]);
/* Creates the first of PREFIX.0, PREFIX.1 and so on that does not exist, for binary writing. */
FILE *file_create_numbered(const char *prefix);
/* Whether both paths lead to one existing file. */
bool file_is_same(const char *first, const char *second);
/* Creates a folder and any missing parents. */
bool folder_create(const char *path);

/* Makes now the time of the file's last change. */
bool file_touch(const char *path);

typedef struct file_facts {
    const char *name; /* without the folder */
    uint64_t size;
    uint64_t changed; /* later is larger */
} file_facts;

/* Calls `visit` for each plain file in a folder. */
bool folder_list(const char *path, void (*visit)(void *user, const file_facts *file), void *user);

/* Where this user's programs keep their caches. Fails if the environment does not say. */
bool folder_of_caches(char path[FILE_PATH_SIZE]);
