/* What the check reports, and what it must not. The device is a plain run of the interpreter, after
 * which a test may change one word. */
#include "base/error.h"
#include "base/text.h"
#include "observe/check/report.h"
#include "tool/test/backend.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

/* Lines 1 to 5 of every compute kernel. r9.x is the byte of LDS that a thread owns. */
#define COMPUTE                                                                          \
    " il_cs_2_0\n dcl_lds_id(0) 512\n dcl_literal l0, 0, 1, 4, 64\n dcl_raw_uav_id(0)\n" \
    " imul r9.x, vTidInGrpFlat, l0.z\n"
#define BUFFERS "resource g[] float32_4 256\nresource uav0 unsigned_int32_1 256\n"
#define ONE_GROUP " end\ngrid 1 of 128\n" BUFFERS
#define TWO_GROUPS " end\ngrid 2 of 64\n" BUFFERS
#define A_LOOP " loop l0.y\n endloop\n"
#define ONE_WAVEFRONT " end\ngrid 1 of 64\n" BUFFERS
#define ONE_THREAD " end\ngrid 1 of 1\n" BUFFERS

typedef struct trial {
    test_math math; /* fast unless it is given */
    /* If `changes`, the device leaves `bits` in this word of each written resource. */
    bool changes;
    uint32_t word, bits;
    uint64_t sample_steps;

    const char *kernel;
    char findings[4096];
    unsigned notes;
    check_totals totals;
} trial;

static void collect(void *context, const finding *found)
{
    trial *self = context;
    TEXT_APPEND(self->findings, "%s\n", found->text);
    self->notes += found->is_note;
}

static bool run_and_check(void *context, const il_program *program, const kernel_launch *launch)
{
    trial *self = context;
    kernel_view views[IL_MAX_BINDINGS];
    const uint8_t *results[IL_MAX_BINDINGS] = {0};
    bool exclusive[IL_MAX_BINDINGS];
    for (uint32_t i = 0; i < program->bindings.count; i++) {
        views[i] = launch->views[i];
        exclusive[i] = true;
        if (!program->bindings.items[i].written)
            continue;
        results[i] = views[i].memory.host;
        views[i].memory.host = test_malloc((size_t)views[i].size);
        memcpy(views[i].memory.host, results[i], (size_t)views[i].size);
    }
    assert_true(interpret_run(program, launch, NULL));
    for (uint32_t i = 0; self->changes && i < program->bindings.count; i++) {
        if (results[i])
            ((uint32_t *)launch->views[i].memory.host)[self->word] = self->bits;
    }

    kernel_launch copy = *launch;
    copy.views = views;
    prediction_limits limits = {.sample_steps = self->sample_steps ? self->sample_steps : 100000,
                                .most_steps = 100000};
    launch_record record = {program, self->kernel, &copy, results, exclusive, limits};
    prediction predicted;
    if (report_faults(&record, &predicted, collect, self))
        report_differences(&record, &predicted, &self->totals, collect, self);
    else
        TEXT_APPEND(self->findings, "%s", error_text());
    arena_free(&predicted.memory);
    for (uint32_t i = 0; i < program->bindings.count; i++) {
        if (results[i])
            test_free(views[i].memory.host);
    }
    return true;
}

static void ignore_resource(void *context, uint32_t resource, const test_rows *rows)
{
    (void)context, (void)resource, (void)rows;
}

static const char *run(trial *self, const char *body)
{
    char text[2048];
    snprintf(text, sizeof text, "test trial\nwarning not looked for\nkernel\n%s", body);
    jmp_buf out_of_memory;
    if (setjmp(out_of_memory))
        abort();
    arena memory = {.out_of_memory = &out_of_memory};
    test_case_list cases = {0};
    if (!test_parse(&memory, "trial", text, &cases))
        fail_msg("%s", error_text());
    self->kernel = cases.items->kernels.items[0];
    if (!test_run_on_interpreter(cases.items, self->math,
                                 (test_inspector){ignore_resource, self, run_and_check}))
        fail_msg("%s", error_text());
    arena_free(&memory);
    return self->findings;
}

