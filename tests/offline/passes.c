/* Each pass acts on some kernel test and leaves another alone.
 * The kernel tests themselves show that the results are right. */
#include "kernel_files.h"
#include "translate/ir/analysis.h"
#include "translate/ir/memory.h"
#include "translate/parameters.h"
#include "translate/passes/pipeline.h"

#include "il_support.h"

typedef struct expectation {
    const char *name;
    offline_device device;
    const char *acts_on, *leaves_alone; /* names of kernel tests; only their first kernels count */
} expectation;

#define NVIDIA OFFLINE_CAPABLE
#define LAVAPIPE OFFLINE_LAVAPIPE

static const expectation passes[] = {
#include "passes.def"
};

static const char *wanted_test;
static const expectation *wanted;
static unsigned found, acted;

static kernel_loop_bounds find_bounds(const il_program *program, offline_launch *launch)
{
    device_profile device = offline_profile(NVIDIA);
    kernel_variant variant;
    launch->launch.views = launch->views;
    kernel_choose_variant(program, &device, &launch->launch, &variant);
    return kernel_find_loop_bounds(program, &variant);
}

static kernel_shader *translate(const test_kernel *kernel, kernel_options chosen)
{
    offline_launch launch;
    launch_as_the_test_does(kernel, &launch);
    launch.launch.may_merge = launch.launch.may_redo = launch.launch.offers_scratch =
        launch.unvalidated = true;
    launch.options = chosen;
    device_profile device = offline_profile(wanted->device);
    launch.launch.loop_bounds = find_bounds(kernel->program, &launch);
    return offline_translate(kernel->program, &device, &launch, NULL);
}

static void observe_pass(const test_kernel *kernel)
{
    if (kernel->index || strcmp(kernel->test->name, wanted_test) != 0)
        return;
    FILE *printed = tmpfile();
    assert_non_null(printed);
    kernel_shader *shader = translate(
        kernel,
        (kernel_options){.validates = true, .print_after = wanted->name, .print_stream = printed});
    assert_non_null(shader);
    kernel_shader_free(shader);
    char heading[100];
    rewind(printed);
    assert_non_null(fgets(heading, sizeof heading, printed));
    fclose(printed);
    found++;
    acted += !strstr(heading, "changed nothing");
}

static bool acts(const expectation *row, const char *test)
{
    wanted = row, wanted_test = test, found = acted = 0;
    visit_test_kernels(observe_pass);
    if (found != 1)
        fail_msg("%u kernel tests are named '%s'", found, test);
    return acted;
}

static void each_pass_acts_and_holds_back(void **state)
{
    (void)state;
    for (const expectation *row = passes; row < passes + COUNT_OF(passes); row++) {
        if (!acts(row, row->acts_on))
            fail_msg("%s does nothing to '%s'", row->name, row->acts_on);
        if (row->leaves_alone && acts(row, row->leaves_alone))
            fail_msg("%s changes '%s'", row->name, row->leaves_alone);
    }
}

static void every_pass_is_listed(void **state)
{
    (void)state;
    for (size_t id = 1; pass_name(id); id++) {
        size_t row = 0;
        while (row < COUNT_OF(passes) && strcmp(passes[row].name, pass_name(id)) != 0)
            row++;
        if (row == COUNT_OF(passes))
            fail_msg("tests/offline/passes.def has no row for %s", pass_name(id));
    }
}

static kernel_shader *translate_text(const char *source, kernel_options chosen)
{
    il_program *program = must_parse(source);
    offline_launch launch;
    offline_usual_launch(program, &launch);
    launch.unvalidated = true;
    launch.options = chosen;
    device_profile device = offline_profile(NVIDIA);
    kernel_shader *shader = offline_translate(program, &device, &launch, NULL);
    il_free(program);
    return shader;
}

static const char two_stores[] = "il_cs\nishl r7.x, vAbsTidFlat.x, vTidInGrp.y\n"
                                 "mov g[r7.x], vAbsTid\nmov g[r7.x+1], vTidInGrp\nend";

static uint32_t size_without(const char *disabled)
{
    kernel_shader *shader = translate_text(two_stores, (kernel_options){.disabled = disabled});
    uint32_t size = shader ? shader->spirv.count : 0;
    kernel_shader_free(shader);
    return size;
}

static void passes_are_turned_off_by_name(void **state)
{
    (void)state;
    assert_true(size_without("hoist, pair_stores,compares_by_sign") < size_without("hoist"));
    assert_int_equal(size_without("hoist"), size_without(NULL));
    assert_int_equal(size_without("pair_store"), 0);
    assert_non_null(strstr(error_text(), "'pair_store' is not"));
    assert_non_null(strstr(error_text(), " pair_stores"));
    assert_int_equal(size_without("addresses"), 0);
}

