/* Each CALVK_* variable as a flag, for the commands that run a program. */
#pragma once

#include <getopt.h>
#include <stddef.h>

enum {
    FLAGS_MOST = 64,
    FLAGS_WIDTH = 40, /* of a flag in a help text */
};

typedef struct option_flags {
    char names[FLAGS_MOST][32];
    struct option table[FLAGS_MOST + 1];
    size_t count; /* of the variables */
} option_flags;

/* `own` is the command's table, with at most a few flags. */
void flags_derive(option_flags *flags, const struct option *own);
/* As getopt_long, but it sets the variables itself, and returns only the command's own flags. */
int flags_next(const option_flags *flags, int argc, char **argv, const char *letters);
/* Prints the heading, the variables' flags and --help. */
void flags_print_help(const option_flags *flags);
