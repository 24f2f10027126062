/* calvk test: runs kernel test files. */
#include "base/error.h"
#include "base/file.h"
#include "tool/commands.h"
#include "tool/test/case.h"

#include <getopt.h>
#include <stdlib.h>

enum {
    MAX_FILE_BYTES = 64 << 20,
    CONTINUE = -1,
};

static const char *const backend_names[] = {"interpreter", "vulkan", "both"};

typedef struct test_command {
    unsigned backend; /* into backend_names */
    unsigned math;    /* test_math */
    const char *filter;
    bool verbose, print, strict;
    arena memory;
    test_case_list cases;
    unsigned passed, excused, failed;
} test_command;

static void print_usage(void)
{
    puts("Usage: calvk test [OPTIONS] FILE...\n"
         "Run the kernel tests in each FILE on the reference interpreter and on Vulkan.\n\n"
         "Options:\n"
         "  -b, --backend=NAME  Run on interpreter, vulkan or both (the default)\n"
         "  -m, --math=MODE     Run with fast, exact or both (the default) kinds of math\n"
         "  -n, --name=TEXT     Run only the tests whose names hold TEXT\n"
         "  -p, --print         Print the tests, with tables expanded, and run nothing\n"
         "  -s, --strict        Fail a test that a driver's limit stops, even if it has an excuse\n"
         "  -v, --verbose       Also list the runs that pass\n"
         "  -h, --help          Show this text");
}

static bool choose(const char *title, const char *const names[3], unsigned *choice)
{
    for (*choice = 0; *choice < 3; ++*choice) {
        if (!strcmp(optarg, names[*choice]))
            return true;
    }
    fprintf(stderr, "%s: '%s' is not %s, %s or %s\n", title, optarg, names[0], names[1], names[2]);
    return false;
}

/* Returns an exit status, or CONTINUE. */
static int read_options(int argc, char **argv, test_command *command)
{
    static const struct option known[] = {
        {"backend", required_argument, NULL, 'b'}, {"math", required_argument, NULL, 'm'},
        {"name", required_argument, NULL, 'n'},    {"print", no_argument, NULL, 'p'},
        {"strict", no_argument, NULL, 's'},        {"verbose", no_argument, NULL, 'v'},
        {"help", no_argument, NULL, 'h'},          {0},
    };
    bool understood = true;
    for (int letter;
         understood && (letter = getopt_long(argc, argv, "b:m:n:psvh", known, 0)) >= 0;) {
        switch (letter) {
        case 'b': understood = choose(argv[0], backend_names, &command->backend); break;
        case 'm': understood = choose(argv[0], test_math_names, &command->math); break;
        case 'n': command->filter = optarg; break;
        case 'p': command->print = true; break;
        case 's': command->strict = true; break;
        case 'v': command->verbose = true; break;
        case 'h': print_usage(); return EXIT_SUCCESS;
        default: understood = false;
        }
    }
    if (understood && optind == argc)
        fprintf(stderr, "%s: name at least one test file\n", argv[0]);
    return understood && optind < argc ? CONTINUE : EXIT_USAGE;
}

static bool parse_text(test_command *command, const char *path, const char *text)
{
    jmp_buf out_of_memory;
    command->memory.out_of_memory = &out_of_memory;
    bool parsed;
    if (setjmp(out_of_memory))
        parsed = error_set("%s: out of memory", path);
    else
        parsed = test_parse(&command->memory, path, text, &command->cases);
    command->memory.out_of_memory = NULL;
    return parsed;
}

/* A file that cannot be read counts as one failure, and none of its tests run. */
static void load_file(test_command *command, const char *path)
{
    uint32_t count = command->cases.count;
    size_t size;
    char *text = file_read(path, MAX_FILE_BYTES, &size);
    bool loaded = text && (strlen(text) == size || error_set("%s: not a text file", path)) &&
                  parse_text(command, path, text);
    free(text);
    if (!loaded) {
        fprintf(stderr, "%s\n", error_text());
        command->cases.count = count;
        command->failed++;
    }
}

static bool is_chosen(const test_command *command, const test_case *test)
{
    return strstr(test->name, command->filter) != NULL;
}

static void run_case(test_command *command, const test_case *test, test_backend backend,
                     test_math math)
{
    test_verdict verdict = test_run(test, backend, math);
    bool passed = verdict == TEST_PASSED;
    bool excused = verdict == TEST_EXCUSED && !command->strict;
    command->passed += passed;
    command->excused += excused;
    command->failed += !passed && !excused;
    if (passed && !command->verbose)
        return;
    const char *outcome = excused ? "excused" : "FAILED";
    printf("%s:%u: %s '%s' (%s, %s)%s%s\n", test->path, test->line, passed ? "passed" : outcome,
           test->name, backend_names[backend], test_math_names[math], passed ? "" : ": ",
           passed ? "" : error_text());
    fflush(stdout);
}

/* All cases run in one mode before the next, since changing it reopens the device. */
static void run_backend(test_command *command, test_backend backend)
{
    for (test_math math = TEST_MATH_DEFAULT; math <= TEST_MATH_EXACT; math++) {
        if (command->math != TEST_MATH_BOTH && command->math != math)
            continue;
        for (uint32_t i = 0; i < command->cases.count; i++) {
            const test_case *test = &command->cases.items[i];
            if (is_chosen(command, test) && (test->math == TEST_MATH_BOTH || test->math == math))
                run_case(command, test, backend, math);
        }
    }
}

static int run_cases(test_command *command)
{
    for (test_backend backend = 0; backend < TEST_BACKEND_COUNT; backend++) {
        if (command->backend == backend || command->backend == TEST_BACKEND_COUNT)
            run_backend(command, backend);
    }
    if (!test_close_vulkan()) {
        printf("FAILED: %s\n", error_text());
        command->failed++;
    }
    bool ran = command->passed || command->excused || command->failed;
    if (!ran)
        fputs("calvk test: the options leave no test to run\n", stderr);
    printf("%u passed, ", command->passed);
    if (command->excused)
        printf("%u excused, ", command->excused);
    printf("%u failed\n", command->failed);
    return ran && !command->failed ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int print_cases(const test_command *command)
{
    for (uint32_t i = 0; i < command->cases.count; i++) {
        if (is_chosen(command, &command->cases.items[i])) {
            test_write(&command->cases.items[i], stdout);
            putchar('\n');
        }
    }
    return command->failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

int command_test(int argc, char **argv)
{
    test_command command = {.backend = TEST_BACKEND_COUNT, .filter = ""};
    int status = read_options(argc, argv, &command);
    if (status != CONTINUE)
        return status;
    for (int i = optind; i < argc; i++)
        load_file(&command, argv[i]);
    status = command.print ? print_cases(&command) : run_cases(&command);
    arena_free(&command.memory);
    return status;
}
