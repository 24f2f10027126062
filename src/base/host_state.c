#include "base/host_state.h"

#include "base/system.h"

/* This runs at every launch. On x86, fegetenv and fesetenv move the whole x87 environment, which is
 * slow and seldom needed. */
#if defined(__i386__) || defined(__x86_64__)

enum {
    SSE_DEFAULT = 0x1f80, /* round to nearest, keep denormals, mask every exception */
    SSE_FLAGS = 0x3f,
    X87_DEFAULT = 0x37f,
    X87_FLAGS = 0x80ff, /* with the bits that say that an exception is pending */
};

void float_state_save(float_state *saved)
{
    static const float_state usual = {SSE_DEFAULT, X87_DEFAULT, 0};
    __asm__ volatile("stmxcsr %0; fnstcw %1; fnstsw %2"
                     : "=m"(saved->sse), "=m"(saved->x87_control), "=m"(saved->x87_status));
    if ((saved->sse & ~(uint32_t)SSE_FLAGS) != usual.sse)
        __asm__ volatile("ldmxcsr %0" : : "m"(usual.sse));
    /* fldcw would trap on an exception that is pending. */
    if (saved->x87_control != usual.x87_control)
        __asm__ volatile("fnclex; fldcw %0" : : "m"(usual.x87_control));
}

void float_state_restore(const float_state *saved)
{
    uint16_t control, status;
    __asm__ volatile("ldmxcsr %2; fnstcw %0; fnstsw %1"
                     : "=m"(control), "=m"(status)
                     : "m"(saved->sse));
    if (control == saved->x87_control && !((status ^ saved->x87_status) & X87_FLAGS))
        return;
    struct {
        uint32_t control, status, rest[5];
    } x87;
    __asm__ volatile("fnstenv %0" : "=m"(x87));
    x87.control = saved->x87_control;
    x87.status = (x87.status & ~(uint32_t)X87_FLAGS) | (saved->x87_status & X87_FLAGS);
    __asm__ volatile("fldenv %0" : : "m"(x87));
}

#else

void float_state_save(float_state *saved)
{
    fegetenv(saved);
    fesetenv(FE_DFL_ENV);
}

void float_state_restore(const float_state *saved)
{
    fesetenv(saved);
}

#endif

void host_state_save(host_state *saved)
{
    float_state_save(&saved->floats);
    saved->locale = system_use_locale(NULL);
}

void host_state_restore(const host_state *saved)
{
    system_use_locale(saved->locale);
    float_state_restore(&saved->floats);
}
