/* libaticalrt's entry points. Every call passes through dispatch(), which checks the arguments by
 * their kinds, runs the implementation and reports the outcome. */
#include "cal_api/entry.h"

#include "base/host_state.h"
#include "base/log.h"
#include "cal_api/objects.h"

#include <stdio.h>

typedef CALresult implementation(const uintptr_t *resolved);

/* What a call must give back when it ends. */
typedef struct holdings {
    CALuint handles[CALL_MAX_ARGUMENTS];
    uint32_t count;
    api_context *locked[2]; /* in order of address, so that two copies cannot deadlock */
} holdings;

static _Thread_local struct {
    uint32_t depth;
    gpu_variant *missing; /* that the call needs compiled */
    char failure[1100];   /* error_text() also changes in calls that recover and succeed */
} thread;

const CALchar *CALAPIENTRY calGetErrorString(void)
{
    return *thread.failure ? thread.failure : "No Error";
}

bool entry_is_nested(void)
{
    return thread.depth > 1;
}

CALresult entry_retry_after(gpu_variant *missing)
{
    thread.missing = missing;
    return CAL_RESULT_PENDING;
}

/* Also clears the outputs, all of them, since old programs drop result codes. */
static bool check_pointers(const api_call *call)
{
    bool sound = true;
    const struct call_argument *arguments = calls[call->id].arguments;
    for (size_t i = 0; arguments[i].name; i++) {
        argument_info kind = argument_kinds[arguments[i].kind];
        if (kind.role < ROLE_OUTPUT || (kind.role == ROLE_LIST && !call->values[i + 1]))
            continue;
        if (!call->values[i] && arguments[i].kind == ARGUMENT_IMAGE)
            sound = error_set("image is null: it comes from calclLink or calImageRead; did "
                              "calclCompile fail?");
        else if (!call->values[i])
            sound = error_set("%s is a null pointer: pass a valid address", arguments[i].name);
        else if (kind.role == ROLE_OUTPUT)
            memset((void *)call->values[i], 0, kind.detail);
    }
    return sound;
}

static void note_lock(holdings *held, api_context *context)
{
    api_context *first = held->locked[0];
    if (!first || (uintptr_t)context < (uintptr_t)first) {
        held->locked[0] = context;
        held->locked[1] = first;
    } else if (context != first) {
        held->locked[1] = context;
    }
}

static bool hold_shared_objects(api_call *call, holdings *held)
{
    const struct call_argument *arguments = calls[call->id].arguments;
    for (size_t i = 0; arguments[i].name; i++) {
        argument_info kind = argument_kinds[arguments[i].kind];
        if (kind.role != ROLE_HANDLE || kind.detail >= HANDLE_MEM)
            continue;
        CALuint handle = (CALuint)call->values[i];
        void *object = handle_hold((handle_kind)kind.detail, handle, arguments[i].name);
        if (!object)
            return false;
        held->handles[held->count++] = handle;
        call->resolved[i] = (uintptr_t)object;
        if (arguments[i].kind == ARGUMENT_CONTEXT)
            note_lock(held, object);
    }
    return true;
}

static bool find_owned_objects(api_call *call)
{
    CALcontext owner = 0;
    const struct call_argument *arguments = calls[call->id].arguments;
    for (size_t i = 0; arguments[i].name; i++) {
        argument_info kind = argument_kinds[arguments[i].kind];
        CALuint handle = (CALuint)call->values[i];
        if (arguments[i].kind == ARGUMENT_CONTEXT)
            owner = handle;
        if (kind.role != ROLE_HANDLE || kind.detail < HANDLE_MEM ||
            (!handle && arguments[i].kind == ARGUMENT_MEM_OR_NONE))
            continue;
        call->resolved[i] =
            (uintptr_t)handle_find((handle_kind)kind.detail, handle, owner, arguments[i].name);
        if (!call->resolved[i])
            return false;
    }
    return true;
}

static CALresult run_observed(api_call *call, implementation *run)
{
    if (!observe_wants_operands())
        return run(call->resolved);
    call_operands operands = operands_of(call);
    observe_before(call, &operands);
    call->result = run(call->resolved);
    observe_after(call, &operands);
    return call->result;
}

static CALresult run_locked(api_call *call, implementation *run, const holdings *held)
{
    for (size_t i = 0; i < COUNT_OF(held->locked) && held->locked[i]; i++)
        mutex_lock(&held->locked[i]->lock);
    CALresult result = find_owned_objects(call) ? run_observed(call, run) : CAL_RESULT_BAD_HANDLE;
    for (size_t i = 0; i < COUNT_OF(held->locked) && held->locked[i]; i++)
        mutex_unlock(&held->locked[i]->lock);
    return result;
}

