/* What a device says about itself: a Radeon's abilities, with the real device's size. */
#include "base/options.h"
#include "cal_api/objects.h"

enum {
    SAFE_MEBIBYTES = 2047, /* programs turn this into bytes in an int */
    SURFACE_ALIGNMENT = 4096,
    LARGEST_STRUCTURE = 4096, /* a struct_size above this was never set */
};

static const struct radeon {
    CALtarget target;
    CALuint engine_clock, memory_clock;
    CALuint largest_side;
    CALuint uavs, shader_engines;
} radeons[] = {
    [OPTION_TARGET_RV670] = {CAL_TARGET_670, 775, 1125, 8192, 0, 1},
    [OPTION_TARGET_RV770] = {CAL_TARGET_770, 750, 900, 8192, 1, 1},
    [OPTION_TARGET_CYPRESS] = {CAL_TARGET_CYPRESS, 850, 1200, 16384, 12, 2},
    [OPTION_TARGET_CAYMAN] = {CAL_TARGET_CAYMAN, 880, 1375, 16384, 12, 2},
};

CALtarget identity_target(void)
{
    return radeons[options_get()->target].target;
}

static CALuint local_mebibytes(const gpu_adapter *adapter)
{
    uint32_t chosen = options_get()->memory;
    return chosen ? chosen : (CALuint)MIN(adapter->local_bytes >> 20, SAFE_MEBIBYTES);
}

static CALuint remote_mebibytes(const gpu_adapter *adapter)
{
    return (CALuint)MIN(adapter->remote_bytes >> 20, SAFE_MEBIBYTES);
}

/* These structures start with their size, and have only ever grown. */
static CALresult fill_sized(void *destination, const void *source, size_t known)
{
    CALuint size;
    memcpy(&size, destination, sizeof size);
    if (size <= sizeof size || size > LARGEST_STRUCTURE)
        return FAIL(INVALID_PARAMETER, "struct_size is %u: set it to the structure's sizeof first",
                    size);
    memcpy((char *)destination + sizeof size, (const char *)source + sizeof size,
           MIN(size, known) - sizeof size);
    return CAL_RESULT_OK;
}

CALresult identity_get_info(CALdeviceinfo *info, CALuint ordinal)
{
    if (!device_find_adapter(ordinal))
        return CAL_RESULT_INVALID_PARAMETER;
    const struct radeon *radeon = &radeons[options_get()->target];
    CALuint side = radeon->largest_side;
    *info = (CALdeviceinfo){radeon->target, side, side, side};
    return CAL_RESULT_OK;
}

static CALboolean boolean(bool value)
{
    return value ? CAL_TRUE : CAL_FALSE;
}

CALresult identity_get_attributes(CALdeviceattribs *attributes, CALuint ordinal)
{
    const gpu_adapter *adapter = device_find_adapter(ordinal);
    if (!adapter)
        return CAL_RESULT_INVALID_PARAMETER;
    const struct radeon *radeon = &radeons[options_get()->target];
    CALboolean computes = boolean(radeon->target >= CAL_TARGET_770);
    CALboolean evergreen = boolean(radeon->target >= CAL_TARGET_CYPRESS);
    CALdeviceattribs all = {
        .target = radeon->target,
        .localRAM = local_mebibytes(adapter),
        .uncachedRemoteRAM = remote_mebibytes(adapter),
        .cachedRemoteRAM = remote_mebibytes(adapter),
        .engineClock = radeon->engine_clock,
        .memoryClock = radeon->memory_clock,
        .wavefrontSize = IL_WAVEFRONT_SIZE,
        .numberOfSIMD = adapter->simd_count,
        .doublePrecision = boolean(adapter->profile.facts.float64 ||
                                   options_get()->doubles == OPTION_DOUBLES_ALWAYS),
        .localDataShare = computes,
        .globalDataShare = evergreen,
        .globalGPR = computes,
        .computeShader = computes,
        .memExport = CAL_TRUE,
        .pitch_alignment = CAL_PITCH_ALIGNMENT,
        .surface_alignment = SURFACE_ALIGNMENT,
        .numberOfUAVs = radeon->uavs,
        .bUAVMemExport = boolean(radeon->uavs == 1),
        .b3dProgramGrid = evergreen,
        .numberOfShaderEngines = radeon->shader_engines,
        .totalVisibleHeap = local_mebibytes(adapter),
    };
    snprintf(all.boardName, sizeof all.boardName, "%.*s", CAL_ASIC_INFO_MAX_LEN - 1, adapter->name);
    return fill_sized(attributes, &all, sizeof all);
}

/* What is left of the reported total, unless the device really has less. */
static CALuint available(CALuint total, uint64_t used_bytes, uint64_t free_bytes)
{
    uint64_t used = MIN(divide_up(used_bytes, 1 << 20), total);
    return (CALuint)MIN(total - used, free_bytes >> 20);
}

CALresult identity_get_status(CALdevicestatus *status, api_opening *opening)
{
    const gpu_adapter *adapter = opening->device->adapter;
    gpu_memory_status memory;
    if (!gpu_device_status(opening->device->gpu, &memory))
        return CAL_RESULT_ERROR;
    CALuint local = available(local_mebibytes(adapter), memory.local_used, memory.local_free);
    CALuint remote = available(remote_mebibytes(adapter), memory.remote_used, memory.remote_free);
    uint64_t largest = adapter->max_resource_bytes >> 20;
    CALdevicestatus all = {
        .availLocalRAM = local,
        .availUncachedRemoteRAM = remote,
        .availCachedRemoteRAM = remote,
        .availVisibleHeap = local,
        .largestBlockVisibleHeap = (CALuint)MIN(local, largest),
        .largestBlockRemoteHeap = (CALuint)MIN(remote, largest),
        .largestBlockCachedRemoteHeap = (CALuint)MIN(remote, largest),
    };
    return fill_sized(status, &all, sizeof all);
}