#define assert_holds(text, part)                            \
    do {                                                    \
        const char *whole = (text);                         \
        if (!strstr(whole, part))                           \
            fail_msg("'%s' is not in:\n%s", (part), whole); \
    } while (0)

#define PLAIN (&(trial){.changes = false})
#define LEAVING(at, value) (&(trial){.changes = true, .word = (at), .bits = (value)})
#define EXACT_LEAVING(at, value) \
    (&(trial){.math = TEST_MATH_EXACT, .changes = true, .word = (at), .bits = (value)})

static void a_different_result_names_its_line_and_thread(void **state)
{
    (void)state;
    const char *copy = COMPUTE " mov g[vAbsTidFlat.x].y, vAbsTidFlat\n" TWO_GROUPS;
    assert_string_equal(run(PLAIN, copy), "");
    assert_string_equal(run(LEAVING(4 * 70 + 1, 71), copy),
                        "different result: on line 6, thread (70,0,0) of group 1 writes g[70].y: "
                        "the device has 0x00000047 (71), and the interpreter 0x00000046 (70)\n"
                        "     6 | mov g[vAbsTidFlat.x].y, vAbsTidFlat\n");
    assert_holds(run(LEAVING(4 * 200, 5), copy),
                 "no thread writes g[200].x: the device has 0x00000005");
    assert_holds(run(LEAVING(4 * (64 + 3), 0),
                     " il_ps_2_0\n mov o0.x, vWinCoord0\n mov o0.y, vWinCoord0\n end\n"
                     "domain 8x8\nresource o0 float32_4 8x8\n"),
                 "on line 2, pixel (3,1) writes o0 at (3,1).x: the device has 0x00000000 (0), and "
                 "the interpreter 0x40600000 (3.5)");
}

static void accesses_out_of_range_are_reported(void **state)
{
    (void)state;
    assert_string_equal(
        run(PLAIN, COMPUTE " mov g[vAbsTidFlat.x + 131], r0\n" TWO_GROUPS),
        "out of range: on line 6, thread (125,0,0) of group 1 writes g[256].x, which "
        "has 256 elements (3 in all)\n     6 | mov g[vAbsTidFlat.x + 131], r0\n");
    assert_holds(run(PLAIN, COMPUTE " iadd r9, r9, l0.z\n lds_load_id(0) r0, r9.x\n" ONE_GROUP),
                 "line 7, thread (127,0,0) of group 0 reads byte 512 of LDS, which has 512 bytes");
    assert_holds(run(PLAIN, COMPUTE " ishl r9, r9, l0.z\n uav_add_id(0) r9.x, l0.y\n" ONE_GROUP),
                 "(16,0,0) of group 0 atomically changes byte 1024 of uav0, which has 1024 bytes");
    assert_holds(run(PLAIN, COMPUTE " dcl_indexed_temp_array x0[9]\n mov x0[r9.x], r0\n" ONE_GROUP),
                 "(3,0,0) of group 0 writes element 12 of an array, which has 9 elements");
    assert_holds(run(PLAIN, COMPUTE " dcl_resource_id(0)_type(2d,unnorm)\n"
                                    " load_resource(0)_aoffimmi(-1,1,0) r0, vAbsTid\n" ONE_THREAD
                                    "resource i0 float32_1 5x3\n"),
                 "reads i0 at (-1,1), which has 5 x 3 elements");
    assert_string_equal(run(PLAIN, COMPUTE " dcl_resource_id(0)_type(2d,unnorm)\n itof r0, r9\n"
                                           " sample_resource(0)_sampler(0) r0, r0\n" ONE_GROUP
                                           "resource i0 float32_1 5x3\n"),
                        "");
}

#define STORE_OWN " lds_store_id(0) r9.x, vTidInGrpFlat\n"
#define LOAD_OTHER(bytes)                                                                      \
    " dcl_literal l1, " #bytes ", 0, 0, 0\n ixor r1.x, r9.x, l1.x\n lds_load_id(0) r0, r1.x\n" \
    " mov g[vAbsTidFlat.x], r0\n"

