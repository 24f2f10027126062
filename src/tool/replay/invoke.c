#include "tool/replay/invoke.h"

#include <stdlib.h>

#define TYPE(position, kind, name) outer_##kind
#define VALUE(position, kind, name) (outer_##kind) values[position]

#define EXPORTED(name, implementation, trait, ...)          \
    static CALresult invoke_##name(const uintptr_t *values) \
    {                                                       \
        (void)values;                                       \
        return name(EACH_ARGUMENT(VALUE, , __VA_ARGS__));   \
    }
/* Any extension gives every function. */
#define EXTENDED(name, implementation, trait, ...)                                    \
    static CALresult invoke_##name(const uintptr_t *values)                           \
    {                                                                                 \
        static union {                                                                \
            CALextproc address;                                                       \
            CALresult(CALAPIENTRY *function)(EACH_ARGUMENT(TYPE, void, __VA_ARGS__)); \
        } found;                                                                      \
        if (!found.address &&                                                         \
            calExtGetProc(&found.address, CAL_EXT_COUNTERS, #name) != CAL_RESULT_OK)  \
            return CAL_RESULT_NOT_SUPPORTED;                                          \
        return found.function(EACH_ARGUMENT(VALUE, , __VA_ARGS__));                   \
    }
#include "calls/calls.def"
#undef EXPORTED
#undef EXTENDED

CALresult call_invoke(call_id id, const uintptr_t *values)
{
    static CALresult (*const invokers[])(const uintptr_t *values) = {
#define EXPORTED(name, ...) invoke_##name,
#define EXTENDED EXPORTED
#include "calls/calls.def"
    };
    return invokers[id](values);
}

replay_settings invoke_settings(void)
{
    return (replay_settings){.invoke = call_invoke,
                             .error_string = calGetErrorString,
                             .keeps_math = getenv("CALVK_MATH") != NULL};
}
