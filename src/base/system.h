/* What the portable files of src/base need from posix/ or windows/. Those that can fail set errno
 * and return false or NULL. */
#pragma once

#include "base/util.h"

#include <stdio.h>
#include <sys/stat.h>

/* Both are binary, and no program that the host starts inherits them. */
FILE *system_open_file(const char *path);
FILE *system_create_file(const char *path); /* which must not exist */

/* Replaces any file at `to`. */
bool system_rename(const char *from, const char *to);
/* `absolute` has room for FILE_PATH_SIZE bytes. */
bool system_absolute_path(const char *path, char *absolute);
/* Succeeds if it exists already. */
bool system_create_folder(const char *path);
bool system_is_separator(char letter);
bool system_set_variable(const char *name, const char *value);
uint64_t system_change_time(const struct stat *status);
bool system_cache_folder(char *path, size_t size);
/* Sets the calling thread's locale, where NULL is the C locale. Returns the one that it had. */
void *system_use_locale(void *locale);

/* Returns a thread for system_join_thread. It takes no signals but those of its own faults. */
void *system_start_thread(void (*function)(void *argument), void *argument, size_t stack_bytes);
void system_join_thread(void *thread);
