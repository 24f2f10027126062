/* Images, modules, bindings, and the shapes of launches. */
#include "rig.h"

TEST(a_narrow_global_buffer_works)
{
    for (int where = LOCAL; where <= REMOTE; where++) {
        buffer data = buffer_create((place)where, 5, 1);
        kernel numbering = kernel_load(rig.context, numbering_source);
        kernel_bind(numbering, "g[]", data);
        kernel_run(numbering, 4);
        ASSERT_BUFFER(data, 0, 1);
    }
}

TEST(both_spellings_of_a_group_size_work)
{
    const char *sources[] = {
        numbering_source,
        "il_cs_2_0\ndcl_num_thread_per_group 64,1,1\nmov g[vAbsTidFlat.x], vAbsTidFlat.xxxx\nend\n",
    };
    for (CALuint i = 0; i < 4; i++) {
        buffer data = buffer_create(LOCAL, 128, 1);
        kernel numbering = kernel_load(rig.context, sources[i / 2]);
        kernel_bind(numbering, "g[]", data);
        CALuint unused = i % 2; /* an axis may be left at 0 */
        CALprogramGrid grid = {numbering.func, {64, unused, unused}, {2, unused, unused}, 0};
        CALevent event;
        OK(calCtxRunProgramGrid(&event, rig.context, &grid));
        ASSERT_BUFFER(data, 0, 1);
    }
}

TEST(pixel_and_compute_kernels_share_a_context)
{
    buffer numbers = buffer_create(LOCAL, 64, 8);
    buffer picture = buffer_create(LOCAL, 64, 8);
    buffer constants = buffer_create(LOCAL, 1, 1);
    kernel numbering = kernel_load(rig.context, numbering_source);
    kernel sampling = kernel_load(rig.context, sampling_source);
    kernel stepping = kernel_load(rig.context, stepping_source);
    buffer_fill(constants, 2, 0);
    kernel_bind(numbering, "g[]", numbers);
    kernel_bind(sampling, "i0", numbers);
    kernel_bind(sampling, "o0", picture);
    kernel_bind(stepping, "g[]", picture);
    kernel_bind(stepping, "cb0", constants);
    kernel_run(numbering, 8);
    kernel_draw(sampling, 64, 8);
    kernel_run(stepping, 8);
    ASSERT_BUFFER(picture, 2, 3);
    ASSERT_BUFFER(numbers, 0, 1);
}

TEST(empty_launches_run_nothing)
{
    buffer data = buffer_create(REMOTE, 64, 1);
    kernel numbering = kernel_load(rig.context, numbering_source);
    kernel sampling = kernel_load(rig.context, sampling_source);
    kernel_bind(numbering, "g[]", data);
    kernel_bind(sampling, "i0", buffer_create(LOCAL, 1, 1));
    kernel_bind(sampling, "o0", data);
    buffer_fill(data, 7, 0);
    event_await(rig.context, kernel_run(numbering, 0));
    event_await(rig.context, kernel_draw(sampling, 0, 0));
    ASSERT_BUFFER(data, 7, 0);
}

TEST(unused_names_resolve_and_need_no_memory)
{
    buffer data = buffer_create(LOCAL, 64, 1);
    kernel lavish =
        kernel_load(rig.context, COMPUTE TEXTURE_0 "dcl_cb cb3[1]\ndcl_raw_uav_id(8)\n"
                                                   "mov g[vAbsTidFlat.x], vAbsTidFlat.xxxx\nend\n");
    assert_int_equal(kernel_name(lavish, "uav8"), kernel_name(lavish, "uav8"));
    assert_int_not_equal(kernel_name(lavish, "cb3"), kernel_name(lavish, "i0"));
    CALfunc again;
    OK(calModuleGetEntry(&again, rig.context, lavish.module, "main"));
    assert_int_equal(again, lavish.func);
    kernel_bind(lavish, "g[]", data);
    kernel_run(lavish, 1);
    ASSERT_BUFFER(data, 0, 1);
}

