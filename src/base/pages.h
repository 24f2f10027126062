/* The program's own memory. */
#pragma once

#include "base/util.h"

/* Whether the system says that some of these bytes cannot be written. Asking may make all their
 * pages resident, as pinning them would. */
bool pages_are_read_only(void *start, size_t size);
