/* The runtime's functions as data, for code that treats them all alike. */
#pragma once

#include "base/util.h"

#include <cal_private_ext.h>
#include <calvk.h>

/* Those from HANDLE_MEM on belong to one context. */
typedef enum handle_kind {
    HANDLE_DEVICE,
    HANDLE_RESOURCE,
    HANDLE_CONTEXT,
    HANDLE_MEM,
    HANDLE_MODULE,
    HANDLE_FUNC,
    HANDLE_NAME,
    HANDLE_COUNTER,
} handle_kind;

typedef enum argument_role {
    ROLE_WORD,
    ROLE_HANDLE, /* looked up before the call */
    ROLE_OUTPUT, /* this and the rest are pointers, which must not be null */
    ROLE_INPUT,
    ROLE_LIST,
} argument_role;

typedef enum argument_kind {
#define KIND(name, ...) ARGUMENT_##name,
#include "calls/arguments.def"
#undef KIND
} argument_kind;

typedef struct argument_info {
    argument_role role;
    uint32_t detail;
} argument_info;

extern const argument_info argument_kinds[];

typedef enum call_trait {
    TRAIT_LIFECYCLE,
    TRAIT_ANYTIME, /* needs no calInit, and changes nothing that a replay would need */
    TRAIT_QUERIES, /* needs calInit, and changes nothing */
    TRAIT_ACTS,
    TRAIT_RELEASES, /* destructors call it after calShutdown, so that is not logged */
} call_trait;

typedef enum call_id {
#define EXPORTED(name, ...) CALL_##name,
#define EXTENDED EXPORTED
#include "calls/calls.def"
#undef EXPORTED
#undef EXTENDED
    CALL_COUNT
} call_id;

enum {
    CALL_MAX_ARGUMENTS = 8,
    CALL_MAX_GRIDS = 1 << 16, /* in a grid array */
    CAL_PITCH_ALIGNMENT = 64, /* in elements */
};

typedef struct call_info {
    const char *name;
    call_trait trait;
    struct call_argument {
        argument_kind kind;
        const char *name; /* NULL after the last */
    } arguments[CALL_MAX_ARGUMENTS + 1];
} call_info;

extern const call_info calls[CALL_COUNT];

/* One call, as it is being made. */
typedef struct api_call {
    call_id id;
    uintptr_t values[CALL_MAX_ARGUMENTS];   /* as the program passed them */
    uintptr_t resolved[CALL_MAX_ARGUMENTS]; /* the same, but with objects for handles */
    CALresult result;
} api_call;

/* The resolved value of the last argument of this kind, or NULL. */
void *call_object(const api_call *call, argument_kind kind);
/* The grids of a compute launch; `count` is 0 for other calls, and for an array that is refused. */
const CALprogramGrid *call_grids(const api_call *call, uint32_t *count);
/* How many kernels a call launches. */
uint32_t call_kernel_count(const api_call *call);

/* Writes the arguments of a finished call, as "name=value, ...". */
void describe_arguments(const api_call *call, char *text, size_t size);
/* Prints the call for CALVK_LOG=api. */
void describe_to_log(const api_call *call);

/* Without the CAL_RESULT_ prefix. */
const char *call_result_name(CALresult result);

static inline bool call_launches(call_id id)
{
    return id == CALL_calCtxRunProgram || id == CALL_calCtxRunProgramParams ||
           id == CALL_calCtxRunProgramGrid || id == CALL_calCtxRunProgramGridArray;
}

static inline bool call_copies(call_id id)
{
    return id == CALL_calMemCopy || id == CALL_calvkMemCopyPeer;
}

/* A CALevent is the runtime's event number, wrapped so as to skip 0. This is the latest number up
 * to `last` that has the handle, which must have been issued. */
static inline uint64_t call_event_number(CALevent handle, uint64_t last)
{
    return handle ? handle + (last - handle) / UINT32_MAX * UINT32_MAX : 0;
}

/* How many dwords a value of this sampler parameter has. */
static inline uint32_t call_sampler_words(uint32_t parameter)
{
    return parameter == CAL_SAMPLER_PARAM_BORDER_COLOR ? 4 : 1;
}

/* What follows is for expanding calls.def. */

#define KIND(name, outer, ...) typedef outer outer_##name;
#include "calls/arguments.def"
#undef KIND

/* EACH_ARGUMENT(F, none, (kind, name)...) lists F(position, kind, name) for each argument, or gives
 * `none` for a function that has none. */
#define EACH_ARGUMENT(F, none, ...)                                                            \
    EACH_PICK(__VA_ARGS__, EACH_8, EACH_7, EACH_6, EACH_5, EACH_4, EACH_3, EACH_2, EACH_FEW, ) \
    (F, none, __VA_ARGS__)
#define EACH_PICK(a, b, c, d, e, f, g, h, chosen, ...) chosen
#define EACH_CHOOSE(...) EACH_PICK(__VA_ARGS__)
#define EACH_OPEN(...) __VA_ARGS__
#define EACH_CALL(F, ...) F(__VA_ARGS__)
#define EACH_ONE(F, position, pair) EACH_CALL(F, position, EACH_OPEN pair)
/* An opened pair counts as two, and an opened nothing as one. */
#define EACH_FEW(F, none, a) EACH_CHOOSE(EACH_OPEN a, , , , , , , EACH_1, EACH_0, )(F, none, a)
#define EACH_0(F, none, a) none
#define EACH_1(F, none, a) EACH_ONE(F, 0, a)
#define EACH_2(F, none, a, b) EACH_1(F, , a), EACH_ONE(F, 1, b)
#define EACH_3(F, none, a, b, c) EACH_2(F, , a, b), EACH_ONE(F, 2, c)
#define EACH_4(F, none, a, b, c, d) EACH_3(F, , a, b, c), EACH_ONE(F, 3, d)
#define EACH_5(F, none, a, b, c, d, e) EACH_4(F, , a, b, c, d), EACH_ONE(F, 4, e)
#define EACH_6(F, none, a, b, c, d, e, f) EACH_5(F, , a, b, c, d, e), EACH_ONE(F, 5, f)
#define EACH_7(F, none, a, b, c, d, e, f, g) EACH_6(F, , a, b, c, d, e, f), EACH_ONE(F, 6, g)
#define EACH_8(F, none, a, b, c, d, e, f, g, h) EACH_7(F, , a, b, c, d, e, f, g), EACH_ONE(F, 7, h)
