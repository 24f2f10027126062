#include "lines.h"

#include <stdarg.h>
#include <stdio.h>

line_list split_lines(arena *memory, const char *text)
{
    line_list lines = {0};
    while (*text) {
        int length = (int)strcspn(text, "\n");
        LIST_APPEND(memory, lines, arena_format(memory, "%.*s", length, text));
        text += length + (text[length] == '\n');
    }
    return lines;
}

const char *join_lines(arena *memory, line_list lines)
{
    size_t size = 1;
    for (uint32_t i = 0; i < lines.count; i++)
        size += lines.items[i] ? strlen(lines.items[i]) + 1 : 0;
    char *text = ARENA_NEW(memory, char, size);
    size_t used = 0;
    for (uint32_t i = 0; i < lines.count; i++) {
        if (lines.items[i])
            used += (size_t)snprintf(text + used, size - used, "%s\n", lines.items[i]);
    }
    return text;
}
