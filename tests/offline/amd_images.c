/* AMD's images, from tokens that were worked out from the guide, without the writer. */
#include "amd_writer.h"
#include "translate/amd/amd.h"
#include "translate/image.h"

#include "il_support.h"

#include <cal.h>
#include <calcl.h>
#include <stdlib.h>

enum {
    COMPUTE = 0x00030200,
    PIXEL = 0x00010200,
    END = 40,
    NOP = 75,
    MOV = 71,
    FMA = 389,
    R0 = 0x00040000,
};

#define WORDS(...) ((words){(uint32_t[]){__VA_ARGS__}, COUNT_OF(((uint32_t[]){__VA_ARGS__})), 0})

/* The start of a program for the R700: the address of a clause, and an instruction to run it. */
#define MACHINE_CODE WORDS(0x00000004, 0xa0080000, 0xc0000000, 0x94200688)

/* g[vAbsTidFlat.x] = vAbsTidFlat * vAbsTidFlat, in groups of 64. */
#define SQUARES \
    WORDS(0, COMPUTE, 0x000100d4, 64, 149, 0x01260000, 0x006c0000, 0, 0x002c0000, 0x002c0000, END)

static void must_decode(words tokens, const char *expected)
{
    size_t size;
    assert_true(amd_starts_tokens(tokens.items, 4 * tokens.count));
    char *decoded = amd_decode_tokens(tokens.items, 4 * tokens.count, &size);
    assert_string_equal(decoded ? decoded : error_text(), expected);
    il_free(must_parse(expected));
    free(decoded);
}

static void decodes_operands(void **state)
{
    (void)state;
    must_decode(
        WORDS(0, COMPUTE, 119, 0x041e0005, 8, 3, 0x80440001, 2, 0x0b39, 0x055e0005, 0x1111,
              0x00440002, 0, 6, 0x00440003, 0x0176d0ca, MOV, 0x05260000, 0x00440001, 0x3333,
              (uint32_t)-2, 0x003b0000, END),
        "il_cs_2_0\n"
        "dcl_indexed_temp_array x5[8]\n"
        "add_d4_sat r131073.x01_, x5[r2.x+6].y, r3.z0x1_bias_x2_abs_divcomp(w)_neg(xyw)_sat\n"
        "mov g[r1.w-2], Tmr\n"
        "end\n");
}

static void decodes_macros_and_skips_comments(void **state)
{
    (void)state;
    must_decode(WORDS(15, 1, 0x6968, 0x00070159, 0x010102, 3, 0x003e0000, 0x003d0000, 0x003d0001,
                      346, 9, PIXEL, 15, 2, END, END, 0x000f0161, 0x0007015b, 0x00020001,
                      0x00220000, R0, 0x00160000, END, 0xdead),
                "mdef(7)_out(1)_in(2)_outline\nadd out0, in0, in1\nmend\n"
                "il_ps_2_0\nmcall(7) (o0), (r0, vWinCoord)\nend\n");
}

static void decodes_what_the_writer_never_writes(void **state)
{
    (void)state;
    must_decode(
        WORDS(0, COMPUTE, 0x0009015d, 0x000100d7, 0x000200d5, 3, 4, 28, 0x00010002, 1, 2, 3, 4, 29,
              0x00000001, 1, 0x03010080, 0, 0xb40a01a8, 4, 16, 0x00020102, 0xb3010088, 8, 3,
              0x0000ff03, R0, R0, 0x00410002, 0x4444, 0x00410002, 0x4444, 0x440a00e1, R0, R0,
              0x10020104, R0, R0, 0x00410002, 0x4444, END),
        "il_cs_2_0\n"
        "dcl_global_flags refactoringAllowed enableDoublePrecisionFloatOps\n"
        "dcl_lds_sharing_mode _wavefrontAbs\n"
        "dcl_total_num_thread_group 3, 4\n"
        "def c2, 0x00000001, 0x00000002, 0x00000003, 0x00000004\n"
        "defb b1, 0x00000001\n"
        "dcl_resource_id(1)_type(3d)_fmtx(unknown)_fmty(unknown)_fmtz(unknown)_fmtw(unknown)\n"
        "dcl_typeless_uav_id(10)_stride(4)_length(16)_access(read_only)\n"
        "dcl_raw_srv_id(2)\n"
        "sample_ext_resource(1)_sampler(3)_coordtype(unnormalized)_aoffimmi(1.5,-0.5,0) r0, r0, "
        "c2.0, c2.0\n"
        "uav_raw_load_id(10)_cached_aligned r0, r0\n"
        "srv_raw_load_ext_id(2) r0, r0, c2.0\n"
        "end\n");
}

static void must_not_read(const void *bytes, size_t size, const char *cause)
{
    /* In a block of its own, so that a sanitizer sees any read past the end. */
    void *copy = malloc(size);
    assert_null(image_read(copy ? memcpy(copy, bytes, size) : NULL, size));
    free(copy);
    if (!strstr(error_text(), cause))
        fail_msg("wanted '%s', not: %s", cause, error_text());
}

static void must_refuse_code(words code, const char *cause)
{
    words elf = write_elf(&code, 1);
    must_not_read(elf.items, 4 * elf.count, cause);
    free(elf.items);
}

