/* The benchmark notices a wrong result, and its statistics and outputs are right. */
#include "base/error.h"
#include "tool/bench/bench.h"
#include "tool/bench/verify.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum {
    COUNT = 64
};

/* A side whose result is whatever this holds. */
static bench_value result[COUNT];

static bench_loaded *load(const bench_job *job)
{
    (void)job;
    return result;
}

static bool ignore_write(bench_loaded *loaded, uint32_t buffer, const void *bytes)
{
    (void)loaded, (void)buffer, (void)bytes;
    return true;
}

static bool read_result(bench_loaded *loaded, uint32_t buffer, void *bytes)
{
    (void)buffer;
    memcpy(bytes, loaded, sizeof result);
    return true;
}

static bool ignore_run(bench_loaded *loaded, uint32_t repeats)
{
    (void)loaded, (void)repeats;
    return true;
}

static void unload(bench_loaded *loaded)
{
    (void)loaded;
}

static bool passes_with(uint32_t index, float value, bench_witness *witness)
{
    static const bench_side side = {NULL,       load,   ignore_write, read_result,
                                    ignore_run, unload, NULL};
    static const bench_value zeros[COUNT];
    const bench_job job = {.buffers = {{BENCH_FLOAT4, COUNT, 1, .is_result = true}},
                           .buffer_count = 1,
                           .expect = expect_answer,
                           .answer = zeros,
                           .samples = 2,
                           .tolerance = 0.25};
    memset(result, 0, sizeof result);
    result[index].floats[3] = value;
    return bench_load_verified(&side, &job, witness) != NULL;
}

static void wrong_results_are_refused(void **state)
{
    (void)state;
    bench_witness witness = {0};
    assert_false(passes_with(COUNT - 1, 0.5F, &witness));
    assert_string_equal(error_text(),
                        "wrong result: buffer 0 has 0.5 in lane 3 at (63, 0), but the CPU has 0");
    assert_false(passes_with(0, NAN, &witness));
    assert_true(passes_with(0, 0.125F, &witness));
    assert_true(passes_with(7, 0.125F, &witness));
    assert_false(passes_with(7, 0.5F, &witness)); /* which the CPU does not look at */
    bench_witness_free(&witness);
}

static void an_outlier_moves_neither_median_nor_spread(void **state)
{
    (void)state;
    bench_figure figure = bench_summarise((double[]){9, 1000, 8, 7, 2}, 5);
    assert_true(figure.median == 8 && figure.spread == 0.25);
}

static const char *written(void (*write)(const bench_report *, FILE *), const bench_report *report)
{
    static char text[8192];
    FILE *file = fopen("bench_output", "w+b");
    assert_non_null(file);
    write(report, file);
    rewind(file);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return text;
}

static void reports_take_the_faster_baseline_and_quote_the_device(void **state)
{
    (void)state;
    const bench_report report = {
        .device.name = "a \"<b>\" & \\",
        .results = {[WORKLOAD_copy].seconds = {{2, 0}, {1, 0}, {3, 0}},
                    [WORKLOAD_hash].seconds = {{1, 0}, {9, 0}, {8, 0}},
                    [WORKLOAD_upload].seconds = {{1, 0}, {0, 0}, {100, 0}}},
    };
    const char *json = written(bench_write_json, &report);
    assert_non_null(strstr(json, "\"a \\u0022<b>\\u0022 & \\u005c\""));
    assert_non_null(strstr(json, "\"hash\", \"calvk_seconds\": 1, \"native_seconds\": 8}"));
    assert_non_null(strstr(json, "\"native_geometric_mean\": 2,"));
    assert_non_null(strstr(json, "\"native_lowest\": 0.5,"));
    assert_non_null(strstr(written(bench_write_chart, &report), "a \"&#60;b&#62;\" &#38; \\<"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrong_results_are_refused),
        cmocka_unit_test(an_outlier_moves_neither_median_nor_spread),
        cmocka_unit_test(reports_take_the_faster_baseline_and_quote_the_device),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
