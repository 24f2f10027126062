/* Every refusal names its place and its cause. */
#include "il_support.h"
#include "translate/il/mnemonics.h"

typedef struct mistake {
    const char *code, *location, *cause;
} mistake;

/* The code starts on line 2. */
static void check_mistakes(const char *version, const mistake *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        text source = {0};
        text_add(&source, "%s\n%s\nend\n", version, cases[i].code);
        must_refuse(source.bytes, cases[i].location, cases[i].cause);
        text_free(&source);
    }
}

static void message_shows_the_line(void **state)
{
    (void)state;
    must_refuse("il_cs\r\n\tMov r0, CB0[1] ; caf\xe9\r\nend\r\n", "2:10", "'cb0'");
    assert_string_equal(error_text(),
                        "2:10: 'cb0' is not declared: add 'dcl_cb cb0[size]' before it\n"
                        "     Mov r0, CB0[1] ; caf?\n"
                        "             ^");
}

static void long_line_is_cut_around_the_fault(void **state)
{
    (void)state;
    text source = {0};
    text_add(&source, "il_cs\nmov r0,%3000squx\nend", "");
    must_refuse(source.bytes, "2:3008", "'qux' is not a register");
    const char *excerpt = strchr(error_text(), '\n') + 1;
    const char *caret_line = strchr(excerpt, '\n') + 1;
    assert_string_equal(caret_line + (strstr(excerpt, "qux") - excerpt), "^");
    text_free(&source);
}

static void whole_texts(void **state)
{
    (void)state;
    must_refuse("", "1:1", "holds no kernel");
    must_refuse("; nothing\n", "2:1", "holds no kernel");
    must_refuse("mov r0, r1\nend", "1:1", "must start with il_ps");
    must_refuse("il_vs_2_0\nend", "1:1", "only il_ps and il_cs");
    must_refuse("il_ps_2_x\nend", "1:9", "a version number");
    must_refuse("\xff\xfei", "1:1", "UTF-16");
    must_refuse("il_ps\nnop\n\n", "2:1", "no 'end'");
    must_refuse("il_ps\n /* open\nend", "2:2", "never closed");
    must_refuse("mdef(1)\nil_ps\nend", "2:1", "needs its 'mend'");
    assert_null(il_parse("il_ps\n\0end", 10, IL_GENERATION_R600));
    assert_non_null(strstr(error_text(), "2:1: expected an instruction, not the byte 0x00"));
}

static void statements(void **state)
{
    (void)state;
    static const mistake cases[] = {
        {"  frobnicate r0, r1", "2:3", "unknown instruction 'frobnicate'"},
        {"mov\xa0r0, r1", "2:4", "the byte 0xa0"},
        {"il_cs", "2:1", "only one"},
        {"add r0, r1", "2:11", "too few operands: 'add' takes a destination and 2 sources"},
        {"mov r0, r1, r2", "2:13", "too many operands"},
        {"mov r0, r1.xacos r0, r1", "2:11", "a swizzle"},
        {"mov r0, r1 add r0, r1 mov r0, r1", "2:22", "too few operands"},
        {"mov r0, r1 r2", "2:12", "the end of the line"},
        {"lrp_ieee r0, r0, r0, r0", "2:4", "no suffix '_ieee'"},
        {"add_bfi(x) r0, r0, r0", "2:4", "no suffix '_bfi'"},
        {"dsub r0, r1", "2:12", "too few operands: 'dsub' takes a destination and 2 sources"},
        {"transpose r0.xy, r4", "2:11", "the first of four r#"},
        {"dcl_literal l0, 0, 0, 0, 0x1dmul r0, r0, r0", "2:26", "not '0x1dmul'"},
        {"dcl_literal l0, 1,, 2, 3", "2:25", "expected a number, but the line ends"},
        {"iadd_sat r0, r0, r0", "2:5", "no suffix '_sat'"},
        {"dadd_sat r0, r0, r0", "2:5", "no suffix '_sat'"},
        {"mul_fast r0, r0, r0", "2:4", "no suffix '_fast'; its form is mul[_ieee]"},
        {"kill_stage(0)_sample r0", "2:5", "no suffix '_stage'"},
        {"add_x2_d2 r0, r0, r0", "2:7", "contradicts"},
        {"set r0, r0, r0", "2:1", "its form is set_relop(r)"},
        {"set_relop(lte) r0, r0, r0", "2:11", "one of (eq ne lt le gt ge), not 'lte'"},
        {"div_zeroop r0, r0, r0", "2:12", "expected '('"},
        {"dcl_literal l0, 1, 2, 3", "2:24", "expected a number, but the line ends"},
        {"dcl_literal l0, 4294967296, 0, 0, 0", "2:17", "32 bits"},
        {"dcl_literal l0, -2147483649, 0, 0, 0", "2:17", "32 bits"},
        {"dcl_literal l0, 0x100000000, 0, 0, 0", "2:17", "32 bits"},
        {"dcl_literal l0, 0x1g, 0, 0, 0", "2:17", "not '0x1g'"},
        {"dcl_literal l0, 1e39, 0, 0, 0", "2:17", "too large for a float"},
        {"dcl_literal l0, 1.2.3, 0, 0", "2:20", "the end of the number"},
        {"dcl_literal l0, 1e, 0, 0, 0", "2:18", "an exponent"},
        {"dcl_literal l0, 1,5, 2,5, 0, 0", "2:25", "the end of the line"},
        {"dcl_cb icb[2], 1, 2, 3, 4", "2:1", "needs 8 words, but only 4 follow"},
    };
    check_mistakes("il_cs", cases, COUNT_OF(cases));
}

