/* The state of a thread that a program may have changed, and that calvk's results must not depend
 * on: floating-point modes, exception masks and flags, and the locale. */
#pragma once

#include "base/util.h"

#if defined(__i386__) || defined(__x86_64__)
typedef struct float_state {
    uint32_t sse;
    uint16_t x87_control, x87_status;
} float_state;
#else
#include <fenv.h>
typedef fenv_t float_state;
#endif

typedef struct host_state {
    float_state floats;
    void *locale;
} host_state;

/* Saves the thread's state, and gives it that of a new C program. Threads started meanwhile, as by
 * a driver, inherit the floating-point part. */
void host_state_save(host_state *saved);
void host_state_restore(const host_state *saved);

/* The same without the locale, for work that reads no text. */
void float_state_save(float_state *saved);
void float_state_restore(const float_state *saved);
