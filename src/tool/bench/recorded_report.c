#include "tool/bench/chart.h"
#include "tool/bench/recorded.h"
#include "tool/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static void write_time(bench_figure seconds, FILE *out)
{
    if (seconds.median > 0)
        fprintf(out, " %10.4f %5.1f%%", 1e3 * seconds.median, 100 * seconds.spread);
    else
        fprintf(out, " %10s %6s", "-", "");
}

static void write_rate(const recorded_result *result, double work, FILE *out)
{
    char text[32] = "-";
    if (result->counted) {
        double rate = work / result->calvk.median / 1e9;
        int decimals = rate >= 100 || rate == 0 ? 0 : rate >= 1 ? 1 : 3;
        snprintf(text, sizeof text, "%s%.*f", result->work.estimated ? "~" : "", decimals, rate);
    }
    fprintf(out, " %8s", text);
}

void recorded_write_table(const recorded_report *report, FILE *out)
{
    bool has_port = report->results[0].port_verdict != NULL;
    fprintf(out, "%s, medians of %u rounds\n", report->device, report->rounds);
    if (has_port)
        fprintf(out, "The port ran on %s\n", report->port_device);
    fprintf(out, "\n%-18s %8s %10s %6s %8s %8s %8s", "kernel", "launches", "calvk ms", "spread",
            "GFLOP/s", "Gintop/s", "GB/s");
    if (has_port)
        fprintf(out, " %10s %6s %6s %-7s", "port ms", "spread", "speed", "port");
    fputs("  timed with\n", out);
    for (const recorded_result *each = report->results; each < report->results + report->count;
         each++) {
        fprintf(out, "%-18s %8" PRIu64, each->name, each->launches);
        write_time(each->calvk, out);
        write_rate(each, each->work.flops, out);
        write_rate(each, each->work.integer_operations, out);
        write_rate(each, each->work.bytes, out);
        if (has_port) {
            write_time(each->port, out);
            if (each->port.median > 0 && each->calvk.median > 0)
                fprintf(out, " %6.2f %-7s", each->port.median / each->calvk.median,
                        each->port_verdict);
            else
                fprintf(out, " %6s %-7s", "-", each->port_verdict);
        }
        fprintf(out, "  %s\n", each->shape);
    }
    if (has_port)
        fputs("\nSpeed is calvk's over the port's: above 1, calvk is faster.\n", out);
}

static void add_figure(cJSON *kernel, const char *name, bench_figure seconds)
{
    if (seconds.median <= 0)
        return;
    cJSON *figure = cJSON_AddObjectToObject(kernel, name);
    cJSON_AddNumberToObject(figure, "seconds", seconds.median);
    cJSON_AddNumberToObject(figure, "spread", seconds.spread);
}

void recorded_write_json(const recorded_report *report, FILE *out)
{
    cJSON *document = json_create();
    cJSON_AddStringToObject(document, "device", report->device);
    if (*report->port_device)
        cJSON_AddStringToObject(document, "port_device", report->port_device);
    cJSON_AddNumberToObject(document, "rounds", report->rounds);
    cJSON_AddNumberToObject(document, "failures", report->failures);
    cJSON *kernels = cJSON_AddArrayToObject(document, "kernels");
    for (const recorded_result *each = report->results; each < report->results + report->count;
         each++) {
        cJSON *kernel = json_append_object(kernels);
        cJSON_AddStringToObject(kernel, "name", each->name);
        cJSON_AddStringToObject(kernel, "shape", each->shape);
        cJSON_AddNumberToObject(kernel, "launches", (double)each->launches);
        if (each->counted) {
            cJSON_AddNumberToObject(kernel, "flops", round(each->work.flops));
            cJSON_AddNumberToObject(kernel, "integer_operations",
                                    round(each->work.integer_operations));
            cJSON_AddNumberToObject(kernel, "bytes", round(each->work.bytes));
            cJSON_AddBoolToObject(kernel, "estimated", each->work.estimated);
        }
        add_figure(kernel, "calvk", each->calvk);
        add_figure(kernel, "port", each->port);
        if (each->port_verdict)
            cJSON_AddStringToObject(kernel, "port_verdict", each->port_verdict);
    }
    json_write(document, out);
}

void recorded_write_chart(const recorded_report *report, FILE *out)
{
    chart_row *rows = calloc(report->count, sizeof *rows);
    chart times = {.title = "Milliseconds for one launch", .rows = rows};
    double longest = 1e-6;
    for (; rows && times.row_count < report->count; times.row_count++) {
        const recorded_result *each = &report->results[times.row_count];
        rows[times.row_count] =
            (chart_row){each->name, {1e3 * each->calvk.median, 1e3 * each->port.median}};
        longest = fmax(longest, 1e3 * fmax(each->calvk.median, each->port.median));
    }
    /* The axis has six steps, each of one digit. */
    double unit = pow(10, floor(log10(longest / 6)));
    times.axis_end = 6 * unit * ceil(longest / 6 / unit);
    snprintf(times.series[0], sizeof times.series[0], "calvk on %.32s", report->device);
    if (*report->port_device)
        snprintf(times.series[1], sizeof times.series[1], "The port on %.32s", report->port_device);
    chart_write(&times, out);
    free(rows);
}
