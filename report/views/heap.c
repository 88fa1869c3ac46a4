/* report/views/heap.c: for each row, what grows, what survives and what is alive, the costliest first. */
#include "report/views/heap.h"

#include "report/views/results.h"

#include <string.h>

#define SAY(...) esc_arena_format(&v->memory, __VA_ARGS__)
#define BYTES(value) esc_text_figure(value, ESC_UNIT_BYTES).text

enum {
    SHOWN_LINES = 5,
    LEAST_PERCENT = 1,     /* of a section's total, for a line to be shown */
    ADVISED_PERCENT = 20,  /* and to get advice */
    NEPOTISM_PERCENT = 25, /* of a line's promotion, to name it */
    /* A nursery is advised that is so many times the objects' age, and whose survivor space holds them. */
    NURSERY_AGES = 2,
    NURSERY_SURVIVORS = 4,
    LONG_LIFE_SHARE = 8, /* of the nursery: such objects are often copied, nepotism or not */
    CELLS = 5,           /* and then a remark, for a line of its own */
};

typedef struct {
    esc_page *page;
    const json_t *row;
    json_t *advice;
    esc_arena memory;
} view;

/* ---- Sections ---- */

typedef struct {
    const char *cells[SHOWN_LINES + 1][CELLS + 1];
    size_t count;
} section;

/* A terminal gets the lines right under their heading, and set in. */
static void print_section(view *v, const char *heading, const section *s) {
    FILE *out = v->page->out;
    esc_page_paragraph(v->page, heading);
    if (v->page->medium != ESC_TERMINAL) {
        json_auto_t *items = json_array();
        for (size_t i = 0; i < s->count; i++) {
            const char *text = s->cells[i][0];
            for (size_t k = 1; k <= CELLS && s->cells[i][k]; k++)
                if (*s->cells[i][k]) text = SAY("%s%s %s", text, k > 1 ? ";" : ":", s->cells[i][k]);
            json_array_append_new(items, esc_text_json(text));
        }
        esc_page_list(v->page, items);
        return;
    }
    int widths[CELLS] = {0};
    for (size_t i = 0; i < s->count; i++)
        for (size_t k = 0; k < CELLS && s->cells[i][1] && s->cells[i][k]; k++)
            widths[k] = MAX(widths[k], esc_text_width(s->cells[i][k]));
    for (size_t i = 0; i < s->count; i++) {
        for (size_t k = 0, gap = 2; k < CELLS && s->cells[i][k]; k++) {
            int room = MAX(0, widths[k] - esc_text_width(s->cells[i][k]));
            bool is_figure = k == 2;
            if (*s->cells[i][k]) fprintf(out, "%*s", (int)gap + (is_figure ? room : 0), "");
            esc_text_print(out, s->cells[i][k]);
            gap = (*s->cells[i][k] ? 0 : gap) + 3 + (is_figure ? 0 : (size_t)room);
        }
        fputc('\n', out);
        if (s->cells[i][CELLS]) fprintf(out, "    %s\n", s->cells[i][CELLS]);
    }
}

/* Fills in the cells from the third on. */
typedef void line_wording(view *v, const esc_heap_line *line, double percent, const char **cells);

static double total_of(const json_t *row, const char *key) {
    double total = 0;
    ESC_JSON_EACH (esc_json_at(row, "sites"), i, site) total += fmax(0, esc_json_number_at(site, key));
    return total;
}

static void write_section(view *v, const char *heading, const char *key, line_wording *word) {
    esc_heap_lines lines = esc_heap_lines_by(v->row, key, &v->memory);
    double total = total_of(v->row, key), shown_percent = 0;
    section s = {0};
    for (; s.count < MIN(lines.count, SHOWN_LINES); s.count++) {
        const esc_heap_line *line = &lines.at[s.count];
        double percent = 100 * esc_heap_line_sum(line, key) / total;
        if (s.count && percent < LEAST_PERCENT) break;
        shown_percent += percent;
        s.cells[s.count][0] = esc_heap_line_place(v->row, line, &v->memory);
        s.cells[s.count][1] = esc_heap_line_types(line, &v->memory);
        word(v, line, percent, s.cells[s.count]);
    }
    size_t rest = lines.count - s.count;
    if (rest)
        s.cells[s.count++][0] = SAY("and %zu more line%s, with %s", rest, rest > 1 ? "s" : "",
                                    esc_text_figure(fmax(0, 100 - shown_percent), ESC_UNIT_PERCENT).text);
    print_section(v, heading, &s);
}

