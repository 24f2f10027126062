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

/* An empty item in such a list would mean the current folder. */
static void print_prepend(const char *name, const char *folder)
{
    char rest[64];
    snprintf(rest, sizeof rest, "\"${%s:+:$%s}\"", name, name);
    print_export(name, folder, rest);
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
    char headers[sizeof ours.root + sizeof "/include"];
    snprintf(headers, sizeof headers, "%s/include", ours.root);
    print_prepend("CPATH", headers);
    print_prepend("LIBRARY_PATH", ours.libraries);
    print_prepend("LD_LIBRARY_PATH", ours.libraries);
    return EXIT_SUCCESS;
}
