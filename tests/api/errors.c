/* Mistakes get a message with the cause and the cure, and harm nothing. */
#include "rig.h"

#include <pthread.h>

static CALresult run_grid(CALprogramGrid grid)
{
    CALevent event = 77;
    CALresult result = calCtxRunProgramGrid(&event, rig.context, &grid);
    assert_true((event == 0) == (result != CAL_RESULT_OK));
    return result;
}

static size_t occurrences(const char *text, const char *word)
{
    size_t count = 0;
    for (; (text = strstr(text, word)); text++)
        count++;
    return count;
}

TEST(compute_kernels_have_no_o0)
{
    kernel stepping = kernel_load(rig.context, stepping_source);
    CALname name = 77;
    REFUSED(ERROR, "calModuleGetName|'o0'|cb0, g[]|output goes through g[]",
            calModuleGetName(&name, rig.context, stepping.module, "o0"));
    assert_int_equal(name, 0);
    REFUSED(ERROR, "'i3'|cb0, g[]|Declare",
            calModuleGetName(&name, rig.context, stepping.module, "i3"));
    CALfunc func;
    REFUSED(ERROR, "'second'|'main'",
            calModuleGetEntry(&func, rig.context, stepping.module, "second"));
}

TEST(unbound_names_are_named)
{
    kernel stepping = kernel_load(rig.context, stepping_source);
    buffer data = buffer_create(LOCAL, 64, 1);
    buffer constants = buffer_create(REMOTE, 1, 1);
    kernel_bind(stepping, "g[]", data);
    REFUSED(ERROR, "cb0 is not bound|calCtxSetMem", run_grid(kernel_grid(stepping, 1)));
    buffer_fill(constants, 5, 0);
    kernel_bind(stepping, "cb0", constants);
    OK(run_grid(kernel_grid(stepping, 1)));

    OK(calCtxSetMem(rig.context, kernel_name(stepping, "g[]"), 0));
    REFUSED(ERROR, "g[] is not bound", run_grid(kernel_grid(stepping, 1)));
    kernel_bind(stepping, "g[]", data);
    buffer_free(constants);
    REFUSED(ERROR, "cb0 is not bound|released", run_grid(kernel_grid(stepping, 1)));
    ASSERT_BUFFER(data, 5, 0);
}

TEST(bad_il_is_located)
{
    CALobject object;
    assert_int_equal(
        calclCompile(&object, CAL_LANGUAGE_IL, COMPUTE "  mvo r0, r1\nend\n", CAL_TARGET_CYPRESS),
        CAL_RESULT_ERROR);
    ASSERT_WORDS(calclGetErrorString(), "3:3|unknown instruction 'mvo'|mvo r0, r1");
    assert_int_equal(
        calclCompile(&object, CAL_LANGUAGE_IL, COMPUTE "mov r0, cb0[0]\nend\n", CAL_TARGET_CYPRESS),
        CAL_RESULT_ERROR);
    ASSERT_WORDS(calclGetErrorString(), "3:9|'cb0' is not declared|dcl_cb|mov r0, cb0[0]");
}

TEST(sampling_at_an_integer_id_is_a_warning)
{
    stderr_begin();
    kernel_load(rig.context, COMPUTE TEXTURE_0 "sample_resource(0)_sampler(0) r0, vAbsTid.xy\n"
                                               "mov g[vAbsTidFlat.x], r0\nend\n");
    ASSERT_WORDS(stderr_end(), "warning|4:1|itof|sample_resource(0)");
}

TEST(launch_shapes_are_checked)
{
    kernel numbering = kernel_load(rig.context, numbering_source);
    kernel sampling = kernel_load(rig.context, sampling_source);
    kernel open = kernel_load(rig.context, "il_cs_2_0\ndcl_max_thread_per_group 128\nend\n");
    buffer data = buffer_create(LOCAL, 64, 1);
    kernel_bind(numbering, "g[]", data);
    REFUSED(INVALID_PARAMETER, "gridBlock is 32 x 1 x 1|dcl_num_thread_per_group 64,1,1|equal",
            run_grid((CALprogramGrid){numbering.func, {32, 1, 1}, {2, 1, 1}, 0}));
    REFUSED(INVALID_PARAMETER, "16 x 16 x 1|1 to 128",
            run_grid((CALprogramGrid){open.func, {16, 16, 1}, {1, 1, 1}, 0}));
    REFUSED(INVALID_PARAMETER, "0 x 1 x 1",
            run_grid((CALprogramGrid){open.func, {0, 1, 1}, {1, 1, 1}, 0}));
    REFUSED(INVALID_PARAMETER, "2^32 threads|counts groups",
            run_grid((CALprogramGrid){numbering.func, {64, 1, 1}, {1U << 31, 1U << 31, 4}, 0}));
    REFUSED(ERROR, "pixel kernel|calCtxRunProgram", run_grid(kernel_grid(sampling, 1)));

    CALevent event;
    REFUSED(ERROR, "compute kernel|calCtxRunProgramGrid",
            calCtxRunProgram(&event, rig.context, numbering.func, &(CALdomain){0, 0, 1, 1}));
    REFUSED(INVALID_PARAMETER, "too large",
            calCtxRunProgram(&event, rig.context, sampling.func, &(CALdomain){~0U, 0, 2, 1}));
    CALprogramGrid grids[] = {kernel_grid(numbering, 1), kernel_grid(sampling, 1)};
    REFUSED(ERROR, "grid 1: |pixel kernel",
            calCtxRunProgramGridArray(&event, rig.context, &(CALprogramGridArray){grids, 2, 0}));
    REFUSED(INVALID_PARAMETER, "null",
            calCtxRunProgramGridArray(&event, rig.context, &(CALprogramGridArray){NULL, 2, 0}));
    ASSERT_BUFFER(data, 0, 0);
}

