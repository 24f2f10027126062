/* Messages to stderr, chosen by CALVK_LOG. Each gets a prefix and a newline. */
#pragma once

#include "base/util.h"

/* In the order of CALVK_LOG's choices. Each level includes those before it. */
typedef enum log_level {
    LOG_OFF,
    LOG_ERROR,
    LOG_WARNING,
    LOG_INFO,
    LOG_API,
} log_level;

bool log_enabled(log_level level);
/* An error or a warning with the same text as an earlier one is dropped, and so are all after the
 * first few hundred. */
void log_message(log_level level, const char *format, ...) PRINTF_LIKE(2, 3);

#define log_error(...) log_message(LOG_ERROR, __VA_ARGS__)
#define log_warning(...) log_message(LOG_WARNING, __VA_ARGS__)
#define log_info(...) log_message(LOG_INFO, __VA_ARGS__)
