/* calvk trace: joins a program's timelines into one file, and sums them up. */
#include "tool/commands.h"
#include "tool/recording.h"

#include "base/error.h"
#include "base/hash.h"

#include <cjson/cJSON.h>

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

enum {
    LONGEST_LINE = 8192,
    LISTED_ROWS = 5,
};

/* The spans of one category and name. Times are in microseconds. */
typedef struct row {
    char category[16], name[32];
    char detail[64]; /* of the longest */
    uint64_t count;
    double total, longest;
} row;

typedef struct summary {
    arena memory;
    jmp_buf out_of_memory;
    hash_map numbers; /* one more than the position in `rows` */
    LIST(row) rows;
} summary;

static void copy_member(char *text, size_t size, const cJSON *object, const char *key)
{
    const char *value = cJSON_GetStringValue(cJSON_GetObjectItem(object, key));
    snprintf(text, size, "%s", value ? value : "");
}

static void count_event(summary *sums, const cJSON *event)
{
    const cJSON *duration = cJSON_GetObjectItem(event, "dur");
    if (!cJSON_IsNumber(duration))
        return;
    row span = {.count = 0};
    copy_member(span.category, sizeof span.category, event, "cat");
    copy_member(span.name, sizeof span.name, event, "name");
    copy_member(span.detail, sizeof span.detail, cJSON_GetObjectItem(event, "args"), "detail");
    uint64_t key = hash_bytes(&span, offsetof(row, detail));
    if (!hash_map_get(&sums->numbers, key)) {
        LIST_APPEND(&sums->memory, sums->rows, span);
        hash_map_set(&sums->numbers, &sums->memory, key, sums->rows.count);
    }
    row *sum = &sums->rows.items[hash_map_get(&sums->numbers, key) - 1];
    double time = duration->valuedouble;
    sum->count++;
    sum->total += time;
    if (time > sum->longest) {
        sum->longest = time;
        memcpy(sum->detail, span.detail, sizeof sum->detail);
    }
}

/* A part has one event a line, so a trace of any length is joined in little memory. A line that a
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
                count_event(sums, event);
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

static int longer_first(const void *a, const void *b)
{
    double first = ((const row *)a)->total;
    double second = ((const row *)b)->total;
    return (first < second) - (first > second);
}

static void print_table(const summary *sums, const char *category, const char *title)
{
    uint32_t found = 0;
    for (uint32_t i = 0; i < sums->rows.count; i++) {
        const row *sum = &sums->rows.items[i];
        if (strcmp(sum->category, category) != 0)
            continue;
        if (!found++)
            fprintf(stderr, "\n%-28s %9s %11s %11s\n", title, "count", "total ms", "longest ms");
        bool detailed = strcmp(category, "call") != 0;
        if (found <= LISTED_ROWS)
            fprintf(stderr, "  %-26s %9" PRIu64 " %11.3f %11.3f%s%s\n", sum->name, sum->count,
                    sum->total / 1000, sum->longest / 1000, detailed ? "  " : "",
                    detailed ? sum->detail : "");
    }
    if (found > LISTED_ROWS)
        fprintf(stderr, "  and %u more\n", found - LISTED_ROWS);
}

int command_trace(int argc, char **argv)
{
    recording run = {
        .variable = "CALVK_TRACE",
        .output = "calvk-trace.json",
        .help =
            "Run a CAL program, and write a timeline of its calls, compiles, kernels and copies\n"
            "for Perfetto. The top kernels and stalls go to stderr.",
    };
    if (!recording_run(&run, argc, argv))
        return run.status;
    summary sums = {.memory.out_of_memory = &sums.out_of_memory};
    bool joined = join_parts(&run, &sums);
    if (joined) {
        if (sums.rows.count)
            qsort(sums.rows.items, sums.rows.count, sizeof(row), longer_first);
        print_table(&sums, "kernel", "Top kernels, on the GPU");
        print_table(&sums, "copy", "Copies, on the GPU");
        print_table(&sums, "compile", "Compiles");
        print_table(&sums, "call", "Stalls: time inside calls");
        fprintf(stderr, "\n%s: wrote %s\n", argv[0], run.output);
    }
    arena_free(&sums.memory);
    return joined ? run.status : recording_fail(&run, argv[0]);
}
