/* calvk bench: times workloads through CAL, plain Vulkan and CUDA. */
#include "base/error.h"
#include "base/file.h"
#include "tool/bench/recorded.h"
#include "tool/commands.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>

enum {
    CONTINUE = -1,
    ROUNDS = 9,
    QUICK_ROUNDS = 5,
    TIME_LIMIT_MS = 10000,
    LONGEST_TIME_LIMIT_MS = 3600000,
};

typedef struct bench_command {
    bench_report report;
    bool prints_json, prints_il;
    const char *chart_path;
    const char *file; /* a capture or a kernel test, in place of the workloads */
    const char *port_folder;
    recorded_report recorded;
} bench_command;

static void print_usage(void)
{
    puts(
        "Usage: calvk bench [OPTIONS] [NAME... | FILE]\n"
        "Time IL kernels against hand-written Vulkan and CUDA on the first device.\n"
        "With NAMEs, run only those measurements. Part of a name chooses all that hold it.\n"
        "With a FILE, which is a capture or a kernel test, time each of its kernels alone.\n\n"
        "Options:\n"
        "  -q, --quick          Use small sizes and fewer rounds, and skip compile_* unless named\n"
        "  -L, --large          Use a GPU's sizes, even on a software driver\n"
        "  -r, --rounds=COUNT   Take the median of COUNT rounds, from 1 to 99\n"
        "  -c, --cpu-time       Count the workloads' CPU time, for a software driver under load\n"
        "  -t, --time-limit=MS  Give up on a compile_* kernel after MS milliseconds, not 10000\n"
        "  -o, --port=DIR       Build and check the port of FILE in DIR, and time it too\n"
        "  -j, --json           Print JSON in place of the table\n"
        "  -s, --svg=FILE       Also write a chart\n"
        "  -l, --list           Print the names, and run nothing\n"
        "  -p, --print-il       Print the workloads' IL, and run nothing\n"
        "  -h, --help           Show this text");
}

static void print_names(void)
{
    for (int i = 0; i < WORKLOAD_COUNT; i++)
        puts(bench_workloads[i].name);
    for (int i = 0; i < EXTRA_COUNT; i++)
        puts(bench_extra_names[i]);
    for (int i = 0; i < SHAPE_COUNT; i++)
        puts(bench_shapes[i].name);
}

static int fail(void)
{
    fprintf(stderr, "calvk bench: %s\n", error_text());
    return EXIT_FAILURE;
}

static bool matches(const char *name, const char *text, bool in_part)
{
    return in_part ? strstr(name, text) != NULL : !strcmp(name, text);
}

/* Returns whether any name matches. */
static bool choose(bench_settings *settings, const char *text, bool in_part)
{
    bool is_known = false;
    for (int i = 0; i < WORKLOAD_COUNT; i++) {
        if (matches(bench_workloads[i].name, text, in_part))
            is_known = settings->workloads[i] = true;
    }
    for (int i = 0; i < EXTRA_COUNT; i++) {
        if (matches(bench_extra_names[i], text, in_part))
            is_known = settings->extras[i] = true;
    }
    for (int i = 0; i < SHAPE_COUNT; i++) {
        if (matches(bench_shapes[i].name, text, in_part))
            is_known = settings->shapes[i] = true;
    }
    return is_known;
}

static bool read_count(const char *flag, long most, uint32_t *number)
{
    char *end;
    long count = strtol(optarg, &end, 10);
    *number = (uint32_t)count;
    if (!*end && count >= 1 && count <= most)
        return true;
    fprintf(stderr, "calvk bench: --%s takes a number from 1 to %ld, not '%s'\n", flag, most,
            optarg);
    return false;
}

/* A measurement's name wins over a file's, which ./ can mark. */
static bool names_file(const char *text)
{
    char path[FILE_PATH_SIZE];
    return !choose(&(bench_settings){0}, text, true) &&
           (strpbrk(text, "./\\") || file_absolute_path(text, path));
}

