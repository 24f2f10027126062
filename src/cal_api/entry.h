/* One call of libaticalrt on its way through entry.c. */
#pragma once

#include "cal_api/calls.h"

typedef struct api_call {
    call_id id;
    uintptr_t values[CALL_MAX_ARGUMENTS];   /* as the program passed them */
    uintptr_t resolved[CALL_MAX_ARGUMENTS]; /* the same, but with objects for handles */
    CALresult result;
} api_call;

typedef void entry_point(void);

entry_point *entry_address(call_id id);
/* Whether this thread is in a call that interrupted another, as from a signal handler. */
bool entry_is_nested(void);

/* describe.c: writes the arguments of a finished call, as "name=value, ...". */
void describe_arguments(const api_call *call, char *text, size_t size);
/* Prints the call for CALVK_LOG=api. */
void describe_to_log(const api_call *call);
