/* Why the last call failed on this thread. Each library has its own copy. */
#pragma once

#include "base/util.h"

enum {
    ERROR_SIZE = 1024 /* the longest message, with its zero byte */
};

/* Records the cause of a failure and its cure. Returns false, for `return error_set(...)`.
 * The current text may be among the arguments. */
bool error_set(const char *format, ...) PRINTF_LIKE(1, 2);
/* The last message; empty when there is none. */
const char *error_text(void);
void error_clear(void);
