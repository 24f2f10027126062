/* This process: where its program is, and becoming another. For the tool, never the libraries. */
#pragma once

#include "base/file.h"

/* The exit statuses that a shell gives. */
enum {
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
};

/* The real path of the running program, after any links, with forward slashes. */
bool process_program_path(char path[FILE_PATH_SIZE]);
/* 32 or 64 for the program that this name would start; 0 for a script or one that is absent. */
unsigned process_program_bits(const char *program);
bool process_set_variable(const char *name, const char *value);
/* Makes programs started from now on look for libraries in `folder` first. */
bool process_prefer_libraries(const char *folder);
/* Runs argv in place of this process. Returns only on failure, with the error set, and with the
 * exit status that a shell would give. */
int process_replace(char **argv);
/* Runs a shell command, and keeps what it prints, even if it fails. Each @ in the command stands
 * for the path, and must lie between double quotes. */
bool process_ask(const char *command, const char *path, char *output, size_t size);
/* Runs this program again, and keeps what it prints. A shell reads `arguments`. */
bool process_ask_self(const char *arguments, char *line, int size);
/* The most bytes that this process has had in physical memory; 0 if the system does not say. */
uint64_t process_peak_memory(void);
/* Runs argv and waits for it. Signals that would end this process, such as SIGTERM and Ctrl-C, go
 * to the child instead, and are ignored afterwards. `status` is what a shell would give, also when
 * argv cannot be run: then this fails, with the error set. */
bool process_run(char **argv, int *status);
/* The file that a program started now would get for a library's plain name, if there is one. */
bool process_find_library(const char *name, char path[FILE_PATH_SIZE]);