static CALresult run_with_objects(api_call *call, implementation *run)
{
    holdings held = {.count = 0};
    CALresult result =
        hold_shared_objects(call, &held) ? run_locked(call, run, &held) : CAL_RESULT_BAD_HANDLE;
    while (result == CAL_RESULT_PENDING && thread.missing) {
        bool compiled = gpu_variant_compile(thread.missing);
        thread.missing = NULL;
        result = compiled ? run_locked(call, run, &held) : CAL_RESULT_ERROR;
    }
    while (held.count)
        handle_release(held.handles[--held.count]);
    return result;
}

static CALresult check_and_run(api_call *call, implementation *run)
{
    memcpy(call->resolved, call->values, sizeof call->resolved);
    if (!check_pointers(call))
        return CAL_RESULT_INVALID_PARAMETER;
    if (calls[call->id].trait <= TRAIT_ANYTIME)
        return run(call->resolved);
    if (entry_is_nested())
        return FAIL(BUSY, "this thread is already inside a CAL call: do not call CAL, or exit(), "
                          "from a signal handler");
    if (!library_enter())
        return library_pretends_done(call) ? CAL_RESULT_OK : CAL_RESULT_NOT_INITIALIZED;
    CALresult result = run_with_objects(call, run);
    library_leave();
    return result;
}

/* Some failures are answers to a question, or what destructors do as a matter of course. */
static bool is_routine(const api_call *call)
{
    call_trait trait = calls[call->id].trait;
    switch (call->result) {
    case CAL_RESULT_ALREADY: return true;
    case CAL_RESULT_NOT_SUPPORTED: return trait == TRAIT_ANYTIME;
    case CAL_RESULT_NOT_INITIALIZED:
        return library_has_stopped() && (trait == TRAIT_RELEASES || trait == TRAIT_LIFECYCLE);
    default: return false;
    }
}

static CALresult run_and_report(api_call *call, implementation *run)
{
    thread.depth++;
    uint64_t start = observe_enter(call);
    call->result = check_and_run(call, run);
    if (start && !entry_is_nested() && !library_is_forked())
        observe_leave(call, start);
    if (log_enabled(LOG_API))
        describe_to_log(call);
    if (call->result != CAL_RESULT_OK && call->result != CAL_RESULT_PENDING) {
        snprintf(thread.failure, sizeof thread.failure, "%s: %s", calls[call->id].name,
                 error_text());
        if (!is_routine(call))
            log_error("%s", thread.failure);
    }
    thread.depth--;
    return call->result;
}

/* Programs make these several times for each launch, and reading the floating-point state would
 * double their cost. They use no floats, except on paths where the runtime saves the state. */
static bool is_bookkeeping(call_id id)
{
    return (id == CALL_calCtxSetMem || id == CALL_calModuleGetName ||
            id == CALL_calModuleGetEntry || id == CALL_calResMap || id == CALL_calResUnmap) &&
           !observe_wants_operands();
}

static CALresult dispatch(api_call *call, implementation *run)
{
    if (is_bookkeeping(call->id))
        return run_and_report(call, run);
    float_state floats;
    float_state_save(&floats);
    CALresult result = run_and_report(call, run);
    float_state_restore(&floats);
    return result;
}

#define KIND(name, outer, inner, ...) typedef inner inner_##name;
#include "calls/arguments.def"
#undef KIND

#define PARAMETER(position, kind, name) outer_##kind name
#define VALUE(position, kind, name) (uintptr_t)(name)
#define RESOLVED(position, kind, name) (inner_##kind) resolved[position]

#define ENTRY_POINT(linkage, name, implementation, trait, ...)                                 \
    static CALresult run_##name(const uintptr_t *resolved)                                     \
    {                                                                                          \
        (void)resolved;                                                                        \
        return implementation(EACH_ARGUMENT(RESOLVED, , __VA_ARGS__));                         \
    }                                                                                          \
    linkage CALresult CALAPIENTRY name(EACH_ARGUMENT(PARAMETER, void, __VA_ARGS__))            \
    {                                                                                          \
        api_call call = {.id = CALL_##name, .values = {EACH_ARGUMENT(VALUE, 0, __VA_ARGS__)}}; \
        return dispatch(&call, run_##name);                                                    \
    }
#define EXPORTED(...) ENTRY_POINT(, __VA_ARGS__)
#define EXTENDED(...) ENTRY_POINT(static, __VA_ARGS__)
#include "calls/calls.def"
#undef EXPORTED
#undef EXTENDED

entry_point *entry_address(call_id id)
{
    static entry_point *const addresses[] = {
#define EXPORTED(name, ...) (entry_point *)name,
#define EXTENDED EXPORTED
#include "calls/calls.def"
    };
    return addresses[id];
}
