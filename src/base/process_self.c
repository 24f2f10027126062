#include "base/process.h"

#include "base/error.h"

#include <errno.h>
#include <stdio.h>

/* The path travels in a variable, so that the shell never reads it as syntax. */
#define PATH_VARIABLE "THIS_PROGRAM"

#ifdef _WIN32
#define COMMAND_QUOTE "\"" /* cmd removes one pair */
#define PATH_REFERENCE "%" PATH_VARIABLE "%"
#else
#define COMMAND_QUOTE ""
#define PATH_REFERENCE "${" PATH_VARIABLE "}"
#endif

bool process_ask(const char *command, const char *path, char *output, size_t size)
{
    char line[512] = COMMAND_QUOTE;
    for (const char *next = command; *next;) {
        size_t length = strlen(line), plain = strcspn(next, "@");
        snprintf(line + length, sizeof line - length, "%.*s%s", (int)plain, next,
                 next[plain] ? PATH_REFERENCE : COMMAND_QUOTE);
        next += plain + (next[plain] != '\0');
    }
    *output = '\0';
    if (!process_set_variable(PATH_VARIABLE, path))
        return false;
    FILE *stream = popen(line, "r");
    if (!stream)
        return error_set("cannot run %s: %s", path, strerror(errno));
    output[fread(output, 1, size - 1, stream)] = '\0';
    while (fgetc(stream) != EOF) {
    }
    return pclose(stream) == 0 || error_set("%s failed", path);
}

bool process_ask_self(const char *arguments, char *line, int size)
{
    char path[FILE_PATH_SIZE], command[256];
    snprintf(command, sizeof command, "\"@\" %s", arguments);
    if (!process_program_path(path))
        return false;
    return (process_ask(command, path, line, (size_t)size) && *line) ||
           error_set("'%s %s' failed", path, arguments);
}
