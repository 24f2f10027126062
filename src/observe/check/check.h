/* CALVK_CHECK: launches also run on the interpreter, and findings go to stderr. */
#pragma once

#include "runtime/runtime.h"

/* Stands in for gpu_context_launch, and waits for the launches. */
bool check_launch(gpu_context *context, const gpu_launch *launches, uint32_t count,
                  gpu_event *event);
/* Prints the totals since the last call, if there were launches. The process's exit does too. */
void check_summarize(void);
