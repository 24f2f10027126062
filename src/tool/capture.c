/* calvk capture: records a program's calls and data. */
#include "tool/commands.h"
#include "tool/recording.h"

#include "base/error.h"

int command_capture(int argc, char **argv)
{
    recording run = {
        .variable = "CALVK_CAPTURE",
        .output = "calvk.capture",
        .help = "Run a CAL program, and record its calls and data for calvk replay. If it starts\n"
                "more processes that use CAL, theirs go to FILE.1, FILE.2 and so on.",
    };
    if (!recording_run(&run, argc, argv))
        return run.status;
    char part[FILE_PATH_SIZE];
    for (unsigned number = 0; recording_find_part(&run, number, part); number++) {
        char path[FILE_PATH_SIZE];
        if (number)
            snprintf(path, sizeof path, "%s.%u", run.output, number);
        else
            snprintf(path, sizeof path, "%s", run.output);
        if (!file_rename(part, path))
            return recording_fail(&run, argv[0]);
        fprintf(stderr, "%s: wrote %s\n", argv[0], path);
    }
    return run.status;
}
