/* Which extensions exist, and their functions by name. */
#include "cal_api/entry.h"
#include "cal_api/objects.h"

static const uint32_t supported[] = {
    CAL_EXT_COUNTERS,
    CAL_EXT_DOMAIN_PARAMS,
    CAL_EXT_RES_CREATE,
    CAL_EXT_COMPUTE_SHADER,
    CAL_EXT_SAMPLER_PARAM,
    CAL_PRIVATE_EXT_SAMPLER_PARAM,
    CAL_PRIVATE_EXT_DOMAIN_PARAMS,
    CAL_PRIVATE_EXT_SYNC_OBJECT,
    CAL_PRIVATE_EXT_EXTENDED_RUNPROGRAMGRID,
    CAL_PRIVATE_EXT_ATOMIC_COUNTER,
    CALVK_EXT_PEER_COPY,
};

static const struct {
    const char *name;
    call_id id;
} other_names[] = {
    {"calCtxSetSamplerParameter", CALL_calCtxSetSamplerParams},
    {"calCtxGetSamplerParameter", CALL_calCtxGetSamplerParams},
};

CALresult extension_check(CALextid extension)
{
    for (size_t i = 0; i < COUNT_OF(supported); i++)
        if (supported[i] == (uint32_t)extension)
            return CAL_RESULT_OK;
    return FAIL(NOT_SUPPORTED, "calvk has no extension 0x%x: docs/api.md lists those it has",
                (unsigned)extension);
}

CALresult extension_get_version(CALuint *major, CALuint *minor, CALextid extension)
{
    CALresult result = extension_check(extension);
    *major = result == CAL_RESULT_OK;
    *minor = 0;
    return result;
}

static call_id find_call(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(other_names); i++)
        if (!strcmp(name, other_names[i].name))
            return other_names[i].id;
    call_id id = 0;
    while (id < CALL_COUNT && strcmp(name, calls[id].name) != 0)
        id++;
    return id;
}

/* Functions moved between private and public extensions, so any that exists gives them all. */
CALresult extension_get_function(CALextproc *function, CALextid extension, const CALchar *name)
{
    CALresult result = extension_check(extension);
    if (result != CAL_RESULT_OK)
        return result;
    call_id id = find_call(name);
    if (id == CALL_COUNT)
        return FAIL(NOT_SUPPORTED, "extension 0x%x has no function '%.64s': docs/api.md lists them",
                    (unsigned)extension, name);
    entry_point *address = entry_address(id);
    memcpy(function, &address, sizeof *function);
    return CAL_RESULT_OK;
}
