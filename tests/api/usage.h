/* What the process holds, as Linux and glibc report it. */
#pragma once

#include <stddef.h>

/* Runs `cycle` so many times. From the first tenth on, the open files and the threads must not
 * grow, nor the heap by more than is allowed. Under a sanitizer, the heap is LeakSanitizer's to
 * check. */
void assert_no_growth(void cycle(void), int count, size_t allowed_bytes);
