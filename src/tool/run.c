/* calvk run: starts a program with calvk's libraries. Each CALVK_* variable is also a flag. */
#include "tool/commands.h"
#include "tool/flags.h"
#include "tool/sdk.h"

#include "base/error.h"
#include "base/options.h"
#include "base/process.h"

#include <stdlib.h>

static int report(int status)
{
    fprintf(stderr, "calvk run: %s\n", error_text());
    return status;
}

int command_run(int argc, char **argv)
{
    option_flags flags;
    flags_derive(&flags, (struct option[]){{"help", no_argument, NULL, 'h'}, {0}});
    int flag = flags_next(&flags, argc, argv, "+h");
    if (flag == 'h') {
        puts("Usage: calvk run [OPTIONS] [--] PROGRAM [ARGUMENTS]\n"
             "Run a CAL program with calvk's libraries. The exit status is the program's, or\n"
             "127 if it is not found and 126 if it cannot be run.\n");
        flags_print_help(&flags);
        return EXIT_SUCCESS;
    }
    if (flag != -1)
        return EXIT_USAGE;
    if (optind == argc) {
        error_set("name a program to run, as in: calvk run -- ./program");
        return report(EXIT_USAGE);
    }
    /* Old programs often hide why calInit failed, so a bad value is caught here. */
    if (!options_reload_quietly())
        return report(EXIT_USAGE);

    sdk ours;
    if (!sdk_select(&ours))
        return report(EXIT_FAILURE);
    if (!sdk_can_serve(&ours, argv[optind]))
        return report(EXIT_CANNOT_RUN);
    return report(process_replace(argv + optind));
}
