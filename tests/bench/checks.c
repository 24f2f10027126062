/* The benchmark notices a wrong result, and its statistics and outputs are right. */
#include "base/error.h"
#include "tool/bench/bench.h"
#include "tool/bench/verify.h"

#include <cjson/cJSON.h>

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
    assert_string_equal(
        error_text(),
        "wrong result: buffer 0 has 0.5 in component 3 at (63, 0), but the CPU has 0");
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

static double number_in(const cJSON *object, const char *key)
{
    return cJSON_GetNumberValue(cJSON_GetObjectItem(object, key));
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
    cJSON *json = cJSON_Parse(written(bench_write_json, &report));
    const cJSON *summary = cJSON_GetObjectItem(json, "summary");
    const cJSON *hash = cJSON_GetArrayItem(cJSON_GetObjectItem(json, "kernels"), 1);
    assert_string_equal(cJSON_GetStringValue(cJSON_GetObjectItem(json, "device")),
                        report.device.name);
    assert_true(number_in(hash, "calvk_seconds") == 1 && number_in(hash, "native_seconds") == 8);
    assert_true(fabs(number_in(summary, "native_geometric_mean") - 2) < 1e-9);
    assert_true(number_in(summary, "native_lowest") == 0.5);
    cJSON_Delete(json);
    assert_non_null(strstr(written(bench_write_chart, &report), "a \"&#60;b&#62;\" &#38; \\<"));
}

static void the_expert_port_is_never_slower_than_the_same_algorithm(void **state)
{
    (void)state;
    const bench_report report = {
        .results = {
            [WORKLOAD_copy].seconds = {{4, 0}, [SIDE_CUDA] = {4, 0}, [SIDE_EXPERT_CUDA] = {9, 0}},
            [WORKLOAD_sgemm].seconds = {{4, 0}, [SIDE_CUDA] = {16, 0}, [SIDE_EXPERT_CUDA] = {2, 0}},
            [WORKLOAD_row_sums].seconds = {{4, 0}, [SIDE_EXPERT_CUDA] = {1, 0}},
            [WORKLOAD_upload].seconds = {{1, 0}, [SIDE_CUDA] = {100, 0}},
        }};
    assert_true(fabs(bench_mean_speed(&report, PORT_EXPERT_CUDA) - 0.5) < 1e-9);
    assert_true(fabs(bench_mean_speed(&report, PORT_SAME_CUDA) - 2) < 1e-9);
    assert_true(bench_mean_speed(&report, PORT_EXPERT_GLSL) == 0);
}

static void a_shape_shows_its_ratio_or_the_limit(void **state)
{
    (void)state;
    const bench_report report = {
        .settings.time_limit_ms = 700,
        .shapes = {[SHAPE_compile_long_switch] = {{0.02, 0.5}},
                   [SHAPE_compile_loops] = {{0.25}, .is_over_limit = true}},
    };
    const char *table = written(bench_write_table, &report);
    assert_non_null(strstr(table, " 20.0           500.0    25.0\n"));
    assert_non_null(strstr(table, "250.0            >700       -\n"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrong_results_are_refused),
        cmocka_unit_test(an_outlier_moves_neither_median_nor_spread),
        cmocka_unit_test(reports_take_the_faster_baseline_and_quote_the_device),
        cmocka_unit_test(the_expert_port_is_never_slower_than_the_same_algorithm),
        cmocka_unit_test(a_shape_shows_its_ratio_or_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
