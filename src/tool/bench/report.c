/* The results as a table and as JSON. */
#include "tool/bench/bench.h"

#include <math.h>

enum {
    MAX_LINES = 16,
    MEBIBYTE = 1 << 20,
};

/* A figure that sums up, or that is no workload's. */
typedef struct summary_line {
    const char *key, *label, *unit;
    double value;
} summary_line;

typedef struct summary {
    summary_line lines[MAX_LINES];
    uint32_t count;
} summary;

static bench_figure faster(bench_figure a, bench_figure b)
{
    return a.median > 0 && (b.median == 0 || a.median < b.median) ? a : b;
}

bench_figure bench_native(const bench_result *result)
{
    return faster(result->seconds[SIDE_BINDINGS], result->seconds[SIDE_ADDRESSES]);
}

double bench_speed(const bench_result *result, bench_figure other)
{
    double own = result->seconds[SIDE_CALVK].median;
    return own > 0 ? other.median / own : 0;
}

static double kernel_speed(const bench_report *report, uint32_t index, bool against_cuda)
{
    const bench_result *result = &report->results[index];
    if (bench_workloads[index].kind != BENCH_KERNEL)
        return 0;
    return bench_speed(result, against_cuda ? result->seconds[SIDE_CUDA] : bench_native(result));
}

double bench_mean_speed(const bench_report *report, bool against_cuda)
{
    double logarithms = 0, count = 0;
    for (uint32_t i = 0; i < WORKLOAD_COUNT; i++) {
        double speed = kernel_speed(report, i, against_cuda);
        if (speed > 0) {
            logarithms += log(speed);
            count++;
        }
    }
    return count > 0 ? exp(logarithms / count) : 0;
}

static double lowest_speed(const bench_report *report)
{
    double lowest = 0;
    for (uint32_t i = 0; i < WORKLOAD_COUNT; i++) {
        double speed = kernel_speed(report, i, false);
        if (speed > 0 && (lowest == 0 || speed < lowest))
            lowest = speed;
    }
    return lowest;
}

/* The copy kernel against the fastest that anything copied the same bytes. */
static double streaming_speed(const bench_report *report)
{
    const bench_result *kernel = &report->results[WORKLOAD_copy];
    bench_figure best = {0};
    for (int side = 0; side < SIDE_COUNT; side++) {
        best = faster(best, kernel->seconds[side]);
        best = faster(best, report->results[WORKLOAD_device_copy].seconds[side]);
    }
    return bench_speed(kernel, best);
}

/* Leaves out what was not measured. */
static void add_line(summary *s, const char *key, const char *label, const char *unit, double value)
{
    if (value != 0)
        s->lines[s->count++] = (summary_line){key, label, unit, value};
}

static summary summarise(const bench_report *report)
{
    summary s = {0};
    add_line(&s, "native_geometric_mean", "Kernels against native Vulkan, geometric mean", "",
             bench_mean_speed(report, false));
    add_line(&s, "native_lowest", "Kernels against native Vulkan, lowest", "",
             lowest_speed(report));
    add_line(&s, "cuda_geometric_mean", "Kernels against CUDA, geometric mean", "",
             bench_mean_speed(report, true));
    add_line(&s, "streaming", "The copy kernel against the fastest copy", "",
             streaming_speed(report));
    add_line(&s, "translation_ms", "IL to SPIR-V, 10,000 lines", " ms",
             report->translation.median * 1e3);
    add_line(&s, "vulkan_start_ms", "Vulkan's own start-up", " ms",
             report->vulkan_start.median * 1e3);
    add_line(&s, "first_start_ms", "First start of a 4,000-line kernel, beyond that", " ms",
             (report->first_start.median - report->vulkan_start.median) * 1e3);
    add_line(&s, "second_start_ms", "Second start, beyond that", " ms",
             (report->second_start.median - report->vulkan_start.median) * 1e3);
    add_line(&s, "native_memory_mib", "Peak host memory of a native program", " MiB",
             report->native_memory.median / MEBIBYTE);
    add_line(&s, "host_memory_mib", "Peak host memory with calvk, beyond that", " MiB",
             (report->calvk_memory.median - report->native_memory.median) / MEBIBYTE);
    return s;
}

static bool is_measured(const bench_result *result)
{
    for (int side = 0; side < SIDE_COUNT; side++) {
        if (result->seconds[side].median > 0)
            return true;
    }
    return false;
}

/* A rate, or the microseconds of one launch. */
static void write_cell(const bench_workload *workload, const bench_result *result,
                       bench_figure seconds, FILE *out)
{
    if (seconds.median == 0) {
        fprintf(out, " %9s %6s", "-", "");
        return;
    }
    double value =
        workload->unit ? result->work / seconds.median * 1e-9 : seconds.median / result->work * 1e6;
    int decimals = value >= 1000 ? 0 : value >= 100 ? 1 : value >= 1 ? 2 : 4;
    fprintf(out, " %9.*f %5.1f%%", decimals, value, seconds.spread * 100);
}