static void races_between_wavefronts_name_both_sides(void **state)
{
    (void)state;
    assert_holds(
        run(PLAIN, COMPUTE STORE_OWN LOAD_OTHER(256) ONE_GROUP),
        "race: on line 6, thread (64,0,0) of group 0 writes byte 256 of LDS, and on line 9, "
        "thread (0,0,0) of group 0 reads it, with no fence_threads between (128 in all)\n"
        "     6 | lds_store_id(0) r9.x, vTidInGrpFlat\n     9 | lds_load_id(0) r0, r1.x\n");
    assert_holds(
        run(PLAIN, COMPUTE " iadd g[vTidInGrpFlat.x], vAbsTidFlat, l0.y\n" TWO_GROUPS),
        "thread (64,0,0) of group 1 writes g[0].x, and on line 6, thread (0,0,0) of group 0 "
        "writes it, in no fixed order");
    assert_holds(
        run(PLAIN, COMPUTE " if_logicalz r9.x\n lds_store_id(0) l0.x, l0.x\n endif\n"
                           " lds_add_id(0) l0.x, l0.y\n" ONE_GROUP),
        "atomically changes byte 0 of LDS, and on line 7, thread (0,0,0) of group 0 writes");
}

static void what_a_race_reaches_is_not_compared(void **state)
{
    (void)state;
    const char *findings =
        run(EXACT_LEAVING(0, 64), COMPUTE STORE_OWN
            " fence_threads\n" LOAD_OTHER(256) " lds_store_id(0) r9.x, l0.w\n" ONE_GROUP);
    assert_holds(findings, "race");
    assert_null(strstr(findings, "different"));
}

static void ordered_and_harmless_accesses_are_no_races(void **state)
{
    (void)state;
    static const char *const kernels[] = {
        COMPUTE STORE_OWN " fence_threads\n" LOAD_OTHER(256) ONE_GROUP,
        COMPUTE STORE_OWN LOAD_OTHER(128) ONE_GROUP, /* lock step */
        COMPUTE " lds_store_id(0) l0.x, l0.w\n lds_load_id(0) r0, l0.x\n mov g[0], r0\n" ONE_GROUP,
        COMPUTE " uav_read_add_id(0) r0, l0.x, l0.y\n mov g[r0.x], vAbsTidFlat\n" TWO_GROUPS,
        COMPUTE " iadd r0, vThreadGrpIdFlat, l0.y\n"
                " uav_byte_store_id(0) r0.x, r0\n" TWO_GROUPS,
        /* Groups use different bytes of one word, or different components of one element. */
        COMPUTE " uav_ubyte_load_id(0) r0, vAbsTidFlat.x\n iadd r0, r0, l0.y\n"
                " if_logicalnz vAbsTidFlat.x\n uav_byte_store_id(0) vAbsTidFlat.x, r0\n endif\n "
                "end\ngrid 4 of 1\n" BUFFERS,
        COMPUTE " if_logicalz g[0]\n mov g[0].y, l0.y\n endif\n" TWO_GROUPS,
        /* Every thread stores the same value, and reads it back while others are still storing. */
        COMPUTE " loop l0.z\n mov g[0], l0.w\n" A_LOOP
                " mov r0, g[0]\n endloop\n end\ngrid 2 of 192\n" BUFFERS,
    };
    for (size_t i = 0; i < COUNT_OF(kernels); i++)
        assert_string_equal(run(PLAIN, kernels[i]), "");
    assert_holds(run(LEAVING(0, 1), kernels[0]), "the interpreter 0x00000040");
    assert_holds(run(LEAVING(0, 1), kernels[1]), "the interpreter 0x00000020");
}

/* Line 7 stores a value, and after the fence each thread reads that of thread (id ^ 32). */
#define EXCHANGE(store, fence, load)                                              \
    COMPUTE " dcl_gds_id(0) 512\n" store fence " dcl_literal l1, 32, 128, 0, 0\n" \
            " ixor r1.x, vTidInGrpFlat, l1.x ixor r1.y, r9.x, l1.y " load         \
            " mov g[vTidInGrpFlat.x].y, r0.x\n"
