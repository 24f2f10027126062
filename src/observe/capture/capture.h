/* CALVK_CAPTURE: records the calls, and the data that passes between the program and the GPU. */
#pragma once

#include "observe/observe.h"

void capture_start(void);
/* Calls run one at a time between these two, except for waits. */
void capture_before(const api_call *call, const call_operands *operands);
void capture_after(api_call *call, const call_operands *operands);
