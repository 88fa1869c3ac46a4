#include "report/draw/timeline.h"

#include "report/document/document.h"
#include "report/draw/charts.h"

/* A still chart could not share the scales of one that zooms, so peers are all of one sort. */
static bool can_zoom(const json_t *log, const json_t *peers) {
    for (size_t i = 0; i < json_array_size(peers); i++)
        if (!esc_json_at(json_array_get(peers, i), "chart")) return false;
    return *esc_timeline_script && esc_json_at(log, "chart");
}

void esc_timeline_write(esc_page *page, const json_t *log, const json_t *peers) {
    if (!can_zoom(log, peers)) {
        esc_chart_timeline(page, log, peers);
        return;
    }
    if (!json_is_object(esc_json_at(log, "timeline"))) return; /* there were no collections */
    json_t *data =
        json_pack("{sO so so so sb}", "tracks", esc_json_at(log, "chart"), "limit_bytes",
                  esc_json_real(esc_json_number_at(log, "heap_limit_bytes")), "capacity_bytes",
                  esc_json_real(esc_json_number_at(log, "max_capacity_bytes")), "budget_ms",
                  esc_json_real(esc_json_number_at(log, "over_budget.budget_ms")), "shares_scales", peers != NULL);
    fputs("<div class=\"timeline\" data-chart='", page->out);
    json_dumpf(data, page->out, JSON_COMPACT | JSON_REAL_PRECISION(15)); /* numbers only, so nothing to escape */
    fputs("'></div>\n<p class=\"hint\">Drag to zoom, drag with Shift to pan, and double-click to see it all. "
          "Dates are in UTC.</p>\n<noscript>",
          page->out);
    esc_chart_timeline(page, log, peers);
    fputs("</noscript>\n", page->out);
    json_decref(data);
    page->has_timeline = true;
}

void esc_timeline_write_script(esc_page *page) {
    if (page->has_timeline) fprintf(page->out, "<script>\n%s</script>\n", (const char *)esc_timeline_script);
}
