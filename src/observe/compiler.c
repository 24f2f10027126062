/* libaticalcl's part of the hook. It is apart from observe.c, which needs the runtime. */
#include "base/clock.h"
#include "observe/observe.h"
#include "observe/trace/timeline.h"

void observe_parse(uint64_t start, bool accepted)
{
    if (timeline_enabled())
        timeline_add_span("compile", thread_id(), start, clock_now(), "calclCompile",
                          accepted ? "checked" : "refused");
}
