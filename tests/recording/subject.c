/* A program to be traced and captured. It passes data in every way that CAL has.
 * Usage: subject [crash | odd-name] */
#include "rig.h"

static kernel stepping;
static buffer constants;

static CALevent step(buffer data, uint32_t constant)
{
    buffer_fill(constants, constant, 0);
    kernel_bind(stepping, "g[]", data);
    return kernel_run(stepping, 1);
}

static void map_and_copy(void)
{
    buffer local = buffer_create(LOCAL, 64, 1);
    buffer remote = buffer_create(REMOTE, 64, 1);
    buffer_fill(local, 1, 1);
    step(local, 2);
    CALevent event;
    OK(calMemCopy(&event, rig.context, local.mem, remote.mem, 0));
    event_await(rig.context, event);
    ASSERT_BUFFER(remote, 5, 3);
    REFUSED(BUSY, "", calResFree(local.resource));

    CALprogramGrid grids[] = {kernel_grid(stepping, 1), kernel_grid(stepping, 1)};
    OK(calCtxRunProgramGridArray(&event, rig.context, &(CALprogramGridArray){grids, 2, 0}));
    ASSERT_BUFFER(local, 53, 27);
    buffer_free(local);
}

/* No call tells of these writes and reads. The second write restores what the kernel replaced. */
static void use_without_mapping(buffer data, uint32_t *words)
{
    for (uint32_t turn = 0; turn < 2; turn++) {
        words[100] = 7;
        event_await(rig.context, step(data, turn));
        assert_int_equal(words[100], 21 + turn);
    }
}

static void share_memory(void)
{
    buffer mapped = buffer_create(REMOTE, 64, 1);
    use_without_mapping(mapped, buffer_map(mapped));
    static uint32_t own[64 * 4];
    CALresource wrapped;
    OK(rig.create_1d(&wrapped, rig.device, own, 64, CAL_FORMAT_UINT_4, sizeof own, 0));
    use_without_mapping(buffer_adopt(rig.context, wrapped, 64, 1), own);
}

static void sample_floats(void)
{
    CALresource handles[2];
    OK(calResAllocLocal2D(&handles[0], rig.device, 2, 1, CAL_FORMAT_FLOAT_1, 0));
    OK(calResAllocLocal2D(&handles[1], rig.device, 4, 2, CAL_FORMAT_FLOAT_1, 0));
    buffer input = buffer_adopt(rig.context, handles[0], 2, 1);
    buffer output = buffer_adopt(rig.context, handles[1], 4, 2);
    memcpy(buffer_map(input), (float[]){1000, 2000}, 8);
    OK(calResUnmap(input.resource));
    kernel sampling = kernel_load(rig.context, sampling_source);
    PFNCALSETSAMPLERPARAMS set;
    rig_find(&set, CAL_EXT_SAMPLER_PARAM, "calCtxSetSamplerParams");
    OK(set(rig.context, kernel_name(sampling, "s0"), CAL_SAMPLER_PARAM_WRAP_S,
           &(CALuint){CAL_SAMPLER_WRAP_REPEAT}));
    kernel_bind(sampling, "i0", input);
    kernel_bind(sampling, "o0", output);
    kernel_draw(sampling, 4, 2);
    assert_memory_equal(buffer_map(output), ((float[]){1000, 2000, 1000, 2000}), 16);
}

static void copy_to_the_last_device(void)
{
    CALuint count;
    CALdevice device;
    CALcontext context;
    CALresource resource;
    CALevent event;
    OK(calDeviceGetCount(&count));
    OK(calDeviceOpen(&device, count - 1));
    OK(calCtxCreate(&context, device));
    OK(calResAllocLocal1D(&resource, device, 64, CAL_FORMAT_UINT_4, 0));
    buffer far = buffer_adopt(context, resource, 64, 1);
    buffer near = buffer_create(LOCAL, 64, 1);
    step(near, 9);
    OK(rig.copy_peer(&event, rig.context, near.mem, context, far.mem, 0));
    OK(rig.wait(context, &event, 1, 0));
    ASSERT_BUFFER(far, 9, 0);
}

static void start(void)
{
    rig_begin_case(NULL);
    stepping = kernel_load(rig.context, stepping_source);
    constants = buffer_create(REMOTE, 1, 1);
    kernel_bind(stepping, "cb0", constants);
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    start();
    map_and_copy();
    if (!strcmp(mode, "crash"))
        _Exit(3);
    CALname name;
    if (!strcmp(mode, "odd-name"))
        calModuleGetName(&name, rig.context, stepping.module, "\"},\\\n\xe9<b>");
    share_memory();
    sample_floats();
    rig_stop();
    start();
    copy_to_the_last_device();
    return rig_finish();
}
