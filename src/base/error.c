#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local char last_error[ERROR_SIZE];

bool error_set(const char *format, ...)
{
    char text[sizeof last_error];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(last_error, text, strlen(text) + 1);
    return false;
}

const char *error_text(void)
{
    return last_error;
}

void error_clear(void)
{
    last_error[0] = '\0';
}