TEST(grids_may_pass_65535_groups_on_each_axis)
{
    enum {
        GROUPS = 70001
    };
    kernel tiny = kernel_load(rig.context, "il_cs_2_0\ndcl_num_thread_per_group 1\n"
                                           "iadd r0, vThreadGrpId.xxxx, vThreadGrpId.yyyy\n"
                                           "iadd g[vAbsTidFlat.x], r0, vThreadGrpId.zzzz\nend\n");
    const CALdomain3D sizes[] = {{GROUPS, 1, 1}, {1, GROUPS, 1}, {1, 1, GROUPS}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        buffer data = buffer_create(LOCAL, GROUPS, 1);
        kernel_bind(tiny, "g[]", data);
        CALevent event;
        OK(calCtxRunProgramGrid(&event, rig.context,
                                &(CALprogramGrid){tiny.func, {1, 1, 1}, sizes[i], 0}));
        ASSERT_BUFFER(data, 0, 1);
        buffer_free(data);
    }
}

static CALobject compile_storing(unsigned value, CALtarget target)
{
    char source[256];
    snprintf(source, sizeof source, COMPUTE "dcl_literal l0, %u, 0, 0, 0\nmov g[0], l0.xxxx\nend\n",
             value);
    CALobject object;
    OK(calclCompile(&object, CAL_LANGUAGE_IL, source, target));
    return object;
}

static void assert_image_stores(CALimage image, uint32_t value)
{
    buffer data = buffer_create(LOCAL, 1, 1);
    kernel storing = {.context = rig.context};
    OK(calModuleLoad(&storing.module, rig.context, image));
    OK(calModuleGetEntry(&storing.func, rig.context, storing.module, "main"));
    kernel_bind(storing, "g[]", data);
    kernel_run(storing, 1);
    ASSERT_BUFFER(data, value, 0);
}

TEST(an_image_serves_each_of_its_targets)
{
    CALobject objects[] = {compile_storing(770, CAL_TARGET_770),
                           compile_storing(870, CAL_TARGET_CYPRESS)};
    CALimage linked;
    CALimage later;
    OK(calclLink(&linked, objects, 2));
    OK(calclLink(&later, &objects[1], 1));
    static char bytes[32768];
    CALuint size;
    OK(calclImageGetSize(&size, linked));
    OK(calclImageWrite(bytes, sizeof bytes, linked));
    CALimage image;
    REFUSED(ERROR, "truncated", calImageRead(&image, bytes, size - 1));
    OK(calImageRead(&image, bytes, size));
    assert_image_stores(image, 870);
    rig_restart("CALVK_TARGET", "rv770");
    assert_image_stores(image, 770);
    CALmodule module;
    REFUSED(ERROR, "later than the device's|CALVK_TARGET",
            calModuleLoad(&module, rig.context, later));
    OK(calclFreeImage(image));
    OK(calImageFree(linked));
    OK(calImageFree(later));
    OK(calclFreeObject(objects[0]));
    OK(calclFreeObject(objects[1]));
}

TEST(func_info_follows_each_sdk)
{
    static const struct {
        const char *sdk;
        size_t count;
        CALuint words[13];
    } layouts[] = {
        {"common", 10, {9, 2, 2, 0, 128, 16, 8, 1, 0, 2}},
        {"1.4", 10, {9, 2, 2, 0, 128, 0, 2, 2, 0, 0}},
        {"2.0", 13, {9, 2, 2, 0, 128, 16, 8, 1, 0, 2, 2, 0, 0}},
        {"2.3", 19, {9, 2, 2, 0, 128, 16, 8, 1, 0, 2, 0, 0, 64}},
        {"8.95", 23, {9, 2, 2, 0, 128, 16, 8, 1, 0, 2, 0, 0, 64}},
    };
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        rig_restart("CALVK_FUNC_INFO", layouts[i].sdk);
        kernel rich = kernel_load(rig.context, "il_cs_2_0\ndcl_num_thread_per_group 16,8,1\n"
                                               "dcl_shared_temp sr2\ndcl_indexed_temp_array x0[9]\n"
                                               "dcl_lds_id(0) 512\nmov r5, r9\nend\n");
        union {
            CALfuncInfo info;
            CALuint words[24];
        } got;
        memset(&got, 0x5a, sizeof got);
        OK(calModuleGetFuncInfo(&got.info, rig.context, rich.module, rich.func));
        size_t count = layouts[i].count;
        assert_memory_equal(got.words, layouts[i].words, 4 * (count < 13 ? count : 13));
        assert_true(got.words[count - 1] != 0x5a5a5a5a && got.words[count] == 0x5a5a5a5a);
        if (count > 13)
            assert_true(got.info.LDSSizeUsed == 512 && got.info.numGPRsUsed == 2);
        REFUSED(BAD_HANDLE, "another module's",
                calModuleGetFuncInfo(&got.info, rig.context, rich.module,
                                     kernel_load(rig.context, sampling_source).func));
    }
}

