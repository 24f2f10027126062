/* Why the last call failed on this thread. Each library has its own copy. */
#pragma once

#include "base/util.h"

enum {
    ERROR_SIZE = 1024 /* the longest message, with its zero byte */
};

/* Ends a message about memory that ran out. */
#if SIZE_MAX == UINT32_MAX
#define ERROR_ADDRESS_SPACE \
    "; a 32-bit process has only 2 to 4 GiB of addresses for all that it maps"
#else
#define ERROR_ADDRESS_SPACE ""
#endif

/* Records the cause of a failure and its cure. Returns false, for `return error_set(...)`.
 * The current text may be among the arguments. */
bool error_set(const char *format, ...) PRINTF_LIKE(1, 2);
/* The last message; empty when there is none. */
const char *error_text(void);
void error_clear(void);
