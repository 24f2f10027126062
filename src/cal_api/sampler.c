/* The sampler parameters of a module's s# names. */
#include "cal_api/objects.h"

static kernel_sampler *state_of(const api_name *sampler)
{
    return &sampler->module->bindings[sampler - sampler->module->names].sampler;
}

/* Resources have one level and samples no derivatives, which selects the magnifying filter. */
static void apply(const api_name *sampler)
{
    kernel_sampler *state = state_of(sampler);
    state->linear = sampler->sampler[CAL_SAMPLER_PARAM_MAG_FILTER] == CAL_SAMPLER_MAG_LINEAR;
    state->wrap[0] = (uint8_t)sampler->sampler[CAL_SAMPLER_PARAM_WRAP_S];
    state->wrap[1] = (uint8_t)sampler->sampler[CAL_SAMPLER_PARAM_WRAP_T];
}

void sampler_reset(api_name *sampler)
{
    static const uint32_t defaults[COUNT_OF(sampler->sampler)] = {
        [CAL_SAMPLER_PARAM_MIN_FILTER] = CAL_SAMPLER_MIN_NEAREST,
        [CAL_SAMPLER_PARAM_MAG_FILTER] = CAL_SAMPLER_MAG_NEAREST,
        [CAL_SAMPLER_PARAM_WRAP_S] = CAL_SAMPLER_WRAP_CLAMP_TO_EDGE,
        [CAL_SAMPLER_PARAM_WRAP_T] = CAL_SAMPLER_WRAP_CLAMP_TO_EDGE,
        [CAL_SAMPLER_PARAM_WRAP_R] = CAL_SAMPLER_WRAP_CLAMP_TO_EDGE,
    };
    memcpy(sampler->sampler, defaults, sizeof defaults);
    memset(state_of(sampler), 0, sizeof(kernel_sampler));
    apply(sampler);
}

/* An input stands for the sampler of its number. */
static CALresult find_sampler(api_name **name, CALsamplerParameter parameter)
{
    if ((uint32_t)parameter >= CAL_SAMPLER_PARAM_LAST)
        return FAIL(INVALID_PARAMETER, "%u is not a CALsamplerParameter", (unsigned)parameter);
    api_module *module = (*name)->module;
    const il_binding *bindings = module->program->bindings.items;
    const il_binding *given = &bindings[*name - module->names];
    bool suits = given->kind == IL_BINDING_SAMPLER || given->kind == IL_BINDING_INPUT;
    for (uint32_t i = 0; suits && i < module->program->bindings.count; i++) {
        if (bindings[i].kind == IL_BINDING_SAMPLER && bindings[i].number == given->number) {
            *name = &module->names[i];
            return CAL_RESULT_OK;
        }
    }
    return FAIL(BAD_NAME_TYPE, "%s is not a sampler: ask calModuleGetName for one such as s0",
                given->name);
}

static CALresult check_value(CALsamplerParameter parameter, uint32_t value)
{
    uint32_t largest = CAL_SAMPLER_WRAP_MIRROR_CLAMP_TO_BORDER_EXT;
    switch (parameter) {
    case CAL_SAMPLER_PARAM_DEFAULT: largest = 0; break;
    case CAL_SAMPLER_PARAM_MIN_FILTER: largest = CAL_SAMPLER_MIN_LINEAR_MIPMAP_LINEAR; break;
    case CAL_SAMPLER_PARAM_MAG_FILTER: largest = CAL_SAMPLER_MAG_LINEAR; break;
    default: break;
    }
    if (value <= largest)
        return CAL_RESULT_OK;
    if (parameter >= CAL_SAMPLER_PARAM_WRAP_S)
        return FAIL(INVALID_PARAMETER, "%u is not a CALsamplerParamWrapMode", value);
    return FAIL(NOT_SUPPORTED,
                "filter %u is neither nearest nor linear: to read four samples, use the fetch4 "
                "instruction",
                value);
}

CALresult sampler_set(api_context *context, api_name *name, CALsamplerParameter parameter,
                      const void *values)
{
    (void)context;
    CALresult result = find_sampler(&name, parameter);
    if (result != CAL_RESULT_OK)
        return result;
    if (parameter == CAL_SAMPLER_PARAM_BORDER_COLOR) {
        memcpy(state_of(name)->border, values, sizeof state_of(name)->border);
        return CAL_RESULT_OK;
    }
    uint32_t value;
    memcpy(&value, values, sizeof value);
    result = check_value(parameter, value);
    if (result != CAL_RESULT_OK)
        return result;
    if (parameter == CAL_SAMPLER_PARAM_DEFAULT)
        sampler_reset(name);
    name->sampler[parameter] = value;
    apply(name);
    return CAL_RESULT_OK;
}

CALresult sampler_get(api_context *context, api_name *name, CALsamplerParameter parameter,
                      void *values)
{
    (void)context;
    CALresult result = find_sampler(&name, parameter);
    if (result != CAL_RESULT_OK)
        return result;
    bool border = parameter == CAL_SAMPLER_PARAM_BORDER_COLOR;
    memcpy(values, border ? state_of(name)->border : &name->sampler[parameter],
           call_sampler_words(parameter) * sizeof(uint32_t));
    return CAL_RESULT_OK;
}
