/* report/draw/charts.h: the charts of an HTML page. A subject is a row of results or a log, with a `name`.
 * They are drawn from its bounded series, so a page does not grow with the number of pauses. */
#ifndef ESC_REPORT_DRAW_CHARTS_H
#define ESC_REPORT_DRAW_CHARTS_H

#include "report/draw/page.h"

/* A bar for each subject. A subject's colour follows from its place, so it is the same in every chart. */
void esc_chart_costs(esc_page *page, const json_t *subjects);
/* Pause percentiles and minimum mutator utilisation, with the subjects overlaid. */
void esc_chart_curves(esc_page *page, const json_t *subjects);
/* The heap and the pauses over time, for each subject that collected. */
void esc_chart_timelines(esc_page *page, const json_t *subjects, bool share_scales);

/* Says once which parameters are the same in all the rows of a case, and returns a copy of the document without them,
 * so that labels hold only what tells the rows apart. */
json_t *esc_chart_state_fixed_params(esc_page *page, const json_t *document);

#endif
