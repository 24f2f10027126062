#include "base/error.h"
#include "device.h"

#include <cuda.h>
#include <nvrtc.h>

const port_language device_language = PORT_TO_CUDA;

static int capability[2];

static bool succeeds(CUresult status)
{
    const char *text = "an unknown error";
    if (status != CUDA_SUCCESS)
        cuGetErrorString(status, &text);
    return status == CUDA_SUCCESS || error_set("CUDA: %s", text);
}

bool device_open(void)
{
    CUdevice device;
    CUcontext context;
    return succeeds(cuInit(0)) && succeeds(cuDeviceGet(&device, 0)) &&
           succeeds(cuDeviceGetAttribute(&capability[0],
                                         CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device)) &&
           succeeds(cuDeviceGetAttribute(&capability[1],
                                         CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device)) &&
           succeeds(cuDevicePrimaryCtxRetain(&context, device)) &&
           succeeds(cuCtxSetCurrent(context));
}

/* Returns the machine code. */
static char *compile(arena *memory, const char *source)
{
    const char *flags[] = {"--std=c++17", "--fmad=false", "-w",
                           arena_format(memory, "-arch=sm_%d%d", capability[0], capability[1])};
    nvrtcProgram program;
    size_t size = 0;
    if (nvrtcCreateProgram(&program, source, "port.cu", 0, NULL, NULL) != NVRTC_SUCCESS) {
        error_set("NVRTC cannot create a program");
        return NULL;
    }
    bool compiled = nvrtcCompileProgram(program, COUNT_OF(flags), flags) == NVRTC_SUCCESS;
    (compiled ? nvrtcGetCUBINSize : nvrtcGetProgramLogSize)(program, &size);
    char *output = ARENA_NEW(memory, char, size + 1);
    (compiled ? nvrtcGetCUBIN : nvrtcGetProgramLog)(program, output);
    nvrtcDestroyProgram(&program);
    if (!compiled)
        error_set("it does not compile: %s", output);
    return compiled ? output : NULL;
}

static bool run_kernel(arena *memory, CUfunction kernel, const device_launch *launch,
                       CUdeviceptr *memories)
{
    const device_buffer *buffers = launch->buffers.items;
    bool going = true;
    for (uint32_t i = 0; going && i < launch->buffers.count; i++)
        going = succeeds(cuMemAlloc(&memories[i], buffers[i].size)) &&
                succeeds(cuMemcpyHtoD(memories[i], buffers[i].bytes, buffers[i].size));
    void **values = ARENA_NEW(memory, void *, launch->arguments.count + 1);
    for (uint32_t i = 0; i < launch->arguments.count; i++) {
        device_argument *argument = &launch->arguments.items[i];
        values[i] = argument->word_count ? (void *)argument->words : &memories[argument->buffer];
    }
    const uint32_t *groups = launch->groups, *size = launch->group_size;
    going = going &&
            succeeds(cuLaunchKernel(kernel, groups[0], groups[1], groups[2], size[0], size[1],
                                    size[2], 0, NULL, values, NULL)) &&
            succeeds(cuCtxSynchronize());
    for (uint32_t i = 0; going && i < launch->buffers.count; i++)
        going = succeeds(cuMemcpyDtoH(buffers[i].bytes, memories[i], buffers[i].size));
    return going;
}

bool device_run(arena *memory, const device_launch *launch)
{
    const char *code = compile(memory, launch->source);
    CUmodule module;
    CUfunction kernel;
    if (!code || !succeeds(cuModuleLoadData(&module, code)))
        return false;
    CUdeviceptr *memories = ARENA_NEW(memory, CUdeviceptr, launch->buffers.count + 1);
    bool ran = succeeds(cuModuleGetFunction(&kernel, module, launch->name)) &&
               run_kernel(memory, kernel, launch, memories);
    for (; *memories; memories++)
        cuMemFree(*memories);
    cuModuleUnload(module);
    return ran;
}
