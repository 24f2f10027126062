#include "base/clock.h"

#include <windows.h>

enum {
    MILLISECOND = 1000000,
    SECOND = 1000000000,
};

uint64_t clock_now(void)
{
    LARGE_INTEGER counter, frequency;
    QueryPerformanceCounter(&counter);
    QueryPerformanceFrequency(&frequency);
    uint64_t ticks = (uint64_t)counter.QuadPart, rate = (uint64_t)frequency.QuadPart;
    return ticks / rate * SECOND + ticks % rate * SECOND / rate;
}

void clock_sleep(uint64_t nanoseconds)
{
    /* The shortest sleep can last 16 ms, so for a short pause it is better to give way. */
    if (nanoseconds < MILLISECOND / 2)
        SwitchToThread();
    else
        Sleep((DWORD)divide_up(nanoseconds, MILLISECOND));
}
