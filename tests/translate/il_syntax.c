/* How the text is read: spellings, numbers, and the ways that files are saved. */
#include "il_support.h"

#include <ctype.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

/* Bindings: cb0 is 0, x0[] 1, i0 to i3 are 2 to 5, uav0 to uav4 are 6 to 10; then what is used. */
static const char declarations[] = "dcl_cb cb0[4]\n"
                                   "dcl_indexed_temp_array x0[8]\n"
                                   "dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)\n"
                                   "dcl_resource_id(1)_type(1d)_fmtx(unknown)\n"
                                   "dcl_raw_srv_id(2)\n"
                                   "dcl_struct_srv_id(3) 12\n"
                                   "dcl_raw_uav_id(0)\n"
                                   "dcl_struct_uav_id(1) 32\n"
                                   "dcl_uav_id(2)_type(2d)_fmtx(uint)\n"
                                   "dcl_arena_uav_id(3)\n"
                                   "dcl_typeless_uav_id(4)_stride(4)_length(4)_access(read_write)\n"
                                   "dcl_gds_id(0) 64\n"
                                   "dcl_literal l0, 0, 1, 2, -1\n";

typedef struct spelling {
    const char *source, *meaning;
} spelling;

static void check_spellings(const char *heading, const spelling *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        text source = {0};
        text meaning = {0};
        text_add(&source, "%s%s%s\nend\n", heading, declarations, cases[i].source);
        il_program *program = must_parse(source.bytes);
        assert_int_equal(program->warnings.count, 0);
        describe_instruction(&meaning, &program->instructions.items[0]);
        assert_string_equal(meaning.bytes, cases[i].meaning);
        il_free(program);
        text_free(&source);
        text_free(&meaning);
    }
}

static void forgotten_newlines(void **state)
{
    (void)state;
    static const char *const meanings[] = {
        "ftoi temp0._y__ temp0.yyyy",
        "itof temp0._y__ temp0.xyzw",
        "mov temp0.xyzw temp0.wzwz",
    };
    il_program *program =
        must_parse("il_ps dcl_resource_id(0)_type(2d, unnorm) ftoi r0.y, r0.yitof r0.y, r0 "
                   "dcl_output_generic o0  mov r0, r0.wz endmain func 1 d2f o0, r0 ret end");
    for (size_t i = 0; i < COUNT_OF(meanings); i++) {
        text meaning = {0};
        describe_instruction(&meaning, &program->instructions.items[i]);
        assert_string_equal(meaning.bytes, meanings[i]);
        text_free(&meaning);
    }
    il_free(program);
}

static void operands(void **state)
{
    (void)state;
    static const spelling cases[] = {
        {"mov r7, r4000", "mov temp0.xyzw temp1.xyzw"},
        {"mov r0.y r0.z", "mov temp0._y__ temp0.zzzz"},
        {"mov r0.zw,r0.xy", "mov temp0.__zw temp0.xyxy"},
        {"mov r0.y_w, r0.zyx", "mov temp0._y_w temp0.zyxx"},
        {"mov r0.__w, r0.abgr", "mov temp0.___w temp0.wzyx"},
        {"mov r0.xyz0, r0.0x00", "mov temp0.xyz0 temp0.0x00"},
        {"mov r0.y00, r0.1111", "mov temp0._y00 temp0.1111"},
        {"mov r0._1_w, r0.0", "mov temp0._1_w temp0.0000"},
        {"mov r0.rb, r0.yx__", "mov temp0.x_z_ temp0.yxzw"},
        {"mov r0, r0_neg(xyzw).x000", "mov temp0.xyzw temp0.x000 negate=15"},
        {"mov r0, r0.zw_neg(y)", "mov temp0.xyzw temp0.zwzw negate=2"},
        {"mov r0, r0.x_neg(xw)_abs", "mov temp0.xyzw temp0.xxxx modifiers=32 negate=9"},
        {"mov r0, r0.x_x2", "mov temp0.xyzw temp0.xxxx modifiers=4"},
        {"mov r0, r0.x_bias_sign_invert", "mov temp0.xyzw temp0.xxxx modifiers=11"},
        {"mov r0, r0_bx2_sat", "mov temp0.xyzw temp0.xyzw modifiers=70"},
        {"mov r0, r0_divcomp(z)", "mov temp0.xyzw temp0.xyzw modifiers=16 divisor=2"},
        {"mov r0, r0_divcomp(none)", "mov temp0.xyzw temp0.xyzw"},
        {"mov r0, cb0[5].w", "mov temp0.xyzw constant0[5].wwww"},
        {"mov r0, cb0[l0.z + 1]", "mov temp0.xyzw constant0[3].xyzw"},
        {"mov r0, cb0[ r1.y+0x10 ]", "mov temp0.xyzw constant0[temp1.y+16].xyzw"},
        {"mov x0[r0.w - 2].x, l0", "mov array0[temp0.w-2].x___ literal0.xyzw"},
        {"mov g[3 + r0.zzzz + l0.w], r0", "mov global11[temp0.z+2].xyzw temp0.xyzw"},
        {"mov g[vAbsTidFlat.x], vaTid0.x", "mov global11[flat_thread0.x+0].xyzw flat_thread0.xxxx"},
        {"imad r0, vTid0, vTGroupid0, vAbsTid",
         "imad temp0.xyzw flat_in_group0.xyzw flat_group0.xyzw thread0.xyzw"},
        {"ubit_insert r0, vTidInGrp, vThreadGrpId, vTidInGrpFlat, vThreadGrpIdFlat0",
         "ubit_insert temp0.xyzw in_group0.xyzw group0.xyzw flat_in_group0.xyzw flat_group0.xyzw"},
        {"dcl_shared_temp sr2\nmov sr1, Tmr", "mov shared1.xyzw timer0.xyzw"},
        {"init_shared_registers", "init_shared_registers constant0.xyzw"},
    };
    check_spellings("il_cs_2_0\n", cases, COUNT_OF(cases));
}

