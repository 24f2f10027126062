#include "tool/flags.h"

#include "base/error.h"
#include "base/options.h"
#include "base/process.h"

#include <ctype.h>

enum {
    FIRST_FLAG = 256 /* getopt_long's value for row 0 of the options */
};

static bool is_switch(const option_info *row)
{
    return strcmp(row->values, "off|on") == 0;
}

/* CALVK_FUNC_INFO gives --func-info. */
void flags_derive(option_flags *flags, const struct option *own)
{
    *flags = (option_flags){.count = 0};
    struct option *next = flags->table;
    while (own->name)
        *next++ = *own++;
    for (const option_info *row;
         next < flags->table + FLAGS_MOST && (row = options_describe(flags->count));
         flags->count++) {
        char *name = flags->names[flags->count];
        snprintf(name, sizeof flags->names[0], "%s", row->variable + strlen("CALVK_"));
        for (char *letter = name; *letter; letter++)
            *letter = (char)(*letter == '_' ? '-' : tolower(*letter));
        *next++ = (struct option){name, is_switch(row) ? optional_argument : required_argument,
                                  NULL, FIRST_FLAG + (int)flags->count};
    }
}

int flags_next(const option_flags *flags, int argc, char **argv, const char *letters)
{
    int flag;
    while ((flag = getopt_long(argc, argv, letters, flags->table, NULL)) >= FIRST_FLAG) {
        const option_info *row = options_describe((size_t)(flag - FIRST_FLAG));
        if (!process_set_variable(row->variable, optarg ? optarg : "on")) {
            fprintf(stderr, "%s: %s\n", argv[0], error_text());
            return '?';
        }
    }
    return flag;
}

void flags_print_help(const option_flags *flags)
{
    puts("Options; calvk --help describes the variables:");
    for (size_t i = 0; i < flags->count; i++) {
        const option_info *row = options_describe(i);
        int width =
            printf(is_switch(row) ? "  --%s[=%s]" : "  --%s=%s", flags->names[i], row->values);
        printf("%*s  Set %s\n", MAX(0, FLAGS_WIDTH - width), "", row->variable);
    }
    printf("%-*s  Show this text\n", FLAGS_WIDTH, "  -h, --help");
}
