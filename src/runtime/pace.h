/* How long a kernel takes, for a GPU that is reset if one submission takes too long.
 *
 * Time is counted by the round: as many groups as keep each of the device's cores busy. Fewer would
 * take no less time, so a launch is never divided more finely. */
#pragma once

#include "base/thread.h"

/* All zero is a kernel that has not been timed. */
typedef struct kernel_pace {
    mutex lock;
    uint64_t round_nanoseconds;
    uint64_t most_rounds; /* that were timed at once */
    uint32_t magnitude;   /* of the constants, when it was timed */
    uint32_t launch_count;
} kernel_pace;

struct pace_sample;

void pace_record(const struct pace_sample *sample, uint64_t nanoseconds);
