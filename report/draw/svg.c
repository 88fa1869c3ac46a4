#include "report/draw/svg.h"

#include <string.h>

/* In the units of the viewBox, which the page scales. The margins hold the labels of the axes. */
enum { WIDTH = 560, HEIGHT = 270, LEFT = 76, RIGHT = 36, TOP = 12, BOTTOM = 44, COLOURS = 8, MAX_TICKS = 7 };
enum { BAR_PITCH = 36, BAR_HEIGHT = 14, BAR_LEFT = 14, BAR_RIGHT = 84 };

/* `low`, `high` and `step` are positions: values after the axis's scale is applied. */
typedef struct {
    esc_axis axis;
    double low, high, step, unit;
    double from_pixel, to_pixel;
} ruler;

enum { MINUTE_MS = 60000, HOUR_MS = 60 * MINUTE_MS, DAY_MS = 24 * HOUR_MS };

/* Sizes step by powers of 16, so that their labels are round. */
static double base_of(const esc_axis *axis) { return axis->unit == ESC_UNIT_BYTES ? 16 : 10; }

/* What the ticks of a linear axis count, if they are at least `step` apart. */
static double tick_unit(esc_unit unit, double step) {
    if (unit == ESC_UNIT_BYTES) return pow(1024, floor(log2(step) / 10));
    if (unit != ESC_UNIT_MS || step < 2 * MINUTE_MS) return 1;
    return step >= DAY_MS ? DAY_MS : step >= HOUR_MS ? HOUR_MS : MINUTE_MS;
}

/* Not finite for a value that has no place on the axis. */
static double position(const esc_axis *axis, double value) {
    if (!(value >= 0 && value < 1e18)) return NAN;
    if (axis->scale == ESC_LOGARITHMIC)
        return axis->unit == ESC_UNIT_BYTES ? log2(value) / log2(base_of(axis)) : log10(value);
    return axis->scale == ESC_LINEAR ? value : 2 - log10(100 - value);
}

static double pixel(const ruler *r, double at) {
    return r->from_pixel + (at - r->low) / (r->high - r->low) * (r->to_pixel - r->from_pixel);
}

static ruler new_ruler(esc_axis axis, double from_pixel, double to_pixel) {
    return (ruler){axis, axis.scale == ESC_LOGARITHMIC ? INFINITY : 0, -INFINITY, 1, 1, from_pixel, to_pixel};
}

static void include(ruler *r, double at) {
    r->low = fmin(r->low, at);
    r->high = fmax(r->high, at);
}

/* Widens the range to round ticks. A linear axis takes the least step of 1, 2 or 5 times a power of ten that needs no
 * more than MAX_TICKS: up to 37 ms it has ticks every 10 ms. Sizes do the same within KiB, MiB and so on, and long
 * times within minutes, hours or days, so that their labels are round too. The other scales step by whole powers. */
static void settle(ruler *r) {
    if (r->axis.least > 0) include(r, position(&r->axis, r->axis.least));
    if (r->axis.most > 0) include(r, position(&r->axis, r->axis.most));
    if (r->axis.scale == ESC_LINEAR) {
        double least = r->high > 1e-9 ? r->high / (MAX_TICKS - 2) : 1;
        double unit = r->unit = tick_unit(r->axis.unit, least);
        double decade = unit * pow(10, floor(log10(least / unit)));
        r->step = decade * (least <= decade ? 1 : least <= 2 * decade ? 2 : least <= 5 * decade ? 5 : 10);
        if (r->axis.unit == ESC_UNIT_BYTES && r->step > 999 * unit) r->step = 1024 * unit;
    } else {
        r->step = fmax(1, ceil((r->high - r->low) / MAX_TICKS));
    }
    r->low = floor(r->low / r->step) * r->step;
    /* The 1e-9 keeps a value that lies on a tick from gaining another through rounding. */
    r->high = fmax(ceil(r->high / r->step - 1e-9) * r->step, r->low + r->step);
}