#define THROUGH_G(fence) \
    EXCHANGE(" iadd g[vTidInGrpFlat.x].x, r9, l0.y\n", fence, "mov r0.x, g[r1.x].x\n")
#define THROUGH_UAV(fence) \
    EXCHANGE(" uav_raw_store_id(0) mem.x, r9.x, l0.y\n", fence, "uav_raw_load_id(0) r0.x, r1.y\n")
#define THROUGH_GDS(fence) \
    EXCHANGE(" gds_store_id(0) r9.x, l0.y\n", fence, "gds_load_id(0) r0, r1.y\n")
#define THROUGH_ATOMIC(fence) \
    EXCHANGE(" uav_add_id(0) r9.x, l0.y\n", fence, "uav_raw_load_id(0) r0.x, r1.y\n")

static void lanes_need_a_fence_to_pass_data_outside_lds(void **state)
{
    (void)state;
    assert_holds(
        run(PLAIN, THROUGH_G("") ONE_WAVEFRONT),
        "missing fence: on line 9, thread (0,0,0) of group 0 reads g[32].x, and on line 7, "
        "thread (32,0,0) of group 0 writes it, with no fence_memory between. Lock step "
        "covers only LDS (64 in all)");
    static const char *const unfenced[] = {
        THROUGH_UAV("") ONE_WAVEFRONT,
        THROUGH_GDS("") ONE_WAVEFRONT,
        THROUGH_ATOMIC("") ONE_WAVEFRONT,
        THROUGH_G(" fence_lds\n") ONE_WAVEFRONT,
        THROUGH_G(" fence_memory\n") A_LOOP ONE_GROUP,
        /* An overwrite of what a neighbour has yet to read. */
        COMPUTE
        " mov r0, g[vTidInGrpFlat.x + 1]\n iadd g[vTidInGrpFlat.x], r0, l0.y\n" ONE_WAVEFRONT,
        " il_ps_2_0\n mov g[vObjIndex0.x], vWinCoord0\n fence_threads_memory\n"
        " mov o0, g[vObjIndex0.x + 1]\n end\ndomain 8x8\nresource o0 float32_4 8x8\n" BUFFERS,
    };
    for (size_t i = 0; i < COUNT_OF(unfenced); i++)
        assert_holds(run(PLAIN, unfenced[i]), "missing fence: ");

    static const char *const fenced[] = {
        THROUGH_G(" fence_memory\n") ONE_GROUP,
        THROUGH_G(" fence_memory\n") A_LOOP ONE_WAVEFRONT,
        THROUGH_G(" fence_threads\n") A_LOOP ONE_GROUP,
        THROUGH_UAV(" fence_memory\n") ONE_WAVEFRONT,
        THROUGH_GDS(" fence_gds\n") ONE_WAVEFRONT,
        THROUGH_ATOMIC(" fence_memory\n") ONE_WAVEFRONT,
    };
    for (size_t i = 0; i < COUNT_OF(fenced); i++) {
        assert_string_equal(run(PLAIN, fenced[i]), "");
        assert_holds(run(LEAVING(1, 999), fenced[i]), "writes g[0].y: the device has 0x000003e7");
    }
}

static void lanes_that_store_different_values_to_one_word_are_reported(void **state)
{
    (void)state;
    assert_string_equal(
        run(PLAIN, COMPUTE " mov g[3].z, r9.x\n" ONE_WAVEFRONT),
        "conflicting stores: on line 6, thread (1,0,0) of group 0 writes g[3].z, and "
        "on line 6, thread (0,0,0) of group 0 writes another value there at the "
        "same time (63 in all)\n     6 | mov g[3].z, r9.x\n");
    assert_holds(run(PLAIN, COMPUTE " lds_store_id(0) l0.x, r9.x\n" ONE_WAVEFRONT), "conflicting");
    assert_holds(run(PLAIN, COMPUTE " uav_byte_store_id(0) l0.y, r9.x\n" ONE_WAVEFRONT),
                 "conflicting");
}

