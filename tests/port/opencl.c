#include "base/error.h"
#include "device.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdlib.h>

const port_language device_language = PORT_TO_OPENCL;

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static bool succeeds(cl_int status, const char *action)
{
    return status == CL_SUCCESS || error_set("OpenCL error %d in %s", status, action);
}

bool device_open(void)
{
    cl_platform_id platform;
    cl_int status;
    if (!succeeds(clGetPlatformIDs(1, &platform, NULL), "finding a platform") ||
        !succeeds(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL),
                  "finding a device"))
        return false;
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    queue = context ? clCreateCommandQueue(context, device, 0, &status) : NULL;
    return succeeds(status, "opening the device");
}

static cl_kernel build(arena *memory, cl_program program, const char *name)
{
    const char *more = getenv("TEST_PORT_FLAGS");
    const char *flags =
        arena_format(memory, "-w -cl-fp32-correctly-rounded-divide-sqrt %s", more ? more : "");
    if (clBuildProgram(program, 1, &device, flags, NULL, NULL) == CL_SUCCESS)
        return clCreateKernel(program, name, NULL);
    size_t size = 0;
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = ARENA_NEW(memory, char, size + 1);
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    error_set("it does not compile: %s", log);
    return NULL;
}

static bool run_kernel(cl_kernel kernel, const device_launch *launch, cl_mem *memories)
{
    cl_int status = CL_SUCCESS;
    for (uint32_t i = 0; !status && i < launch->buffers.count; i++)
        memories[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, launch->buffers.items[i].size,
                                     launch->buffers.items[i].bytes, &status);
    for (uint32_t i = 0; !status && i < launch->arguments.count; i++) {
        const device_argument *argument = &launch->arguments.items[i];
        status = argument->word_count
                     ? clSetKernelArg(kernel, i, 4 * argument->word_count, argument->words)
                     : clSetKernelArg(kernel, i, sizeof(cl_mem), &memories[argument->buffer]);
    }
    size_t local[3], global[3];
    for (unsigned axis = 0; axis < 3; axis++)
        global[axis] = (local[axis] = launch->group_size[axis]) * launch->groups[axis];
    if (!status)
        status = clEnqueueNDRangeKernel(queue, kernel, 3, NULL, global, local, 0, NULL, NULL);
    for (uint32_t i = 0; !status && i < launch->buffers.count; i++)
        status = clEnqueueReadBuffer(queue, memories[i], CL_TRUE, 0, launch->buffers.items[i].size,
                                     launch->buffers.items[i].bytes, 0, NULL, NULL);
    return succeeds(status, "the launch") && succeeds(clFinish(queue), "the kernel");
}

bool device_run(arena *memory, const device_launch *launch)
{
    const char *source = launch->source;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    cl_kernel kernel = build(memory, program, launch->name);
    cl_mem *memories = ARENA_NEW(memory, cl_mem, launch->buffers.count + 1);
    bool ran = kernel && run_kernel(kernel, launch, memories);
    for (; *memories; memories++)
        clReleaseMemObject(*memories);
    if (kernel)
        clReleaseKernel(kernel);
    clReleaseProgram(program);
    return ran;
}
