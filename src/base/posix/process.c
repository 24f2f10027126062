#include "base/process.h"

#include "base/error.h"
#include "base/library.h"

#include <elf.h>
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

bool process_program_path(char path[FILE_PATH_SIZE])
{
    return realpath("/proc/self/exe", path) ||
           error_set("cannot find this program's own path: %s", strerror(errno));
}

static unsigned file_bits(const char *path)
{
    unsigned char start[EI_NIDENT] = {0};
    FILE *file = fopen(path, "rbe");
    if (!file)
        return 0;
    bool is_elf = fread(start, sizeof start, 1, file) && memcmp(start, ELFMAG, SELFMAG) == 0;
    fclose(file);
    return !is_elf ? 0 : start[EI_CLASS] == ELFCLASS32 ? 32 : 64;
}

unsigned process_program_bits(const char *program)
{
    if (strchr(program, '/'))
        return access(program, X_OK) == 0 ? file_bits(program) : 0;
    for (const char *folder = getenv("PATH"); folder && *folder;) {
        char path[FILE_PATH_SIZE];
        int length = (int)strcspn(folder, ":");
        snprintf(path, sizeof path, "%.*s%s%s", length, folder, length ? "/" : "", program);
        if (access(path, X_OK) == 0)
            return file_bits(path);
        folder += length + (folder[length] == ':');
    }
    return 0;
}

bool process_prefer_libraries(const char *folder)
{
    if (strpbrk(folder, ":;"))
        return error_set("the library path cannot hold %s; move calvk to a folder whose name has "
                         "no colon or semicolon",
                         folder);
    /* An empty entry would mean the current folder. */
    const char *others = getenv("LD_LIBRARY_PATH");
    if (!others || !*others)
        return process_set_variable("LD_LIBRARY_PATH", folder);

    char *list;
    if (asprintf(&list, "%s:%s", folder, others) < 0)
        return error_set("out of memory");
    bool is_set = process_set_variable("LD_LIBRARY_PATH", list);
    free(list);
    return is_set;
}

static int refuse_program(char **argv, int reason)
{
    /* A 32-bit program on a system without 32-bit libraries is there, yet "not found". */
    if (reason == ENOENT && strchr(argv[0], '/') && access(argv[0], F_OK) == 0)
        error_set("cannot run %s: its interpreter is missing; a 32-bit program needs the 32-bit C "
                  "library",
                  argv[0]);
    else
        error_set("cannot run %s: %s", argv[0], strerror(reason));
    return reason == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

/* Not getrusage, which remembers the parent's peak. */
uint64_t process_peak_memory(void)
{
    FILE *status = fopen("/proc/self/status", "re");
    if (!status)
        return 0;
    static const char label[] = "VmHWM:";
    uint64_t kibibytes = 0;
    for (char line[256]; fgets(line, sizeof line, status);) {
        if (!strncmp(line, label, strlen(label)))
            kibibytes = strtoull(line + strlen(label), NULL, 10);
    }
    fclose(status);
    return kibibytes * 1024;
}

int process_replace(char **argv)
{
    execvp(argv[0], argv);
    return refuse_program(argv, errno);
}

bool process_run(char **argv, int *status)
{
    pid_t child;
    int reason = posix_spawnp(&child, argv[0], NULL, NULL, argv, environ);
    if (reason) {
        *status = refuse_program(argv, reason);
        return false;
    }
    void (*handler)(int) = signal(SIGINT, SIG_IGN);
    int ending = 0;
    while (waitpid(child, &ending, 0) < 0 && errno == EINTR)
        continue;
    signal(SIGINT, handler);
    *status = WIFSIGNALED(ending) ? 128 + WTERMSIG(ending) : WEXITSTATUS(ending);
    return true;
}

/* A program of this one's word size, with no library path of its own. */
#ifdef __i386__
#define PLAIN_PROGRAM "/lib/ld-linux.so.2 libc.so.6"
#else
#define PLAIN_PROGRAM "/bin/sh"
#endif

/* The loader itself is asked, as ldd asks it: it lists what it would load, and runs nothing. */
bool process_find_library(const char *name, char path[FILE_PATH_SIZE])
{
    char file[64];
    char line[FILE_PATH_SIZE];
    snprintf(file, sizeof file, LIBRARY_PATTERN, name, "");
    snprintf(line, sizeof line,
             "LD_PRELOAD=%s LD_TRACE_LOADED_OBJECTS=1 " PLAIN_PROGRAM " 2>&1 </dev/null", file);
    FILE *list = popen(line, "re");
    *path = '\0';
    while (list && fgets(line, sizeof line, list)) {
        const char *arrow = strstr(line, " => ");
        const char *address = strrchr(line, '(');
        if (arrow && address > arrow + 4 && !strncmp(line + 1, file, strlen(file)))
            snprintf(path, FILE_PATH_SIZE, "%.*s", (int)(address - arrow - 5), arrow + 4);
    }
    if (list)
        pclose(list);
    return *path != '\0';
}