/* Thread 0 uses g[0].x and then stores 64 there. So does thread 64, which the interpreter runs
 * later. */
#define OVERTAKEN(use, fence)                                      \
    COMPUTE " if_logicalz vTidInGrpFlat.x\n" use " endif\n" fence  \
            " umod r0.x, vTidInGrpFlat, l0.w\n if_logicalz r0.x\n" \
            " mov g[0].x, l0.w\n mov g[vTidInGrpFlat.x + 2].x, g[0].x\n endif\n" ONE_GROUP

static void a_store_of_the_present_value_races_with_uses_of_an_earlier_one(void **state)
{
    (void)state;
    /* Had thread 64 come first, thread 0 would have copied its 64. */
    const char *found = run(LEAVING(4, 64), OVERTAKEN(" mov g[1].x, g[0].x\n", ""));
    assert_holds(found, "race: ");
    assert_null(strstr(found, "different result"));
    /* Thread 64 may read the 1 after its own store. */
    found = run(LEAVING(4 * 66, 1), OVERTAKEN(" mov g[0].x, l0.y\n", ""));
    assert_holds(found, "race: ");
    assert_null(strstr(found, "different result"));
    assert_string_equal(run(PLAIN, OVERTAKEN(" mov g[1].x, g[0].x\n", " fence_threads\n")), "");
}

#define ROWS_OF_50 " end\ngrid 1 of 100\nresource g[] float32_4 50x2 global\n"

static void a_store_between_rows_earns_a_note(void **state)
{
    (void)state;
    trial packed = {.changes = false};
    assert_holds(run(&packed, COMPUTE " mov g[vAbsTidFlat.x], r9\n" ROWS_OF_50),
                 "note: on line 6, thread (50,0,0) of group 0 writes g[50].x, in the padding of a "
                 "row: rows are 50 elements wide but 64 apart, so the program may be ignoring the "
                 "pitch (14 in all)");
    assert_int_equal(packed.notes, 1);
    assert_string_equal(run(PLAIN,
                            COMPUTE " dcl_literal l1, 50, 14, 0, 0\n udiv r0.x, vAbsTidFlat, l1.x\n"
                                    " imad r0.x, r0.x, l1.y, vAbsTidFlat\n"
                                    " mov g[r0.x], r9\n" ROWS_OF_50),
                        "");
}

static void races_are_found_between_wavefronts_that_interleave(void **state)
{
    (void)state;
    assert_holds(
        run(PLAIN, COMPUTE " ult r0.x, vTidInGrpFlat, l0.w\n if_logicalnz r0.x\n whileloop\n"
                           " lds_load_id(0) r1.x, l0.x\n break_logicalnz r1.x\n endloop\n"
                           " else\n lds_store_id(0) l0.x, l0.y\n endif\n" ONE_GROUP),
        "race: on line 13, thread (64,0,0) of group 0 writes byte 0 of LDS, and on line 9");
    /* The first wavefront reads, then the second, and then the first writes. */
    assert_holds(run(PLAIN,
                     COMPUTE " lds_load_id(0) r1.x, l0.x\n" A_LOOP
                             " if_logicalz r9.x\n lds_store_id(0) l0.x, l0.y\n endif\n" ONE_GROUP),
                 "writes byte 0 of LDS, and on line 6, thread (64,0,0) of group 0 reads it");
}

static void a_skipped_call_is_reported(void **state)
{
    (void)state;
    /* Thread n needs n calls. */
    assert_string_equal(
        run(PLAIN, COMPUTE " mov r0, vAbsTidFlat\n call_logicalnz r0.x, 1\n endmain\n func 1\n"
                           " isub r0, r0, l0.y\n call_logicalnz r0.x, 1\n ret\n" ONE_WAVEFRONT),
        "skipped call: on line 11, thread (33,0,0) of group 0 is already 32 calls deep, "
        "so this one does nothing (31 in all)\n    11 | call_logicalnz r0.x, 1\n");
}

