/* Time, in nanoseconds. */
#pragma once

#include "base/util.h"

/* Never goes back; its zero means nothing. */
uint64_t clock_now(void);
void clock_sleep(uint64_t nanoseconds);