static void operands(void **state)
{
    (void)state;
    static const mistake cases[] = {
        {"mov r0, x1[0]", "2:9", "dcl_indexed_temp_array x1"},
        {"mov r0, icb[0]", "2:9", "not declared"},
        {"dcl_shared_temp sr2\nmov r0, sr2", "3:9", "dcl_shared_temp"},
        {"mov r0, in0", "2:9", "only in a macro"},
        {"mov r0, g[aL]", "2:11", "for graphics"},
        {"mov r0, vAbsTid1", "2:9", "not a register"},
        {"mov r0, 1.0", "2:9", "declare it with dcl_literal"},
        {"mov r0, -r1", "2:9", "_neg(xyzw)"},
        {"mov r0, r1.xyzwx", "2:11", "a swizzle is"},
        {"mov r0, r1.", "2:11", "a swizzle is"},
        {"mov r0.xx, r1", "2:7", "a mask gives"},
        {"mov r0.w0, r1", "2:7", "a mask gives"},
        {"mov r0., r1", "2:7", "a mask gives"},
        {"mov r0, r1_square", "2:11", "unknown source modifier '_square'"},
        {"mov r0, r1_neg(x)_neg(xy)", "2:18", "repeats"},
        {"mov r0, r1_neg(q)", "2:16", "the components to negate"},
        {"dadd r0, r1_x2, r1", "2:10", "for floats"},
        {"mov vaTid, r0", "2:5", "cannot be written"},
        {"mov r0, mem", "2:9", "cannot be read"},
        {"mov r0, g", "2:10", "expected '['"},
        {"mov r0, g[r0.x + r1.x]", "2:18", "one register plus a constant"},
        {"mov r0, g[1 - r1.x]", "2:15", "one register plus a constant"},
        {"mov r0, g[g[0].x]", "2:11", "cannot be an index"},
        {"dcl_cb cb0[1]\nmov r0, cb0[4096]", "3:13", "at most 4096"},
        {"mov o0, r0", "2:5", "write results to g[]"},
        {"mov r0, vWinCoord0", "2:9", "only in a pixel kernel"},
    };
    check_mistakes("il_cs", cases, COUNT_OF(cases));
}

static void undeclared_literals_that_may_matter(void **state)
{
    (void)state;
    static const char *const uses[] = {
        "mov g[0], r0",
        "mov r1, g[r0.y]",
        "add r1, r0.yxzw, r2\nif_logicalz r1.x\nendif",
        "dp2 g[0], r0, r0",
        "ifnz r1\nmov r0, r1\nendif\nmov g[0], r0",
        "cmov r0, r1, r1\nmov g[0], r0",
        "whileloop\nbreak_logicalz r1\nmov r0, r1\nendloop\nmov g[0], r0",
        "whileloop\nmov g[0], r2\nmov r2, r1\nmov r1, r0\nendloop",
        "switch r1\ncase 0\nmov r0, r1\ncase 1\nmov g[0], r0\nendswitch",
        "call 1\nmov g[0], r0\nendmain\nfunc 1\nret_logicalz r1\nmov r0, r1",
        "call_logicalz r1, 1\nmov g[0], r0\nendmain\nfunc 1\nmov r0, r1",
    };
    for (size_t i = 0; i < COUNT_OF(uses); i++) {
        text source = {0};
        text_add(&source, "il_cs\nmov r0.y, l3\n%s\nend\n", uses[i]);
        must_refuse(source.bytes, "2:11", "add 'dcl_literal l3, x, y, z, w'");
        text_free(&source);
    }
    must_refuse("il_cs\nmov r0, g[l3.x]\nend", "2:11", "'l3' is not declared");
}

