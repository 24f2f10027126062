#include "usage.h"

#include <glob.h>
#include <malloc.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

typedef struct usage {
    size_t heap_bytes, files, threads;
} usage;

static size_t count_paths(const char *pattern)
{
    glob_t found;
    assert_int_equal(glob(pattern, GLOB_NOSORT, NULL, &found), 0);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

static usage usage_now(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (usage){heap.uordblks + heap.hblkhd, count_paths("/proc/self/fd/*"),
                   count_paths("/proc/self/task/*")};
}

void assert_no_growth(void cycle(void), int count, size_t allowed_bytes)
{
    usage before = {0};
    for (int i = 1; i <= count; i++) {
        cycle();
        if (i == count / 10)
            before = usage_now();
    }
    usage after = usage_now();
    print_message("the heap went from %zu to %zu bytes\n", before.heap_bytes, after.heap_bytes);
    assert_in_range(after.heap_bytes, 0, before.heap_bytes + allowed_bytes);
    assert_in_range(after.files, 0, before.files);
    /* A thread that has been joined may be listed for a moment longer. */
    assert_in_range(after.threads, 0, before.threads + 8);
}
