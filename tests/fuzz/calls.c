/* Any bytes as a sequence of calls to libaticalrt, with live, stale, wrong and null arguments.
 * Sizes are small or absurd, so that no call takes long. */
#include "fuzz.h"

#include "tool/replay/invoke.h"
#include "translate/format.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_CALLS = 48,
    POOL_SIZE = 64,
    KIND_COUNT = HANDLE_COUNTER + 1,
    LARGEST_SIDE = 65,
};

#define COMPUTE "il_cs_2_0\ndcl_num_thread_per_group 64\n"

static const char *const sources[] = {
    "il_ps_2_0\ndcl_input_position_interp(linear_noperspective) v0.xy__\ndcl_output_generic o0\n"
    "dcl_resource_id(0)_type(2d,unnorm)\nsample_resource(0)_sampler(0) o0, v0.xy\nend\n",
    COMPUTE "dcl_cb cb0[2]\ndcl_shared_temp sr1\niadd sr0, sr0, cb0[1]\n"
            "iadd g[vAbsTidFlat.x], g[vAbsTidFlat.x], sr0\nend\n",
    COMPUTE "dcl_raw_uav_id(0)\ndcl_lds_id(0) 64\nappend_buf_alloc_id(0) r0.x\n"
            "lds_store_id(0) r1.x, r0.x\nuav_add_id(0) r0.x, r0.x\nend\n",
};
static const char *const texts[] = {"i0",   "o0",   "s0", "cb0",           "g[]",
                                    "uav0", "main", "",   "calResCreate2D"};

static CALimage images[COUNT_OF(sources)];
static const uint8_t *next, *end;

/* Every handle that this input has been given, stale ones too. */
static struct pool {
    CALuint handles[POOL_SIZE];
    uint32_t count;
} pools[KIND_COUNT];

/* What pointer arguments point to. */
static struct {
    union {
        void *pointer;
        CALuint words[sizeof(CALdeviceattribs) / sizeof(CALuint)];
    } outputs[CALL_MAX_ARGUMENTS];
    CALuint words[sizeof(CALdomainparam) / sizeof(CALuint)];
    CALdomain domain;
    CALprogramGrid grids[3];
    CALprogramGridArray array;
    _Alignas(4096) uint8_t memory[LARGEST_SIDE * LARGEST_SIDE * 16 + 256 * 32];
} scratch;

/* Debian 12's lavapipe loses 48 bytes in compiling some shaders. */
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void)
{
    return "leak:libvulkan_lvp.so\n";
}

static void require(bool condition)
{
    if (condition)
        return;
    fprintf(stderr, "the last error: %s\n", calGetErrorString());
    abort();
}

static uint8_t take(void)
{
    return next < end ? *next++ : 0;
}

static CALuint take_number(void)
{
    static const CALuint numbers[] = {1,          2,  0, 3, 4, 5, 6, 7, 11, 12, 64, LARGEST_SIDE,
                                      0xfffffff0, ~0U};
    return numbers[take() % COUNT_OF(numbers)];
}

static CALuint take_handle(uint32_t kind)
{
    uint8_t choice = take();
    if (choice >= 252)
        return choice == 255 ? 0 : 0x01010101U * take();
    const struct pool *pool = &pools[choice >= 248 ? take() % KIND_COUNT : kind];
    return pool->count ? pool->handles[choice % pool->count] : 0;
}

static void take_grids(void)
{
    scratch.array = (CALprogramGridArray){scratch.grids, take() % 4, 0};
    for (size_t i = 0; i < MAX(scratch.array.num, 1); i++) {
        CALprogramGrid *grid = &scratch.grids[i];
        *grid = (CALprogramGrid){take_handle(HANDLE_FUNC), {64, 1, 1}, {1, 1, 1}, 0};
        CALuint *varied[] = {&grid->gridSize.width, &grid->gridSize.height, &grid->gridSize.depth,
                             &grid->gridBlock.width, &grid->gridBlock.depth};
        uint8_t choices = take();
        for (size_t j = 0; j < COUNT_OF(varied); j++)
            if (choices >> j & 1)
                *varied[j] = j == 1 || j == 2 ? take() % 3 : take_number();
    }
}

static const void *take_input(argument_kind kind)
{
    switch (kind) {
    case ARGUMENT_TEXT: return texts[take() % COUNT_OF(texts)];
    case ARGUMENT_IMAGE: return images[take() % COUNT_OF(images)];
    case ARGUMENT_HOST_MEMORY: return scratch.memory + take() * 31;
    case ARGUMENT_GRID: take_grids(); return scratch.grids;
    case ARGUMENT_GRID_ARRAY: take_grids(); return &scratch.array;
    case ARGUMENT_DOMAIN:
        for (size_t i = 0; i < 4; i++)
            scratch.words[i] = take_number();
        return memcpy(&scratch.domain, scratch.words, sizeof scratch.domain);
    default:
        for (size_t i = 0; i < 3; i++)
            scratch.words[i] =
                kind == ARGUMENT_DEVICE_LIST ? take_handle(HANDLE_DEVICE) : take() % 10;
        return scratch.words;
    }
}