TEST(handles_are_checked)
{
    buffer data = buffer_create(LOCAL, 64, 1);
    kernel numbering = kernel_load(rig.context, numbering_source);
    CALname name = kernel_name(numbering, "g[]");
    CALmem mem;
    REFUSED(BAD_HANDLE, "context is a null handle|calCtxCreate",
            calCtxGetMem(&mem, 0, data.resource));
    REFUSED(BAD_HANDLE, "resource is a null handle", calCtxGetMem(&mem, rig.context, 0));
    REFUSED(BAD_HANDLE, "wrong kind|CALresource|pass a CALmem from calCtxGetMem",
            calCtxSetMem(rig.context, name, data.resource));
    REFUSED(BAD_HANDLE, "has not issued event 9", calCtxIsEventDone(rig.context, 9));

    CALcontext other;
    OK(calCtxCreate(&other, rig.device));
    REFUSED(BAD_HANDLE, "mem is another context's", calCtxReleaseMem(other, data.mem));
    OK(calCtxGetMem(&mem, other, data.resource));
    OK(calCtxReleaseMem(rig.context, data.mem));
    REFUSED(BUSY, "calCtxReleaseMem", calResFree(data.resource));
    OK(calCtxDestroy(other));
    REFUSED(BAD_HANDLE, "stale|calCtxDestroy", calCtxFlush(other));
    OK(calResFree(data.resource));
    REFUSED(BAD_HANDLE, "resource is a stale|calResFree", calResFree(data.resource));

    OK(calModuleUnload(rig.context, numbering.module));
    REFUSED(BAD_HANDLE, "name is a stale|calModuleUnload", calCtxSetMem(rig.context, name, 0));
    REFUSED(BAD_HANDLE, "func is a stale", run_grid(kernel_grid(numbering, 1)));
}

TEST(stale_handles_stay_stale)
{
    buffer data = buffer_create(LOCAL, 1, 1);
    OK(calCtxReleaseMem(rig.context, data.mem));
    for (int i = 0; i < 100000; i++) {
        CALmem mem;
        OK(calCtxGetMem(&mem, rig.context, data.resource));
        assert_true(mem && mem != data.mem);
        OK(calCtxReleaseMem(rig.context, mem));
    }
    rig_restart("CALVK_LOG", "off");
    REFUSED(BAD_HANDLE, "calShutdown", calResFree(data.resource));
    for (CALuint i = 0, guess = 1; i < 10000; i++, guess = guess * 1664525 + 1013904223)
        REFUSED(BAD_HANDLE, "", calResUnmap(guess));
}

TEST(null_pointers_are_named)
{
    kernel sampling = kernel_load(rig.context, sampling_source);
    CALuint word = 77;
    REFUSED(INVALID_PARAMETER, "count is a null pointer", calDeviceGetCount(NULL));
    REFUSED(INVALID_PARAMETER, "minor", calGetVersion(&word, NULL, &word));
    REFUSED(INVALID_PARAMETER, "attribs", calDeviceGetAttribs(NULL, 0));
    REFUSED(INVALID_PARAMETER, "devices",
            calResAllocRemote1D(&word, NULL, 1, 1, CAL_FORMAT_INT_1, 0));
    REFUSED(INVALID_PARAMETER, "memory",
            rig.create_1d(&word, rig.device, NULL, 1, CAL_FORMAT_INT_1, 0, 0));
    REFUSED(INVALID_PARAMETER, "image is null|calclCompile",
            calModuleLoad(&word, rig.context, NULL));
    REFUSED(INVALID_PARAMETER, "variable",
            calModuleGetName(&word, rig.context, sampling.module, NULL));
    REFUSED(INVALID_PARAMETER, "domain", calCtxRunProgram(&word, rig.context, sampling.func, NULL));
    REFUSED(INVALID_PARAMETER, "events", rig.wait(rig.context, NULL, 1, 0));
    OK(rig.wait(rig.context, NULL, 0, 0));
    assert_int_equal(word, 0);
}

static void *fail_on_another_thread(void *saw_no_error)
{
    *(bool *)saw_no_error = !strcmp(calGetErrorString(), "No Error");
    calResFree(0);
    return NULL;
}