static void advise(view *v, const char *place, const char *text) {
    json_array_append_new(v->advice, esc_text_jsonf("%s: %s", place, text));
}

static const char *held_by(view *v, const esc_heap_line *line, const char *key) {
    const char *way = esc_heap_line_holder(line, key);
    return *way ? SAY("held by %s", way) : "";
}

/* ---- Growth ---- */

/* What has to let go is the last collection or chain on the way. */
static const char *container_of(view *v, const char *way) {
    const char *end = NULL;
    for (const char *at = way; *at; at++)
        if (strncmp(at, "[]", 2) == 0 || strncmp(at, " -> chain of ", strlen(" -> chain of ")) == 0) end = at;
    return end ? SAY("%.*s", (int)(end - way), way) : way;
}

static void word_growth(view *v, const esc_heap_line *line, double percent, const char **cells) {
    cells[2] = SAY("+%s B/op", esc_heap_rate(esc_heap_line_sum(line, "growth_bytes_per_op")).text);
    cells[3] = held_by(v, line, "growth_bytes_per_op");
    if (percent >= ADVISED_PERCENT || !json_array_size(v->advice))
        advise(v, cells[0],
               SAY("release: remove these from %s when they are done with; or, if that is a cache, bound it",
                   container_of(v, esc_heap_line_holder(line, "growth_bytes_per_op"))));
}

static void word_unsettled(view *v, const esc_heap_line *line, double percent, const char **cells) {
    (void)percent;
    cells[2] = SAY("+%s B/op", esc_heap_rate(esc_heap_line_sum(line, "unsettled_bytes_per_op")).text);
    cells[3] = held_by(v, line, "unsettled_bytes_per_op");
}

static void write_growth(view *v) {
    double growth = esc_json_number_at(v->row, "growth_bytes_per_op");
    if (growth > 0)
        write_section(v, SAY("grows by %s B an operation", esc_heap_rate(growth).text), "growth_bytes_per_op",
                      word_growth);
    else
        esc_page_paragraph(v->page, isnan(growth) ? "whether it grows is unknown" : "no lasting growth");
    if (esc_json_number_at(v->row, "unsettled_bytes_per_op") > fmax(0, growth) * LEAST_PERCENT / 100)
        write_section(v, "still filling at the end, but not steadily; more operations would tell whether it stops",
                      "unsettled_bytes_per_op", word_unsettled);
}

/* ---- Promotion ---- */

static const char *nursery_advice(view *v, const esc_heap_line *line, double age_bytes) {
    double wanted = fmax(NURSERY_AGES * age_bytes, NURSERY_SURVIVORS * esc_heap_line_sum(line, "live_bytes"));
    double mebibytes = exp2(ceil(log2(fmax(1, wanted / 0x1p20))));
    if (strcmp(esc_json_string_at(v->row, "gc"), "gen") != 0 ||
        mebibytes * 0x1p20 <= esc_json_number_at(v->row, "final_nursery_bytes"))
        return "";
    bool fits = 2 * mebibytes * 0x1p20 + esc_json_number_at(v->row, "live_bytes") < esc_json_number_at(v->row, "heap");
    return SAY("; or let them die young, with --nursery %.0fM%s", mebibytes, fits ? "" : " and a larger --heap");
}

