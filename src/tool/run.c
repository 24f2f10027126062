/* calvk run: starts a program with calvk's libraries. Each CALVK_* variable is also a flag. */
#include "tool/commands.h"
#include "tool/sdk.h"

#include "base/error.h"
#include "base/options.h"
#include "base/process.h"

#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>

enum {
    MOST_FLAGS = 64,
    FIRST_FLAG = 256, /* getopt_long's value for row 0 of the options */
};

typedef struct flags {
    char names[MOST_FLAGS][32];
    struct option table[MOST_FLAGS + 2];
    size_t count;
} flags;

static bool is_switch(const option_info *row)
{
    return strcmp(row->values, "off|on") == 0;
}

/* CALVK_FUNC_INFO gives --func-info. */
static void derive_flags(flags *all)
{
    const option_info *row;
    for (; all->count < MOST_FLAGS && (row = options_describe(all->count)); all->count++) {
        char *name = all->names[all->count];
        snprintf(name, sizeof all->names[0], "%s", row->variable + strlen("CALVK_"));
        for (char *letter = name; *letter; letter++)
            *letter = (char)(*letter == '_' ? '-' : tolower(*letter));
        all->table[all->count] =
            (struct option){name, is_switch(row) ? optional_argument : required_argument, NULL,
                            FIRST_FLAG + (int)all->count};
    }
    all->table[all->count] = (struct option){"help", no_argument, NULL, 'h'};
}

static void print_help(const flags *all)
{
    puts("Usage: calvk run [OPTIONS] [--] PROGRAM [ARGUMENTS]\n"
         "Run a CAL program with calvk's libraries. The exit status is the program's, or\n"
         "127 if it is not found and 126 if it cannot be run.\n\n"
         "Options; calvk --help describes the variables:");
    for (size_t i = 0; i < all->count; i++) {
        const option_info *row = options_describe(i);
        int width =
            printf(is_switch(row) ? "  --%s[=%s]" : "  --%s=%s", all->names[i], row->values);
        printf("%*s  Set %s\n", MAX(0, 40 - width), "", row->variable);
    }
    printf("%-40s  Show this text\n", "  -h, --help");
}

static int report(int status)
{
    fprintf(stderr, "calvk run: %s\n", error_text());
    return status;
}

int command_run(int argc, char **argv)
{
    flags all = {.count = 0};
    derive_flags(&all);
    for (int flag; (flag = getopt_long(argc, argv, "+h", all.table, NULL)) != -1;) {
        if (flag == 'h') {
            print_help(&all);
            return EXIT_SUCCESS;
        }
        if (flag < FIRST_FLAG)
            return EXIT_USAGE;
        const option_info *row = options_describe((size_t)(flag - FIRST_FLAG));
        if (!process_set_variable(row->variable, optarg ? optarg : "on"))
            return report(EXIT_FAILURE);
    }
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
