/* One call of libaticalrt on its way through entry.c. */
#pragma once

#include "observe/observe.h"

typedef void entry_point(void);

entry_point *entry_address(call_id id);
/* Whether this thread is in a call that interrupted another, as from a signal handler. */
bool entry_is_nested(void);
/* For an implementation that has changed nothing yet. Its call is run again from the checks of its
 * handles, once the variant has been compiled with no context locked. */
CALresult entry_retry_after(gpu_variant *missing);

/* operands.c: what a call works on, once its handles are resolved. */
call_operands operands_of(const api_call *call);
