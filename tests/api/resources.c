/* Allocating, mapping and copying, also in the caller's own memory. */
#include "rig.h"

TEST(every_format_maps_as_zeros)
{
    for (int format = 0; format <= CAL_FORMAT_LAST; format++) {
        CALresource resource;
        if (format % 2)
            OK(calResAllocLocal2D(&resource, rig.device, 65, 3, (CALformat)format, 0));
        else
            OK(calResAllocRemote2D(&resource, &rig.device, 1, 65, 3, (CALformat)format, 0));
        void *bytes;
        CALuint pitch;
        static const char zeros[128 * 3];
        OK(calResMap(&bytes, &pitch, resource, 0));
        assert_int_equal(pitch, 128);
        assert_int_equal((uintptr_t)bytes % 4096, 0);
        assert_memory_equal(bytes, zeros, sizeof zeros);
        memset(bytes, 0xff, sizeof zeros); /* for the next to find, if it is not cleared */
        if (format % 3)
            OK(calResUnmap(resource));
        OK(calResFree(resource));
    }
}

TEST(bad_sizes_and_formats_are_refused)
{
    CALresource resource;
    CALformat format = CAL_FORMAT_FLOAT_4;
    REFUSED(INVALID_PARAMETER, "0 x 1|empty",
            calResAllocLocal1D(&resource, rig.device, 0, format, 0));
    REFUSED(INVALID_PARAMETER, "47 is not a CALformat",
            calResAllocLocal1D(&resource, rig.device, 1, (CALformat)47, 0));
    REFUSED(INVALID_PARAMETER, "limit",
            calResAllocLocal1D(&resource, rig.device, ~0U, CAL_FORMAT_UBYTE_1, 0));
    REFUSED(INVALID_PARAMETER, "limit|2^32",
            calResAllocLocal2D(&resource, rig.device, 65536, 65537, CAL_FORMAT_UBYTE_1, 0));
    REFUSED(INVALID_PARAMETER, "limit|MiB",
            calResAllocLocal2D(&resource, rig.device, 65536, 65536, format, 0));
    REFUSED(INVALID_PARAMETER, "empty",
            calResAllocRemote1D(&resource, &rig.device, 0, 1, format, 0));
    REFUSED(BAD_HANDLE, "devices",
            calResAllocRemote1D(&resource, (CALdevice[]){rig.device, 0}, 2, 1, format, 0));
    float memory[64];
    REFUSED(INVALID_PARAMETER, "256 bytes|need 1024",
            rig.create_1d(&resource, rig.device, memory, 64, format, sizeof memory, 0));
}

TEST(maps_do_not_nest)
{
    buffer data = buffer_create(LOCAL, 64, 1);
    REFUSED(ERROR, "mapped", calResUnmap(data.resource));
    buffer_map(data);
    void *bytes;
    CALuint pitch;
    REFUSED(ERROR, "mapped", calResMap(&bytes, &pitch, data.resource, 0));
    kernel numbering = kernel_load(rig.context, numbering_source);
    kernel_bind(numbering, "g[]", data);
    CALevent event;
    CALprogramGrid grid = kernel_grid(numbering, 1);
    REFUSED(ERROR, "g[]|mapped", calCtxRunProgramGrid(&event, rig.context, &grid));
    CALprogramGrid nothing = kernel_grid(numbering, 0);
    OK(calCtxRunProgramGrid(&event, rig.context, &nothing));
    OK(calResUnmap(data.resource));
    kernel_run(numbering, 1);
    ASSERT_BUFFER(data, 0, 1);
}

TEST(copies_honour_both_pitches)
{
    for (int places = 0; places < 4; places++) {
        buffer from = buffer_create((place)(places / 2), 50, 3);
        buffer to = buffer_create((place)(places % 2), 70, 4);
        buffer_fill(from, 1, 1);
        buffer_fill(to, 999, 0);
        CALevent event;
        OK(calMemCopy(&event, rig.context, from.mem, to.mem, 0));
        OK(calMemCopy(&event, rig.context, to.mem, to.mem, 0));
        event_await(rig.context, event);
        const uint32_t *words = buffer_map(to);
        for (uint32_t y = 0; y < 4; y++)
            for (uint32_t x = 0; x < 70; x++)
                assert_int_equal(words[(y * 128 + x) * 4 + 3],
                                 x < 50 && y < 3 ? 1 + y * 50 + x : 999);
        OK(calResUnmap(to.resource));
        REFUSED(INVALID_PARAMETER, "70 x 4|does not fit|50 x 3",
                calMemCopy(&event, rig.context, to.mem, from.mem, 0));
    }
    CALresource narrow;
    CALevent event;
    OK(calResAllocLocal1D(&narrow, rig.device, 1, CAL_FORMAT_FLOAT_1, 0));
    REFUSED(INVALID_PARAMETER, "4 bytes|16|one format",
            calMemCopy(&event, rig.context, buffer_adopt(rig.context, narrow, 1, 1).mem,
                       buffer_create(LOCAL, 1, 1).mem, 0));
}