static esc_figure tick_label(const ruler *r, double at) {
    const esc_axis *axis = &r->axis;
    esc_figure label;
    if (axis->unit == ESC_UNIT_MS && r->unit > 1) {
        snprintf(label.text, sizeof label.text, "%g %s", at / r->unit,
                 r->unit == DAY_MS    ? "d"
                 : r->unit == HOUR_MS ? "h"
                                      : "min");
        return label;
    }
    if (axis->scale == ESC_NINES) {
        snprintf(label.text, sizeof label.text, "%.8g%%", 100 - pow(10, 2 - at));
        return label;
    }
    label = esc_text_figure(axis->scale == ESC_LINEAR ? at : pow(base_of(axis), at), axis->unit);
    char *point = strchr(label.text, '.');
    if (point) { /* "2.50 ms" reads better as "2.5 ms" */
        char *rest = point + 1 + strspn(point + 1, "0123456789"), *end = rest;
        while (end[-1] == '0') end--;
        memmove(end == point + 1 ? point : end, rest, strlen(rest) + 1);
    }
    return label;
}

static void draw_text(FILE *out, double x, double y, const char *attributes, const char *text) {
    fprintf(out, "<text x=\"%.1f\" y=\"%.1f\" %s>", x, y, attributes);
    esc_text_print_html(out, text);
    fputs("</text>\n", out);
}

static void draw_x_axis(FILE *out, const ruler *r, int height) {
    for (int i = 0; i <= lround((r->high - r->low) / r->step); i++) {
        double at = r->low + i * r->step;
        fprintf(out, "<path class=\"grid\" d=\"M%.1f %dV%d\"/>", pixel(r, at), TOP, height - BOTTOM);
        draw_text(out, pixel(r, at), height - BOTTOM + 16, "text-anchor=\"middle\"", tick_label(r, at).text);
    }
    draw_text(out, (r->from_pixel + r->to_pixel) / 2, height - 8, "text-anchor=\"middle\"", r->axis.label);
}

static void draw_y_axis(FILE *out, const ruler *r) {
    for (int i = 0; i <= lround((r->high - r->low) / r->step); i++) {
        double at = r->low + i * r->step;
        fprintf(out, "<path class=\"grid\" d=\"M%d %.1fH%d\"/>", LEFT, pixel(r, at), WIDTH - RIGHT);
        draw_text(out, LEFT - 6, pixel(r, at) + 4, "text-anchor=\"end\"", tick_label(r, at).text);
    }
    draw_text(out, -(r->from_pixel + r->to_pixel) / 2, 12, "text-anchor=\"middle\" transform=\"rotate(-90)\"",
              r->axis.label);
}

