/* What the check remembers for the whole process, and all that it prints. Any thread may call. */
#pragma once

#include "observe/check/report.h"

typedef struct launch_id {
    uint64_t kernel; /* its hash */
    uint64_t number; /* among all launches, from 1 */
    uint64_t repeat; /* among those of its kernel, from 1 */
} launch_id;

/* Whether the interpreter has given up on the kernel. It would take as long again every time. */
bool summary_is_abandoned(uint64_t kernel);
launch_id summary_number_launch(uint64_t kernel);
/* A finding_handler, whose context is a launch_id. */
void summary_add_finding(void *context, const finding *found);
void summary_add_checked(const check_totals *launch);
/* Abandons the kernel, and gives the reason if that is news. */
void summary_add_unchecked(launch_id id, const char *reason);