TEST(remote_resources_work_while_mapped)
{
    buffer data = buffer_create(REMOTE, 64, 1);
    buffer constants = buffer_create(REMOTE, 1, 1);
    buffer copy = buffer_create(LOCAL, 64, 1);
    kernel stepping = kernel_load(rig.context, stepping_source);
    kernel_bind(stepping, "g[]", data);
    kernel_bind(stepping, "cb0", constants);
    uint32_t *words = buffer_map(data);
    uint32_t *constant = buffer_map(constants);
    for (uint32_t turn = 1; turn < 4; turn++) {
        words[252] = 100 * turn;
        *constant = turn;
        event_await(rig.context, kernel_run(stepping, 1));
        assert_int_equal(words[252], 301 * turn);
    }
    memset(words, 1, 64 * 16);
    CALevent event;
    OK(calMemCopy(&event, rig.context, data.mem, copy.mem, 0));
    ASSERT_BUFFER(copy, 0x01010101, 0);
    OK(calResUnmap(data.resource));
    assert_ptr_equal(buffer_map(data), words);
}

/* Two resources of 4 x 4 elements side by side, with the host's own words around them. */
static void use_callers_memory(size_t offset)
{
    enum {
        WORDS = 4 * 4 * 4
    };
    static uint32_t space[3 * 1024];
    uint32_t *page = space + (4096 - (uintptr_t)space % 4096) / 4;
    uint32_t *first = page + offset / 4;
    uint32_t *second = first + WORDS;
    CALresource handles[2];
    OK(rig.create_2d(&handles[0], rig.device, first, 4, 4, CAL_FORMAT_UINT_4, 4 * WORDS, 0));
    OK(rig.create_2d(&handles[1], rig.device, second, 4, 4, CAL_FORMAT_UINT_4, 0, 0));
    buffer input = buffer_adopt(rig.context, handles[0], 4, 4);
    buffer output = buffer_adopt(rig.context, handles[1], 4, 4);
    kernel sampling = kernel_load(rig.context, sampling_source);
    kernel_bind(sampling, "i0", input);
    kernel_bind(sampling, "o0", output);
    for (uint32_t turn = 1; turn < 3; turn++) {
        for (uint32_t i = 0; i < WORDS; i++)
            first[i] = turn * 1000 + i;
        CALevent event = kernel_draw(sampling, 4, 4);
        first[-1] = second[WORDS] = turn;
        event_await(rig.context, event);
        assert_memory_equal(second, first, 4 * WORDS);
        assert_true(first[-1] == turn && second[WORDS] == turn && second[0] == turn * 1000);
    }
    void *mapped;
    CALuint pitch;
    OK(calResMap(&mapped, &pitch, input.resource, 0));
    assert_true(mapped == first && pitch == 4);
    first[0] = 77;
    OK(calResUnmap(input.resource));
    kernel_draw(sampling, 4, 4);
    buffer_free(input);
    buffer_free(output);
    assert_int_equal(second[0], 77);
}

TEST(the_callers_memory_works_at_any_alignment)
{
    static const size_t offsets[] = {4096, 256, 4096 - 256, 16, 4};
    for (size_t i = 0; i < COUNT_OF(offsets); i++)
        use_callers_memory(offsets[i]);
}

TEST(staged_maps_keep_what_the_host_leaves_alone)
{
    rig_restart("CALVK_STAGING", "always");
    buffer data = buffer_create(LOCAL, 64, 64);
    kernel numbering = kernel_load(rig.context, numbering_source);
    kernel_bind(numbering, "g[]", data);
    buffer_fill(data, 9, 0);
    kernel_run(numbering, 32);
    buffer_map(data)[4 * 4000] = 8;
    OK(calResUnmap(data.resource));
    buffer copy = buffer_create(REMOTE, 64, 64);
    CALevent event;
    OK(calMemCopy(&event, rig.context, data.mem, copy.mem, 0));
    const uint32_t *words = buffer_map(copy);
    for (uint32_t i = 0; i < 4096; i++)
        assert_int_equal(words[4 * i], i < 2048 ? i : i == 4000 ? 8 : 9);
}

/* Past every limit on a descriptor's range. Only its ends are touched. */
TEST(a_resource_of_nearly_a_gibibyte_works)
{
    /* Vulkan promises allocations of 1 GiB, but SwiftShader counts its own padding too. */
    const uint32_t elements = (1U << 26) - 4096;
    buffer data = buffer_create(LOCAL, elements, 1);
    buffer constants = buffer_create(REMOTE, 1, 1);
    kernel far =
        kernel_load(rig.context, COMPUTE "dcl_cb cb0[1]\niadd r0, vAbsTidFlat.xxxx, cb0[0]\n"
                                         "mov g[r0.x], r0\nend\n");
    buffer_fill(constants, elements - 64, 0);
    kernel_bind(far, "g[]", data);
    kernel_bind(far, "cb0", constants);
    kernel_run(far, 2);
    const uint32_t *words = buffer_map(data);
    assert_true(words[0] == 0 && words[4 * (elements - 65)] == 0);
    for (uint32_t i = elements - 64; i < elements; i++)
        assert_int_equal(words[4 * i + 3], i);
    buffer_free(data);
}

int main(void)
{
    const struct CMUnitTest cases[] = {
        CASE(every_format_maps_as_zeros),
        CASE(bad_sizes_and_formats_are_refused),
        CASE(maps_do_not_nest),
        CASE(copies_honour_both_pitches),
        CASE(remote_resources_work_while_mapped),
        CASE(the_callers_memory_works_at_any_alignment),
        CASE(a_resource_of_nearly_a_gibibyte_works),
        CASE(staged_maps_keep_what_the_host_leaves_alone),
    };
    return RUN_CASES(cases);
}
