/* The calvk tool: finds the command and hands it the rest of the command line. */
#include "tool/commands.h"

#include "base/options.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct command {
    const char *name;
    const char *summary;
    int (*run)(int argc, char **argv);
} commands[] = {
#define COMMAND(name, summary) {#name, summary, command_##name},
#include "tool/commands.def"
#undef COMMAND
};

static void print_usage(FILE *out)
{
    fputs("Usage: calvk COMMAND [ARGUMENTS]\n"
          "Run programs written for AMD's CAL on any Vulkan GPU.\n\n"
          "Commands:\n",
          out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(out, "  %-10s %s\n", commands[i].name, commands[i].summary);
    fputs("\nOptions:\n"
          "  -h, --help     Show this text; after a command, show that command's\n"
          "  -V, --version  Show the version\n\n"
          "Environment:\n",
          out);
    options_write_help(out);
}

static int run_command(int argc, char **argv)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(argv[0], commands[i].name) != 0)
            continue;
        static char title[64]; /* getopt_long starts its complaints with argv[0] */
        snprintf(title, sizeof title, "calvk %s", commands[i].name);
        argv[0] = title;
        optind = 0;
        return commands[i].run(argc, argv);
    }
    fprintf(stderr, "calvk: there is no command '%s'; 'calvk --help' lists them\n", argv[0]);
    return EXIT_USAGE;
}

bool accept_no_arguments(int argc, char **argv, const char *help, int *status)
{
    static const struct option flags[] = {{"help", no_argument, NULL, 'h'}, {0}};
    int flag = getopt_long(argc, argv, "h", flags, NULL);
    if (flag == 'h')
        printf("Usage: %s\n%s\n\nOptions:\n  -h, --help  Show this text\n", argv[0], help);
    else if (flag == -1 && optind < argc)
        fprintf(stderr, "%s: unexpected argument '%s'\n", argv[0], argv[optind]);
    *status = flag == 'h' ? EXIT_SUCCESS : EXIT_USAGE;
    return flag == -1 && optind >= argc;
}

int command_help(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stdout);
        return EXIT_SUCCESS;
    }
    if (argv[1][0] == '-') {
        puts("Usage: calvk help [COMMAND]\nDescribe a command, or list them all.");
        return EXIT_SUCCESS;
    }
    return run_command(2, (char *[]){argv[1], "--help", NULL});
}

static int run_tool(int argc, char **argv)
{
    static const struct option flags[] = {
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'V'},
        {0},
    };
    switch (getopt_long(argc, argv, "+hV", flags, NULL)) {
    case 'h': print_usage(stdout); return EXIT_SUCCESS;
    case 'V': puts("calvk " CALVK_VERSION); return EXIT_SUCCESS;
    case '?': return EXIT_USAGE;
    default: break;
    }
    if (optind == argc) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    return run_command(argc - optind, argv + optind);
}

int main(int argc, char **argv)
{
    int status = run_tool(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        perror("calvk: cannot write the output");
        return EXIT_FAILURE;
    }
    return status;
}
