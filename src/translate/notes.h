/* Where the translator had to choose a slow form, and why. */
#pragma once

#include "base/util.h"

typedef enum note_kind {
#define NOTE(id, ...) NOTE_##id,
#include "translate/notes.def"
    NOTE_KINDS
} note_kind;

typedef struct kernel_note {
    uint32_t count;      /* of scalar operations, with calls inlined */
    uint32_t line;       /* the first among those in the most loops, or 0 */
    uint32_t loop_depth; /* at that line */
} kernel_note;

typedef struct kernel_notes {
    kernel_note of[NOTE_KINDS];
} kernel_notes;

enum {
    NOTES_TEXT_SIZE = 2048
};

void notes_add(kernel_notes *notes, note_kind kind, uint32_t line, uint32_t loop_depth);
/* Writes a line, with its cure, for each kind that is worth mentioning. */
void notes_describe(const kernel_notes *notes, char text[NOTES_TEXT_SIZE]);
