/* calvk replay: runs a capture through libaticalrt. */
#include "tool/commands.h"

#include "base/error.h"
#include "base/options.h"
#include "tool/replay/invoke.h"
#include "tool/replay/replay.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>

enum {
    LISTED_DIFFERENCES = 20,
    MOST_RUNS = 1000000,
};

static void print_difference(const char *text)
{
    static unsigned count;
    if (count < LISTED_DIFFERENCES)
        puts(text);
    else if (count == LISTED_DIFFERENCES)
        puts("Later differences are only counted.");
    count += count <= LISTED_DIFFERENCES;
}

static void print_totals(const replay_totals *totals)
{
    printf("%" PRIu64 " calls, %" PRIu64 " launches, %" PRIu64 " copies: %.3f ms, and %.3f ms to "
           "start\n"
           "%" PRIu64 " outputs compared (%" PRIu64 " bytes): %" PRIu64 " differences\n",
           totals->calls, totals->launches, totals->copies,
           (double)totals->working_nanoseconds / 1e6, (double)totals->starting_nanoseconds / 1e6,
           totals->comparisons, totals->compared_bytes, totals->differences);
}

static bool replay_file(const char *path, const replay_settings *settings, unsigned runs,
                        bool *same)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return error_set("%s", strerror(errno));
    capture_reader reader;
    bool ran = capture_open_reader(&reader, file);
    for (unsigned run = 0; ran && run < runs; run++) {
        replay_totals totals;
        ran = capture_rewind(&reader) && replay_run(&reader, settings, &totals);
        if (ran)
            print_totals(&totals);
        *same &= ran && !totals.differences;
    }
    capture_close_reader(&reader);
    fclose(file);
    return ran;
}

static bool read_number(const char *flag, double least, double most, double *number)
{
    char *end;
    *number = strtod(optarg, &end);
    if (end != optarg && !*end && *number >= least && *number <= most)
        return true;
    fprintf(stderr, "calvk replay: --%s takes a number from %.0f to %.0f, not '%s'\n", flag, least,
            most, optarg);
    return false;
}

static bool read_type(number_kind *kind)
{
    *kind = strcmp(optarg, "float") ? NUMBERS_AS_DOUBLES : NUMBERS_AS_FLOATS;
    if (*kind == NUMBERS_AS_FLOATS || !strcmp(optarg, "double"))
        return true;
    fprintf(stderr, "calvk replay: --as takes float or double, not '%s'\n", optarg);
    return false;
}

static void print_help(void)
{
    puts("Usage: calvk replay [OPTIONS] FILE\n"
         "Run a capture without its program, compare every output with the recorded one, and\n"
         "time it. CALVK_DEVICES chooses the device. The exit status is 0 if nothing differs.\n\n"
         "Options:\n"
         "  -t, --tolerance=X  Let floats differ by X times their size, or by X below 1\n"
         "  -a, --as=TYPE      Take integer formats for float, or any 32-bit channels for double\n"
         "  -r, --repeat=N     Run it N times\n"
         "  -h, --help         Show this text");
}

int command_replay(int argc, char **argv)
{
    static const struct option flags[] = {
        {"tolerance", required_argument, NULL, 't'},
        {"as", required_argument, NULL, 'a'},
        {"repeat", required_argument, NULL, 'r'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    replay_settings settings = invoke_settings();
    settings.report = print_difference;
    double runs = 1;
    for (int flag; (flag = getopt_long(argc, argv, "t:a:r:h", flags, NULL)) != -1;) {
        if (flag == 'h') {
            print_help();
            return EXIT_SUCCESS;
        }
        if (!(flag == 't' && read_number("tolerance", 0, 1, &settings.tolerance)) &&
            !(flag == 'a' && read_type(&settings.taken_as)) &&
            !(flag == 'r' && read_number("repeat", 1, MOST_RUNS, &runs)))
            return EXIT_USAGE;
    }
    if (optind != argc - 1) {
        fputs("calvk replay: name one capture, as in: calvk replay calvk.capture\n", stderr);
        return EXIT_USAGE;
    }
    bool same = true;
    if (replay_file(argv[optind], &settings, (unsigned)runs, &same))
        return same ? EXIT_SUCCESS : EXIT_FAILURE;
    fflush(stdout);
    fprintf(stderr, "calvk replay: %s: %s\n", argv[optind], error_text());
    return EXIT_FAILURE;
}