static void open_figure(FILE *out, const char *title, int height) {
    fputs("<figure><figcaption>", out);
    esc_text_print_html(out, title);
    fprintf(out, "</figcaption>\n<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"", WIDTH, height);
    esc_text_print_html(out, title);
    fputs("\">\n", out);
}

static void open_group(FILE *out, size_t colour) {
    static const char *const dashes[] = {"none", "7 3", "2 3"};
    fprintf(out, "<g style=\"color:var(--c%zu)\" stroke-dasharray=\"%s\">", colour % COLOURS,
            dashes[colour / COLOURS % ESC_COUNT(dashes)]);
}

static bool locate(const esc_series *series, size_t index, const ruler *x, const ruler *y, double at[2]) {
    at[0] = position(&x->axis, series->x[index]);
    at[1] = position(&y->axis, series->y[index]);
    return isfinite(at[0]) && isfinite(at[1]);
}

/* Of those that can be drawn. It also widens both rulers to hold them. */
static size_t count_points(const esc_series *series, ruler *x, ruler *y) {
    size_t count = 0;
    double at[2];
    for (size_t i = 0; i < series->count; i++) {
        if (!locate(series, i, x, y, at)) continue;
        include(x, at[0]);
        include(y, at[1]);
        count++;
    }
    return count;
}

static void draw_series(FILE *out, const esc_series *series, const ruler *x, const ruler *y, bool as_dots) {
    open_group(out, series->colour);
    if (!as_dots) fprintf(out, "<polyline class=\"line%s\" points=\"", series->mark == ESC_THIN_LINE ? " thin" : "");
    double at[2];
    for (size_t i = 0; i < series->count; i++)
        if (locate(series, i, x, y, at))
            fprintf(out, as_dots ? "<circle class=\"mark\" cx=\"%.1f\" cy=\"%.1f\" r=\"2.5\"/>" : "%.1f,%.1f ",
                    pixel(x, at[0]), pixel(y, at[1]));
    fputs(as_dots ? "</g>\n" : "\"/></g>\n", out);
}

static void draw_legend_entry(FILE *out, const esc_series *series) {
    fputs("<span><svg viewBox=\"0 0 26 10\" aria-hidden=\"true\">", out);
    open_group(out, series->colour);
    fputs(series->mark == ESC_DOTS ? "<circle class=\"mark\" cx=\"16\" cy=\"5\" r=\"4\"/></g></svg>"
                                   : "<path class=\"line\" d=\"M0 5H22\"/></g></svg>",
          out);
    esc_text_print_html(out, series->name);
    fputs("</span>\n", out);
}

void esc_svg_plot(FILE *out, const char *title, esc_axis x, esc_axis y, const esc_series *series, size_t count) {
    ruler across = new_ruler(x, LEFT, WIDTH - RIGHT), up = new_ruler(y, HEIGHT - BOTTOM, TOP);
    size_t points = 0;
    for (size_t i = 0; i < count; i++) points += count_points(&series[i], &across, &up);
    if (!points) return;
    settle(&across);
    settle(&up);
    open_figure(out, title, HEIGHT);
    draw_x_axis(out, &across, HEIGHT);
    draw_y_axis(out, &up);
    for (size_t i = 0; i < count; i++) {
        points = count_points(&series[i], &across, &up);
        if (points) draw_series(out, &series[i], &across, &up, series[i].mark == ESC_DOTS || points == 1);
    }
    fputs("</svg>\n<div class=\"legend\">", out);
    for (size_t i = 0; i < count; i++)
        if (count_points(&series[i], &across, &up)) draw_legend_entry(out, &series[i]);
    fputs("</div></figure>\n", out);
}

void esc_svg_bars(FILE *out, const char *title, esc_axis axis, const esc_bar *bars, size_t count) {
    ruler across = new_ruler(axis, BAR_LEFT, WIDTH - BAR_RIGHT);
    for (size_t i = 0; i < count; i++) include(&across, position(&axis, bars[i].value));
    if (!isfinite(across.high)) return;
    settle(&across);
    int height = TOP + (int)count * BAR_PITCH + BOTTOM;
    open_figure(out, title, height);
    draw_x_axis(out, &across, height);
    for (size_t i = 0; i < count; i++) {
        int top = TOP + (int)i * BAR_PITCH + BAR_PITCH - BAR_HEIGHT - 5;
        double end = pixel(&across, fmax(0, position(&axis, bars[i].value)));
        draw_text(out, BAR_LEFT + 4, top - 4, "", bars[i].name);
        open_group(out, bars[i].colour);
        fprintf(out, "<rect class=\"mark\" x=\"%d\" y=\"%d\" width=\"%.1f\" height=\"%d\"/></g>", BAR_LEFT, top,
                fmax(1, end - BAR_LEFT), BAR_HEIGHT);
        draw_text(out, end + 5, top + BAR_HEIGHT - 3, "font-weight=\"600\"",
                  esc_text_figure(bars[i].value, axis.unit).text);
    }
    fputs("</svg></figure>\n", out);
}