static void pixel_kernels(void **state)
{
    (void)state;
    static const mistake cases[] = {
        {"mov r0, vaTid", "2:9", "only in a compute kernel"},
        {"mov r0, v0", "2:9", "dcl_input_position"},
        {"mov o8, r0", "2:5", "o0 to o7"},
        {"dcl_input_generic v8", "2:1", "v0 to v7"},
        {"dcl_input_generic v0\ndcl_input_position v0", "3:1", "both"},
        {"dcl_lds_id(0) 4", "2:1", "make this an il_cs kernel"},
        {"lds_read_vec r0, r0", "2:1", "make this an il_cs kernel"},
    };
    check_mistakes("il_ps", cases, COUNT_OF(cases));
}

#define TEXTURE "dcl_resource_id(0)_type(2d)\n"

static void memories(void **state)
{
    (void)state;
    static const mistake cases[] = {
        {"load_resource(3) r0, r0", "2:1", "resource 3 is not declared"},
        {"uav_raw_load_id(1) r0, r0", "2:1", "UAV 1 is not declared"},
        {"gds_load_id(1) r0, r0", "2:1", "GDS 1 is not declared"},
        {"dcl_resource_id(0)_type(cubemap)", "2:25", "not 'cubemap'"},
        {"dcl_resource_id(0)_type(3d)\nload_resource(0) r0, r0", "3:1", "can only be sampled"},
        {"dcl_raw_uav_id(1024)", "2:16", "from 0 to 1023"},
        {"dcl_typeless_uav_id(8)_access(private)\nuav_add_id(8) r0, r0", "3:1",
         "only loads and stores"},
        {"dcl_typeless_uav_id(8)_length(16388)_access(private)", "2:1", "more than 4096 elements"},
        {"dcl_struct_uav_id(0) 6", "2:1", "multiple of 4"},
        {"dcl_raw_uav_id(0)\ndcl_struct_uav_id(0) 4", "3:1", "declared differently"},
        {"dcl_raw_uav_id(0)\nuav_struct_load_id(0) r0, r0", "3:1", "needs a stride"},
        {"dcl_raw_uav_id(0)\nuav_load_id(0) r0, r0", "3:1", "needs typed elements"},
        {"dcl_uav_id(0)_type(1d)\nuav_byte_load_id(0) r0, r0", "3:1", "raw or structured"},
        {"dcl_raw_uav_id(0)\nuav_raw_store_id(0) r0, r0, r0", "3:21", "'mem' with a mask"},
        {"dcl_raw_uav_id(0)\nuav_raw_store_id(0) mem.x0, r0, r0", "3:21", "0 or 1"},
        {TEXTURE "sample_resource(0) r0, r0", "3:1", "_sampler(m)"},
        {TEXTURE "load_resource(0)_aoffimmi(8,0,0) r0, r0", "3:27", "-8 to 7.5"},
        {TEXTURE "load_resource(0)_aoffimmi(0.5,0,0) r0, r0", "3:1", "whole texels"},
        {TEXTURE "load_resource(0)_aoffimmi(1,,2) r0, r0", "3:31", "a third offset"},
        {"dcl_struct_lds_id(0) 4, 4\nlds_load_vec_id(0) r0, r0", "3:26", "too few operands"},
        {TEXTURE "load_ext_resource(0) r0, r0, r1.x", "3:30", "chosen at run time"},
        {TEXTURE "load_ext_resource(0)_resourcetype(1d) r0, r0", "3:1", "differs"},
        {"lds_write_vec mem, r0", "2:1", "dcl_lds_size_per_thread"},
        {"dcl_lds_size_per_thread 6", "2:25", "multiple of 4"},
        {"dcl_lds_size_per_thread 4\nlds_write_vec_lOffset(4) mem, r0", "3:1", "_lOffset"},
        {"dcl_lds_id(0) 32768\ndcl_lds_id(1) 4", "3:1", "32772 bytes of LDS"},
        {"dcl_struct_lds_id(0) 65536, 65536", "2:1", "32768 bytes of LDS"},
        {"dcl_gds_id(0) 65536\ndcl_gds_id(1) 4", "3:1", "65540 bytes of GDS"},
        {"dcl_cb cb16[1]", "2:8", "cb15"},
        {"dcl_cb cb0[4097]", "2:12", "0 to 4096"},
        {"dcl_shared_temp sr129", "2:17", "sr128"},
        {"dcl_indexed_temp_array x0[4096]\ndcl_indexed_temp_array x1[1]", "3:1", "together"},
        {"dcl_num_thread_per_group 0", "2:26", "1 to 1024"},
        {"dcl_num_thread_per_group 64, 17", "2:1", "1088 threads"},
        {"dcl_num_thread_per_group 8\ndcl_num_thread_per_group 8, 8", "3:1", "already declared"},
        {"dcl_num_thread_per_group 65\ndcl_max_thread_per_group 64", "3:1", "limit of 64"},
    };
    check_mistakes("il_cs", cases, COUNT_OF(cases));
}