static void pixel_registers(void **state)
{
    (void)state;
    static const spelling cases[] = {
        {"mov o3.x, vWinCoord.xy", "mov output11.x___ position0.xyxy"},
        {"dcl_input_position_interp(linear_noperspective) v9.xy__\nmov r0, v9",
         "mov temp0.xyzw position0.xyzw"},
        {"dcl_output_usage(pos) o0\nmov o0, r0", "mov output11.xyzw temp0.xyzw"},
        {"dcl_input_usage(pos)_interp(constant) v1\nmov r0, v1", "mov temp0.xyzw position0.xyzw"},
        {"dcl_input_interp(linear) v2.xy\nmov r0, v2", "mov temp0.xyzw v2.xyzw"},
        {"dcl_input vObjIndex0\nmov r0, vObjIndex0.x", "mov temp0.xyzw object0.xxxx"},
        {"fence_memory", "fence flags=512"},
    };
    check_spellings("il_ps\n", cases, COUNT_OF(cases));
}

static void arithmetic_suffixes(void **state)
{
    (void)state;
    static const spelling cases[] = {
        {"mul_sat_ieee_x8 r0, r0, r0", "mul flags=3 scale=3 temp0.xyzw temp0.xyzw temp0.xyzw"},
        {"dmov_d4_prec r0, r0", "dmov scale=-2 temp0.xyzw temp0.xyzw"},
        {"frc_prec(xy)_d2 r0, r0", "frc scale=-1 temp0.xyzw temp0.xyzw"},
        {"rcp r0, r0", "rcp temp0.xyzw temp0.xyzw"},
        {"rcp_zeroop(zero) r0, r0", "rcp zero=1 temp0.xyzw temp0.xyzw"},
        {"drsq_zeroop (infinity) r0, r0", "drsq zero=2 temp0.xyzw temp0.xyzw"},
        {"nrm_zeroop(inf_else_max)_nrm4 r0, r0", "nrm flags=8 zero=2 temp0.xyzw temp0.xyzw"},
        {"round_zero_sat r0, r0", "round_z flags=1 temp0.xyzw temp0.xyzw"},
        {"ifc_relop(ge) r0.x, r0.y\nendif", "ifc relation=5 target=1 temp0.xxxx temp0.yyyy"},
        {"cmp_cmpval(0.5)_relop(lt) r0, r0, r0, r0",
         "cmp relation=2 value=1056964608 temp0.xyzw temp0.xyzw temp0.xyzw temp0.xyzw"},
        {"reflect_normalize r0, r0, r0", "reflect flags=16 temp0.xyzw temp0.xyzw temp0.xyzw"},
        {"def i0, 3, 0, 1, 0\nloop_rep i0\nendloop", "loop target=1 literal1.xyzw"},
        {"fence_lds_mem_read_only_threads_gds", "fence flags=576"},
    };
    check_spellings("il_cs\n", cases, COUNT_OF(cases));
}

