/* The results as a table and as JSON. */
#include "tool/bench/bench.h"
#include "tool/bench/chart.h"

#include "tool/json.h"

#include <math.h>

enum {
    MAX_LINES = 24,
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

const char *const bench_port_names[PORT_COUNT] = {"expert CUDA", "expert GLSL",
                                                  "same-algorithm CUDA", "same-algorithm GLSL"};

/* An expert would keep the same algorithm wherever that is faster. */
bench_figure bench_port_seconds(const bench_report *report, uint32_t workload, bench_port port)
{
    const bench_figure *seconds = report->results[workload].seconds;
    bench_figure glsl = faster(seconds[SIDE_BINDINGS], seconds[SIDE_ADDRESSES]);
    if (port == PORT_SAME_GLSL)
        return glsl;
    if (port == PORT_SAME_CUDA)
        return seconds[SIDE_CUDA];
    if (bench_workloads[workload].kind != BENCH_KERNEL)
        return (bench_figure){0};
    if (port == PORT_EXPERT_CUDA)
        return faster(seconds[SIDE_CUDA], seconds[SIDE_EXPERT_CUDA]);
    return faster(glsl, faster(seconds[SIDE_EXPERT_BINDINGS], seconds[SIDE_EXPERT_ADDRESSES]));
}

static double speed_against(const bench_result *result, bench_figure other)
{
    double own = result->seconds[SIDE_CALVK].median;
    return own > 0 ? other.median / own : 0;
}

double bench_speed(const bench_report *report, uint32_t workload, bench_port port)
{
    return speed_against(&report->results[workload], bench_port_seconds(report, workload, port));
}

static double kernel_speed(const bench_report *report, uint32_t index, bench_port port)
{
    return bench_workloads[index].kind == BENCH_KERNEL ? bench_speed(report, index, port) : 0;
}

double bench_mean_speed(const bench_report *report, bench_port port)
{
    double logarithms = 0, count = 0;
    for (uint32_t i = 0; i < WORKLOAD_COUNT; i++) {
        double speed = kernel_speed(report, i, port);
        if (speed > 0) {
            logarithms += log(speed);
            count++;
        }
    }
    return count > 0 ? exp(logarithms / count) : 0;
}

static double lowest_speed(const bench_report *report, bench_port port)
{
    double lowest = 0;
    for (uint32_t i = 0; i < WORKLOAD_COUNT; i++) {
        double speed = kernel_speed(report, i, port);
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
    return speed_against(kernel, best);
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
    add_line(&s, "expert_cuda_geometric_mean", "Against expert CUDA, geometric mean", "",
             bench_mean_speed(report, PORT_EXPERT_CUDA));
    add_line(&s, "expert_cuda_lowest", "Against expert CUDA, lowest", "",
             lowest_speed(report, PORT_EXPERT_CUDA));
    add_line(&s, "expert_native_geometric_mean", "Against expert GLSL, geometric mean", "",
             bench_mean_speed(report, PORT_EXPERT_GLSL));
    add_line(&s, "expert_native_lowest", "Against expert GLSL, lowest", "",
             lowest_speed(report, PORT_EXPERT_GLSL));
    add_line(&s, "cuda_geometric_mean", "Against same-algorithm CUDA, geometric mean", "",
             bench_mean_speed(report, PORT_SAME_CUDA));
    add_line(&s, "native_geometric_mean", "Against same-algorithm GLSL, geometric mean", "",
             bench_mean_speed(report, PORT_SAME_GLSL));
    add_line(&s, "native_lowest", "Against same-algorithm GLSL, lowest", "",
             lowest_speed(report, PORT_SAME_GLSL));
    add_line(&s, "streaming", "The copy kernel against the fastest copy", "",
             streaming_speed(report));
    add_line(&s, "translation_ms", "IL to SPIR-V, 10,000 lines", " ms",
             report->translation.median * 1e3);
    add_line(&s, "redo_translation_ms", "The same for products that need a redo shader", " ms",
             report->redo_translation.median * 1e3);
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
    add_line(&s, "remote_allocation_ms", "Allocating remote memory, for each MiB", " ms",
             report->remote_allocation.median * 1e3);
    add_line(&s, "first_map_ms", "A local resource's first map, for each MiB", " ms",
             report->first_map.median * 1e3);
    add_line(&s, "cuda_allocation_ms", "CUDA's pinned memory, for each MiB", " ms",
             report->cuda_allocation.median * 1e3);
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

static bool has_shape(const bench_growth *growth)
{
    return growth->seconds[0] > 0 || growth->is_over_limit;
}

/* A rate, or the microseconds of one launch. */
static void write_rate(const bench_report *report, uint32_t index, double seconds, FILE *out)
{
    double work = report->results[index].work;
    if (seconds == 0) {
        fprintf(out, " %9s", "-");
        return;
    }
    double value = bench_workloads[index].unit ? work / seconds * 1e-9 : seconds / work * 1e6;
    int decimals = value >= 1000 ? 0 : value >= 100 ? 1 : value >= 1 ? 2 : 4;
    fprintf(out, " %9.*f", decimals, value);
}

static void write_row(const bench_report *report, uint32_t index, const bool shown[PORT_COUNT],
                      FILE *out)
{
    const bench_workload *workload = &bench_workloads[index];
    bench_figure own = report->results[index].seconds[SIDE_CALVK];
    double spread = own.spread;
    fprintf(out, "%-16s %-9s", workload->name, workload->unit ? workload->unit : "us/launch");
    write_rate(report, index, own.median, out);
    for (bench_port port = 0; port < PORT_COUNT; port++) {
        if (!shown[port])
            continue;
        bench_figure other = bench_port_seconds(report, index, port);
        double speed = bench_speed(report, index, port);
        spread = fmax(spread, other.spread);
        write_rate(report, index, other.median, out);
        if (speed > 0)
            fprintf(out, " %5.2f", speed);
        else
            fprintf(out, " %5s", "-");
    }
    fprintf(out, " %6.1f%%\n", spread * 100);
}

static void write_workloads(const bench_report *report, FILE *out)
{
    bool has_rows = false, shown[PORT_COUNT] = {false};
    for (uint32_t i = 0; i < WORKLOAD_COUNT; i++) {
        has_rows |= is_measured(&report->results[i]);
        for (bench_port port = 0; port < PORT_COUNT; port++)
            shown[port] |= bench_port_seconds(report, i, port).median > 0;
    }
    if (!has_rows)
        return;
    fprintf(out, "\n%36s", "");
    for (bench_port port = 0; port < PORT_COUNT; port++) {
        if (shown[port])
            fprintf(out, " %15s", port <= PORT_EXPERT_GLSL ? "expert port" : "same algorithm");
    }
    fprintf(out, "\n%-16s %-9s %9s", "workload", "unit", "calvk");
    for (bench_port port = 0; port < PORT_COUNT; port++) {
        if (shown[port])
            fprintf(out, " %9s speed",
                    port == PORT_EXPERT_CUDA || port == PORT_SAME_CUDA ? "CUDA" : "GLSL");
    }
    fputs("  spread\n", out);
    for (uint32_t i = 0; i < WORKLOAD_COUNT; i++) {
        if (is_measured(&report->results[i]))
            write_row(report, i, shown, out);
    }
    fputs("\nSpeed is calvk's over the port's: above 1, calvk is faster.\n", out);
}

static void write_shape(const bench_report *report, uint32_t index, FILE *out)
{
    const bench_growth *growth = &report->shapes[index];
    const double *seconds = growth->seconds;
    char limit[16], cells[3][16] = {"-", "-", "-"};
    snprintf(limit, sizeof limit, ">%u", report->settings.time_limit_ms);
    for (int i = 0; i < 2 && seconds[i] > 0; i++)
        snprintf(cells[i], sizeof cells[i], "%.1f", seconds[i] * 1e3);
    if (growth->is_over_limit)
        memcpy(cells[seconds[0] > 0], limit, sizeof limit);
    if (seconds[1] > 0)
        snprintf(cells[2], sizeof cells[2], "%.1f", seconds[1] / seconds[0]);
    fprintf(out, "%-24s %5u %-9s %9s %15s %7s\n", bench_shapes[index].name,
            bench_shapes[index].size, bench_shapes[index].unit, cells[0], cells[1], cells[2]);
}

static void write_shapes(const bench_report *report, FILE *out)
{
    uint32_t rows = 0;
    for (uint32_t i = 0; i < SHAPE_COUNT; i++) {
        if (!has_shape(&report->shapes[i]))
            continue;
        if (!rows++)
            fprintf(out, "\n%-24s %-15s %9s %15s %7s\n", "source to first result", " size", "ms",
                    "at 10 times", "ratio");
        write_shape(report, i, out);
    }
}

void bench_write_table(const bench_report *report, FILE *out)
{
    fprintf(out, "%s, %s sizes, medians of %u rounds%s\n", report->device.name,
            report->settings.is_large ? "large" : "small", report->settings.rounds,
            report->settings.counts_cpu_time ? ", in CPU time" : "");
    write_workloads(report, out);
    summary s = summarise(report);
    for (uint32_t i = 0; i < s.count; i++)
        fprintf(out, "%s%-48s %9.*f%s\n", i ? "" : "\n", s.lines[i].label,
                *s.lines[i].unit && s.lines[i].value >= 1 ? 1 : 3, s.lines[i].value,
                s.lines[i].unit);
    write_shapes(report, out);
}

static void add_json_kernels(const bench_report *report, cJSON *array)
{
    for (uint32_t i = 0; i < WORKLOAD_COUNT; i++) {
        if (kernel_speed(report, i, PORT_SAME_GLSL) == 0)
            continue;
        cJSON *json = json_append_object(array);
        cJSON_AddStringToObject(json, "name", bench_workloads[i].name);
        cJSON_AddNumberToObject(json, "calvk_seconds",
                                report->results[i].seconds[SIDE_CALVK].median);
        cJSON_AddNumberToObject(json, "native_seconds",
                                bench_port_seconds(report, i, PORT_SAME_GLSL).median);
    }
}

static void add_json_workloads(const bench_report *report, cJSON *array)
{
    for (uint32_t i = 0; i < WORKLOAD_COUNT; i++) {
        const bench_result *result = &report->results[i];
        if (!is_measured(result))
            continue;
        cJSON *json = json_append_object(array);
        cJSON_AddStringToObject(json, "name", bench_workloads[i].name);
        cJSON_AddNumberToObject(json, "work", result->work);
        for (int side = 0; side < SIDE_COUNT; side++) {
            if (result->seconds[side].median == 0)
                continue;
            cJSON *figure = cJSON_AddObjectToObject(json, bench_side_names[side]);
            cJSON_AddNumberToObject(figure, "seconds", result->seconds[side].median);
            cJSON_AddNumberToObject(figure, "spread", result->seconds[side].spread);
        }
    }
}

static void add_json_shapes(const bench_report *report, cJSON *array)
{
    for (uint32_t i = 0; i < SHAPE_COUNT; i++) {
        const bench_growth *growth = &report->shapes[i];
        if (!has_shape(growth))
            continue;
        cJSON *json = json_append_object(array);
        cJSON_AddStringToObject(json, "name", bench_shapes[i].name);
        cJSON_AddNumberToObject(json, "size", bench_shapes[i].size);
        cJSON_AddBoolToObject(json, "over_limit", growth->is_over_limit);
        if (growth->seconds[0] > 0)
            cJSON_AddNumberToObject(json, "seconds", growth->seconds[0]);
        if (growth->seconds[1] > 0)
            cJSON_AddNumberToObject(json, "tenfold_seconds", growth->seconds[1]);
    }
}

void bench_write_json(const bench_report *report, FILE *out)
{
    cJSON *json = json_create();
    cJSON_AddStringToObject(json, "device", report->device.name);
    add_json_kernels(report, cJSON_AddArrayToObject(json, "kernels"));
    add_json_workloads(report, cJSON_AddArrayToObject(json, "workloads"));
    add_json_shapes(report, cJSON_AddArrayToObject(json, "compiles"));
    cJSON *figures = cJSON_AddObjectToObject(json, "summary");
    summary s = summarise(report);
    for (uint32_t i = 0; i < s.count; i++)
        cJSON_AddNumberToObject(figures, s.lines[i].key, s.lines[i].value);
    cJSON_AddStringToObject(json, "size", report->settings.is_large ? "large" : "small");
    cJSON_AddStringToObject(json, "clock", report->settings.counts_cpu_time ? "cpu" : "wall");
    cJSON_AddNumberToObject(json, "rounds", report->settings.rounds);
    cJSON_AddNumberToObject(json, "failures", report->failures);
    json_write(json, out);
}

static bool has_bars(const bench_report *report, uint32_t index, const bench_port *ports)
{
    return bench_speed(report, index, ports[0]) > 0 || bench_speed(report, index, ports[1]) > 0;
}

/* calvk's speed against the two kinds of port: in CUDA if that ran, and otherwise in GLSL. */
void bench_write_chart(const bench_report *report, FILE *out)
{
    static const bench_port cuda[CHART_SERIES] = {PORT_EXPERT_CUDA, PORT_SAME_CUDA};
    static const bench_port glsl[CHART_SERIES] = {PORT_EXPERT_GLSL, PORT_SAME_GLSL};
    const bench_port *ports = glsl;
    for (uint32_t i = 0; i < WORKLOAD_COUNT; i++)
        ports = has_bars(report, i, cuda) ? cuda : ports;
    chart_row rows[WORKLOAD_COUNT];
    chart speeds = {.rows = rows, .axis_end = 1.5, .marks_one = true};
    for (uint32_t i = 0; i < WORKLOAD_COUNT; i++)
        if (has_bars(report, i, ports))
            rows[speeds.row_count++] =
                (chart_row){bench_workloads[i].name,
                            {bench_speed(report, i, ports[0]), bench_speed(report, i, ports[1])}};
    snprintf(speeds.title, sizeof speeds.title, "calvk's relative speed on %s",
             report->device.name);
    for (int i = 0; i < CHART_SERIES; i++) {
        double mean = bench_mean_speed(report, ports[i]);
        snprintf(speeds.series[i], sizeof speeds.series[i], mean > 0 ? "%s (mean %.2f)" : "%s",
                 bench_port_names[ports[i]], mean);
    }
    chart_write(&speeds, out);
}
