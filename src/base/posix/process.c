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

static const int forwarded_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                        SIGUSR1, SIGUSR2, SIGALRM};
static volatile sig_atomic_t running_child;

static void forward_signal(int number, siginfo_t *info, void *context)
{
    (void)context;
    int kept = errno;
    /* A terminal sends its keys' signals to the child too, which must not get each twice. */
    bool is_from_key = info->si_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT);
    if (running_child && !is_from_key)
        kill(running_child, number);
    errno = kept;
}

static int spawn(pid_t *child, char **argv, const sigset_t *mask)
{
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    int reason = posix_spawnp(child, argv[0], NULL, &attributes, argv, environ);
    posix_spawnattr_destroy(&attributes);
    return reason;
}

/* The handlers are set after the child starts, so that it ignores what this process was told to
 * ignore, as by nohup. Until then the signals are blocked. */
bool process_run(char **argv, int *status)
{
    struct sigaction forward = {.sa_sigaction = forward_signal,
                                .sa_flags = SA_SIGINFO | SA_RESTART};
    sigset_t original;
    sigemptyset(&forward.sa_mask);
    for (size_t i = 0; i < COUNT_OF(forwarded_signals); i++)
        sigaddset(&forward.sa_mask, forwarded_signals[i]);
    sigprocmask(SIG_BLOCK, &forward.sa_mask, &original);
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, the child's status would be lost */
    pid_t child;
    int reason = spawn(&child, argv, &original);
    running_child = reason ? 0 : child;
    for (size_t i = 0; i < COUNT_OF(forwarded_signals); i++)
        sigaction(forwarded_signals[i], &forward, NULL);
    sigprocmask(SIG_SETMASK, &original, NULL);
    if (reason) {
        *status = refuse_program(argv, reason);
        return false;
    }
    /* The child keeps its id until it is reaped, so no signal can reach another process. */
    siginfo_t ending = {0};
    waitid(P_PID, (id_t)child, &ending, WEXITED | WNOWAIT);
    running_child = 0;
    waitpid(child, NULL, 0);
    *status = ending.si_code == CLD_EXITED ? ending.si_status : 128 + ending.si_status;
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
