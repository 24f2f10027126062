/* CALVK_TRACE's files: Trace Event JSON with one event a line, which Perfetto reads as it is. Each
 * library in each process writes its own. */
#pragma once

#include "base/util.h"

bool timeline_enabled(void);
/* A track is a thread's id, or any number above those. Times are from clock_now. */
void timeline_name_track(uint32_t track, const char *name);
void timeline_add_span(const char *category, uint32_t track, uint64_t start, uint64_t end,
                       const char *name, const char *detail);

typedef struct timeline_argument {
    const char *name; /* NULL after the last */
    const char *text; /* or NULL, for the number */
    double number;    /* rounded to a whole one */
} timeline_argument;

void timeline_add_span_with(const char *category, uint32_t track, uint64_t start, uint64_t end,
                            const char *name, const timeline_argument *arguments);