/* Both generations of LDS, and a shared register, cross a kernel that has none of them. */
TEST(grid_arrays_keep_lds_and_shared_registers)
{
    static const struct {
        const char *storing, *loading;
    } pairs[] = {
        {COMPUTE "dcl_lds_size_per_thread 4\ndcl_lds_sharing_mode _wavefrontRel\n"
                 "lds_write_vec mem, vAbsTidFlat.xxxx\nend\n",
         COMPUTE "dcl_lds_size_per_thread 4\ndcl_lds_sharing_mode _wavefrontRel\n"
                 "lds_read_vec r0, vTidInGrpFlat.x000\nmov g[vAbsTidFlat.x], r0\nend\n"},
        {COMPUTE "dcl_lds_id(0) 256\ndcl_literal l0, 2, 0, 0, 0\nishl r1.x, vTidInGrpFlat.x, l0.x\n"
                 "lds_store_id(0) r1.x, vAbsTidFlat.x\nend\n",
         COMPUTE "dcl_lds_id(0) 256\ndcl_literal l0, 2, 0, 0, 0\nishl r1.x, vTidInGrpFlat.x, l0.x\n"
                 "lds_load_id(0) r0, r1.x\nmov g[vAbsTidFlat.x], r0.xxxx\nend\n"},
        {COMPUTE "dcl_shared_temp sr1\nmov sr0, vAbsTidFlat.xxxx\nend\n",
         COMPUTE "dcl_shared_temp sr1\nmov g[vAbsTidFlat.x], sr0\nend\n"},
    };
    rig_restart("CALVK_SIMDS", "3");
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        buffer kept = buffer_create(LOCAL, 192, 1);
        buffer other = buffer_create(LOCAL, 256, 1);
        kernel between = kernel_load(rig.context, "il_cs_2_0\ndcl_num_thread_per_group 128\n"
                                                  "inot g[vAbsTidFlat.x], vAbsTidFlat.xxxx\nend\n");
        kernel loading = kernel_load(rig.context, pairs[i].loading);
        kernel_bind(between, "g[]", other);
        kernel_bind(loading, "g[]", kept);
        CALprogramGrid grids[] = {
            kernel_grid(kernel_load(rig.context, pairs[i].storing), 3),
            {between.func, {128, 1, 1}, {2, 1, 1}, 0},
            kernel_grid(loading, 3),
        };
        CALevent before = kernel_run(loading, 0);
        CALevent event;
        OK(calCtxRunProgramGridArray(&event, rig.context, &(CALprogramGridArray){grids, 3, 0}));
        assert_int_equal(event, before + 1);
        event_await(rig.context, event);
        ASSERT_BUFFER(kept, 0, 1);
        ASSERT_BUFFER(other, ~0U, ~0U);
    }
}

int main(void)
{
    const struct CMUnitTest cases[] = {
        CASE(a_narrow_global_buffer_works),
        CASE(both_spellings_of_a_group_size_work),
        CASE(pixel_and_compute_kernels_share_a_context),
        CASE(empty_launches_run_nothing),
        CASE(unused_names_resolve_and_need_no_memory),
        CASE(grids_may_pass_65535_groups_on_each_axis),
        CASE(an_image_serves_each_of_its_targets),
        CASE(func_info_follows_each_sdk),
        CASE(grid_arrays_keep_lds_and_shared_registers),
    };
    return RUN_CASES(cases);
}
