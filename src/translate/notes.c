#include "translate/notes.h"

#include <stdio.h>

static const struct {
    uint32_t least;
    const char *cause, *cure;
} kinds[NOTE_KINDS] = {
#define NOTE(id, least, cause, cure) {least, cause, cure},
#include "translate/notes.def"
};

void notes_add(kernel_notes *notes, note_kind kind, uint32_t line, uint32_t loop_depth)
{
    kernel_note *note = &notes->of[kind];
    note->count++;
    if (line && (!note->line || loop_depth > note->loop_depth))
        *note = (kernel_note){note->count, line, loop_depth};
}

void notes_describe(const kernel_notes *notes, char text[NOTES_TEXT_SIZE])
{
    size_t length = 0;
    *text = '\0';
    for (note_kind kind = 0; kind < NOTE_KINDS && length < NOTES_TEXT_SIZE; kind++) {
        const kernel_note *note = &notes->of[kind];
        if (!note->loop_depth && note->count < kinds[kind].least)
            continue;
        length += (size_t)snprintf(text + length, NOTES_TEXT_SIZE - length,
                                   "line %u%s: %s (%u in all). %s.\n", note->line,
                                   note->loop_depth ? ", in a loop" : "", kinds[kind].cause,
                                   note->count, kinds[kind].cure);
    }
}
