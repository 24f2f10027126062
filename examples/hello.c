/* The smallest complete CAL program: y = 2x + 1 for an array of floats, on the GPU.
 *
 *     cc hello.c $(pkg-config --cflags --libs calvk) -o hello
 */
#include <cal.h>
#include <calcl.h>

#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

enum {
    COUNT = 1024
};

/* A kernel is text in AMD's intermediate language, IL. This is a pixel kernel: CAL runs it once
 * for each element of its output o0, and tells it in v0 which element that is. */
static const char source[] =
    "il_ps_2_0\n"
    "dcl_input_position_interp(linear_noperspective) v0.xy__\n"
    "dcl_resource_id(0)_type(1d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)\n"
    "dcl_output_generic o0\n"
    "dcl_literal l0, 2.0, 1.0, 0.0, 0.0\n"
    "sample_resource(0)_sampler(0) r0, v0.x\n" /* r0 = the same element of the input i0 */
    "mad o0, r0, l0.x, l0.y\n"                 /* o0 = r0 * 2 + 1 */
    "end\n";

/* Every call gives a result code, and leaves the reason for a failure in a string. */
static void check(CALresult result, const char *(CALAPIENTRY *reason)(void))
{
    if (result != CAL_RESULT_OK) {
        fprintf(stderr, "FAILED: %s\n", reason());
        exit(EXIT_FAILURE);
    }
}
#define CAL(call) check(call, calGetErrorString)     /* for the runtime, libaticalrt */
#define CALCL(call) check(call, calclGetErrorString) /* for the compiler, libaticalcl */

int main(void)
{
    /* 1. Open the first GPU. A context is a queue of work for it. */
    CALdevice device;
    CALdeviceinfo info;
    CALcontext context;
    CAL(calInit());
    CAL(calDeviceGetInfo(&info, 0));
    CAL(calDeviceOpen(&device, 0));
    CAL(calCtxCreate(&context, device));

    /* 2. Compile the text to an object, link that to an image, and load the image as a module. */
    CALobject object;
    CALimage image;
    CALmodule module;
    CALfunc entry;
    CALCL(calclCompile(&object, CAL_LANGUAGE_IL, source, info.target));
    CALCL(calclLink(&image, &object, 1));
    CAL(calModuleLoad(&module, context, image));
    CAL(calModuleGetEntry(&entry, context, module, "main"));

    /* 3. Allocate two resources in the GPU's memory. The CPU reaches one by mapping it. */
    CALresource x, y;
    void *mapped;
    CALuint pitch; /* the distance between rows, which only a 2D resource needs */
    CAL(calResAllocLocal1D(&x, device, COUNT, CAL_FORMAT_FLOAT_1, 0));
    CAL(calResAllocLocal1D(&y, device, COUNT, CAL_FORMAT_FLOAT_1, 0));
    CAL(calResMap(&mapped, &pitch, x, 0));
    for (int i = 0; i < COUNT; i++)
        ((float *)mapped)[i] = (float)i;
    CAL(calResUnmap(x));

    /* 4. Bind them to the kernel's names. A context knows a resource by a handle of its own. */
    CALmem x_mem, y_mem;
    CALname i0, o0;
    CAL(calCtxGetMem(&x_mem, context, x));
    CAL(calCtxGetMem(&y_mem, context, y));
    CAL(calModuleGetName(&i0, context, module, "i0"));
    CAL(calModuleGetName(&o0, context, module, "o0"));
    CAL(calCtxSetMem(context, i0, x_mem));
    CAL(calCtxSetMem(context, o0, y_mem));

    /* 5. Queue a launch over the whole output. Asking after its event starts it. */
    struct timeval start, end;
    CALdomain domain = {.x = 0, .y = 0, .width = COUNT, .height = 1};
    CALevent event;
    CALresult state;
    gettimeofday(&start, NULL);
    CAL(calCtxRunProgram(&event, context, entry, &domain));
    do
        state = calCtxIsEventDone(context, event);
    while (state == CAL_RESULT_PENDING);
    CAL(state);
    gettimeofday(&end, NULL);

    /* 6. Read the answer. */
    int wrong = 0;
    CAL(calResMap(&mapped, &pitch, y, 0));
    for (int i = 0; i < COUNT; i++)
        wrong += ((float *)mapped)[i] != (float)(2 * i + 1);
    CAL(calResUnmap(y));

    /* 7. Give everything back. */
    CAL(calCtxReleaseMem(context, x_mem));
    CAL(calCtxReleaseMem(context, y_mem));
    CAL(calResFree(x));
    CAL(calResFree(y));
    CAL(calModuleUnload(context, module));
    CALCL(calclFreeImage(image));
    CALCL(calclFreeObject(object));
    CAL(calCtxDestroy(context));
    CAL(calDeviceClose(device));
    CAL(calShutdown());

    if (wrong > 0) {
        fprintf(stderr, "FAILED: %d of %d values are wrong\n", wrong, COUNT);
        return EXIT_FAILURE;
    }
    double ms =
        (double)(end.tv_sec - start.tv_sec) * 1e3 + (double)(end.tv_usec - start.tv_usec) / 1e3;
    printf("passed: y = 2x + 1 for %d values in %.2f ms\n", COUNT, ms);
    return EXIT_SUCCESS;
}