static void structure(void **state)
{
    (void)state;
    static const mistake cases[] = {
        {"endif", "2:1", "no if before it"},
        {"whileloop\nendif", "3:1", "the 'whileloop' on line 2 needs its 'endloop'"},
        {"ifnz r0", "3:1", "the 'ifnz' on line 2 needs its 'endif' before this 'end'"},
        {"ifnz r0\nelse\nelse", "4:1", "needs its 'endif'"},
        {"break", "2:1", "outside every loop and switch"},
        {"switch r0\ndefault\ncontinue\nendswitch", "4:1", "outside every loop"},
        {"whileloop\ncall 1\nendloop\nendmain\nfunc 1\nbreak", "7:1", "outside every loop"},
        {"switch r0\nnop", "3:1", "must start with 'case'"},
        {"switch r0\ncase 1\ncase 0x1", "4:1", "already has that case, on line 3"},
        {"switch r0\ndefault\ndefault", "4:1", "already has a default"},
        {"switch r0\ncase 0\nifnz r0\ncase 1", "5:1", "needs its 'endif'"},
        {"call 4", "2:6", "no 'func 4'"},
        {"func 1\nret\nfunc 1", "4:1", "already defined on line 2"},
        {"endfunc", "2:1", "no 'func'"},
        {"endmain\nnop", "3:1", "outside the main program"},
        {"mend", "2:1", "no 'mdef'"},
        {"mcall(2) (), ()", "2:1", "no 'mdef(2)'"},
        {"mdef(1)_in(1)\nmend\nmcall(1) (), ()", "4:14", "takes 1 input"},
        {"mdef(1)\nmend\nmcall(1) (r0), ()", "4:10", "takes 0 outputs"},
        {"mdef(1)_in(1)\nmov r0, in1\nmend", "3:9", "beyond the arguments"},
        {"mdef(1)\nret_dyn\nmend", "3:1", "_outline"},
        {"call 1\nendmain\nfunc 1\ncall 2\nfunc 2\nmcall(3) (), ()\nmdef(3)\ncall 2\nmend", "8:1",
         "macro 3 is recursive"},
        {"func 1\ncall 1\ncall 2\nfunc 2\nfence_memory", "6:1",
         "the recursive func 1 reaches this 'fence'"},
        {"dcl_lds_id(0) 4\nfunc 7\ncall 7\nlds_store_id(0) r0, r0", "5:1",
         "func 7 reaches this 'lds_store'"},
    };
    check_mistakes("il_cs", cases, COUNT_OF(cases));
}

static void refused_by_name(void **state)
{
    (void)state;
    for (size_t i = 0; i < il_refused_count; i++) {
        text source = {0};
        text cause = {0};
        text_add(&source, "il_ps\n%s_x(1) r0\nend", il_refused[i].mnemonic);
        text_add(&cause, "'%s' is not supported, because %s", il_refused[i].mnemonic,
                 il_refusal_reasons[il_refused[i].refusal]);
        must_refuse(source.bytes, "2:1", cause.bytes);
        text_free(&source);
        text_free(&cause);
    }
}

static void older_generations(void **state)
{
    (void)state;
    static const struct {
        const char *source;
        il_generation oldest;
    } cases[] = {
        {"il_ps\nbitalign r0, r0, r0, r0\nend", IL_GENERATION_EVERGREEN},
        {"il_cs\ndcl_lds_id(0) 4\nlds_add_id(0) r0, r0\nend", IL_GENERATION_EVERGREEN},
        {"il_cs\ndcl_raw_uav_id(0)\nuav_raw_load_id(0) r0, r0\nend", IL_GENERATION_R700},
        {"il_cs\nend", IL_GENERATION_R700},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        size_t size = strlen(cases[i].source);
        il_program *program = il_parse(cases[i].source, size, cases[i].oldest);
        assert_non_null(program);
        il_free(program);
        assert_null(il_parse(cases[i].source, size, (il_generation)(cases[i].oldest - 1)));
        assert_non_null(strstr(error_text(), "CALVK_TARGET"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(message_shows_the_line),
        cmocka_unit_test(long_line_is_cut_around_the_fault),
        cmocka_unit_test(whole_texts),
        cmocka_unit_test(statements),
        cmocka_unit_test(operands),
        cmocka_unit_test(undeclared_literals_that_may_matter),
        cmocka_unit_test(pixel_kernels),
        cmocka_unit_test(memories),
        cmocka_unit_test(structure),
        cmocka_unit_test(refused_by_name),
        cmocka_unit_test(older_generations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
