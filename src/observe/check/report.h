/* Judges one launch by its prediction, and words what is wrong. */
#pragma once

#include "observe/check/prediction.h"

typedef struct launch_record {
    const il_program *program;
    const char *text; /* of the program */
    /* Its host pointers hold the memory from before the launch, for the interpreter to change. */
    const kernel_launch *launch;
    /* For each binding: what the device left there, or NULL if that is not known. */
    const uint8_t *const *results;
    /* For each binding: whether nothing but this launch can have changed it. */
    const bool *exclusive;
    prediction_limits limits;
} launch_record;

typedef struct check_totals {
    uint64_t sampled;        /* launches */
    uint64_t compared, open; /* words that the interpreter stored */
} check_totals;

/* Receives a finding, which may have several lines. `key` is equal for findings of one kind at the
 * same lines of a kernel. */
typedef void finding_handler(void *context, uint64_t key, const char *text);

/* Adds to the totals. If the interpreter gives up, sets the error and returns false. */
bool check_record(const launch_record *record, check_totals *totals, finding_handler *handle,
                  void *context);
