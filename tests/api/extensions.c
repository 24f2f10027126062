/* What calExtGetProc offers, apart from waits and the caller's memory. */
#include "rig.h"

TEST(extensions_say_whether_they_exist)
{
    static const unsigned present[] = {0x1004, 0x1005, 0x1006, 0x1007, 0x1008, 0x8002,
                                       0x8003, 0x8009, 0x800c, 0x8011, 0x1f01};
    static const unsigned absent[] = {0, 0x1001, 0x1002, 0x1003, 0x8001, 0x800d, 0x8014};
    CALuint major;
    CALuint minor;
    CALextproc function;
    for (size_t i = 0; i < COUNT_OF(present); i++) {
        OK(calExtSupported((CALextid)present[i]));
        OK(calExtGetVersion(&major, &minor, (CALextid)present[i]));
        assert_true(major == 1 && minor == 0);
    }
    for (size_t i = 0; i < COUNT_OF(absent); i++) {
        REFUSED(NOT_SUPPORTED, "no extension", calExtSupported((CALextid)absent[i]));
        REFUSED(NOT_SUPPORTED, "", calExtGetVersion(&major, &minor, (CALextid)absent[i]));
        REFUSED(NOT_SUPPORTED, "", calExtGetProc(&function, (CALextid)absent[i], "calResCreate2D"));
    }
    REFUSED(NOT_SUPPORTED, "no function 'calResCreate3D'",
            calExtGetProc(&function, CAL_EXT_RES_CREATE, "calResCreate3D"));
    assert_null(function);

    PFNCALCTXRUNPROGRAMGRID run_grid;
    rig_find(&run_grid, CAL_EXT_COMPUTE_SHADER, "calCtxRunProgramGrid");
    CALevent event;
    REFUSED(INVALID_PARAMETER, "calCtxRunProgramGrid: grid", run_grid(&event, rig.context, NULL));
}

TEST(corners_are_interpolated)
{
    PFNCALCTXRUNPROGRAMPARAMS run;
    rig_find(&run, CAL_EXT_DOMAIN_PARAMS, "calCtxRunProgramParams");
    kernel shading = kernel_load(rig.context, "il_ps_2_0\ndcl_input_interp(linear) v1\n"
                                              "dcl_output_generic o0\nmov o0, v1\nend\n");
    buffer picture = buffer_create(LOCAL, 64, 4);
    kernel_bind(shading, "o0", picture);
    CALdomainparam corners = {
        .param1 = {.ul = {0, 10, 7, 0}, .ll = {0, 50, 7, 0}, .lr = {16, 50, 7, 0}}};
    CALevent event;
    OK(run(&event, rig.context, shading.func, &(CALdomain){0, 0, 8, 4}, &corners));
    const float *pixels = (const float *)buffer_map(picture);
    for (int y = 0; y < 4; y++) {
        for (int x = 0; x < 8; x++) {
            float wanted[4] = {(float)(2 * x + 1), (float)(10 * y + 15), 7, 0};
            assert_memory_equal(&pixels[(y * 64 + x) * 4], wanted, sizeof wanted);
        }
    }
}

/* Samples the row 0, 10, 20, 30 at x. */
static float sample_at(kernel sampling, buffer constants, buffer result, float x)
{
    memcpy(buffer_map(constants), (float[]){x, 0.5f}, 8);
    OK(calResUnmap(constants.resource));
    kernel_run(sampling, 1);
    float value;
    memcpy(&value, buffer_map(result), sizeof value);
    OK(calResUnmap(result.resource));
    return value;
}

