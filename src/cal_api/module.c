/* Images, modules and their names. */
#include "base/options.h"
#include "cal_api/objects.h"
#include "translate/image.h"

#include <stdlib.h>

CALresult module_read_image(CALimage *image, const void *bytes, CALuint size)
{
    *image = image_read(bytes, size);
    return api_result(*image);
}

CALresult module_free_image(CALimage image)
{
    return image_free(image) ? CAL_RESULT_OK : CAL_RESULT_BAD_HANDLE;
}

static void destroy_module(void *object)
{
    api_module *module = object;
    handle_retire(module->entry);
    for (uint32_t i = 0; i < module->program->bindings.count; i++)
        handle_retire(module->names[i].handle);
    gpu_module_unload(module->gpu);
    free(module->bindings);
    free(module);
}

static api_module *create_module(gpu_module *loaded)
{
    const il_program *program = gpu_module_program(loaded);
    uint32_t count = program->bindings.count;
    api_module *module = library_allocate(sizeof *module + count * sizeof(api_name));
    gpu_binding *bindings = library_allocate((count + 1) * sizeof *bindings);
    if (!module || !bindings) {
        free(module);
        free(bindings);
        gpu_module_unload(loaded);
        return NULL;
    }
    module->gpu = loaded;
    module->program = program;
    module->bindings = bindings;
    for (uint32_t i = 0; i < count; i++) {
        module->names[i].module = module;
        module->appends |= program->bindings.items[i].counted;
        sampler_reset(&module->names[i]);
    }
    return module;
}

CALresult module_load(CALmodule *handle, api_context *context, CALimage image)
{
    image_entry entry;
    il_generation generation;
    void *copy = image_copy(image);
    if (!copy)
        return CAL_RESULT_ERROR;
    gpu_module *loaded = NULL;
    if (image_find_entry(copy, identity_target(), &entry) &&
        image_target_generation(entry.target, &generation))
        loaded = gpu_module_load(context->device->gpu, entry.text, entry.size, generation);
    image_free(copy);
    api_module *module = loaded ? create_module(loaded) : NULL;
    return api_result(module && handle_create(HANDLE_MODULE, context->handle, module,
                                              destroy_module, &module->handle, handle));
}

CALresult module_unload(api_context *context, api_module *module)
{
    (void)context;
    handle_retire(module->handle);
    return CAL_RESULT_OK;
}

/* Programs ask again before every launch, so each part of a module gets one handle. */
static CALresult give_part(handle_kind kind, const api_context *context, void *part, CALuint *own,
                           CALuint *handle)
{
    *handle = *own;
    return api_result(*own || handle_create(kind, context->handle, part, NULL, own, handle));
}

CALresult module_get_entry(CALfunc *handle, api_context *context, api_module *module,
                           const char *entry)
{
    if (strcmp(entry, "main") != 0)
        return FAIL(ERROR,
                    "there is no entry '%.64s': a module's only entry is 'main', so load each "
                    "kernel as a module of its own",
                    entry);
    return give_part(HANDLE_FUNC, context, module, &module->entry, handle);
}

static CALresult refuse_name(const il_program *program, const char *variable)
{
    char names[512] = "";
    size_t length = 0;
    for (uint32_t i = 0; i < program->bindings.count && length < sizeof names - 32; i++)
        length += (size_t)snprintf(names + length, sizeof names - length, "%s%s", i ? ", " : "",
                                   program->bindings.items[i].name);
    const char *cure = "Declare it in the IL, or ask for one of those";
    if (program->compute && variable[0] == 'o')
        cure = "A compute kernel (il_cs) has no o# outputs: its output goes through g[] or a UAV";
    else if (!length)
        cure = "Declare it in the IL";
    return FAIL(ERROR, "the kernel has no name '%.64s'; %s%s%s. %s", variable,
                length ? "its names are " : "it has no names", names,
                length < sizeof names - 32 ? "" : ", ...", cure);
}

CALresult module_get_name(CALname *handle, api_context *context, api_module *module,
                          const char *variable)
{
    for (uint32_t i = 0; i < module->program->bindings.count; i++) {
        api_name *name = &module->names[i];
        if (!strcmp(variable, module->program->bindings.items[i].name))
            return give_part(HANDLE_NAME, context, name, &name->handle, handle);
    }
    return refuse_name(module->program, variable);
}

CALresult module_bind(api_context *context, api_name *name, api_mem *mem)
{
    (void)context;
    name->mem = mem ? mem->handle : 0;
    return CAL_RESULT_OK;
}

static CALfuncInfo describe_program(const il_program *program)
{
    uint32_t threads = program->max_group_threads;
    bool declared = program->group_size[0] != 0;
    CALfuncInfo info = {
        .numSharedGPRUser = program->shared_register_count,
        .numSharedGPRTotal = program->shared_register_count,
        .numThreadPerGroup = threads,
        .numThreadPerGroupX = declared ? program->group_size[0] : threads,
        .numThreadPerGroupY = declared ? program->group_size[1] : program->compute,
        .numThreadPerGroupZ = declared ? program->group_size[2] : program->compute,
        .numWavefrontPerSIMD = (CALuint)divide_up(MAX(threads, 1), IL_WAVEFRONT_SIZE),
        .wavefrontSize = IL_WAVEFRONT_SIZE,
        .numGPRsAvailable = IL_MAX_TEMPS,
        .numGPRsUsed = program->temp_count,
        .LDSSizeAvailable = IL_MAX_LDS_BYTES,
        .LDSSizeUsed = program->lds_bytes,
        .numVGPRsAvailable = IL_MAX_TEMPS,
        .numVGPRsUsed = program->temp_count,
    };
    for (uint32_t i = 0; i < program->arrays.count; i++)
        info.maxScratchRegsNeeded += program->arrays.items[i];
    return info;
}

/* The structure has no size field, and its members moved between SDKs. */
CALresult module_get_info(CALfuncInfo *info, api_context *context, api_module *module,
                          api_module *entry)
{
    (void)context;
    if (entry != module)
        return FAIL(BAD_HANDLE,
                    "func is another module's entry: pass the module that it came from");
    CALfuncInfo all = describe_program(module->program);
    /* The older layouts end with these, after the number of groups. */
    CALuint old_tail[] = {all.numWavefrontPerSIMD, all.numWavefrontPerSIMD, CAL_FALSE, CAL_FALSE};
    char *bytes = (char *)info;
    size_t size = sizeof all;
    switch (options_get()->func_info) {
    case OPTION_FUNC_INFO_1_4:
        size = offsetof(CALfuncInfo, numThreadPerGroupX);
        memcpy(bytes + size, &all.totalNumThreadGroup, sizeof(CALuint));
        memcpy(bytes + size + sizeof(CALuint), old_tail, sizeof old_tail);
        break;
    case OPTION_FUNC_INFO_2_0:
        size = offsetof(CALfuncInfo, numWavefrontPerSIMD);
        memcpy(bytes + size, old_tail, sizeof old_tail);
        break;
    case OPTION_FUNC_INFO_COMMON: size = offsetof(CALfuncInfo, isMaxNumWavePerSIMD); break;
    case OPTION_FUNC_INFO_2_3: size = offsetof(CALfuncInfo, numSGPRsAvailable); break;
    default: break;
    }
    memcpy(bytes, &all, size);
    return CAL_RESULT_OK;
}
