/* Backward slices of a kernel. They ignore the order of instructions, so they may hold more than is
 * needed, but never less. */
#pragma once

#include "translate/il/program.h"

enum {
    SLICE_MEMBER = 1 << IL_COMPONENTS
};

/* For each instruction: 0 if it is left out, or else SLICE_MEMBER and a bit for each component of
 * its result that is needed. The slice has all control flow, and `with_effects` all that leaves the
 * r# registers. */
uint8_t *slice_find(arena *memory, const il_program *program, bool with_effects);

/* The slice as a program with no outputs, in which a nop stands for each run of other instructions.
 * `places` receives where each instruction has gone. It shares the original's tables. */
il_program slice_extract(arena *memory, const il_program *program, const uint8_t *slice,
                         uint32_t *places);
