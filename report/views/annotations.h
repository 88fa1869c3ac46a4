/* report/views/annotations.h: allocation sites, shown at the lines of the script that lead to them. */
#ifndef ESC_REPORT_VIEWS_ANNOTATIONS_H
#define ESC_REPORT_VIEWS_ANNOTATIONS_H

#include "report/draw/page.h"

typedef struct {
    const char *file;
    json_int_t line;
} esc_line_at;

/* Of anything that has a `file` and a `line`. */
esc_line_at esc_annotations_line_of(const json_t *place);
/* The user's own line that leads to a site. */
esc_line_at esc_annotations_made_at(const json_t *site);
/* Without its indentation; "" if the file could not be read. */
const char *esc_annotations_source(const json_t *sources, esc_line_at at);

/* Every file of the document's `sources` that has sites, with a little context around each. */
void esc_annotations_write_html(esc_page *page, const json_t *document, bool with_paths_and_fixes);
/* "tried, leaves 0 B: ..." or "untried: ..." */
json_t *esc_annotations_describe_fix(const json_t *fix);
/* Whether the site's objects truly escape, and how many of them do; "" if there is neither to say. */
json_t *esc_annotations_describe_escape(const json_t *site);
/* For each row that allocates, the source line at which its objects escape. Prints nothing as JSON or CSV. */
void esc_annotations_print_escapes(json_t *document, esc_format format, FILE *out);

#endif