static void memory_suffixes(void **state)
{
    (void)state;
    static const spelling cases[] = {
        {"sample_resource(0)_sampler(5)_aoffimmi(1, -1.5, 0) r0, r0",
         "sample u=2 v=-3 target=2 sampler=11 addressing=3 temp0.xyzw temp0.xyzw"},
        {"sample_id(1)_sampler(0) r0, r0",
         "sample flags=32 target=3 sampler=11 addressing=2 temp0.xyzw temp0.xyzw"},
        {"sample_resource(1)_sampler(0)_coordtype(unnormalized) r0, r0",
         "sample target=3 sampler=11 addressing=2 temp0.xyzw temp0.xyzw"},
        {"fetch4_resource(0)_sampler(0)_coordtype(normalized)_compselect(z) r0, r0",
         "fetch4 flags=32 component=2 target=2 sampler=11 addressing=3 temp0.xyzw temp0.xyzw"},
        {"sample_ext_resource(0)_sampler(0)_resourcetype(1d) r0, r0, l0.y, l0.z",
         "sample flags=32 target=3 sampler=11 addressing=2 temp0.xyzw temp0.xyzw"},
        {"load_resource(0)_sampler(0)_addroffimmi(-8.0,7,0) r0, r0",
         "load u=-16 v=14 target=2 addressing=3 temp0.xyzw temp0.xyzw"},
        {"resinfo_resource(2)_uav_uint r0, l0",
         "resinfo flags=4 target=8 addressing=3 temp0.xyzw literal0.xyzw"},
        {"bufinfo_resource(3) r0", "bufinfo target=5 addressing=1 stride=12 temp0.xyzw"},
        {"srv_raw_load_id(2) r0, r0", "srv_raw_load target=4 temp0.xyzw temp0.xyzw"},
        {"uav_raw_load_id(4)_cached_aligned r0, r0",
         "uav_raw_load target=10 temp0.xyzw temp0.xyzw"},
        {"uav_struct_store_id(1) mem0.x_z_, r0, r0",
         "uav_struct_store target=7 addressing=1 stride=32 mem0.x_z_ temp0.xyzw temp0.xyzw"},
        {"uav_add_id(1) r0, r0", "uav_add target=7 addressing=1 stride=32 temp0.xyzw temp0.xyzw"},
        {"uav_add_id(2) r0, r0", "uav_add target=8 addressing=3 temp0.xyzw temp0.xyzw"},
        {"uav_add_id(3)_arena r0, r0", "uav_add target=9 temp0.xyzw temp0.xyzw"},
        {"uav_arena_store_id(3)_size(byte) r0, r0",
         "uav_arena_store target=9 size=1 temp0.xyzw temp0.xyzw"},
        {"uav_ushort_load_id(0) r0, r0", "uav_ushort_load target=6 size=2 temp0.xyzw temp0.xyzw"},
        {"dcl_struct_lds_id(7) 16,4\nlds_read_add_resource(7) r0, r0, r0",
         "lds_read_add target=1 addressing=1 stride=16 temp0.xyzw temp0.xyzw temp0.xyzw"},
        {"dcl_lds_id(1) 8\nlds_load_byte_id(1) r0, r0",
         "lds_load_byte target=1 size=1 temp0.xyzw temp0.xyzw"},
        {"dcl_lds_size_per_thread 8\ndcl_lds_sharing_mode _wavefrontAbs\n"
         "lds_write_vec_lOffset(4) mem.xy, r0",
         "lds_write_vec flags=256 value=4 mem0.xy__ temp0.xyzw"},
        {"dcl_lds_size_per_thread 8\ndcl_lds_sharing_mode _wavefrontAbs\n"
         "lds_read_vec_neighborExch_sharingMode(rel) r0, r0",
         "lds_read_vec flags=128 temp0.xyzw temp0.xyzw"},
    };
    check_spellings("il_cs_2\n", cases, COUNT_OF(cases));
}

