/* report/draw/svg.h: line, dot and bar charts as inline SVG, coloured by the page's style sheet. */
#ifndef ESC_REPORT_DRAW_SVG_H
#define ESC_REPORT_DRAW_SVG_H

#include "report/draw/text.h"

typedef struct {
    const char *label;
    esc_unit unit;
    /* A linear axis starts at 0. On ESC_NINES, the percentiles 90, 99 and 99.9 are evenly spaced. */
    enum { ESC_LINEAR, ESC_LOGARITHMIC, ESC_NINES } scale;
    double least, most; /* values to make room for, beside those drawn; 0 for none */
} esc_axis;

typedef struct {
    const char *name;
    enum { ESC_LINE, ESC_THIN_LINE, ESC_DOTS } mark;
    size_t colour;       /* any number; past the palette, lines are dashed */
    const double *x, *y; /* a point with NaN in it is left out */
    size_t count;
} esc_series;

/* Draws nothing if there are no points. */
void esc_svg_plot(FILE *out, const char *title, esc_axis x, esc_axis y, const esc_series *series, size_t count);

typedef struct {
    const char *name;
    double value;
    size_t colour;
} esc_bar;

void esc_svg_bars(FILE *out, const char *title, esc_axis axis, const esc_bar *bars, size_t count);

#endif
