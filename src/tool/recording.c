#include "tool/recording.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/options.h"
#include "base/process.h"
#include "base/thread.h"
#include "tool/commands.h"
#include "tool/flags.h"
#include "tool/sdk.h"

#include <stdlib.h>

int recording_fail(const recording *self, const char *command)
{
    fprintf(stderr, "%s: %s\n", command, error_text());
    return self->status ? self->status : EXIT_FAILURE;
}

bool recording_find_part(const recording *self, unsigned number, char path[FILE_PATH_SIZE])
{
    snprintf(path, FILE_PATH_SIZE, "%.*s.%u", OPTION_TEXT_SIZE, self->prefix, number);
    FILE *part = fopen(path, "rb");
    return part && fclose(part) == 0;
}

/* The program may change its folder, and may run for hours before the output is written. */
static bool choose_prefix(recording *self)
{
    char path[FILE_PATH_SIZE];
    snprintf(path, sizeof path, "%s.part-%u-%u", self->output, process_id(), (uint32_t)clock_now());
    if (!file_check_replaceable(self->output) || !file_replace(path, "", 0))
        return false;
    bool found = file_absolute_path(path, self->prefix);
    remove(path);
    return found && options_export(self->variable, self->prefix) && options_reload_quietly();
}

static bool run_program(recording *self, char **argv)
{
    self->status = EXIT_USAGE;
    if (!*argv)
        return error_set("name a program to run, after --");
    if (!options_reload_quietly())
        return false;
    sdk ours;
    self->status = EXIT_FAILURE;
    if (!choose_prefix(self) || !sdk_select(&ours))
        return false;
    self->status = EXIT_CANNOT_RUN;
    char path[FILE_PATH_SIZE];
    self->start = clock_now();
    bool ran = sdk_can_serve(&ours, *argv) && process_run(argv, &self->status);
    self->end = clock_now();
    return ran &&
           (recording_find_part(self, 0, path) ||
            error_set("%s did not use calvk, so nothing was written. If it should have, run calvk "
                      "info",
                      *argv));
}

bool recording_run(recording *self, int argc, char **argv)
{
    static const struct option own[] = {
        {"output", required_argument, NULL, 'o'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    const char *fallback = self->output;
    option_flags flags;
    flags_derive(&flags, own);
    for (int flag; (flag = flags_next(&flags, argc, argv, "+o:h")) != -1;) {
        if (flag == 'o') {
            self->output = optarg;
            continue;
        }
        if (flag == 'h') {
            printf("Usage: %s [OPTIONS] [--] PROGRAM [ARGUMENTS]\n%s\n"
                   "The exit status is the program's.\n\n",
                   argv[0], self->help);
            flags_print_help(&flags);
            printf("%-*s  Write this file, and not %s\n", FLAGS_WIDTH, "  -o, --output=FILE",
                   fallback);
        }
        self->status = flag == 'h' ? EXIT_SUCCESS : EXIT_USAGE;
        return false;
    }
    if (run_program(self, argv + optind))
        return true;
    self->status = recording_fail(self, argv[0]);
    return false;
}
