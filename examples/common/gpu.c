/* Devices, memory and kernels, through the original CAL API alone. */
#include "example.h"

#include <calcl.h>

#include <string.h>

enum {
    CONSTANT_VECTORS = 16
};

gpu gpu_open(CALuint ordinal)
{
    gpu opened = {.attribs.struct_size = sizeof opened.attribs};
    CHECK(calDeviceGetAttribs(&opened.attribs, ordinal));
    CHECK(calDeviceOpen(&opened.device, ordinal));
    return gpu_new_context(&opened);
}

gpu gpu_new_context(const gpu *first)
{
    gpu second = *first;
    CHECK(calCtxCreate(&second.context, second.device));
    return second;
}

void gpu_wait(const gpu *on, CALevent event)
{
    CALresult state;
    do
        state = calCtxIsEventDone(on->context, event);
    while (state == CAL_RESULT_PENDING);
    check_result(state, "calCtxIsEventDone");
}

void load_extension(void *function, CALextid extension, const char *name)
{
    CALextproc address;
    CHECK(calExtGetProc(&address, extension, name));
    memcpy(function, &address, sizeof address); /* ISO C has no cast for this */
}

buffer buffer_share(buffer shared, const gpu *with)
{
    CHECK(calCtxGetMem(&shared.mem, with->context, shared.resource));
    return shared;
}

buffer buffer_2d(const gpu *on, CALformat format, CALuint width, CALuint height)
{
    buffer made = {.format = format, .width = width, .height = height};
    CHECK(calResAllocLocal2D(&made.resource, on->device, width, height, format, 0));
    return buffer_share(made, on);
}

buffer buffer_linear(const gpu *on, CALformat format, CALuint count)
{
    buffer made = {.format = format, .width = count, .height = 1};
    CHECK(
        calResAllocLocal1D(&made.resource, on->device, count, format, CAL_RESALLOC_GLOBAL_BUFFER));
    return buffer_share(made, on);
}

buffer buffer_remote(const gpu *on, CALformat format, CALuint width, CALuint height)
{
    buffer made = {.format = format, .width = width, .height = height};
    CALdevice device = on->device;
    CHECK(calResAllocRemote2D(&made.resource, &device, 1, width, height, format,
                              CAL_RESALLOC_CACHEABLE));
    return buffer_share(made, on);
}

static size_t element_size(CALformat format)
{
    switch (format) {
    case CAL_FORMAT_UBYTE_4:
    case CAL_FORMAT_UINT_1: return 4;
    case CAL_FORMAT_UINT_4:
    case CAL_FORMAT_FLOAT_4:
    case CAL_FORMAT_DOUBLE_2: return 16;
    default: fail("element_size() does not know format %u", (unsigned)format);
    }
}

static char *map(buffer memory, size_t *pitch_bytes)
{
    void *start;
    CALuint pitch;
    CHECK(calResMap(&start, &pitch, memory.resource, 0));
    *pitch_bytes = pitch * element_size(memory.format);
    return start;
}

void buffer_write(buffer to, const void *data)
{
    size_t row = to.width * element_size(to.format), pitch;
    char *mapped = map(to, &pitch);
    for (size_t y = 0; y < to.height; y++)
        memcpy(mapped + y * pitch, (const char *)data + y * row, row);
    CHECK(calResUnmap(to.resource));
}

void *buffer_read(buffer from)
{
    size_t row = from.width * element_size(from.format), pitch;
    char *data = allocate(from.height, row);
    const char *mapped = map(from, &pitch);
    for (size_t y = 0; y < from.height; y++)
        memcpy(data + y * row, mapped + y * pitch, row);
    CHECK(calResUnmap(from.resource));
    return data;
}

CALevent buffer_copy(const gpu *on, buffer from, buffer to)
{
    CALevent event;
    CHECK(calMemCopy(&event, on->context, from.mem, to.mem, 0));
    return event;
}

kernel kernel_load(const gpu *on, const char *source)
{
    CALobject object;
    CALimage image;
    if (calclCompile(&object, CAL_LANGUAGE_IL, source, on->attribs.target) != CAL_RESULT_OK ||
        calclLink(&image, &object, 1) != CAL_RESULT_OK)
        fail("the kernel does not compile: %s", calclGetErrorString());

    kernel loaded = {.context = on->context};
    CHECK(calModuleLoad(&loaded.module, on->context, image));
    CHECK(calModuleGetEntry(&loaded.func, on->context, loaded.module, "main"));
    calclFreeImage(image);
    calclFreeObject(object);
    return loaded;
}

void kernel_bind(const kernel *k, const char *name, buffer memory)
{
    CALname handle;
    CHECK(calModuleGetName(&handle, k->context, k->module, name));
    CHECK(calCtxSetMem(k->context, handle, memory.mem));
}

void kernel_set_constants(const gpu *on, kernel *k, const void *values, size_t size)
{
    if (!k->constants.resource) {
        k->constants = buffer_remote(on, CAL_FORMAT_UINT_4, CONSTANT_VECTORS, 1);
        kernel_bind(k, "cb0", k->constants);
    }
    uint32_t vectors[CONSTANT_VECTORS][4] = {0};
    if (size > sizeof vectors)
        fail("%zu bytes of constants are too many", size);
    memcpy(vectors, values, size);
    buffer_write(k->constants, vectors);
}

CALprogramGrid kernel_grid(const kernel *k, CALuint group_size, CALuint group_count)
{
    return (CALprogramGrid){
        .func = k->func, .gridBlock = {group_size, 1, 1}, .gridSize = {group_count, 1, 1}};
}

CALevent kernel_run_grid(const kernel *k, CALuint group_size, CALuint group_count)
{
    CALevent event;
    CALprogramGrid grid = kernel_grid(k, group_size, group_count);
    CHECK(calCtxRunProgramGrid(&event, k->context, &grid));
    return event;
}

CALevent kernel_run_pixels(const kernel *k, CALuint width, CALuint height)
{
    CALevent event;
    CALdomain domain = {.width = width, .height = height};
    CHECK(calCtxRunProgram(&event, k->context, k->func, &domain));
    return event;
}