static void word_promotion(view *v, const esc_heap_line *line, double percent, const char **cells) {
    double promoted = esc_heap_line_sum(line, "promoted_bytes_per_op"), dead = 0;
    for (size_t i = 0; i < line->count; i++)
        dead += esc_json_number_at(line->sites[i], "promoted_bytes_per_op") *
                esc_json_number_at(line->sites[i], "nepotism_percent") / promoted;
    double age_bytes = esc_json_number_at(line->sites[0], "mean_age_bytes");
    if (isnan(age_bytes)) age_bytes = esc_json_number_at(line->sites[0], "median_age_bytes");
    bool is_setups = !(esc_heap_line_sum(line, "bytes_per_op") > 0), is_nepotism = dead >= NEPOTISM_PERCENT;
    cells[2] = SAY("%s B/op", esc_heap_rate(promoted).text);
    cells[3] = SAY("%.0f%% of all promotion", percent);
    cells[4] = is_setups          ? "made before the rounds, so promoted only once"
               : isnan(age_bytes) ? "most have not died"
                                  : SAY("dies after about %s", BYTES(esc_to_digits(age_bytes / 0x1p20, 2) * 0x1p20));
    if (percent < ADVISED_PERCENT || is_setups) return;
    if (is_nepotism) {
        cells[5] =
            SAY("nepotism: %.0f%% of these were dead when promoted; dead old objects still referred to them", dead);
        advise(v, cells[0], "release: when an object leaves its list, queue or tree, clear its links to younger ones");
    }
    bool lives_long = age_bytes * LONG_LIFE_SHARE > esc_json_number_at(v->row, "final_nursery_bytes");
    if (!isnan(age_bytes) && (lives_long || !is_nepotism) &&
        esc_heap_line_sum(line, "growth_bytes_per_op") * 2 < promoted)
        advise(v, cells[0],
               SAY("pool: reuse the objects that are dropped, in place of making new ones%s",
                   is_nepotism ? "" : nursery_advice(v, line, age_bytes)));
}

static void write_promotion(view *v) {
    double promoted = total_of(v->row, "promoted_bytes_per_op");
    if (promoted > 0)
        write_section(v, SAY("survives the nursery: %s B an operation are promoted", esc_heap_rate(promoted).text),
                      "promoted_bytes_per_op", word_promotion);
    else if (esc_json_number_at(v->row, "pause_ms.count") == 0)
        esc_page_paragraph(v->page, "it never collected in the measured operations, so nothing was promoted");
    else if (esc_json_number_at(v->row, "promoted_bytes") == 0)
        esc_page_paragraph(v->page, "nothing survives the nursery");
    else if (json_is_false(esc_json_at(v->row, "pauses_seen")))
        esc_page_paragraph(v->page, "its collections were not seen, so what survives them is unknown");
    else if (json_is_number(esc_json_at(v->row, "ops")))
        esc_page_paragraph(v->page, "this collector promotes nothing: its pauses follow from all that is alive");
}

/* ---- What is alive ---- */

static void word_live(view *v, const esc_heap_line *line, double percent, const char **cells) {
    cells[2] = SAY("%s", BYTES(esc_heap_line_sum(line, "live_bytes")));
    cells[3] = SAY("%2.0f%%", percent);
    cells[4] = held_by(v, line, "live_bytes");
}

void esc_heap_write_answers(esc_page *page, const json_t *row, esc_varying varying) {
    if (!esc_json_at(row, "holders")) return;
    json_auto_t *name = esc_row_name(row, varying), *advice = json_array();
    view answers = {page, row, advice}, *v = &answers;
    esc_page_heading(page,
                     page->medium == ESC_TERMINAL ? SAY("== %s", json_string_value(name)) : json_string_value(name));
    write_growth(v);
    write_promotion(v);
    double live_bytes = esc_json_number_at(row, "live_bytes");
    const char *when = esc_json_at(row, "error") ? "when the heap ran out" : "after the last round";
    if (live_bytes > 0)
        write_section(v, SAY("alive %s: %s", when, BYTES(live_bytes)), "live_bytes", word_live);
    else
        esc_page_paragraph(page, SAY("nothing is alive %s", when));

    section s = {0};
    ESC_JSON_EACH (advice, i, text)
        if (s.count < SHOWN_LINES) s.cells[s.count++][0] = json_string_value(text);
    if (s.count) print_section(v, "to try (none of this has been tried)", &s);
    esc_arena_release(&v->memory);
}

void esc_heap_print(const json_t *document, esc_format format, FILE *out) {
    esc_report_print(document, format, out);
    if (format == ESC_FORMAT_JSON || format == ESC_FORMAT_CSV) return;
    esc_page page = esc_page_on(out, format);
    page.started = true;
    const json_t *rows = esc_json_at(document, "results");
    esc_varying varying = esc_rows_varying(rows);
    ESC_JSON_EACH (rows, i, row) esc_heap_write_answers(&page, row, varying);
}
