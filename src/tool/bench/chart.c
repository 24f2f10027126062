/* An SVG bar chart of calvk's speed against the two kinds of port: in CUDA if that ran, and
 * otherwise in GLSL. */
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
    LEGEND_WIDTH = 280,
    SERIES = 2,
};

static const char *const colours[SERIES] = {"#1f6fb2", "#e69f00"};

/* A longer bar is cut here, and keeps its label. */
static const double axis_end = 1.5;

static bool has_bars(const bench_report *report, uint32_t index, const bench_port ports[SERIES])
{
    return bench_speed(report, index, ports[0]) > 0 || bench_speed(report, index, ports[1]) > 0;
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

static void write_heading(const bench_report *report, const bench_port ports[SERIES], FILE *out)
{
    fputs("<text x='16' y='26' font-size='16' font-weight='bold'>calvk's relative speed on ", out);
    write_xml_text(report->device.name, out);
    fputs("</text>\n", out);
    for (int i = 0; i < SERIES; i++) {
        int x = LEFT + i * LEGEND_WIDTH;
        fprintf(out, "<rect x='%d' y='44' width='%d' height='%d' fill='%s'/>\n", x, BAR, BAR,
                colours[i]);
        fprintf(out, "<text x='%d' y='54'>%s", x + 2 * BAR, bench_port_names[ports[i]]);
        if (bench_mean_speed(report, ports[i]) > 0)
            fprintf(out, " (mean %.2f)", bench_mean_speed(report, ports[i]));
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

static void write_row(const bench_report *report, uint32_t index, const bench_port ports[SERIES],
                      int y, FILE *out)
{
    fprintf(out, "<text x='%d' y='%d' text-anchor='end'>%s</text>\n", LEFT - 8,
            y + SERIES * BAR / 2 + 4, bench_workloads[index].name);
    for (int i = 0; i < SERIES; i++, y += BAR) {
        double speed = bench_speed(report, index, ports[i]);
        if (speed == 0)
            continue;
        fprintf(out, "<rect x='%d' y='%d' width='%.1f' height='%d' fill='%s'/>\n", LEFT, y,
                length_of(speed), BAR - 1, colours[i]);
        double label_at = speed > 0.92 ? fmax(speed, 1) : speed; /* clear of the line at 1 */
        fprintf(out, "<text x='%.1f' y='%d' font-size='10'>%.2f</text>\n",
                LEFT + length_of(label_at) + 4, y + BAR - 2, speed);
    }
}

void bench_write_chart(const bench_report *report, FILE *out)
{
    static const bench_port cuda[SERIES] = {PORT_EXPERT_CUDA, PORT_SAME_CUDA};
    static const bench_port glsl[SERIES] = {PORT_EXPERT_GLSL, PORT_SAME_GLSL};
    const bench_port *ports = glsl;
    for (uint32_t i = 0; i < WORKLOAD_COUNT; i++)
        ports = has_bars(report, i, cuda) ? cuda : ports;
    int rows = 0;
    for (uint32_t i = 0; i < WORKLOAD_COUNT; i++)
        rows += has_bars(report, i, ports);
    int row_height = SERIES * BAR + ROW_GAP, end = TOP + rows * row_height, y = TOP;
    fprintf(out,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' "
            "font-family='sans-serif' font-size='12' fill='#222'>\n"
            "<rect width='100%%' height='100%%' fill='white'/>\n",
            WIDTH, end + BOTTOM, WIDTH, end + BOTTOM);
    write_heading(report, ports, out);
    write_axis(end, out);
    for (uint32_t i = 0; i < WORKLOAD_COUNT; i++) {
        if (!has_bars(report, i, ports))
            continue;
        write_row(report, i, ports, y, out);
        y += row_height;
    }
    fputs("</svg>\n", out);
}
