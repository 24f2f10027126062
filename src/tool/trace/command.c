/* calvk trace: joins a program's timelines into one file, and sums them up. */
#include "tool/commands.h"
#include "tool/recording.h"
#include "tool/trace/summary.h"

#include "base/error.h"

#include <errno.h>

enum {
    LONGEST_LINE = 16384
};

/* A part has one event a line. A line that a
 * crash cut short is left out. */
static bool copy_events(const recording *run, FILE *joined, summary *sums)
{
    if (setjmp(sums->out_of_memory))
        return error_set("out of memory");
    const char *separator = "\n";
    char path[FILE_PATH_SIZE];
    for (unsigned number = 0; recording_find_part(run, number, path); number++) {
        FILE *part = fopen(path, "rb");
        if (!part)
            return error_set("cannot read %s: %s", path, strerror(errno));
        for (char line[LONGEST_LINE]; fgets(line, sizeof line, part);) {
            const char *end;
            cJSON *event = cJSON_ParseWithOpts(line, &end, false);
            if (cJSON_IsObject(event)) {
                fprintf(joined, "%s%.*s", separator, (int)(end - line), line);
                separator = ",\n";
                summary_add(sums, event);
            }
            cJSON_Delete(event);
        }
        fclose(part);
    }
    return true;
}

/* The parts are removed only once the whole is safe. */
static bool join_parts(const recording *run, summary *sums)
{
    FILE *joined = fopen(run->prefix, "wb");
    if (!joined)
        return error_set("cannot create %s: %s", run->prefix, strerror(errno));
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", joined);
    bool copied = copy_events(run, joined, sums);
    fputs("\n]}\n", joined);
    bool written = !ferror(joined);
    if (fclose(joined) != 0 || !written)
        return error_set("cannot write %s: %s", run->prefix, strerror(errno));
    if (!copied || !file_rename(run->prefix, run->output))
        return false;
    char path[FILE_PATH_SIZE];
    for (unsigned number = 0; recording_find_part(run, number, path); number++)
        remove(path);
    return true;
}

int command_trace(int argc, char **argv)
{
    recording run = {
        .variable = "CALVK_TRACE",
        .output = "calvk-trace.json",
        .help =
            "Run a CAL program, and write a timeline of its calls, compiles, kernels and copies\n"
            "for Perfetto. A summary of where the time went goes to stderr.",
    };
    if (!recording_run(&run, argc, argv))
        return run.status;
    summary sums = {.memory.out_of_memory = &sums.out_of_memory};
    bool joined = join_parts(&run, &sums);
    if (joined) {
        summary_print(&sums, (double)run.start / 1000, (double)run.end / 1000, stderr);
        fprintf(stderr, "\n%s: wrote %s\n", argv[0], run.output);
    }
    arena_free(&sums.memory);
    return joined ? run.status : recording_fail(&run, argv[0]);
}
