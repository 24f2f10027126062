/* What calvk trace and calvk capture share: running a program whose libraries write numbered files.
 */
#pragma once

#include "base/file.h"

typedef struct recording {
    const char *variable; /* that tells the libraries where to write */
    const char *help;
    const char *output;          /* the default, until the command line has been read */
    char prefix[FILE_PATH_SIZE]; /* of the files: absolute, and beside the output */
    int status;                  /* the exit status for the tool */
    uint64_t start, end;         /* of the program, from clock_now */
} recording;

/* Reads the command line and runs the program. Returns true if that left any files. */
bool recording_run(recording *self, int argc, char **argv);
/* Returns false if there is no file with this number. */
bool recording_find_part(const recording *self, unsigned number, char path[FILE_PATH_SIZE]);
/* Prints the error, and returns the program's status, or failure if that was success. */
int recording_fail(const recording *self, const char *command);
