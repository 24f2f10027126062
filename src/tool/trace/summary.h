/* Where a traced program's time went. Times are in microseconds, as in the trace. */
#pragma once

#include "base/hash.h"

#include <cjson/cJSON.h>

#include <stdio.h>

/* All zero is empty, but `memory` needs its jump. */
typedef struct summary {
    arena memory;
    jmp_buf out_of_memory;
    hash_map numbers; /* one more than the position in `rows` */
    LIST(struct summary_row) rows;
    LIST(struct summary_interval) intervals;
} summary;

void summary_add(summary *self, const cJSON *event);
/* For a program that ran from `start` to `end`. Nothing can be added afterwards. */
void summary_print(summary *self, double start, double end, FILE *stream);