static void check_numbers(void)
{
    static const struct {
        const char *declaration;
        uint32_t components[IL_COMPONENTS];
    } cases[] = {
        {"dcl_literal l0, 1, 1.0, 0x1, -1", {1, 0x3f800000, 1, 0xffffffff}},
        {"dcl_literal l0,0XfFe,010,+7,4294967295", {0xffe, 10, 7, 0xffffffff}},
        {"dcl_literal l0, -2147483648, -0.0, -0x2, 0x1e5", {0x80000000, 0x80000000, -2U, 0x1e5}},
        {"dcl_literal l0, .5, 2., 1e3, -1.25E-1", {0x3f000000, 0x40000000, 0x447a0000, 0xbe000000}},
        {"dcl_literal l0, 0.1f, 1e-45, 3.4028234e+38, 1e-99999", {0x3dcccccd, 1, 0x7f7fffff, 0}},
        /* Through a double, the second would round twice and come out as the first. */
        {"dcl_literal l0, 16777217.0, 16777217.000000001, 0, 0", {0x4b800000, 0x4b800001, 0, 0}},
        {"def c0, 1, -2, 0.5, 0x7", {0x3f800000, 0xc0000000, 0x3f000000, 7}},
        {"def i0, 1, 2, 3, 4", {1, 2, 3, 4}},
        {"defb b0, 7", {0x3f800000, 0x3f800000, 0x3f800000, 0x3f800000}},
        {"defb b0, 0", {0, 0, 0, 0}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char source[200];
        snprintf(source, sizeof source, "il_ps\n%s\nend", cases[i].declaration);
        il_program *program = must_parse(source);
        assert_memory_equal(program->literals.items[0].components, cases[i].components,
                            sizeof(il_vector));
        il_free(program);
    }
}

static void numbers(void **state)
{
    (void)state;
    check_numbers();
}

static void numbers_under_a_decimal_comma(void **state)
{
    (void)state;
    assert_int_equal(setenv("LOCPATH", LOCALE_FOLDER, 1), 0);
    /* The second name is Windows's. */
    assert_true(setlocale(LC_NUMERIC, "decimal_comma") || setlocale(LC_NUMERIC, "German"));
    assert_string_equal(localeconv()->decimal_point, ",");
    check_numbers();
    setlocale(LC_NUMERIC, "C");
}

static void immediate_buffers(void **state)
{
    (void)state;
    static const char *const sources[] = {
        "il_ps\ndcl_cb icb[2], 1, 2, 3, 4,\n  5, 1.0, 0, 0\nmov r0, icb[r0.x]\nend",
        "il_ps\ndcl_immed_cb count = 6\n 0x1 0x2 0x3 0x4 0x5 0x3f800000\nmov r0, icb[r0.x]\nend",
    };
    static const uint32_t words[] = {1, 2, 3, 4, 5, 0x3f800000, 0, 0};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        il_program *program = must_parse(sources[i]);
        assert_int_equal(program->immediates.count, 2);
        assert_memory_equal(program->immediates.items, words, sizeof words);
        assert_int_equal(program->instructions.items[0].line, 4);
        il_free(program);
    }
}

static const char kernel[] = "il_ps_2_0\n"
                             "dcl_input_position_interp(linear_noperspective) vWinCoord0.xy__\n"
                             "dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)\n"
                             "dcl_literal l0, 0xff, 1.5e1, 0, 0\n"
                             "sample_resource(0)_sampler(0) r1, vWinCoord0.xy\n"
                             "mad_ieee g[l0.x + 1].xy, r1_neg(y), l0.y, r1.0\n"
                             "end\n";

/* Each variant replaces one character of the kernel, wherever it stands. */
typedef struct variant {
    const char *prefix;
    char replaced;
    const char *replacement;
    bool upper_case;
    uint32_t last_line; /* of the last instruction */
} variant;

static void check_variant(const variant *change)
{
    text source = {0};
    text_add(&source, "%s", change->prefix);
    for (const char *next = kernel; *next; next++)
        if (*next == change->replaced)
            text_add(&source, "%s", change->replacement);
        else
            text_add(&source, "%c", change->upper_case ? toupper(*next) : *next);

    for (size_t cut = 0; cut < 2; cut++) {
        il_program *program = il_parse(source.bytes, source.size - cut, IL_GENERATION_R600);
        if (!program) {
            fail_msg("%s", error_text());
            return;
        }
        text meaning = {0};
        assert_int_equal(program->instructions.count, 2);
        describe_instruction(&meaning, &program->instructions.items[0]);
        describe_instruction(&meaning, &program->instructions.items[1]);
        assert_string_equal(meaning.bytes,
                            "sample sampler=1 addressing=3 temp0.xyzw position0.xyxy"
                            "mad flags=2 global2[256].xy__ temp0.xyzw negate=2 literal0.yyyy "
                            "temp0.0000");
        assert_int_equal(program->literals.items[0].components[1], float_bits(15));
        assert_int_equal(program->instructions.items[1].line, change->last_line);
        assert_int_equal(program->warnings.count, 0);
        text_free(&meaning);
        il_free(program);
    }
    text_free(&source);
}

static void saved_forms(void **state)
{
    (void)state;
    static const variant variants[] = {
        {"", '\n', "\r\n", false, 6},
        {"", '\n', "\r\r\n", false, 6},
        {"", '\n', "\r", false, 6},
        {"\xef\xbb\xbf", '\n', "\r\n", true, 6},
        {"", ' ', "\t \t", false, 6},
        {"", ',', " , ", true, 6},
        {"\n\n", '\n', "  \n\n\t", false, 13},
        {"; caf\xe9 /* \xff\n", '\n', ";\xb5 end\n", false, 7},
        {"/* one;\n two */", '\n', " /**/ // more\n", false, 7},
    };
    for (size_t i = 0; i < COUNT_OF(variants); i++)
        check_variant(&variants[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(forgotten_newlines),
        cmocka_unit_test(operands),
        cmocka_unit_test(pixel_registers),
        cmocka_unit_test(arithmetic_suffixes),
        cmocka_unit_test(memory_suffixes),
        cmocka_unit_test(numbers),
        cmocka_unit_test(numbers_under_a_decimal_comma),
        cmocka_unit_test(immediate_buffers),
        cmocka_unit_test(saved_forms),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
