#include "tool/bench/chart.h"

#include <math.h>

/* In pixels, but for the last. */
enum {
    WIDTH = 760,
    LEFT = 150,
    PLOT_WIDTH = 560,
    TOP = 76,
    BOTTOM = 36,
    BAR = 11,
    ROW_GAP = 9,
    LEGEND_WIDTH = 280,
    AXIS_STEPS = 6,
};

static const char *const colours[CHART_SERIES] = {"#1f6fb2", "#e69f00"};

static double length_of(const chart *self, double value)
{
    return fmin(value / self->axis_end, 1) * PLOT_WIDTH;
}

static void end_text(const char *text, FILE *out)
{
    for (; *text; text++) {
        if (strchr("<>&", *text))
            fprintf(out, "&#%d;", *text);
        else
            fputc((unsigned char)*text < ' ' ? ' ' : *text, out);
    }
    fputs("</text>\n", out);
}

static void write_heading(const chart *self, FILE *out)
{
    fputs("<text x='16' y='26' font-size='16' font-weight='bold'>", out);
    end_text(self->title, out);
    for (int i = 0; i < CHART_SERIES && *self->series[i]; i++) {
        int x = LEFT + i * LEGEND_WIDTH;
        fprintf(out, "<rect x='%d' y='44' width='%d' height='%d' fill='%s'/>\n", x, BAR, BAR,
                colours[i]);
        fprintf(out, "<text x='%d' y='54'>", x + 2 * BAR);
        end_text(self->series[i], out);
    }
}

static void write_axis(const chart *self, int end, FILE *out)
{
    for (int step = 0; step <= AXIS_STEPS; step++) {
        double value = self->axis_end * step / AXIS_STEPS, x = LEFT + length_of(self, value);
        fprintf(out, "<path d='M%.1f %dV%d' stroke='%s'/>\n", x, TOP - ROW_GAP, end,
                self->marks_one && value == 1 ? "#555" : "#e4e4e4");
        fprintf(out, "<text x='%.1f' y='%d' text-anchor='middle'>%g</text>\n", x, end + 16, value);
    }
}

static void write_row(const chart *self, const chart_row *row, int y, FILE *out)
{
    fprintf(out, "<text x='%d' y='%d' text-anchor='end'>", LEFT - 8,
            y + CHART_SERIES * BAR / 2 + 4);
    end_text(row->name, out);
    for (int i = 0; i < CHART_SERIES; i++, y += BAR) {
        double value = row->values[i];
        if (value == 0)
            continue;
        fprintf(out, "<rect x='%d' y='%d' width='%.1f' height='%d' fill='%s'/>\n", LEFT, y,
                length_of(self, value), BAR - 1, colours[i]);
        /* A label keeps clear of the line at 1. */
        double label_at = self->marks_one && value > 0.92 ? fmax(value, 1) : value;
        fprintf(out, "<text x='%.1f' y='%d' font-size='10'>%.*f</text>\n",
                LEFT + length_of(self, label_at) + 4, y + BAR - 2, self->marks_one ? 2 : 3, value);
    }
}

void chart_write(const chart *self, FILE *out)
{
    int row_height = CHART_SERIES * BAR + ROW_GAP, end = TOP + (int)self->row_count * row_height;
    fprintf(out,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' "
            "font-family='sans-serif' font-size='12' fill='#222'>\n"
            "<rect width='100%%' height='100%%' fill='white'/>\n",
            WIDTH, end + BOTTOM, WIDTH, end + BOTTOM);
    write_heading(self, out);
    write_axis(self, end, out);
    for (uint32_t i = 0; i < self->row_count; i++)
        write_row(self, &self->rows[i], TOP + (int)i * row_height, out);
    fputs("</svg>\n", out);
}