TEST(samplers_filter_and_wrap)
{
    PFNCALSETSAMPLERPARAMS set;
    PFNCALGETSAMPLERPARAMS get;
    rig_find(&set, CAL_PRIVATE_EXT_SAMPLER_PARAM, "calCtxSetSamplerParameter");
    rig_find(&get, CAL_EXT_SAMPLER_PARAM, "calCtxGetSamplerParams");
    kernel sampling = kernel_load(rig.context, COMPUTE TEXTURE_0
                                  "dcl_cb cb0[1]\n"
                                  "sample_resource(0)_sampler(0) g[0], cb0[0].xy\nend\n");
    CALresource floats;
    OK(calResAllocLocal2D(&floats, rig.device, 4, 1, CAL_FORMAT_FLOAT_1, 0));
    buffer row = buffer_adopt(rig.context, floats, 4, 1);
    memcpy(buffer_map(row), (float[]){0, 10, 20, 30}, 16);
    OK(calResUnmap(floats));
    buffer constants = buffer_create(REMOTE, 1, 1);
    buffer result = buffer_create(LOCAL, 1, 1);
    kernel_bind(sampling, "i0", row);
    kernel_bind(sampling, "cb0", constants);
    kernel_bind(sampling, "g[]", result);
    CALname sampler = kernel_name(sampling, "s0");
    CALuint value;

    OK(get(rig.context, sampler, CAL_SAMPLER_PARAM_WRAP_S, &value));
    assert_int_equal(value, CAL_SAMPLER_WRAP_CLAMP_TO_EDGE);
    assert_true(sample_at(sampling, constants, result, 5.5f) == 30);
    OK(set(rig.context, kernel_name(sampling, "i0"), CAL_SAMPLER_PARAM_WRAP_S,
           &(CALuint){CAL_SAMPLER_WRAP_REPEAT}));
    assert_true(sample_at(sampling, constants, result, 5.5f) == 10);
    OK(set(rig.context, sampler, CAL_SAMPLER_PARAM_WRAP_S,
           &(CALuint){CAL_SAMPLER_WRAP_CLAMP_TO_BORDER}));
    float border[4] = {-3, 1, 2, 3};
    float read_back[4];
    OK(set(rig.context, sampler, CAL_SAMPLER_PARAM_BORDER_COLOR, border));
    OK(get(rig.context, sampler, CAL_SAMPLER_PARAM_BORDER_COLOR, read_back));
    assert_memory_equal(read_back, border, sizeof border);
    assert_true(sample_at(sampling, constants, result, 5.5f) == -3);
    OK(set(rig.context, sampler, CAL_SAMPLER_PARAM_MAG_FILTER, &(CALuint){CAL_SAMPLER_MAG_LINEAR}));
    assert_true(sample_at(sampling, constants, result, 2.0f) == 15);
    OK(set(rig.context, sampler, CAL_SAMPLER_PARAM_DEFAULT, &(CALuint){0}));
    assert_true(sample_at(sampling, constants, result, 2.0f) == 20);

    REFUSED(BAD_NAME_TYPE, "cb0 is not a sampler",
            get(rig.context, kernel_name(sampling, "cb0"), CAL_SAMPLER_PARAM_WRAP_S, &value));
    REFUSED(INVALID_PARAMETER, "WrapMode",
            set(rig.context, sampler, CAL_SAMPLER_PARAM_WRAP_T, &(CALuint){8}));
    REFUSED(INVALID_PARAMETER, "CALsamplerParameter",
            set(rig.context, sampler, CAL_SAMPLER_PARAM_LAST, &value));
    REFUSED(NOT_SUPPORTED, "fetch4",
            set(rig.context, sampler, CAL_SAMPLER_PARAM_MAG_FILTER,
                &(CALuint){CAL_SAMPLER_MAG_LINEAR_FOUR_SAMPLE}));
}

TEST(counters_measure_idle_time)
{
    PFNCALCTXCREATECOUNTER create;
    PFNCALCTXDESTROYCOUNTER destroy;
    PFNCALCTXBEGINCOUNTER begin;
    PFNCALCTXENDCOUNTER end;
    PFNCALCTXGETCOUNTER get;
    rig_find(&create, CAL_EXT_COUNTERS, "calCtxCreateCounter");
    rig_find(&destroy, CAL_EXT_COUNTERS, "calCtxDestroyCounter");
    rig_find(&begin, CAL_EXT_COUNTERS, "calCtxBeginCounter");
    rig_find(&end, CAL_EXT_COUNTERS, "calCtxEndCounter");
    rig_find(&get, CAL_EXT_COUNTERS, "calCtxGetCounter");
    kernel numbering = kernel_load(rig.context, numbering_source);
    kernel_bind(numbering, "g[]", buffer_create(LOCAL, 1024, 64));
    CALcounter around;
    CALcounter after;
    CALcounter hits;
    CALfloat value;
    OK(create(&around, rig.context, CAL_COUNTER_IDLE));
    OK(create(&after, rig.context, CAL_COUNTER_IDLE));
    OK(create(&hits, rig.context, CAL_COUNTER_INPUT_CACHE_HIT_RATE));
    REFUSED(ERROR, "calCtxBeginCounter first", end(rig.context, around));
    REFUSED(ERROR, "no value yet", get(&value, rig.context, around));

    OK(begin(rig.context, around));
    OK(begin(rig.context, hits));
    kernel_run(numbering, 1024);
    OK(begin(rig.context, after));
    OK(end(rig.context, after));
    OK(end(rig.context, around));
    OK(end(rig.context, hits));
    OK(get(&value, rig.context, around));
    assert_true(value >= 0 && value < 1);
    OK(get(&value, rig.context, after));
    assert_true(value == 1);
    OK(get(&value, rig.context, hits));
    assert_true(value == CALVK_COUNTER_UNMEASURED);

    OK(begin(rig.context, around));
    kernel_run(numbering, 1024);
    OK(destroy(rig.context, around));
    REFUSED(BAD_HANDLE, "calCtxDestroyCounter", end(rig.context, around));
    OK(begin(rig.context, after)); /* the context ends while it runs */
    kernel_run(numbering, 1024);
}