TEST(errors_belong_to_the_thread_and_last)
{
    CALdevice device;
    REFUSED(INVALID_PARAMETER, "no device 99|CALVK_DEVICES", calDeviceOpen(&device, 99));
    pthread_t thread;
    bool saw_no_error = false;
    assert_int_equal(pthread_create(&thread, NULL, fail_on_another_thread, &saw_no_error), 0);
    pthread_join(thread, NULL);
    assert_true(saw_no_error);
    kernel_load(rig.context, numbering_source);
    ASSERT_WORDS(calGetErrorString(), "no device 99");
    ASSERT_WORDS(calclGetErrorString(), "no device 99");
}

TEST(errors_reach_stderr_once)
{
    stderr_begin();
    for (int i = 0; i < 3; i++)
        calCtxFlush(0xabc);
    calExtSupported(CAL_EXT_D3D9);
    calInit();
    const char *text = stderr_end();
    ASSERT_WORDS(text, "calvk: error: calCtxFlush: |0xabc");
    assert_int_equal(occurrences(text, "\n"), 1);

    rig_restart("CALVK_LOG", "off");
    stderr_begin();
    calCtxFlush(0xdef);
    assert_string_equal(stderr_end(), "");
}

TEST(the_api_log_shows_arguments_and_results)
{
    rig_restart("CALVK_LOG", "api");
    stderr_begin();
    buffer data = buffer_create(LOCAL, 70, 3);
    kernel numbering = kernel_load(rig.context, numbering_source);
    kernel_bind(numbering, "g[]", data);
    event_await(rig.context, kernel_run(numbering, 2));
    calResUnmap(0);
    calDeviceGetCount(NULL);
    const char *text = stderr_end();
    char handle[64];
    snprintf(handle, sizeof handle, "calResAllocLocal2D(*resource=0x%x, ", data.resource);
    ASSERT_WORDS(text, handle);
    ASSERT_WORDS(text, "width=70, height=3, format=unorm_int32_4, flags=0x1) = OK|"
                       "variable=\"g[]\") = OK|calCtxRunProgramGrid(*event=1, |"
                       "block=64x1x1, groups=2x1x1}) = OK|event=1) = OK|"
                       "calResUnmap(resource=0x0) = BAD_HANDLE|(*count=NULL) = INVALID_PARAMETER");
    assert_true(occurrences(text, "PENDING") <= 1);
}

/* The order is Brook+'s. */
TEST(calls_after_shutdown_are_harmless)
{
    buffer data = buffer_create(REMOTE, 64, 1);
    kernel numbering = kernel_load(rig.context, numbering_source);
    CALimage image = image_compile(numbering_source, CAL_TARGET_CYPRESS);
    kernel_bind(numbering, "g[]", data);
    CALevent event = kernel_run(numbering, 1);
    CALdevice device = rig.device;
    rig_stop();
    stderr_begin();
    REFUSED(NOT_INITIALIZED, "calShutdown", calCtxIsEventDone(numbering.context, event));
    REFUSED(NOT_INITIALIZED, "", calCtxDestroy(numbering.context));
    REFUSED(NOT_INITIALIZED, "", calDeviceClose(device));
    REFUSED(NOT_INITIALIZED, "", calCtxReleaseMem(numbering.context, data.mem));
    REFUSED(NOT_INITIALIZED, "", calResFree(data.resource));
    REFUSED(NOT_INITIALIZED, "", calModuleUnload(numbering.context, numbering.module));
    REFUSED(NOT_INITIALIZED, "", calShutdown());
    OK(calImageFree(image));
    assert_string_equal(stderr_end(), "");
}

TEST(a_bad_option_stops_calinit)
{
    rig_stop();
    rig_set_option("CALVK_TARGET", "tahiti");
    REFUSED(ERROR, "calInit|CALVK_TARGET=tahiti|cypress", calInit());
    rig_set_option("CALVK_TARGET", "cayman");
    rig_set_option("CALVK_DEVICES", "no such card");
    REFUSED(ERROR, "calInit|no such card", calInit());
    CALuint count = 77;
    REFUSED(NOT_INITIALIZED, "", calDeviceGetCount(&count));
    assert_int_equal(count, 0);
}

int main(void)
{
    const struct CMUnitTest cases[] = {
        CASE(compute_kernels_have_no_o0),
        CASE(unbound_names_are_named),
        CASE(bad_il_is_located),
        CASE(sampling_at_an_integer_id_is_a_warning),
        CASE(launch_shapes_are_checked),
        CASE(handles_are_checked),
        CASE(null_pointers_are_named),
        CASE(errors_belong_to_the_thread_and_last),
        CASE(errors_reach_stderr_once),
        CASE(stale_handles_stay_stale),
        CASE(the_api_log_shows_arguments_and_results),
        CASE(calls_after_shutdown_are_harmless),
        CASE(a_bad_option_stops_calinit),
    };
    return RUN_CASES(cases);
}
