/* A kernel's text as a list of lines. */
#pragma once

#include "base/arena.h"

typedef LIST(const char *) line_list;

line_list split_lines(arena *memory, const char *text);
/* Leaves out the lines that are NULL. */
const char *join_lines(arena *memory, line_list lines);
