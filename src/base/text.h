/* Messages that are built piece by piece. */
#pragma once

#include "base/util.h"

/* Formats onto the end of the string in `buffer`. What does not fit is cut off. */
void text_append(char *buffer, size_t size, const char *format, ...) PRINTF_LIKE(3, 4);

#define TEXT_APPEND(array, ...) text_append(array, sizeof(array), __VA_ARGS__)