/* Returns an exit status, or CONTINUE. */
static int read_options(int argc, char **argv, bench_command *command)
{
    static const struct option known[] = {
        {"quick", no_argument, NULL, 'q'},
        {"large", no_argument, NULL, 'L'},
        {"rounds", required_argument, NULL, 'r'},
        {"cpu-time", no_argument, NULL, 'c'},
        {"time-limit", required_argument, NULL, 't'},
        {"port", required_argument, NULL, 'o'},
        {"json", no_argument, NULL, 'j'},
        {"svg", required_argument, NULL, 's'},
        {"list", no_argument, NULL, 'l'},
        {"print-il", no_argument, NULL, 'p'},
        {"help", no_argument, NULL, 'h'},
        {"probe", required_argument, NULL, 'P'}, /* how the benchmark calls itself */
        {0},
    };
    bench_settings *settings = &command->report.settings;
    for (int letter; (letter = getopt_long(argc, argv, "qLr:ct:o:js:lph", known, NULL)) != -1;) {
        switch (letter) {
        case 'q': settings->is_quick = true; break;
        case 'L': settings->is_large = true; break;
        case 'r':
            if (!read_count("rounds", BENCH_MAX_ROUNDS, &settings->rounds))
                return EXIT_USAGE;
            break;
        case 't':
            if (!read_count("time-limit", LONGEST_TIME_LIMIT_MS, &settings->time_limit_ms))
                return EXIT_USAGE;
            break;
        case 'c': settings->counts_cpu_time = true; break;
        case 'o': command->port_folder = optarg; break;
        case 'j': command->prints_json = true; break;
        case 's': command->chart_path = optarg; break;
        case 'l': print_names(); return EXIT_SUCCESS;
        case 'p': command->prints_il = true; break;
        case 'h': print_usage(); return EXIT_SUCCESS;
        case 'P': return bench_probe(optarg, settings->time_limit_ms) ? EXIT_SUCCESS : fail();
        default: return EXIT_USAGE;
        }
    }
    if (!settings->rounds)
        settings->rounds = settings->is_quick ? QUICK_ROUNDS : ROUNDS;
    if (optind + 1 == argc && names_file(argv[optind])) {
        command->file = argv[optind];
        if (!settings->is_large && !settings->counts_cpu_time && !command->prints_il)
            return CONTINUE;
        fputs("calvk bench: --large, --cpu-time and --print-il are not for a file\n", stderr);
        return EXIT_USAGE;
    }
    if (command->port_folder) {
        fputs("calvk bench: --port needs the capture that the port was made from\n", stderr);
        return EXIT_USAGE;
    }
    if (optind == argc)
        choose(settings, "", true);
    if (optind == argc && settings->is_quick)
        memset(settings->shapes, 0, sizeof settings->shapes);
    for (int i = optind; i < argc; i++) {
        if (choose(settings, argv[i], false) || choose(settings, argv[i], true))
            continue;
        fprintf(stderr, "calvk bench: no name holds '%s'; --list shows them\n", argv[i]);
        return EXIT_USAGE;
    }
    return CONTINUE;
}

static bool print_il(const char *name, void (*build)(bench_builder *builder), uint32_t size)
{
    bench_builder builder = {.simd_count = 1, .size = size};
    bool is_built = bench_build(&builder, build);
    const bench_kernel *last = NULL;
    for (uint32_t i = 0; is_built && i < builder.job.step_count; i++) {
        const bench_kernel *kernel = builder.job.steps[i].kernel;
        if (kernel && kernel != last && kernel->il)
            printf("; %s\n%s", name, kernel->il);
        last = kernel;
    }
    arena_free(&builder.memory);
    return is_built;
}

static bool print_chosen_il(const bench_settings *settings)
{
    bool is_printed = true;
    for (int i = 0; is_printed && i < WORKLOAD_COUNT; i++) {
        if (settings->workloads[i])
            is_printed = print_il(bench_workloads[i].name, bench_workloads[i].build, 0);
    }
    for (int i = 0; is_printed && i < SHAPE_COUNT; i++) {
        if (settings->shapes[i])
            is_printed =
                print_il(bench_shapes[i].name, bench_shapes[i].build, bench_shapes[i].size);
    }
    return is_printed;
}

static bool cannot_write(const char *path)
{
    return error_set("cannot write %s: %s", path, strerror(errno));
}

static bool write_chart(const bench_command *command, const char *mode)
{
    FILE *file = fopen(command->chart_path, mode);
    if (!file)
        return cannot_write(command->chart_path);
    if (*mode == 'w' && command->file)
        recorded_write_chart(&command->recorded, file);
    else if (*mode == 'w')
        bench_write_chart(&command->report, file);
    bool is_written = !ferror(file);
    return (fclose(file) == 0 && is_written) || cannot_write(command->chart_path);
}

static int bench_file(bench_command *command)
{
    recorded_report *report = &command->recorded;
    const char *port = command->port_folder;
    report->rounds = command->report.settings.rounds;
    if (command->chart_path && file_is_same(command->chart_path, command->file)) {
        error_set("%s is the file to time: name another for the chart", command->file);
        return fail();
    }
    bool done = (!command->chart_path || write_chart(command, "ab")) &&
                (!port || recorded_build_port(port)) && recorded_measure(command->file, report) &&
                (!port || recorded_measure_port(port, report));
    if (done)
        (command->prints_json ? recorded_write_json : recorded_write_table)(report, stdout);
    done = done && (!command->chart_path || write_chart(command, "wb"));
    free(report->results);
    return !done ? fail() : report->failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

int command_bench(int argc, char **argv)
{
    bench_command command = {.report.settings.time_limit_ms = TIME_LIMIT_MS};
    int status = read_options(argc, argv, &command);
    if (status != CONTINUE)
        return status;
    if (command.file)
        return bench_file(&command);
    if (command.prints_il)
        return print_chosen_il(&command.report.settings) ? EXIT_SUCCESS : fail();

    /* Appending nothing finds a bad path before the run, and spares the chart that is there. */
    if ((command.chart_path && !write_chart(&command, "ab")) || !bench_run(&command.report))
        return fail();
    (command.prints_json ? bench_write_json : bench_write_table)(&command.report, stdout);
    if (command.chart_path && !write_chart(&command, "wb"))
        return fail();
    return command.report.failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
