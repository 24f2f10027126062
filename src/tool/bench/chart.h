/* An SVG bar chart, with up to two bars in each row. */
#pragma once

#include "base/util.h"

#include <stdio.h>

enum {
    CHART_SERIES = 2
};

typedef struct chart_row {
    const char *name;
    double values[CHART_SERIES]; /* 0 has no bar */
} chart_row;

typedef struct chart {
    char title[320];
    char series[CHART_SERIES][320]; /* an empty one is left out */
    const chart_row *rows;
    uint32_t row_count;
    double axis_end; /* a longer bar is cut here, and keeps its label */
    bool marks_one;  /* the values are ratios */
} chart;

void chart_write(const chart *self, FILE *out);