static void refuses_bad_code(void **state)
{
    (void)state;
    must_refuse_code(MACHINE_CODE, "only Radeon machine code");
    must_refuse_code(WORDS(0, COMPUTE, MOV, R0), "token 2 (opcode 71): the tokens are cut short");
    must_refuse_code(WORDS(0, COMPUTE, NOP, 600, END), "token 3 (opcode 600): no instruction");
    must_refuse_code(WORDS(0, PIXEL, 37, R0, R0, END), "'dsx' is not supported");
    must_refuse_code(WORDS(0, 0x00000200, END), "only il_ps and il_cs");
    must_refuse_code(WORDS(0, COMPUTE, 0x00100000 | MOV, R0, R0, END), "control bits 0x100000");
    must_refuse_code(WORDS(0, COMPUTE, MOV, R0, 0x00050000, END), "registers of type 5");
    must_refuse_code(WORDS(0, COMPUTE, MOV, R0, 0x00840000, 0, END), "addressed as only graphics");
    must_refuse_code(WORDS(0, COMPUTE, 0x00070007, R0, R0, END), "a field holds 7");
    must_refuse_code(WORDS(0, COMPUTE, MOV, R0, 0x041f0000, 1, END), "2:9: 'cb0' is not declared");
}

static void refuses_damaged_containers(void **state)
{
    (void)state;
    words elf = write_elf((words[]){SQUARES, MACHINE_CODE}, 2);
    for (size_t size = 4; size < 4 * elf.count; size++)
        must_not_read(elf.items, size, "truncated");

    const size_t second_code_start = elf.items[8] / 4 + 3 * 10 + 4;
    const struct {
        size_t word;
        uint32_t value;
        const char *cause;
    } changes[] = {
        {4, 0x003e0002, "not a CAL image"},         {12, 0x00040004, "makes no sense"},
        {12, 0x00010002, "holds no code"},          {second_code_start, 0, "overlap"},
        {second_code_start, UINT32_MAX, "damaged"},
    };
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        uint32_t sound = elf.items[changes[i].word];
        elf.items[changes[i].word] = changes[i].value;
        must_not_read(elf.items, 4 * elf.count, changes[i].cause);
        elf.items[changes[i].word] = sound;
    }
    free(elf.items);
}

static void each_kernel_serves_the_oldest_target_that_it_can(void **state)
{
    (void)state;
    words elf = write_elf(
        (words[]){WORDS(0, COMPUTE, FMA, R0, R0, R0, R0, END), MACHINE_CODE, SQUARES, SQUARES}, 4);
    error_set("an earlier failure");
    void *image = image_read(elf.items, 4 * elf.count);
    assert_string_equal(error_text(), "an earlier failure");
    image_entry entry = {0};
    assert_true(image_find_entry(image, CAL_TARGET_CAYMAN, &entry) && strstr(entry.text, "fma"));
    assert_true(image_find_entry(image, CAL_TARGET_770, &entry) && strstr(entry.text, "imul"));
    assert_false(image_find_entry(image, CAL_TARGET_670, &entry));
    image_free(image);
    free(elf.items);
}

static text listing;

static void add_to_listing(const char *line)
{
    text_add(&listing, "%s", line);
}

#define OK(call) assert_int_equal(call, CAL_RESULT_OK)

static void must_give_squares(CALdevice device, CALimage image)
{
    CALprogramGrid grid = {.gridBlock = {64, 1, 1}, .gridSize = {2, 1, 1}};
    CALcontext context;
    CALmodule module;
    CALresource resource;
    CALmem mem;
    CALname name;
    CALevent event;
    CALuint *values, pitch;
    OK(calCtxCreate(&context, device));
    OK(calModuleLoad(&module, context, image));
    OK(calModuleGetEntry(&grid.func, context, module, "main"));
    OK(calModuleGetName(&name, context, module, "g[]"));
    OK(calResAllocLocal1D(&resource, device, 128, CAL_FORMAT_UINT_4, CAL_RESALLOC_GLOBAL_BUFFER));
    OK(calCtxGetMem(&mem, context, resource));
    OK(calCtxSetMem(context, name, mem));
    OK(calCtxRunProgramGrid(&event, context, &grid));
    OK(calResMap((void **)&values, &pitch, resource, 0));
    for (CALuint i = 0; i < 4 * 128; i++)
        assert_int_equal(values[i], (i / 4) * (i / 4));
    OK(calResUnmap(resource));
}

/* A program may also use the address of the file's bytes as the handle. */
static void the_libraries_take_them(void **state)
{
    (void)state;
    words elf = write_elf((words[]){SQUARES, MACHINE_CODE}, 2);
    CALimage images[] = {NULL, (CALimage)elf.items};
    CALdevice device;
    OK(calInit());
    OK(calDeviceOpen(&device, 0));
    OK(calImageRead(&images[0], elf.items, 4 * (CALuint)elf.count));
    for (size_t i = 0; i < COUNT_OF(images); i++) {
        calclDisassembleImage(images[i], add_to_listing);
        assert_non_null(
            strstr(listing.bytes, "\nimul g[vAbsTidFlat.x], vAbsTidFlat, vAbsTidFlat\n"));
        text_free(&listing);
        must_give_squares(device, images[i]);
        OK(calclFreeImage(images[i]));
    }

    elf = write_elf(&MACHINE_CODE, 1);
    assert_int_equal(calImageRead(&images[0], elf.items, 4 * (CALuint)elf.count), CAL_RESULT_ERROR);
    assert_non_null(strstr(calGetErrorString(), "only Radeon machine code"));
    free(elf.items);
    OK(calShutdown());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(decodes_operands),
        cmocka_unit_test(decodes_macros_and_skips_comments),
        cmocka_unit_test(decodes_what_the_writer_never_writes),
        cmocka_unit_test(refuses_bad_code),
        cmocka_unit_test(refuses_damaged_containers),
        cmocka_unit_test(each_kernel_serves_the_oldest_target_that_it_can),
        cmocka_unit_test(the_libraries_take_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
