/* What the two kinds of kernel that loop over textures share: sweeps.c and filters.c. */
#pragma once

#include "generator.h"

/* Adds the launch of `self->threads` threads, and declares cb0, two textures and the output. */
void begin_sweep(generator *self, test_launch launch);
/* Puts the thread's x and y in r22: as floats, and as integers in z and w. */
void emit_sweep_ids(generator *self);
