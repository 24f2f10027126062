/* Runs a capture's calls again, and compares what they give. */
#pragma once

#include "observe/capture/file.h"
#include "tool/replay/contents.h"
#include "tool/replay/objects.h"

typedef struct replay_settings {
    /* Makes a call, from the values of its arguments. */
    CALresult (*invoke)(call_id id, const uintptr_t *values);
    const CALchar *(CALAPIENTRY *error_string)(void);
    /* Receives one line for each difference from the capture. It may be NULL. */
    void (*report)(const char *text);
    double tolerance;
    number_kind taken_as;
    bool keeps_math; /* leaves CALVK_MATH as it is, and not as it was */
    /* Unless NULL, called before each launch, whose result is then PENDING, and again if that
     * succeeds. It may fail the replay. */
    bool (*watch_launch)(void *user, const replay_objects *objects, const api_call *call);
    void *user;
} replay_settings;

typedef struct replay_totals {
    uint64_t calls, launches, copies;
    uint64_t comparisons, compared_bytes, differences;
    uint64_t starting_nanoseconds; /* in calInit and calDeviceOpen */
    uint64_t working_nanoseconds;  /* in the other calls, and storing the program's data */
} replay_totals;

/* Replays from the reader's position to the end. Fails, with the error set, if the capture makes no
 * sense or a call fails that had succeeded. Different data is counted, and is no failure. */
bool replay_run(capture_reader *reader, const replay_settings *settings, replay_totals *totals);