TEST(atomic_counters_are_read_written_and_synchronised)
{
    PFNCALREADATOMICCOUNTER read_counter;
    PFNCALWRITEATOMICCOUNTER write_counter;
    PFNCALBINDATOMICCOUNTER bind;
    PFNCALSYNCATOMICCOUNTER synchronise;
    rig_find(&read_counter, CAL_PRIVATE_EXT_ATOMIC_COUNTER, "calReadAtomicCounter");
    rig_find(&write_counter, CAL_PRIVATE_EXT_ATOMIC_COUNTER, "calWriteAtomicCounter");
    rig_find(&bind, CAL_PRIVATE_EXT_ATOMIC_COUNTER, "calBindAtomicCounter");
    rig_find(&synchronise, CAL_PRIVATE_EXT_ATOMIC_COUNTER, "calSyncAtomicCounter");
    kernel appending =
        kernel_load(rig.context, COMPUTE "dcl_raw_uav_id(2)\nappend_buf_alloc_id(2) r0.x\n"
                                         "mov g[r0.x], r0.xxxx\nend\n");
    buffer slots = buffer_create(LOCAL, 192, 1);
    kernel_bind(appending, "g[]", slots);
    CALuint count;
    kernel_run(appending, 2);
    OK(read_counter(rig.device, 2, &count));
    assert_int_equal(count, 128);
    kernel_run(appending, 1);
    ASSERT_BUFFER(slots, 0, 1);
    OK(write_counter(rig.device, 2, 1000));
    OK(read_counter(rig.device, 1, &count));
    assert_int_equal(count, 0);

    CALevent event;
    buffer memory = buffer_create(LOCAL, 1, 1);
    REFUSED(ERROR, "calBindAtomicCounter",
            synchronise(&event, rig.context, 2, CalAtomicCounterSyncRead));
    OK(bind(rig.context, 2, memory.mem));
    kernel_run(appending, 1);
    OK(synchronise(&event, rig.context, 2, CalAtomicCounterSyncRead));
    event_await(rig.context, event);
    assert_int_equal(*buffer_map(memory), 1064);
    OK(calResUnmap(memory.resource));
    buffer_fill(memory, 7, 0);
    OK(synchronise(&event, rig.context, 2, CalAtomicCounterSyncWrite));
    OK(read_counter(rig.device, 2, &count));
    assert_int_equal(count, 7);
    REFUSED(INVALID_PARAMETER, "no atomic counter 12", read_counter(rig.device, 12, &count));
}

TEST(extended_grids_refuse_what_would_change_results)
{
    buffer data = buffer_create(LOCAL, 64, 1);
    kernel numbering = kernel_load(rig.context, numbering_source);
    kernel_bind(numbering, "g[]", data);
    CALprogramGridExtended grid = {
        .programGrid = kernel_grid(numbering, 1),
        .struct_size = sizeof grid,
        .localSize = 4,
        .cbOffsets = {[15] = 16},
        .partialGridBlock = {3, 1, 1},
    };
    grid.programGrid.flags = CAL_RUNPROGRAMGRID_EXTENDED_STRUCTURE;
    CALevent event;
    grid.extendedFlags = CAL_RUNPROGRAMGRID_EXTENDED_SET_LOCAL_SIZE;
    REFUSED(NOT_SUPPORTED, "localSize",
            calCtxRunProgramGrid(&event, rig.context, &grid.programGrid));
    grid.extendedFlags = CAL_RUNPROGRAMGRID_EXTENDED_CONSTANT_BUFFER_OFFSET;
    REFUSED(NOT_SUPPORTED, "cbOffsets",
            calCtxRunProgramGrid(&event, rig.context, &grid.programGrid));
    grid.extendedFlags = CAL_RUNPROGRAMGRID_EXTENDED_PARTIAL_GRID_BLOCK;
    REFUSED(NOT_SUPPORTED, "partial", calCtxRunProgramGrid(&event, rig.context, &grid.programGrid));
    grid.extendedFlags = CAL_RUNPROGRAMGRID_EXTENDED_MEMORY_USAGE;
    OK(calCtxRunProgramGrid(&event, rig.context, &grid.programGrid));
    ASSERT_BUFFER(data, 0, 1);
}

int main(void)
{
    const struct CMUnitTest cases[] = {
        CASE(extensions_say_whether_they_exist),
        CASE(corners_are_interpolated),
        CASE(samplers_filter_and_wrap),
        CASE(counters_measure_idle_time),
        CASE(atomic_counters_are_read_written_and_synchronised),
        CASE(extended_grids_refuse_what_would_change_results),
    };
    return RUN_CASES(cases);
}