/* The size of a shader with chunked loops, as a multiple of its size without. Frees the source. */
static double growth_of(char *source)
{
    double sizes[2];
    for (int plain = 0; plain < 2; plain++) {
        kernel_shader *shader =
            translate_text(source, (kernel_options){.disabled = plain ? "stage,unroll" : NULL});
        assert_non_null(shader);
        sizes[plain] = shader->spirv.count;
        kernel_shader_free(shader);
    }
    test_free(source);
    return sizes[0] / sizes[1];
}

#define APPEND(...) used += (size_t)snprintf(source + used, room - used, __VA_ARGS__)

/* Each loop sums words at addresses that take `rounds` of hashing to step. */
static double growth(unsigned loops, unsigned rounds)
{
    size_t room = 200 + (size_t)loops * (300 + 50 * rounds), used = 0;
    char *source = test_malloc(room);
    APPEND("il_cs\ndcl_num_thread_per_group 64\ndcl_raw_srv_id(0)\ndcl_cb cb0[1]\n");
    for (unsigned i = 0; i < loops; i++) {
        APPEND("mov r2, r0\nwhileloop\nieq r2.y, r2.x, cb0[0].x\nbreak_logicalnz r2.y\n");
        for (unsigned k = 0; k < rounds; k++)
            APPEND("imad r5.x, r5.x, r5.x, cb0[0].y\n");
        APPEND("iadd r6.x, r2.x, r5.x\nsrv_raw_load_id(0) r3.x, r6.x\niadd r4.x, r4.x, r3.x\n"
               "iadd r2.x, r2.x, cb0[0].z\nendloop\n");
    }
    APPEND("mov g[vAbsTidFlat.x], r4.x\nend");
    return growth_of(source);
}

/* A loop sums words from `first` on, with weights that take `rounds` of hashing from `seed`. The
 * sum is then an address. */
static double growth_by_weights(const char *first, const char *seed, unsigned rounds)
{
    size_t room = 600 + 50 * (size_t)rounds, used = 0;
    char *source = test_malloc(room);
    APPEND("il_cs\ndcl_num_thread_per_group 64\ndcl_raw_srv_id(0)\ndcl_cb cb0[1]\n"
           "dcl_literal l0, 4, 0, 0, 0\nwhileloop\nieq r2.y, r2.x, cb0[0].x\n"
           "break_logicalnz r2.y\nmov r5.x, %s\n",
           seed);
    for (unsigned k = 0; k < rounds; k++)
        APPEND("imad r5.x, r5.x, r5.x, cb0[0].y\n");
    APPEND("iadd r6.x, r2.x, %s\nsrv_raw_load_id(0) r3.x, r6.x\nimad r4.x, r3.x, r5.x, r4.x\n"
           "iadd r2.x, r2.x, l0.x\nendloop\nsrv_raw_load_id(0) r4.x, r4.x\n"
           "mov g[vAbsTidFlat.x], r4.x\nend",
           first);
    return growth_of(source);
}

#undef APPEND

static void chunks_keep_a_large_kernel_near_its_size(void **state)
{
    (void)state;
    assert_true(growth(1, 50) > 3);
    assert_true(growth(1, 900) < 2);
    assert_true(growth(300, 50) < 5);
    assert_true(growth_by_weights("vAbsTidFlat.x", "r2.x", 900) < 2);
    assert_true(growth_by_weights("vAbsTidFlat.x", "r5.x", 100) < 10);
    assert_true(growth_by_weights("cb0[0].z", "r2.x", 900) < 2);
}

static bool has_loop_bounds(const char *start)
{
    char source[400];
    snprintf(source, sizeof source,
             "il_cs\ndcl_num_thread_per_group 64\ndcl_raw_srv_id(0)\ndcl_cb cb0[1]\n"
             "dcl_literal l0, 1, 0, 0, 0\nmov r2.x, %s\nwhileloop\nige r2.y, r2.x, cb0[0].x\n"
             "break_logicalnz r2.y\nsrv_raw_load_id(0) r3.x, r2.x\niadd r4.x, r4.x, r3.x\n"
             "iadd r2.x, r2.x, l0.x\nendloop\nmov g[vAbsTidFlat.x], r4.x\nend",
             start);
    il_program *program = must_parse(source);
    offline_launch usual;
    offline_usual_launch(program, &usual);
    bool has_any = find_bounds(program, &usual).parameters[0];
    il_free(program);
    return has_any;
}

static void only_a_loop_that_can_be_counted_has_its_bound_compiled_in(void **state)
{
    (void)state;
    assert_true(has_loop_bounds("l0.y"));
    assert_false(has_loop_bounds("vAbsTidFlat.x"));
    assert_false(has_loop_bounds("g[0].x"));
}

