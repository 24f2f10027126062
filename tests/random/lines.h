/* A kernel's text as a list of lines. */
#pragma once

#include "base/arena.h"

typedef LIST(const char *) line_list;

const char *format_text(arena *memory, const char *format, ...) PRINTF_LIKE(2, 3);
line_list split_lines(arena *memory, const char *text);
/* Leaves out the lines that are NULL. */
const char *join_lines(arena *memory, line_list lines);
