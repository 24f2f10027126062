#include "tool/trace/summary.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum {
    LISTED_ROWS = 5,
    LINE_WIDTH = 100,
};

/* A moment in which several things happen counts for the first of them. */
typedef enum activity {
    ACTIVITY_KERNELS,
    ACTIVITY_COMPILING,
    ACTIVITY_PROFILING,
    ACTIVITY_TRANSFERS,
    ACTIVITY_START_UP,
    ACTIVITY_CALLS,
    ACTIVITY_PROGRAM,
    ACTIVITY_COUNT
} activity;

typedef struct summary_interval {
    double start, end;
    activity doing;
} summary_interval;

/* The spans of one category and name. */
typedef struct summary_row {
    char category[16], name[32];
    char detail[64];   /* of the longest */
    const char *notes; /* lines: of the longest launch, or of all of a kernel's compiles */
    uint64_t count;
    double total, longest;
    /* Of the launches whose work is known. */
    double counted_time, flops, integer_operations, bytes;
    bool estimated;
} summary_row;

static const char *text_member(const cJSON *object, const char *key)
{
    const char *value = cJSON_GetStringValue(cJSON_GetObjectItem(object, key));
    return value ? value : "";
}

static double number_member(const cJSON *object, const char *key)
{
    return cJSON_GetNumberValue(cJSON_GetObjectItem(object, key));
}

static activity activity_of(const summary_row *span)
{
    static const struct {
        const char *category, *name; /* the name need only start so */
        activity doing;
    } table[] = {
        {"kernel", "", ACTIVITY_KERNELS},
        {"compile", "", ACTIVITY_COMPILING},
        {"profile", "", ACTIVITY_PROFILING},
        {"copy", "", ACTIVITY_TRANSFERS},
        {"call", "calModuleLoad", ACTIVITY_COMPILING},
        {"call", "calResMap", ACTIVITY_TRANSFERS},
        {"call", "calResUnmap", ACTIVITY_TRANSFERS},
        {"call", "calMemCopy", ACTIVITY_TRANSFERS},
        {"call", "calvkMemCopyPeer", ACTIVITY_TRANSFERS},
        {"call", "calInit", ACTIVITY_START_UP},
        {"call", "calShutdown", ACTIVITY_START_UP},
        {"call", "calDeviceOpen", ACTIVITY_START_UP},
        {"call", "calDeviceClose", ACTIVITY_START_UP},
        {"call", "calCtxCreate", ACTIVITY_START_UP},
    };
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (!strcmp(span->category, table[i].category) &&
            !strncmp(span->name, table[i].name, strlen(table[i].name)))
            return table[i].doing;
    return ACTIVITY_CALLS;
}

static summary_row *find_row(summary *self, const summary_row *span)
{
    uint64_t key = hash_bytes(span, offsetof(summary_row, detail));
    if (!hash_map_get(&self->numbers, key)) {
        LIST_APPEND(&self->memory, self->rows, *span);
        hash_map_set(&self->numbers, &self->memory, key, self->rows.count);
    }
    return &self->rows.items[hash_map_get(&self->numbers, key) - 1];
}

static void add_new_lines(summary *self, summary_row *row, const char *lines)
{
    for (size_t length; (length = strcspn(lines, "\n")); lines += length + (lines[length] != 0)) {
        const char *line = arena_format(&self->memory, "%.*s\n", (int)length, lines);
        if (!strstr(row->notes, line))
            row->notes = arena_format(&self->memory, "%s%s", row->notes, line);
    }
}

void summary_add(summary *self, const cJSON *event)
{
    const cJSON *arguments = cJSON_GetObjectItem(event, "args");
    double start = number_member(event, "ts"), time = number_member(event, "dur");
    if (isnan(start) || isnan(time))
        return;
    summary_row span = {.notes = ""};
    snprintf(span.category, sizeof span.category, "%s", text_member(event, "cat"));
    snprintf(span.name, sizeof span.name, "%s", text_member(event, "name"));
    activity doing = activity_of(&span);
    LIST_APPEND(&self->memory, self->intervals, (summary_interval){start, start + time, doing});
    summary_row *row = find_row(self, &span);
    row->count++;
    row->total += time;
    bool is_longest = time >= row->longest;
    if (is_longest) {
        row->longest = time;
        snprintf(row->detail, sizeof row->detail, "%s", text_member(arguments, "detail"));
    }
    const char *notes = text_member(arguments, "notes");
    if (doing != ACTIVITY_KERNELS)
        add_new_lines(self, row, notes);
    else if (is_longest && strcmp(row->notes, notes) != 0)
        row->notes = arena_format(&self->memory, "%s", notes);
    if (!isnan(number_member(arguments, "flops"))) {
        row->counted_time += time;
        row->flops += number_member(arguments, "flops");
        row->integer_operations += number_member(arguments, "integer_operations");
        row->bytes += number_member(arguments, "bytes");
        row->estimated |= number_member(arguments, "estimated") > 0;
    }
}