static void what_cannot_be_tested_is_counted(void **state)
{
    (void)state;
    trial wide = {.changes = false};
    run(&wide, COMPUTE " dcl_literal l1, 0.0, 1000.0, 0, 0\n sin r0, l1.x\n mov g[0].x, r0\n"
                       " mul g[0].y, r0, l1.y\n" ONE_THREAD);
    assert_int_equal(wide.totals.compared, 1);
    assert_int_equal(wide.totals.open, 1);
    trial appended = {.changes = false};
    run(&appended, COMPUTE " append_buf_alloc_id(0) r0.x\n mov g[r0.x].x, r9\n" ONE_WAVEFRONT);
    assert_int_equal(appended.totals.untested_accesses, 64);
}

static void atomics_are_compared_where_their_order_does_not_matter(void **state)
{
    (void)state;
    assert_holds(run(LEAVING(0, 127), COMPUTE " uav_add_id(0) l0.x, l0.y\n" TWO_GROUPS),
                 "the interpreter 0x00000080");
    assert_string_equal(run(LEAVING(0, 5), COMPUTE " uav_read_xchg_id(0) r0, l0.x, vAbsTidFlat\n"
                                                   " mov g[vAbsTidFlat.x], r0\n" TWO_GROUPS),
                        "");
}

/* With a = 1 + 2^-12, a * a - 1 is 2^-11 when rounded twice, and 2^-11 + 2^-24 when fused. */
#define MAD \
    COMPUTE " dcl_literal l1, 0x3f800800, -1.0, 0x3a000200, 0.0\n mad r0, l1.x, l1.x, l1.y\n"

static void only_fast_math_may_fuse(void **state)
{
    (void)state;
    const char *stored = MAD " mov g[0].x, r0\n" ONE_THREAD;
    assert_string_equal(run(LEAVING(0, 0x3a000400), stored), "");
    assert_holds(run(LEAVING(0, 0x3a000401), stored), "or from 0.00048828125 to 0.000488340855");
    assert_holds(run(EXACT_LEAVING(0, 0x3a000400), stored), "different result");

    const char *branch =
        MAD " mov g[0].x, l0.y\n ifc_relop(gt) r0, l1.z\n mov g[0].x, l0.w\n endif\n" ONE_THREAD;
    assert_string_equal(run(LEAVING(0, 64), branch), "");
    assert_holds(run(EXACT_LEAVING(0, 64), branch), "different result");
    assert_holds(run(LEAVING(0, 0), MAD " lt g[0].x, l1.w, r0\n" ONE_THREAD), "different result");
}

/* Just below 3, a coordinate plus 2 rounds to 5, while its floor plus 2 is 4. */
static void only_fast_math_may_add_an_offset_late(void **state)
{
    (void)state;
#define SAMPLE_AT(x)                                                                              \
    COMPUTE " dcl_resource_id(0)_type(2d,unnorm)_fmtx(uint)\n dcl_literal l1, " x ", 0, 0, 0\n"   \
            " sample_resource(0)_sampler(0)_aoffimmi(2,0,0) r0, l1\n mov g[0].x, r0\n" ONE_THREAD \
            "resource i0 unsigned_int32_1 8x1\ndata i0 10..17\n"
    assert_string_equal(run(LEAVING(0, 14), SAMPLE_AT("0x403fffff")), "");
    assert_holds(run(EXACT_LEAVING(0, 14), SAMPLE_AT("0x403fffff")), "different result");
    assert_holds(run(LEAVING(0, 14), SAMPLE_AT("3.0")), "different result");
#undef SAMPLE_AT
}

static void an_uncertain_zero_may_absorb_a_nan(void **state)
{
    (void)state;
    assert_string_equal(run(LEAVING(0, 0),
                            MAD " dcl_literal l2, 0x7fc00000, 0, 0, 0\n sub r0, r0, l1.z\n"
                                " mul g[0].x, r0, l2\n" ONE_THREAD),
                        "");
}

