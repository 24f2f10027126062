/* CALVK_CHECK: launches also run on the interpreter, and findings go to stderr. */
#pragma once

#include "runtime/runtime.h"

/* Makes a summary due, even if no launch follows. */
void check_start(void);
/* Stands in for gpu_context_launch. Waits for the launches if the interpreter can finish them. */
bool check_launch(gpu_context *context, const gpu_launch *launches, uint32_t count,
                  gpu_event *event);
/* Prints the summary that is due, if any. The process's exit does too. */
void check_summarize(void);