static uintptr_t take_argument(const struct call_argument *arguments, size_t position)
{
    /* Each format is another pipeline, so there are few. */
    static const CALuint some_formats[] = {CAL_FORMAT_UINT_4, CAL_FORMAT_FLOAT_1,
                                           CAL_FORMAT_UBYTE_2, FORMAT_COUNT};
    argument_kind kind = arguments[position].kind;
    argument_role role = argument_kinds[kind].role;
    if (role >= ROLE_OUTPUT && take() == 255)
        return 0;
    if (role == ROLE_OUTPUT) {
        scratch.outputs[position].words[0] = argument_kinds[kind].detail ? ~0U : take();
        return (uintptr_t)&scratch.outputs[position];
    }
    if (role >= ROLE_INPUT)
        return (uintptr_t)take_input(kind);
    if (role == ROLE_HANDLE)
        return take_handle(argument_kinds[kind].detail);
    if (position && argument_kinds[arguments[position - 1].kind].role == ROLE_LIST)
        return take() % 4;
    if (kind == ARGUMENT_FORMAT)
        return some_formats[take() % COUNT_OF(some_formats)];
    return kind == ARGUMENT_EXTENSION ? 0x1000U + take() : take_number();
}

static struct pool *pool_of_output(call_id id)
{
    static const char *const names[KIND_COUNT] = {"device", "resource", "context", "mem",
                                                  "module", "func",     "name",    "counter"};
    size_t kind = 0;
    while (strcmp(names[kind], calls[id].arguments[0].name) != 0)
        kind++;
    return &pools[kind];
}

/* Returns the new handle, if there is one. */
static CALuint call(call_id id, const uintptr_t *values)
{
    CALresult result = call_invoke(id, values);
    if (result != CAL_RESULT_OK && result != CAL_RESULT_PENDING) {
        size_t length = strlen(calls[id].name);
        require(!strncmp(calGetErrorString(), calls[id].name, length));
        require(strlen(calGetErrorString()) > length + 10);
    }
    if (id == CALL_calResMap && result == CAL_RESULT_OK)
        memset(*(void **)values[0], 0x7f, *(CALuint *)values[1]);
    if (calls[id].arguments[0].kind != ARGUMENT_NEW_HANDLE || !values[0])
        return 0;
    CALuint handle = *(CALuint *)values[0];
    require((handle != 0) == (result == CAL_RESULT_OK));
    struct pool *pool = pool_of_output(id);
    if (handle)
        pool->handles[pool->count++] = handle;
    return handle;
}

#define CREATE(name, ...) call(CALL_##name, (uintptr_t[]){(uintptr_t)scratch.outputs, __VA_ARGS__})

/* A context whose kernels are ready to launch. */
static void furnish(void)
{
    static const char *const names[][3] = {{"i0", "o0", "s0"}, {"cb0", "g[]"}, {"uav0"}};
    memset(pools, 0, sizeof pools);
    CALdevice device = CREATE(calDeviceOpen, 0);
    CALcontext context = CREATE(calCtxCreate, device);
    CALmem mems[] = {
        CREATE(calCtxGetMem, context,
               CREATE(calResAllocRemote1D, (uintptr_t)&device, 1, 4, CAL_FORMAT_UINT_4, 0)),
        CREATE(calCtxGetMem, context,
               CREATE(calResAllocLocal2D, device, 8, 1, CAL_FORMAT_UINT_4, 0)),
    };
    for (size_t i = 0; i < COUNT_OF(images); i++) {
        CALmodule module = CREATE(calModuleLoad, context, (uintptr_t)images[i]);
        require(CREATE(calModuleGetEntry, context, module, (uintptr_t) "main"));
        for (size_t j = 0; j < 3 && names[i][j]; j++) {
            CALname name = CREATE(calModuleGetName, context, module, (uintptr_t)names[i][j]);
            require(calCtxSetMem(context, name, mems[j % 2]) == CAL_RESULT_OK);
        }
    }
}

/* Each handle is either live or refused as stale. */
static void release_all(handle_kind kind, call_id id)
{
    for (uint32_t i = 0; i < pools[kind].count; i++) {
        CALresult result = call_invoke(id, (uintptr_t[]){pools[kind].handles[i]});
        require(result == CAL_RESULT_OK || result == CAL_RESULT_BAD_HANDLE);
    }
}

/* What this makes stays for all inputs, so that each kernel is compiled once. */
static void start(void)
{
    setenv("CALVK_LOG", "off", 1);
    setenv("CALVK_CACHE", "off", 1);
    setenv("CALVK_DEVICES", "llvmpipe,llvmpipe", 1);
    require(calInit() == CAL_RESULT_OK);
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        CALobject object;
        require(calclCompile(&object, CAL_LANGUAGE_IL, sources[i], CAL_TARGET_CYPRESS) ==
                CAL_RESULT_OK);
        require(calclLink(&images[i], &object, 1) == CAL_RESULT_OK);
        calclFreeObject(object);
    }
    furnish();
    require(CREATE(calDeviceOpen, 1));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!images[0])
        start();
    next = data;
    end = data + size;
    furnish();
    for (int made = 0; made < MOST_CALLS && next < end; made++) {
        call_id id = (call_id)(take() % CALL_COUNT);
        if (calls[id].trait == TRAIT_LIFECYCLE || id == CALL_calImageFree)
            continue;
        uintptr_t values[CALL_MAX_ARGUMENTS] = {0};
        for (size_t i = 0; calls[id].arguments[i].name; i++)
            values[i] = take_argument(calls[id].arguments, i);
        call(id, values);
    }
    release_all(HANDLE_CONTEXT, CALL_calCtxDestroy);
    release_all(HANDLE_RESOURCE, CALL_calResFree);
    release_all(HANDLE_DEVICE, CALL_calDeviceClose);
    return 0;
}
