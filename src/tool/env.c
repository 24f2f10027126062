/* calvk env: the shell settings by which old build systems look for AMD's SDK. */
#include "tool/commands.h"
#include "tool/sdk.h"

#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>

static void print_export(const char *name, const char *value, const char *shell_suffix)
{
    printf("export %s='", name);
    for (; *value; value++)
        if (*value == '\'')
            fputs("'\\''", stdout);
        else
            putchar(*value);
    printf("'%s\n", shell_suffix);
}

int command_env(int argc, char **argv)
{
    static const char help[] =
        "Print the settings that make old build systems and programs find calvk in place\n"
        "of AMD's SDK. To apply them to a POSIX shell: eval \"$(calvk env)\"";
    int status;
    if (!accept_no_arguments(argc, argv, help, &status))
        return status;

    sdk ours;
    if (!sdk_select(&ours)) {
        fprintf(stderr, "calvk env: %s\n", error_text());
        return EXIT_FAILURE;
    }
    print_export("ATISTREAMSDKROOT", ours.root, "");
    print_export("AMDAPPSDKROOT", ours.root, "");
    print_export("CALROOT", ours.root, "");
    print_export("LD_LIBRARY_PATH", ours.libraries, "\"${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}\"");
    return EXIT_SUCCESS;
}
