/* What the front end works out about a whole kernel: functions, bindings, layout and warnings. */
#include "il_support.h"

static void check_function(const il_program *program, uint32_t function, const char *expected)
{
    text listing = {0};
    text_add(&listing, "%u:", program->functions.items[function].label);
    const il_function *range = &program->functions.items[function];
    for (uint32_t i = range->first; i < range->end; i++) {
        describe_instruction(&listing, &program->instructions.items[i]);
        text_add(&listing, ";");
    }
    assert_string_equal(listing.bytes, expected);
    text_free(&listing);
}

static void functions_end_in_many_ways(void **state)
{
    (void)state;
    il_program *program = must_parse("il_ps\ncall 0\ncall_logicalz r0.x, 9\nret_dyn\nendmain\n"
                                     "func 9\nifnz r0\nret\nendif\nret\n"
                                     "func 0\nret_dyn\nret\nendfunc\n"
                                     "func 5\nnop\nend\nend\n");
    assert_int_equal(program->functions.count, 4);
    check_function(program, 0, "0:call target=2;call_logicalz target=1 temp0.xxxx;ret_dyn;");
    check_function(program, 1, "9:ifnz target=5 temp0.xyzw;ret;endif;");
    check_function(program, 2, "0:ret_dyn;");
    check_function(program, 3, "5:nop;");
    assert_int_equal(program->warnings.count, 0);
    il_free(program);
}

static void blocks_point_to_their_ends(void **state)
{
    (void)state;
    il_program *program = must_parse("il_cs\nwhileloop\nswitch r0\ncase -1\ncontinue\ndefault\n"
                                     "ifnz r0\nbreak\nelse\nendif\nendswitch\nendloop\nend");
    check_function(program, 0,
                   "0:whileloop target=10;switch target=9 temp0.xyzw;case value=4294967295;"
                   "continue;default;ifnz target=7 temp0.xyzw;break;else target=8;endif;endswitch;"
                   "endloop;");
    il_free(program);
}

static void code_after_ret_stays_dead(void **state)
{
    (void)state;
    il_program *program = must_parse("il_ps\nret\nnop\nend");
    check_function(program, 0, "0:ret_dyn;nop;");
    assert_non_null(strstr(program->warnings.items[0], "3:1: this never runs"));
    il_free(program);
}

static void macros_have_their_own_registers(void **state)
{
    (void)state;
    il_program *program = must_parse("mdef(7)_out(1)_in(1)\ndcl_literal l0, 1, 1, 1, 1\n"
                                     "mov r0, l0\nmcall(8), (), ()\niadd out0, in0, r0\nmend\n"
                                     "il_cs\ndcl_literal l0, 2, 2, 2, 2\n"
                                     "mcall(7)(r0.x),(l0.y_neg(x))\nendmain\n"
                                     "mdef(8)_outline\nret\nmend\nend");
    check_function(program, 0,
                   "0:mov temp0.xyzw literal1.yyyy negate=1;call target=1;"
                   "mov temp3.x___ temp1.xyzw;");
    check_function(program, 1,
                   "7:mov temp2.xyzw literal0.xyzw;call target=2;"
                   "iadd temp1.xyzw temp0.xyzw temp2.xyzw;");
    check_function(program, 2, "8:");
    assert_int_equal(program->temp_count, 4);
    il_free(program);
}

static void the_nearest_earlier_literal_holds(void **state)
{
    (void)state;
    il_program *program = must_parse("il_ps\ndcl_literal l1, 1,1,1,1\nmov r0, l1\n"
                                     "dcl_literal l1, 2,2,2,2\nmov r0, l1\nend");
    check_function(program, 0, "0:mov temp0.xyzw literal0.xyzw;mov temp0.xyzw literal1.xyzw;");
    il_free(program);
}

static void check_use(const il_program *program, const char *name, const char *expected)
{
    const il_binding *binding = binding_named(program, name);
    text use = {0};
    text_add(&use, "%s%s%s%s%s%s%u/%u", binding->read ? "read " : "",
             binding->written ? "written " : "", binding->counted ? "counted " : "",
             binding->formatted ? "formatted " : "", binding->one_dimensional ? "1d " : "",
             binding->indexed ? "indexed " : "", binding->extent, binding->stride);
    assert_string_equal(use.bytes, expected);
    text_free(&use);
}

static void bindings_describe_reachable_code(void **state)
{
    (void)state;
    il_program *program = must_parse(
        "il_ps\ndcl_cb cb0[2]\ndcl_cb cb1[9]\ndcl_cb cb2[1]\ndcl_indexed_temp_array x3[2]\n"
        "dcl_resource_id(4)_type(buffer)\ndcl_raw_uav_id(0)\ndcl_struct_uav_id(1) 8\n"
        "dcl_uav_id(2)_type(2d)_fmtx(float)\ndcl_arena_uav_id(8)\n"
        "add o1, cb0[5], cb1[r0.x + 7]\ncall 1\nendmain\n"
        "func 1\nsample_resource(4)_sampler(2) r0, g[0]\nuav_add_id(0) r0, r0\n"
        "append_buf_alloc_id(1) r0\nuav_store_id(2) r0, r0\nret\n"
        "func 2\nmov g[0], cb2[0]\nret\ndcl_output_generic o0\nend");
    assert_int_equal(program->bindings.count, 13);
    check_use(program, "cb0", "read 6/0");
    check_use(program, "cb1", "read indexed 0/0");
    check_use(program, "cb2", "0/0");
    check_use(program, "x3[]", "0/0");
    check_use(program, "i4", "read formatted 1d 0/0");
    check_use(program, "s2", "read 0/0");
    check_use(program, "g[]", "read 0/0");
    check_use(program, "o0", "0/0");
    check_use(program, "o1", "written formatted 0/0");
    check_use(program, "uav0", "read written 0/0");
    check_use(program, "uav1", "counted 0/8");
    check_use(program, "uav2", "written formatted 0/0");
    check_use(program, "uav8", "0/0");
    il_free(program);
}

