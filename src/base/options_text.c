/* The table of options, written out for people. */
#include "base/options.h"

enum {
    HELP_INDENT = 6,
    HELP_WIDTH = 80 - HELP_INDENT,
};

static void write_wrapped(FILE *stream, const char *text)
{
    while (*text) {
        size_t length = strlen(text);
        if (length > HELP_WIDTH)
            for (length = HELP_WIDTH; length > 1 && text[length] != ' ';)
                length--;
        fprintf(stream, "%*s%.*s\n", HELP_INDENT, "", (int)length, text);
        text += length + (text[length] == ' ');
    }
}

void options_write_help(FILE *stream)
{
    const option_info *row;
    for (size_t i = 0; (row = options_describe(i)); i++) {
        fprintf(stream, "  %s=%s\n", row->variable, row->values);
        write_wrapped(stream, row->help);
        fprintf(stream, "%*sDefault: %s.\n", HELP_INDENT, "", row->fallback);
    }
}

void options_write_manual(FILE *stream)
{
    fputs("# Options\n\n"
          "<!-- Generated from src/base/options.def. -->\n\n"
          "Options are environment variables, read by `calInit`. A bad value makes `calInit` fail "
          "and is named;\na `CALVK_` variable that is not listed here earns a warning. An empty "
          "value means the default.\n\n"
          "| Variable | Values | Default | Meaning |\n|---|---|---|---|\n",
          stream);
    const option_info *row;
    for (size_t i = 0; (row = options_describe(i)); i++) {
        fprintf(stream, "| `%s` | `", row->variable);
        for (const char *letter = row->values; *letter; letter++)
            if (*letter == '|')
                fputs("`, `", stream);
            else
                fputc(*letter, stream);
        fprintf(stream, "` | %s | %s |\n", row->fallback, row->help);
    }
}
