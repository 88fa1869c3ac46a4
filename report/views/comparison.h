/* report/views/comparison.h: the document of `compare`, which comparison.c makes and comparison_page.c shows. */
#ifndef ESC_REPORT_VIEWS_COMPARISON_H
#define ESC_REPORT_VIEWS_COMPARISON_H

#include "analysis/metrics.h"
#include "report/document/saved.h"

enum { ESC_MAX_SIDES = 8 };

typedef struct {
    const char *const *paths; /* each of the later sides is set against the first */
    size_t side_count;
    double threshold_percent;
    const char *const
        *ignore; /* left out when pairing rows: case, params, model, gc, tier, sizes or a parameter's name */
    size_t ignore_count;
    esc_saved_options logs;
} esc_comparison_options;

typedef struct {
    const esc_comparison_options *options;
    esc_saved sides[ESC_MAX_SIDES];
    esc_terms terms;
    json_t *document, *rows;
    json_t *subjects;              /* for the charts: the first run of each side of each pair */
    size_t outcomes[ESC_OUTCOMES]; /* how many rows have each */
    json_t *settings;              /* { note: [ the names of the pairs whose settings differ in that way ] } */
    size_t pairs, regressions;     /* the pairs of the first two sides */
    bool time_differs;
} esc_comparison;

/* Release it even after a failure. */
esc_status esc_comparison_make(esc_comparison *comparison, const esc_comparison_options *options, esc_error *err);
void esc_comparison_release(esc_comparison *comparison);
/* Says on standard error why --fail-on-regression fails, if it does. A log that lacks pauses is an error. */
esc_status esc_comparison_check(const esc_comparison *comparison, esc_error *err);

void esc_comparison_print(const esc_comparison *comparison, esc_format format, FILE *out);
esc_status esc_comparison_write_html(const esc_comparison *comparison, const char *path, esc_error *err);

#endif