static void regions_lie_in_order_of_id(void **state)
{
    (void)state;
    il_program *program =
        must_parse("il_cs\ndcl_lds_id(5) 10\ndcl_struct_gds_id(1) 8, 3\n"
                   "dcl_struct_lds_id(2) 16, 4\ndcl_gds_id(0) 4\ndcl_lds_id(5) 10\n"
                   "dcl_lds_size_per_thread 4\ndcl_num_thread_per_group 13, 5\nend");
    static const il_region regions[] = {{2048 + 64, 12}, {4, 24}, {2048, 64}, {0, 4}};
    assert_int_equal(program->regions.count, COUNT_OF(regions));
    assert_memory_equal(program->regions.items, regions, sizeof regions);
    assert_int_equal(program->lds_thread_bytes, 2048);
    assert_int_equal(program->lds_bytes, 2048 + 64 + 12);
    assert_int_equal(program->gds_bytes, 28);
    il_free(program);
}

static void group_sizes(void **state)
{
    (void)state;
    static const struct {
        const char *source;
        uint32_t size[3], most;
    } cases[] = {
        {"il_cs\ndcl_num_thread_per_group 64\nend", {64, 1, 1}, 64},
        {"il_cs\ndcl_num_thread_per_group 64,1,1\nend", {64, 1, 1}, 64},
        {"il_cs\ndcl_num_thread_per_blk 8, 4, 2\nend", {8, 4, 2}, 64},
        {"il_cs\ndcl_max_thread_per_group 256\nend", {0, 0, 0}, 256},
        {"il_cs\ndcl_total_num_thread_group 9, 9\nend", {0, 0, 0}, 1024},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        il_program *program = must_parse(cases[i].source);
        assert_memory_equal(program->group_size, cases[i].size, sizeof cases[i].size);
        assert_int_equal(program->max_group_threads, cases[i].most);
        il_free(program);
    }
}

#define SAMPLE "sample_resource(0)_sampler(0) r9, "

static void pixels_wait_for_no_thread(void **state)
{
    (void)state;
    il_program *program = must_parse("il_ps\nfence_threads\nend\n");
    assert_int_equal(program->instructions.items[0].opcode, IL_OP_FENCE);
    assert_false(program->instructions.items[0].flags & IL_FLAG_THREADS);
    assert_int_equal(program->warnings.count, 1);
    il_free(program);
}

static void warnings(void **state)
{
    (void)state;
    static const struct {
        const char *code, *warning; /* the code starts on line 3 */
    } cases[] = {
        {SAMPLE "vAbsTid.xy", "3:1: 'sample' takes float coordinates"},
        {"mov r0.y, vaTid.x\n  " SAMPLE "r0", "4:3: 'sample' takes float"},
        {"iadd r0, vTid, r1\nushr r2.z, r0.x, r1\n" SAMPLE "r2.z0", "5:1: 'sample' takes float"},
        {"mov r0, vaTid\ncall 1\ncall 1\nendmain\nfunc 1\n" SAMPLE "r0", "8:1: 'sample' takes"},
        {"ifnz r1\nmov r0, vaTid\nelse\nendif\n" SAMPLE "r0", "7:1: 'sample' takes float"},
        {"mov r0, vaTid\nitof r0.xy, r0\n" SAMPLE "r0", NULL},
        {"mov r0.zw, vaTid\n" SAMPLE "r0", NULL},
        {"mov r0, vaTid\nmov r0.00, r0\n" SAMPLE "r0", NULL},
        {"ifnz r1\nmov r0, vaTid\nelse\n" SAMPLE "r0\nendif", NULL},
        {"mov r0, vaTid\ncall 1\n" SAMPLE "r0\nendmain\nfunc 1\nutof r0, r0", NULL},
        {"load_resource(0) r0, vAbsTid\n" SAMPLE "r0", NULL},
        {"dcl_output_generic o0", "3:1: a compute kernel has no o0"},
        {"dcl_indexed_temp_array x0[2]\nmov r0, x0[2]", "4:12: element 2 is beyond the 2 declared"},
        {"end\nmov r0, r0", "4:1: the kernel has ended"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        text source = {0};
        text_add(&source, "il_cs\ndcl_resource_id(0)_type(2d,unnorm)\n%s\nend", cases[i].code);
        il_program *program = must_parse(source.bytes);
        const char *expected = cases[i].warning;
        assert_int_equal(program->warnings.count, expected != NULL);
        if (expected)
            assert_memory_equal(program->warnings.items[0], expected, strlen(expected));
        il_free(program);
        text_free(&source);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_end_in_many_ways),
        cmocka_unit_test(blocks_point_to_their_ends),
        cmocka_unit_test(code_after_ret_stays_dead),
        cmocka_unit_test(macros_have_their_own_registers),
        cmocka_unit_test(the_nearest_earlier_literal_holds),
        cmocka_unit_test(bindings_describe_reachable_code),
        cmocka_unit_test(regions_lie_in_order_of_id),
        cmocka_unit_test(group_sizes),
        cmocka_unit_test(pixels_wait_for_no_thread),
        cmocka_unit_test(warnings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
