#include "base/pages.h"

#include <windows.h>

bool pages_are_read_only(void *start, size_t size)
{
    MEMORY_BASIC_INFORMATION run;
    for (uint8_t *next = start;
         next < (uint8_t *)start + size && VirtualQuery(next, &run, sizeof run);
         next = (uint8_t *)run.BaseAddress + run.RegionSize) {
        if (run.Protect & (PAGE_READONLY | PAGE_EXECUTE_READ))
            return true;
    }
    return false;
}

void *pages_allocate(size_t size)
{
    return VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void pages_free(void *start, size_t size)
{
    (void)size;
    VirtualFree(start, 0, MEM_RELEASE);
}
