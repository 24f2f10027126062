#include "cal_api/calls.h"

const argument_info argument_kinds[] = {
#define KIND(name, outer, inner, role, detail) {ROLE_##role, detail},
#include "cal_api/arguments.def"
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
#include "cal_api/calls.def"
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
