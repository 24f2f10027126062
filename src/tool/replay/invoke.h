/* Calls into libaticalrt by number, from outside it. */
#pragma once

#include "calls/calls.h"

/* `values` has one for each of the call's arguments. */
CALresult call_invoke(call_id id, const uintptr_t *values);