static int earlier_first(const void *a, const void *b)
{
    double first = ((const summary_interval *)a)->start;
    double second = ((const summary_interval *)b)->start;
    return (first > second) - (first < second);
}

/* How long anything up to this activity went on. The intervals are in order. */
static double time_covered(const summary *self, activity last, double start, double end)
{
    double covered = 0;
    for (uint32_t i = 0; i < self->intervals.count; i++) {
        const summary_interval *each = &self->intervals.items[i];
        double from = fmax(each->start, start), to = fmin(each->end, end);
        if (each->doing <= last && to > from) {
            covered += to - from;
            start = to;
        }
    }
    return covered;
}

static void print_wall_time(summary *self, double start, double end, FILE *stream)
{
    static const char *const names[ACTIVITY_COUNT] = {
        "Kernels, on the GPU",    "Compiling",       "Profiling, for this trace", "Transfers",
        "Start-up and shut-down", "Other CAL calls", "The program's own work",
    };
    if (self->intervals.count)
        qsort(self->intervals.items, self->intervals.count, sizeof(summary_interval),
              earlier_first);
    fprintf(stream, "\n%-28s %9.1f ms\n", "Wall time", (end - start) / 1000);
    double before = 0;
    for (activity doing = 0; doing < ACTIVITY_COUNT; doing++) {
        double covered =
            doing == ACTIVITY_PROGRAM ? end - start : time_covered(self, doing, start, end);
        double time = fmax(covered - before, 0);
        fprintf(stream, "  %-26s %9.1f ms %4.0f%%\n", names[doing], time / 1000,
                100 * time / (end - start));
        before = covered;
    }
}

static void print_notes(const char *notes, FILE *stream)
{
    for (const char *indent = "    - "; *notes;) {
        size_t length = strcspn(notes, "\n"), room = LINE_WIDTH - strlen(indent);
        if (length > room)
            for (length = room; length > 1 && notes[length] != ' ';)
                length--;
        fprintf(stream, "%s%.*s\n", indent, (int)length, notes);
        indent = notes[length] == '\n' ? "    - " : "      ";
        notes += length + (notes[length] != '\0');
    }
}

static void print_rate(double rate, const char *unit, FILE *stream)
{
    fprintf(stream, "%.*f %s", rate >= 100 || rate == 0 ? 0 : rate >= 1 ? 1 : 3, rate, unit);
}

static void print_kernel(const summary *self, const summary_row *kernel, FILE *stream)
{
    double nanoseconds = 1000 * kernel->counted_time;
    if (nanoseconds > 0) {
        fputs(kernel->estimated ? "    about " : "    ", stream);
        print_rate(kernel->flops / nanoseconds, "GFLOP/s, ", stream);
        print_rate(kernel->integer_operations / nanoseconds, "Gintop/s, ", stream);
        print_rate(kernel->bytes / nanoseconds, "GB/s\n", stream);
    }
    for (uint32_t i = 0; i < self->rows.count; i++) {
        const summary_row *row = &self->rows.items[i];
        if (!strcmp(row->category, "compile") && !strcmp(row->name, kernel->name))
            print_notes(row->notes, stream);
    }
    print_notes(kernel->notes, stream);
}

static void print_table(const summary *self, const char *category, const char *title, FILE *stream)
{
    uint32_t found = 0;
    bool detailed = strcmp(category, "call") != 0;
    for (uint32_t i = 0; i < self->rows.count; i++) {
        const summary_row *row = &self->rows.items[i];
        if (strcmp(row->category, category) != 0)
            continue;
        if (!found++)
            fprintf(stream, "\n%-28s %9s %11s %11s\n", title, "count", "total ms", "longest ms");
        if (found > LISTED_ROWS)
            continue;
        fprintf(stream, "  %-26s %9" PRIu64 " %11.3f %11.3f%s%s\n", row->name, row->count,
                row->total / 1000, row->longest / 1000, detailed ? "  " : "",
                detailed ? row->detail : "");
        if (!strcmp(category, "kernel"))
            print_kernel(self, row, stream);
    }
    if (found > LISTED_ROWS)
        fprintf(stream, "  and %u more\n", found - LISTED_ROWS);
}

static int longer_first(const void *a, const void *b)
{
    double first = ((const summary_row *)a)->total;
    double second = ((const summary_row *)b)->total;
    return (first < second) - (first > second);
}

void summary_print(summary *self, double start, double end, FILE *stream)
{
    print_wall_time(self, start, end, stream);
    if (self->rows.count)
        qsort(self->rows.items, self->rows.count, sizeof(summary_row), longer_first);
    print_table(self, "kernel", "Top kernels, on the GPU", stream);
    print_table(self, "copy", "Copies, on the GPU", stream);
    print_table(self, "compile", "Compiles", stream);
    print_table(self, "call", "Stalls: time inside calls", stream);
}
