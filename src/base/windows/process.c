#include "base/process.h"

#include "base/error.h"
#include "base/library.h"

#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

#include <psapi.h>

bool process_program_path(char path[FILE_PATH_SIZE])
{
    DWORD length = GetModuleFileNameA(NULL, path, FILE_PATH_SIZE);
    if (!length || length == FILE_PATH_SIZE)
        return error_set("cannot find this program's own path");
    for (char *slash; (slash = strchr(path, '\\'));)
        *slash = '/';
    return true;
}

/* On Windows, programs inherit the DLL directory, which outranks the system's folder and any of
 * AMD's libraries in it. Under Wine they inherit only PATH. */
bool process_prefer_libraries(const char *folder)
{
    const char *others = getenv("PATH");
    char *list;
    if (asprintf(&list, "%s;%s", folder, others ? others : "") < 0)
        return error_set("out of memory");
    bool is_set = SetDllDirectoryA(folder) && process_set_variable("PATH", list);
    free(list);
    return is_set || error_set("cannot put %s on the library path", folder);
}

unsigned process_program_bits(const char *program)
{
    char path[FILE_PATH_SIZE];
    DWORD type;
    if (!SearchPathA(NULL, program, ".exe", sizeof path, path, NULL) ||
        !GetBinaryTypeA(path, &type))
        return 0;
    return type == SCS_32BIT_BINARY ? 32 : type == SCS_64BIT_BINARY ? 64 : 0;
}

/* Quotes an argument for the C runtime, to which backslashes are special only before a quote. */
static char *append_quoted(char *end, const char *argument)
{
    *end++ = '"';
    for (size_t backslashes = 0;; argument++) {
        if (*argument == '"' || !*argument) {
            memset(end, '\\', backslashes + (*argument == '"'));
            end += backslashes + (*argument == '"');
        }
        if (!*argument)
            break;
        backslashes = *argument == '\\' ? backslashes + 1 : 0;
        *end++ = *argument;
    }
    *end++ = '"';
    return end;
}

static char *join_arguments(char **argv)
{
    size_t size = 1;
    for (char **argument = argv; *argument; argument++)
        size += 2 * strlen(*argument) + sizeof "\"\"";
    char *line = malloc(size), *end = line;
    if (!line)
        return NULL;
    for (char **argument = argv; *argument; argument++) {
        if (argument != argv)
            *end++ = ' ';
        end = append_quoted(end, *argument);
    }
    *end = '\0';
    return line;
}

/* The console sends these to the child too. */
static BOOL WINAPI leave_to_child(DWORD event)
{
    return event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
}

bool process_run(char **argv, int *status)
{
    char *line = join_arguments(argv);
    STARTUPINFOA startup = {.cb = sizeof startup};
    PROCESS_INFORMATION child;
    bool started =
        line && CreateProcessA(NULL, line, NULL, NULL, TRUE, 0, NULL, NULL, &startup, &child);
    DWORD reason = GetLastError();
    free(line);
    if (!started) {
        char text[256] = "";
        FormatMessageA(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, NULL, reason, 0,
                       text, sizeof text, NULL);
        error_set("cannot run %s: %.*s", argv[0], (int)strcspn(text, "\r\n"), text);
        bool absent = reason == ERROR_FILE_NOT_FOUND || reason == ERROR_PATH_NOT_FOUND;
        *status = absent ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
        return false;
    }
    SetConsoleCtrlHandler(leave_to_child, TRUE);
    DWORD code = EXIT_FAILURE;
    WaitForSingleObject(child.hProcess, INFINITE);
    GetExitCodeProcess(child.hProcess, &code);
    *status = (int)code;
    return true;
}

/* Windows cannot replace a process, so this one waits and then ends as the other did. */
int process_replace(char **argv)
{
    int status;
    if (process_run(argv, &status))
        exit(status);
    return status;
}

/* A program's own folder would come first, but is not known here. */
bool process_find_library(const char *name, char path[FILE_PATH_SIZE])
{
    char file[64];
    char system[MAX_PATH] = "";
    snprintf(file, sizeof file, LIBRARY_PATTERN, name, library_suffix(sizeof(void *) * 8));
    GetSystemDirectoryA(system, sizeof system);
    const char *others = getenv("PATH");
    return SearchPathA(system, file, NULL, FILE_PATH_SIZE, path, NULL) ||
           (others && SearchPathA(others, file, NULL, FILE_PATH_SIZE, path, NULL));
}

uint64_t process_peak_memory(void)
{
    PROCESS_MEMORY_COUNTERS counters;
    return K32GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters)
               ? counters.PeakWorkingSetSize
               : 0;
}
