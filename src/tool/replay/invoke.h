/* Calls into libaticalrt by number, from outside it. */
#pragma once

#include "tool/replay/replay.h"

/* `values` has one for each of the call's arguments. */
CALresult call_invoke(call_id id, const uintptr_t *values);
/* For a replay through libaticalrt, which reports nothing. */
replay_settings invoke_settings(void);
