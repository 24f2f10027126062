/* Runs tests from seeds, and reports each that fails. The device runs in a child process, so that
 * a driver that crashes or hangs fails one seed and no more. */
#pragma once

#include "judge.h"

typedef struct campaign {
    uint64_t first, count; /* of seeds */
    test_case (*make)(arena *memory, uint64_t seed);
    test_runner *run; /* NULL prints each test instead */
    /* If not NULL, these run in each child before and after its tests. */
    void (*open)(arena *memory);
    bool (*close)(void);
    bool shrinks, verbose;
    unsigned timeout; /* of one run, in seconds */
    FILE *report;
} campaign;

typedef struct campaign_result {
    uint64_t failures;
    uint64_t excused; /* refused for a limit of the device, or not predictable */
    coverage words;
} campaign_result;

campaign_result run_campaign(const campaign *plan);
