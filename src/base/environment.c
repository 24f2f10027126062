#include "base/error.h"
#include "base/process.h"
#include "base/system.h"

#include <errno.h>

bool process_set_variable(const char *name, const char *value)
{
    return system_set_variable(name, value) ||
           error_set("cannot set %s: %s", name, strerror(errno));
}
