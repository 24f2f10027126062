/* What devices say about themselves, and several of them at once. */
#include "rig.h"

enum {
    UNTOUCHED = 0x5a5a5a5a
};

static CALdeviceattribs attributes_of(CALuint ordinal)
{
    CALdeviceattribs attributes = {.struct_size = sizeof attributes};
    OK(calDeviceGetAttribs(&attributes, ordinal));
    return attributes;
}

static CALdevicestatus status_now(void)
{
    CALdevicestatus status = {.struct_size = sizeof status};
    OK(calDeviceGetStatus(&status, rig.device));
    return status;
}

TEST(the_default_is_a_cypress)
{
    CALuint version[3];
    OK(calGetVersion(&version[0], &version[1], &version[2]));
    assert_memory_equal(version, ((CALuint[]){1, 4, 1848}), sizeof version);
    REFUSED(ALREADY, "already", calInit());
    CALdeviceinfo info;
    OK(calDeviceGetInfo(&info, 0));
    assert_memory_equal(&info, (&(CALdeviceinfo){CAL_TARGET_CYPRESS, 16384, 16384, 16384}),
                        sizeof info);
    CALdeviceattribs all = attributes_of(0);
    assert_true(all.wavefrontSize == 64 && all.pitch_alignment == 64 && all.numberOfSIMD);
    assert_true(all.engineClock && all.memoryClock && all.boardName[0]);
    assert_true(all.computeShader && all.memExport && all.localDataShare && all.b3dProgramGrid);
    assert_in_range(all.localRAM, 1, 2047);
    assert_in_range(all.cachedRemoteRAM, 1, 2047);
}

TEST(structures_are_filled_to_the_callers_size)
{
    static const CALuint sizes[] = {68, 80, 84, 88, 112, 256, 272};
    CALdeviceattribs all = attributes_of(0);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        CALuint words[80];
        memset(words, 0x5a, sizeof words);
        words[0] = all.struct_size = sizes[i];
        OK(calDeviceGetAttribs((CALdeviceattribs *)words, 0));
        size_t written = sizes[i] < sizeof all ? sizes[i] : sizeof all;
        assert_memory_equal(words, &all, written);
        assert_int_equal(words[written / 4], UNTOUCHED);
    }
    CALdevicestatus status = {.struct_size = 16, .availVisibleHeap = UNTOUCHED};
    OK(calDeviceGetStatus(&status, rig.device));
    assert_true(status.availCachedRemoteRAM && status.availVisibleHeap == UNTOUCHED);
    all.struct_size = 0;
    REFUSED(INVALID_PARAMETER, "struct_size is 0|sizeof", calDeviceGetAttribs(&all, 0));
}

TEST(options_set_the_identity)
{
    static const struct {
        const char *name;
        CALtarget target;
        CALuint side, uavs;
    } radeons[] = {
        {"rv670", CAL_TARGET_670, 8192, 0},
        {"rv770", CAL_TARGET_770, 8192, 1},
        {"cayman", CAL_TARGET_CAYMAN, 16384, 12},
    };
    rig_set_option("CALVK_SIMDS", "7");
    rig_set_option("CALVK_MEMORY", "3000");
    for (size_t i = 0; i < COUNT_OF(radeons); i++) {
        rig_restart("CALVK_TARGET", radeons[i].name);
        CALdeviceinfo info;
        OK(calDeviceGetInfo(&info, 0));
        CALdeviceattribs all = attributes_of(0);
        assert_true(info.target == radeons[i].target && all.target == info.target);
        assert_true(info.maxResource2DWidth == radeons[i].side &&
                    all.numberOfUAVs == radeons[i].uavs);
        assert_int_equal(all.computeShader, info.target != CAL_TARGET_670);
        assert_true(all.numberOfSIMD == 7 && all.localRAM == 3000);
    }
}

TEST(an_option_sets_the_version)
{
    rig_restart("CALVK_CAL_VERSION", "1.3.185");
    CALuint version[3];
    OK(calGetVersion(&version[0], &version[1], &version[2]));
    assert_memory_equal(version, ((CALuint[]){1, 3, 185}), sizeof version);
}

TEST(status_follows_allocations)
{
    rig_restart("CALVK_MEMORY", "200");
    CALuint before = status_now().availLocalRAM;
    assert_in_range(before, 190, 200);
    buffer data = buffer_create(LOCAL, 1024, 1024);
    assert_in_range(status_now().availLocalRAM, before - 17, before - 16);
    buffer_free(data);
    assert_int_equal(status_now().availLocalRAM, before);
}