static void fast_math_may_choose_zeros_nans_and_denormals(void **state)
{
    (void)state;
    static const struct {
        const char *operands;
        uint32_t right, wrong;
    } products[] = {
        {"-1.0, 0.0", 0x80000000, 1},
        {"0x7fc00000, 1.0", 0x7fffffff, 0x7f800000},
        {"0x00800000, 0.5", 0x00400000, 0x01000000},
        {"0x00400000, 4.0", 0x01000000, 0x3f800000},
        {"0.0, 0x7f800000", 0, 0xffc00000},
    };
    assert_string_equal(run(LEAVING(0, 1), COMPUTE " min g[0].x, l0.x, l0.y\n" ONE_THREAD), "");
    for (size_t i = 0; i < COUNT_OF(products); i++) {
        char body[512];
        snprintf(body, sizeof body,
                 COMPUTE " dcl_literal l1, %s, 0, 0\n mul g[0].x, l1.x, l1.y\n" ONE_THREAD,
                 products[i].operands);
        assert_string_equal(run(LEAVING(0, products[i].right), body), "");
        assert_holds(run(LEAVING(0, products[i].wrong), body), "different result");
    }
}

static void transcendentals_have_bounds_that_pass_through_memory(void **state)
{
    (void)state;
    /* 1000 sin 1 is 841.47, and the guide allows the sine an error of 0.002. */
    const char *sine = COMPUTE " dcl_literal l1, 1.0, 1000.0, 0, 0\n sin r0, l1.x\n"
                               " lds_store_id(0) l0.x, r0.x\n lds_load_id(0) r1, l0.x\n"
                               " mul g[0].x, r1, l1.y\n" ONE_THREAD;
    assert_string_equal(run(EXACT_LEAVING(0, float_bits(843.0F)), sine), "");
    assert_holds(run(EXACT_LEAVING(0, float_bits(844.0F)), sine), "different result");
}

static void a_large_launch_is_sampled_up_to_its_last_group(void **state)
{
    (void)state;
    trial large = {.sample_steps = 400};
    assert_holds(run(&large, COMPUTE " mov g[vAbsTidFlat.x + 1].x, r9\n end\ngrid 1000 of 64\n"
                                     "resource g[] float32_4 64x1000 global\n"),
                 "thread (63999,0,0) of group 999 writes g[64000].x");
    assert_int_equal(large.totals.sampled, 1);
    assert_in_range(large.totals.compared, 10 * 64, 100 * 64);
    assert_null(strstr(large.findings, "different"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_different_result_names_its_line_and_thread),
        cmocka_unit_test(accesses_out_of_range_are_reported),
        cmocka_unit_test(races_between_wavefronts_name_both_sides),
        cmocka_unit_test(what_a_race_reaches_is_not_compared),
        cmocka_unit_test(ordered_and_harmless_accesses_are_no_races),
        cmocka_unit_test(lanes_need_a_fence_to_pass_data_outside_lds),
        cmocka_unit_test(lanes_that_store_different_values_to_one_word_are_reported),
        cmocka_unit_test(a_store_of_the_present_value_races_with_uses_of_an_earlier_one),
        cmocka_unit_test(a_store_between_rows_earns_a_note),
        cmocka_unit_test(races_are_found_between_wavefronts_that_interleave),
        cmocka_unit_test(a_skipped_call_is_reported),
        cmocka_unit_test(what_cannot_be_tested_is_counted),
        cmocka_unit_test(atomics_are_compared_where_their_order_does_not_matter),
        cmocka_unit_test(only_fast_math_may_fuse),
        cmocka_unit_test(only_fast_math_may_add_an_offset_late),
        cmocka_unit_test(an_uncertain_zero_may_absorb_a_nan),
        cmocka_unit_test(fast_math_may_choose_zeros_nans_and_denormals),
        cmocka_unit_test(transcendentals_have_bounds_that_pass_through_memory),
        cmocka_unit_test(a_large_launch_is_sampled_up_to_its_last_group),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