static void assert_groups(const char *source, uint32_t width, uint32_t across, uint32_t down)
{
    il_program *program = must_parse(source);
    device_profile device = offline_profile(LAVAPIPE);
    kernel_variant variant = {.group_size = {256, 1, 1}};
    kernel_shader shader = {.pixels = choose_pixel_group(program, &device, &variant)};
    uint32_t counts[3];
    kernel_count_groups(program, &shader, &(kernel_launch){.extent = {width, 64}}, counts);
    assert_int_equal(counts[0], across);
    assert_int_equal(counts[1], down);
    il_free(program);
}

static void lavapipe_runs_rows_with_few_idle_threads(void **state)
{
    (void)state;
    const char *source = "il_ps_2_0\nmov o0, vWinCoord0\nend\n";
    assert_groups(source, 512, 2, 64);
    assert_groups(source, 300, 5, 16);
    assert_groups(source, 65, 5, 4);
}

/* Idle threads hold 0 for whatever an earlier run computed, and SPIR-V forbids dividing by that. */
static void idle_threads_do_not_divide(void **state)
{
    (void)state;
    FILE *printed = tmpfile();
    assert_non_null(printed);
    kernel_shader *shader = translate_text(
        "il_cs\nif_logicalnz vTidInGrp.x\nmov r0.x, g[2].x\n"
        "udiv g[3].x, vTidInGrp.x, r0.x\nfence_threads\numod g[4].x, vTidInGrp.x, r0.x\nendif\nend",
        (kernel_options){.print_after = "predicate", .print_stream = printed});
    assert_non_null(shader);
    kernel_shader_free(shader);
    rewind(printed);
    unsigned guarded = 0;
    for (char line[200]; fgets(line, sizeof line, printed);)
        guarded += strstr(line, "= umod") && line[0] == ' ';
    fclose(printed);
    assert_int_equal(guarded, 1);
}

static bool validates(void (*damage)(ir *b, ir_value inner, ir_value store))
{
    jmp_buf out_of_memory;
    if (setjmp(out_of_memory))
        fail_msg("out of memory");
    ir_pool pool = {.memory.out_of_memory = &out_of_memory};
    ir *b = ir_create(&pool, 0);
    ir_value index = ir_leaf(b, IR_LOCAL_INDEX, IR_U32, 0);
    ir_if(b, ir_eq_k(b, index, 3));
    ir_value inner = ir_add_k(b, index, 1);
    ir_end_if(b);
    ir_store_word(b, ir_unit_place(IR_SPACE_WORKGROUP, 0, 4, index), ir_mul_k(b, index, 5));
    if (damage)
        damage(b, inner, b->nodes.count - 1);
    ir_finish(b);
    bool valid = ir_validate(b);
    ir_pool_free(&pool);
    return valid;
}

static void use_out_of_scope(ir *b, ir_value inner, ir_value store)
{
    b->nodes.items[store].arguments[2] = inner;
}

static void mix_types(ir *b, ir_value inner, ir_value store)
{
    (void)inner;
    b->nodes.items[b->nodes.items[store].arguments[2]].op = IR_FMUL;
}

static void leave_open(ir *b, ir_value inner, ir_value store)
{
    (void)inner, (void)store;
    ir_loop(b);
}

static void read_uncarried(ir *b, ir_value inner, ir_value store)
{
    (void)inner, (void)store;
    uint32_t variable = ir_new_variable(b, IR_U32, NULL);
    ir_loop(b);
    ir_set(b, variable, ir_u32(b, 1));
    ir_jump(b, IR_BREAK);
    ir_end_loop(b);
    ir_store_word(b, ir_unit_place(IR_SPACE_WORKGROUP, 0, 4, ir_u32(b, 0)), ir_get(b, variable));
}

static void the_validator_notices_faults(void **state)
{
    (void)state;
    assert_true(validates(NULL));
    assert_false(validates(use_out_of_scope));
    assert_non_null(strstr(error_text(), "not in scope"));
    assert_false(validates(mix_types));
    assert_non_null(strstr(error_text(), "wrong types"));
    assert_false(validates(leave_open));
    assert_non_null(strstr(error_text(), "never closed"));
    assert_false(validates(read_uncarried));
    assert_non_null(strstr(error_text(), "does not carry"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_pass_acts_and_holds_back),
        cmocka_unit_test(every_pass_is_listed),
        cmocka_unit_test(passes_are_turned_off_by_name),
        cmocka_unit_test(chunks_keep_a_large_kernel_near_its_size),
        cmocka_unit_test(only_a_loop_that_can_be_counted_has_its_bound_compiled_in),
        cmocka_unit_test(lavapipe_runs_rows_with_few_idle_threads),
        cmocka_unit_test(idle_threads_do_not_divide),
        cmocka_unit_test(the_validator_notices_faults),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