TEST(a_device_outlives_its_handle)
{
    CALdevice again;
    CALcontext context;
    OK(calDeviceOpen(&again, 0));
    OK(calCtxCreate(&context, again));
    OK(calDeviceClose(again));
    REFUSED(BAD_HANDLE, "calDeviceClose", calDeviceClose(again));
    buffer data = buffer_adopt(context, buffer_create(LOCAL, 64, 1).resource, 64, 1);
    kernel numbering = kernel_load(context, numbering_source);
    kernel_bind(numbering, "g[]", data);
    kernel_run(numbering, 1);
    ASSERT_BUFFER(data, 0, 1);
    OK(calCtxDestroy(context));
}

TEST(devices_are_chosen_by_number_or_name)
{
    CALdeviceattribs first = attributes_of(0);
    char list[64];
    snprintf(list, sizeof list, "%.5s,%.5s,0", first.boardName, first.boardName);
    rig_restart("CALVK_DEVICES", list);
    CALuint count;
    OK(calDeviceGetCount(&count));
    assert_int_equal(count, 3);
    CALdeviceattribs second = attributes_of(1);
    assert_string_equal(second.boardName, first.boardName);
    CALdeviceinfo info;
    REFUSED(INVALID_PARAMETER, "no device 3|0 to 2", calDeviceGetInfo(&info, 3));
}

TEST(two_devices_share_remote_memory_and_copy)
{
    rig_restart("CALVK_DEVICES", "0,0");
    CALdevice devices[3] = {rig.device, 0, rig.device};
    CALcontext far;
    OK(calDeviceOpen(&devices[1], 1));
    OK(calCtxCreate(&far, devices[1]));

    CALresource both;
    OK(calResAllocRemote1D(&both, devices, 3, 4096, CAL_FORMAT_UINT_4, 0));
    buffer shared = buffer_adopt(rig.context, both, 4096, 1);
    kernel numbering = kernel_load(rig.context, numbering_source);
    kernel stepping = kernel_load(far, stepping_source);
    CALresource zeros;
    OK(calResAllocLocal1D(&zeros, devices[1], 1, CAL_FORMAT_UINT_4, 0));
    kernel_bind(numbering, "g[]", shared);
    kernel_bind(stepping, "g[]", buffer_adopt(far, both, 4096, 1));
    kernel_bind(stepping, "cb0", buffer_adopt(far, zeros, 1, 1));
    kernel_run(numbering, 64);
    kernel_run(stepping, 64);
    ASSERT_BUFFER(shared, 0, 3);

    buffer near = buffer_create(LOCAL, 64, 64);
    CALmem mem;
    REFUSED(INVALID_PARAMETER, "not on the context's device|calvkMemCopyPeer",
            calCtxGetMem(&mem, far, near.resource));
    CALresource copy;
    OK(calResAllocLocal2D(&copy, devices[1], 64, 64, CAL_FORMAT_UINT_4,
                          CAL_RESALLOC_GLOBAL_BUFFER));
    buffer copied = buffer_adopt(far, copy, 64, 64);
    kernel_bind(numbering, "g[]", near);
    kernel_bind(stepping, "g[]", copied);
    kernel_run(numbering, 64);
    CALevent event;
    OK(rig.copy_peer(&event, rig.context, near.mem, far, copied.mem, 0));
    kernel_run(stepping, 64);
    OK(rig.copy_peer(&event, far, copied.mem, rig.context, near.mem, 0));
    event_await(rig.context, event);
    ASSERT_BUFFER(near, 0, 3);
    REFUSED(BAD_HANDLE, "source is another context's",
            rig.copy_peer(&event, far, near.mem, far, copied.mem, 0));
}

int main(void)
{
    const struct CMUnitTest cases[] = {
        CASE(the_default_is_a_cypress),
        CASE(structures_are_filled_to_the_callers_size),
        CASE(a_device_outlives_its_handle),
        CASE(options_set_the_identity),
        CASE(an_option_sets_the_version),
        CASE(status_follows_allocations),
        CASE(devices_are_chosen_by_number_or_name),
        CASE(two_devices_share_remote_memory_and_copy),
    };
    return RUN_CASES(cases);
}
