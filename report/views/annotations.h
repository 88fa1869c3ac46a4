/* report/views/annotations.h: allocation sites, shown at the lines of the script that lead to them. */
#ifndef ESC_REPORT_VIEWS_ANNOTATIONS_H
#define ESC_REPORT_VIEWS_ANNOTATIONS_H

#include "report/draw/page.h"

/* Every file of the document's `sources` that has sites, with a little context around each. */
void esc_annotations_write_html(esc_page *page, const json_t *document, bool with_paths_and_fixes);
/* "tried, leaves 0 B: ..." or "untried: ..." */
json_t *esc_annotations_describe_fix(const json_t *fix);
/* Whether the site's objects truly escape, and how many of them do; "" if there is neither to say. */
json_t *esc_annotations_describe_escape(const json_t *site);
/* For each row that allocates, the source line at which its objects escape. Prints nothing as JSON or CSV. */
void esc_annotations_print_escapes(json_t *document, esc_format format, FILE *out);

#endif