static void write_speed(double speed, FILE *out)
{
    if (speed > 0)
        fprintf(out, " %6.2f", speed);
    else
        fprintf(out, " %6s", "-");
}

void bench_write_table(const bench_report *report, FILE *out)
{
    bool has_rows = false, has_cuda = false;
    for (uint32_t i = 0; i < WORKLOAD_COUNT; i++) {
        has_rows |= is_measured(&report->results[i]);
        has_cuda |= report->results[i].seconds[SIDE_CUDA].median > 0;
    }
    fprintf(out, "%s, %s sizes, medians of %u rounds%s\n", report->device.name,
            report->settings.is_large ? "large" : "small", report->settings.rounds,
            report->settings.counts_cpu_time ? ", in CPU time" : "");
    if (has_rows)
        fprintf(out, "\n%-16s %-9s %9s spread %9s spread  speed%s\n", "workload", "unit", "calvk",
                "native", has_cuda ? "      CUDA spread  speed" : "");
    for (uint32_t i = 0; i < WORKLOAD_COUNT; i++) {
        const bench_workload *workload = &bench_workloads[i];
        const bench_result *result = &report->results[i];
        if (!is_measured(result))
            continue;
        fprintf(out, "%-16s %-9s", workload->name, workload->unit ? workload->unit : "us/launch");
        write_cell(workload, result, result->seconds[SIDE_CALVK], out);
        write_cell(workload, result, bench_native(result), out);
        write_speed(bench_speed(result, bench_native(result)), out);
        if (has_cuda) {
            write_cell(workload, result, result->seconds[SIDE_CUDA], out);
            write_speed(bench_speed(result, result->seconds[SIDE_CUDA]), out);
        }
        fputc('\n', out);
    }
    if (has_rows)
        fputs("\nSpeed is calvk's over the other's: above 1, calvk is faster.\n", out);

    summary s = summarise(report);
    for (uint32_t i = 0; i < s.count; i++)
        fprintf(out, "%s%-48s %9.*f%s\n", i ? "" : "\n", s.lines[i].label, *s.lines[i].unit ? 1 : 3,
                s.lines[i].value, s.lines[i].unit);
}

static void write_json_text(const char *text, FILE *out)
{
    fputc('"', out);
    for (; *text; text++) {
        if ((unsigned char)*text < ' ' || *text == '"' || *text == '\\')
            fprintf(out, "\\u%04x", (unsigned)*text);
        else
            fputc(*text, out);
    }
    fputc('"', out);
}

static void write_json_kernels(const bench_report *report, FILE *out)
{
    const char *comma = "";
    for (uint32_t i = 0; i < WORKLOAD_COUNT; i++) {
        const bench_result *result = &report->results[i];
        if (kernel_speed(report, i, false) == 0)
            continue;
        fprintf(out,
                "%s\n    {\"name\": \"%s\", \"calvk_seconds\": %.6g, \"native_seconds\": %.6g}",
                comma, bench_workloads[i].name, result->seconds[SIDE_CALVK].median,
                bench_native(result).median);
        comma = ",";
    }
}

static void write_json_workloads(const bench_report *report, FILE *out)
{
    const char *comma = "";
    for (uint32_t i = 0; i < WORKLOAD_COUNT; i++) {
        const bench_result *result = &report->results[i];
        if (!is_measured(result))
            continue;
        fprintf(out, "%s\n    {\"name\": \"%s\", \"work\": %.0f", comma, bench_workloads[i].name,
                result->work);
        for (int side = 0; side < SIDE_COUNT; side++) {
            if (result->seconds[side].median > 0)
                fprintf(out, ",\n     \"%s\": {\"seconds\": %.6g, \"spread\": %.4f}",
                        bench_side_names[side], result->seconds[side].median,
                        result->seconds[side].spread);
        }
        fputc('}', out);
        comma = ",";
    }
}

void bench_write_json(const bench_report *report, FILE *out)
{
    fputs("{\n  \"device\": ", out);
    write_json_text(report->device.name, out);
    fputs(",\n  \"kernels\": [", out);
    write_json_kernels(report, out);
    fputs("\n  ],\n  \"workloads\": [", out);
    write_json_workloads(report, out);
    fputs("\n  ],\n  \"summary\": {", out);
    summary s = summarise(report);
    for (uint32_t i = 0; i < s.count; i++)
        fprintf(out, "%s\n    \"%s\": %.6g", i ? "," : "", s.lines[i].key, s.lines[i].value);
    fprintf(out,
            "\n  },\n  \"size\": \"%s\",\n  \"clock\": \"%s\",\n  \"rounds\": %u,\n"
            "  \"failures\": %u\n}\n",
            report->settings.is_large ? "large" : "small",
            report->settings.counts_cpu_time ? "cpu" : "wall", report->settings.rounds,
            report->failures);
}
