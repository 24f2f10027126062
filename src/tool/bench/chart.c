/* An SVG bar chart of calvk's speed against native Vulkan and against CUDA. */
#include "tool/bench/bench.h"

#include <math.h>

/* In pixels. */
enum {
    WIDTH = 760,
    LEFT = 150,
    PLOT_WIDTH = 560,
    TOP = 76,
    BOTTOM = 36,
    BAR = 11,
    ROW_GAP = 9,
    LEGEND_WIDTH = 300,
};

static const struct {
    const char *name, *colour;
} series[] = {{"native Vulkan", "#1f6fb2"}, {"CUDA", "#e69f00"}};

/* A longer bar is cut here, and keeps its label. */
static const double axis_end = 1.5;

static double speed_of(const bench_result *result, int index)
{
    return bench_speed(result, index ? result->seconds[SIDE_CUDA] : bench_native(result));
}

static double length_of(double speed)
{
    return fmin(speed, axis_end) / axis_end * PLOT_WIDTH;
}

static void write_xml_text(const char *text, FILE *out)
{
    for (; *text; text++) {
        if (strchr("<>&", *text))
            fprintf(out, "&#%d;", *text);
        else
            fputc((unsigned char)*text < ' ' ? ' ' : *text, out);
    }
}

static void write_heading(const bench_report *report, int series_count, FILE *out)
{
    fputs("<text x='16' y='26' font-size='16' font-weight='bold'>calvk's relative speed on ", out);
    write_xml_text(report->device.name, out);
    fputs("</text>\n", out);
    for (int i = 0; i < series_count; i++) {
        int x = LEFT + i * LEGEND_WIDTH;
        fprintf(out, "<rect x='%d' y='44' width='%d' height='%d' fill='%s'/>\n", x, BAR, BAR,
                series[i].colour);
        fprintf(out, "<text x='%d' y='54'>against %s", x + 2 * BAR, series[i].name);
        if (bench_mean_speed(report, i) > 0)
            fprintf(out, " (kernels' mean %.2f)", bench_mean_speed(report, i));
        fputs("</text>\n", out);
    }
}

static void write_axis(int end, FILE *out)
{
    for (int quarter = 0; quarter <= axis_end * 4; quarter++) {
        double x = LEFT + length_of(quarter / 4.0);
        fprintf(out, "<path d='M%.1f %dV%d' stroke='%s'/>\n", x, TOP - ROW_GAP, end,
                quarter == 4 ? "#555" : "#e4e4e4");
        fprintf(out, "<text x='%.1f' y='%d' text-anchor='middle'>%g</text>\n", x, end + 16,
                quarter / 4.0);
    }
}

static void write_row(const char *name, const bench_result *result, int series_count, int y,
                      FILE *out)
{
    fprintf(out, "<text x='%d' y='%d' text-anchor='end'>%s</text>\n", LEFT - 8,
            y + series_count * BAR / 2 + 4, name);
    for (int i = 0; i < series_count; i++, y += BAR) {
        double speed = speed_of(result, i);
        if (speed == 0)
            continue;
        fprintf(out, "<rect x='%d' y='%d' width='%.1f' height='%d' fill='%s'/>\n", LEFT, y,
                length_of(speed), BAR - 1, series[i].colour);
        double label_at = speed > 0.92 ? fmax(speed, 1) : speed; /* clear of the line at 1 */
        fprintf(out, "<text x='%.1f' y='%d' font-size='10'>%.2f</text>\n",
                LEFT + length_of(label_at) + 4, y + BAR - 2, speed);
    }
}

void bench_write_chart(const bench_report *report, FILE *out)
{
    int rows = 0, series_count = 1;
    for (uint32_t i = 0; i < WORKLOAD_COUNT; i++) {
        rows += speed_of(&report->results[i], 0) > 0;
        if (speed_of(&report->results[i], 1) > 0)
            series_count = 2;
    }
    int row_height = series_count * BAR + ROW_GAP, end = TOP + rows * row_height, y = TOP;
    fprintf(out,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' "
            "font-family='sans-serif' font-size='12' fill='#222'>\n"
            "<rect width='100%%' height='100%%' fill='white'/>\n",
            WIDTH, end + BOTTOM, WIDTH, end + BOTTOM);
    write_heading(report, series_count, out);
    write_axis(end, out);
    for (uint32_t i = 0; i < WORKLOAD_COUNT; i++) {
        if (speed_of(&report->results[i], 0) == 0)
            continue;
        write_row(bench_workloads[i].name, &report->results[i], series_count, y, out);
        y += row_height;
    }
    fputs("</svg>\n", out);
}
