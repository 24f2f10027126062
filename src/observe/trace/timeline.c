/* The JSON is written by hand. This runs in the user's process, where cJSON would be one more
 * library to load, and would share its allocator hooks with the program. */
#include "observe/trace/timeline.h"

#include "base/error.h"
#include "base/file.h"
#include "base/log.h"
#include "base/options.h"
#include "base/thread.h"

#include <errno.h>
#include <inttypes.h>

/* Lines are flushed one by one, so a crash loses none and a fork repeats none. */
static struct {
    mutex lock;
    FILE *file;
    uint32_t process; /* that tried to make the file */
} timeline;

bool timeline_enabled(void)
{
    return options_get()->trace[0] != '\0';
}

static void create_file(void)
{
    char earlier[1024]; /* the call that is being traced may have failed */
    snprintf(earlier, sizeof earlier, "%s", error_text());
    timeline.process = process_id();
    timeline.file = file_create_numbered(options_get()->trace);
    if (timeline.file)
        fputs("[\n", timeline.file);
    else
        log_error("CALVK_TRACE: %s", error_text());
    error_set("%s", earlier);
}

/* If it returns a file, end_line must follow. */
static FILE *begin_line(void)
{
    mutex_lock(&timeline.lock);
    if (timeline.process != process_id())
        create_file();
    FILE *file = timeline.file;
    if (!file)
        mutex_unlock(&timeline.lock);
    return file;
}

static void end_line(FILE *file, uint32_t track)
{
    fprintf(file, "},\"pid\":%u,\"tid\":%u},\n", timeline.process, track);
    if (fflush(file) != 0) {
        log_error("CALVK_TRACE: cannot write: %s. The trace ends here", strerror(errno));
        fclose(file);
        timeline.file = NULL;
    }
    mutex_unlock(&timeline.lock);
}

/* A program's text is in no known encoding, so each byte counts as a Latin-1 character. */
static void put_string(FILE *file, const char *text)
{
    fputc('"', file);
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++) {
        if (*byte < ' ' || *byte > '~' || *byte == '"' || *byte == '\\')
            fprintf(file, "\\u%04x", *byte);
        else
            fputc(*byte, file);
    }
    fputc('"', file);
}

void timeline_name_track(uint32_t track, const char *name)
{
    FILE *file = begin_line();
    if (!file)
        return;
    fputs("{\"ph\":\"M\",\"name\":\"thread_name\",\"args\":{\"name\":", file);
    put_string(file, name);
    end_line(file, track);
}

void timeline_add_span(const char *category, uint32_t track, uint64_t start, uint64_t end,
                       const char *name, const char *detail)
{
    timeline_add_span_with(category, track, start, end, name,
                           (timeline_argument[]){{"detail", detail, 0}, {0}});
}

/* No decimal point comes from %f, as that would depend on the program's locale. */
void timeline_add_span_with(const char *category, uint32_t track, uint64_t start, uint64_t end,
                            const char *name, const timeline_argument *arguments)
{
    FILE *file = begin_line();
    if (!file)
        return;
    uint64_t duration = end > start ? end - start : 0;
    fprintf(file,
            "{\"ph\":\"X\",\"cat\":\"%s\",\"ts\":%" PRIu64 ".%03u,\"dur\":%" PRIu64
            ".%03u,\"name\":",
            category, start / 1000, (unsigned)(start % 1000), duration / 1000,
            (unsigned)(duration % 1000));
    put_string(file, name);
    fputs(",\"args\":{", file);
    for (const timeline_argument *each = arguments; each->name; each++) {
        fprintf(file, "%s\"%s\":", each == arguments ? "" : ",", each->name);
        if (each->text)
            put_string(file, each->text);
        else
            fprintf(file, "%.0f", each->number);
    }
    end_line(file, track);
}
