/* The commands of the calvk tool. Each lives in its own file and has a line in commands.def. */
#pragma once

#include <stdbool.h>

/* Exit status for a command line that makes no sense. Other failures give EXIT_FAILURE. */
enum {
    EXIT_USAGE = 2
};

/* A command is called like main(): argv[0] is "calvk NAME", and getopt_long starts afresh.
 * It answers --help on stdout, with a "Usage: calvk NAME ..." line first and then one
 * "  -x, --long=VALUE  text" line for each option. The manual page and completion read that. */
#define COMMAND(name, summary) int command_##name(int argc, char **argv);
#include "tool/commands.def"
#undef COMMAND

/* For a command whose only option is --help. Returns false if it must now exit with `status`. */
bool accept_no_arguments(int argc, char **argv, const char *help, int *status);
