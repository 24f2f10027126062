#include "calls/calls.h"

const argument_info argument_kinds[] = {
#define KIND(name, outer, inner, role, detail) {ROLE_##role, detail},
#include "calls/arguments.def"
#undef KIND
};

#define DESCRIBE(position, kind, name) \
    {                                  \
        ARGUMENT_##kind, #name         \
    }
#define EXPORTED(name, implementation, trait, ...) \
    {#name, TRAIT_##trait, {EACH_ARGUMENT(DESCRIBE, {0}, __VA_ARGS__)}},
#define EXTENDED EXPORTED

const call_info calls[CALL_COUNT] = {
#include "calls/calls.def"
};

const char *call_result_name(CALresult result)
{
    static const char *const names[] = {
        "OK",
        "ERROR",
        "INVALID_PARAMETER",
        "NOT_SUPPORTED",
        "ALREADY",
        "NOT_INITIALIZED",
        "BAD_HANDLE",
        "BAD_NAME_TYPE",
        "PENDING",
        "BUSY",
        "WARNING",
    };
    return (size_t)result < COUNT_OF(names) ? names[result] : "an unknown result";
}

void *call_object(const api_call *call, argument_kind kind)
{
    uintptr_t found = 0;
    for (size_t i = 0; calls[call->id].arguments[i].name; i++)
        if (calls[call->id].arguments[i].kind == kind)
            found = call->resolved[i];
    return (void *)found;
}

const CALprogramGrid *call_grids(const api_call *call, uint32_t *count)
{
    const CALprogramGridArray *array = call_object(call, ARGUMENT_GRID_ARRAY);
    const CALprogramGrid *grids = array ? array->gridArray : call_object(call, ARGUMENT_GRID);
    *count = grids && array ? array->num : grids != NULL;
    if (*count > CALL_MAX_GRIDS)
        *count = 0;
    return grids;
}

uint32_t call_kernel_count(const api_call *call)
{
    uint32_t count;
    call_grids(call, &count);
    return call_object(call, ARGUMENT_DOMAIN) ? 1 : count;
}
