/* A program to be traced and captured. It passes data in every way that CAL has.
 * Usage: subject [crash | odd-name | stale-pointer | poll COUNT | linger | freed] */
#include "rig.h"

#include <unistd.h>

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
    for (uint32_t pass = 0; pass < 2; pass++) {
        words[100] = 7;
        event_await(rig.context, step(data, pass));
        assert_int_equal(words[100], 21 + pass);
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

/* A remote resource's pointer stays good after the unmap. */
static void use_after_unmapping(void)
{
    buffer remote = buffer_create(REMOTE, 64, 1);
    uint32_t *words = buffer_map(remote);
    OK(calResUnmap(remote.resource));
    use_without_mapping(remote, words);
    assert_int_equal(buffer_map(remote)[100], 22);
}

/* Alternates between two contexts, in each way that a program can wait. */
static void poll_two_contexts(unsigned long count)
{
    CALcontext contexts[2] = {rig.context};
    OK(calCtxCreate(&contexts[1], rig.device));
    CALevent events[2];
    for (int i = 0; i < 2; i++) {
        CALresource resource;
        OK(calResAllocLocal1D(&resource, rig.device, 1 << 18, CAL_FORMAT_UINT_4, 0));
        kernel numbering = kernel_load(contexts[i], numbering_source);
        kernel_bind(numbering, "g[]", buffer_adopt(contexts[i], resource, 1 << 18, 1));
        events[i] = kernel_run(numbering, 1 << 12);
    }
    for (unsigned long i = 0; i < count; i++) {
        calCtxIsEventDone(contexts[i % 2], events[i % 2]);
        OK(calCtxFlush(contexts[i % 2]));
    }
    for (unsigned long i = 0; i < count; i++)
        OK(rig.wait(contexts[i % 2], &events[i % 2], 1, 0));
}

/* Says that it is ready for a signal, and gives up on one after a minute. */
static void linger(void)
{
    fclose(fopen("lingering", "w"));
    sleep(60);
    _Exit(4);
}

/* The larger launch is refused, since its memory is gone. */
static void launch_on_freed_memory(void)
{
    buffer gone = buffer_create(LOCAL, 128, 1);
    kernel_bind(stepping, "g[]", gone);
    buffer_free(gone);
    CALevent event;
    CALprogramGrid grid = kernel_grid(stepping, 2);
    REFUSED(ERROR, "released", calCtxRunProgramGrid(&event, rig.context, &grid));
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
    if (!strcmp(mode, "linger"))
        linger();
    if (!strcmp(mode, "stale-pointer"))
        use_after_unmapping();
    if (!strcmp(mode, "poll") && argc > 2)
        poll_two_contexts(strtoul(argv[2], NULL, 10));
    if (!strcmp(mode, "freed"))
        launch_on_freed_memory();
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
