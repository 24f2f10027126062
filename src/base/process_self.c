#include "base/process.h"

#include "base/error.h"

#include <errno.h>
#include <stdio.h>

/* The path travels in a variable, so that the shell never reads it as syntax. */
#define PATH_VARIABLE "THIS_PROGRAM"

bool process_ask_self(const char *arguments, char *line, int size)
{
    char path[FILE_PATH_SIZE], command[256];
    if (!process_program_path(path) || !process_set_variable(PATH_VARIABLE, path))
        return false;
#ifdef _WIN32
    snprintf(command, sizeof command, "\"\"%%" PATH_VARIABLE "%%\" %s\"", arguments);
#else
    snprintf(command, sizeof command, "\"$" PATH_VARIABLE "\" %s", arguments);
#endif
    FILE *output = popen(command, "r");
    if (!output)
        return error_set("cannot run %s: %s", path, strerror(errno));
    bool has_answered = fgets(line, size, output) != NULL;
    return (pclose(output) == 0 && has_answered) || error_set("'%s %s' failed", path, arguments);
}
