/* Compares one launch with its prediction, and describes what is wrong. */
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
    uint64_t sampled;            /* launches */
    uint64_t groups, groups_run; /* of the launches that the interpreter finished */
    uint64_t compared, open;     /* words that the interpreter stored */
    uint64_t untested_accesses;
} check_totals;

typedef struct finding {
    const char *text; /* may have several lines */
    uint64_t key;     /* equal for findings of one kind at the same lines of a kernel */
    bool is_difference;
    bool is_note; /* worth saying, but not always a fault */
} finding;

typedef void finding_handler(void *context, const finding *found);

/* Runs the interpreter, and reports the kernel's own faults. It does not need `results` yet. If the
 * interpreter gives up, sets the error and returns false. Either way the caller frees the
 * prediction's memory. */
bool report_faults(const launch_record *record, prediction *predicted, finding_handler *handle,
                   void *context);
/* Compares a finished prediction with `results`, and adds to the totals. */
void report_differences(const launch_record *record, const prediction *predicted,
                        check_totals *totals, finding_handler *handle, void *context);
